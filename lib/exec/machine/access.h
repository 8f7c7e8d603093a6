/* A load, a store or an atomic that is under way. */
#pragma once

#include "exec/machine/bounds.h"
#include "exec/machine/copy.h"
#include "exec/machine/lane_walk.h"
#include "exec/machine/runs.h"

struct access_plan {
    size_t size;                 /* of an element */
    axis_set tile_axes;          /* of the tile that is read into, or written from */
    ptrdiff_t strides[MAX_RANK]; /* in that tile */
    struct copy fill;            /* of a result with the masked-off value, or zero */
    struct update update;
    bool may_load_index; /* as in prefetcher_note_index() */
};

struct access {
    struct machine *machine;
    const struct instruction *instruction;
    const struct access_plan *plan;
    unsigned char *tile;
    const int32_t *owners;
    struct index_view address;
    struct mask_view mask;
    uint32_t at[MAX_RANK]; /* the lane in hand */
};

/* Steps through the mask's box along the axes from `first` to just before `end`. */
static inline bool next_in_box(struct access *access, unsigned first, unsigned end)
{
    for (unsigned axis = end; axis-- > first;) {
        if (++access->at[axis] < access->mask.bounds[axis].high)
            return true;
        access->at[axis] = access->mask.bounds[axis].low;
    }
    return false;
}

static inline size_t position_in(const struct access *access, axis_set axes)
{
    return position_along(&access->instruction->domain, axes, access->at);
}

/* An atomic on `count` neighbours, whose values begin at `values`. */
static inline void update_lanes(const struct access *access, const struct allocation *allocation,
                                unsigned char *memory, const unsigned char *values, size_t count)
{
    struct machine *machine = access->machine;
    const struct instruction *instruction = access->instruction;
    ptrdiff_t at = values - access->tile;
    const unsigned char *compared = bytes_of(machine, &instruction->operands[COMPARED]);

    if (instruction->result.storage)
        memcpy((char *)bytes_of(machine, &instruction->result) + at, memory,
               count * access->plan->size);
    journal_update(&machine->journal, &access->plan->update, allocation_number(machine, allocation),
                   memory, values, instruction->operands[COMPARED].storage ? compared + at : NULL,
                   count);
}

/* Every row of the box along the axes from `first` on. Returns false after a fault. */
bool access_rows(struct access *access, unsigned first);

/* access_runs.c. Fails if the access cannot go by runs. */
bool view_runs(const struct access *access, struct runs *out_runs);

/* Returns false after a fault. */
bool access_each_run(struct access *access, const struct runs *runs, bool is_load);
