/*
 * Short cuts to the parts of an index or a mask that has no lanes, worked out when a kernel is
 * loaded. With small tiles, finding these is most of what a program does.
 */
#pragma once

#include "exec/machine/machine.h"

/*
 * Calls a function whose last parameter is the domain's rank. If it is inlined, the usual ranks get
 * copies with no loops over axes.
 */
#define BY_RANK(rank, function, ...)          \
    ((rank) == 1   ? function(__VA_ARGS__, 1) \
     : (rank) == 2 ? function(__VA_ARGS__, 2) \
                   : function(__VA_ARGS__, rank))

/* Offsets from the start of a frame. What the operand lacks is read from the blank slot. */
struct index_reader {
    uint32_t lane_axes, base;
    bool has_narrow_base;
    uint32_t strides[MAX_RANK];
};

struct mask_reader {
    uint32_t lane_axes, flag;
    bool flag_when_empty;
    uint32_t bounds[MAX_RANK];
};

/* Sets up the slot that follows the last of a frame. */
void blank_slot(struct slot *slot);

/* These fail for an operand that always has lanes, or is of a rare type. */
bool plan_index_reader(const struct executable *executable, const struct code_operand *operand,
                       struct index_reader *reader);
bool plan_mask_reader(const struct executable *executable, const struct code_operand *operand,
                      struct mask_reader *reader);

#define IN_FRAME(Type, machine, offset) \
    (*(const Type *)((const char *)(machine)->frame.slots + (offset)))

ALWAYS_INLINE axis_set read_lane_axes(const struct machine *machine, uint32_t offset)
{
    return IN_FRAME(axis_set, machine, offset);
}

ALWAYS_INLINE int64_t read_base(const struct machine *machine, const struct index_reader *reader)
{
    return reader->has_narrow_base ? IN_FRAME(int32_t, machine, reader->base)
                                   : IN_FRAME(int64_t, machine, reader->base);
}

ALWAYS_INLINE int64_t read_stride(const struct machine *machine, const struct index_reader *reader,
                                  unsigned axis)
{
    return IN_FRAME(int64_t, machine, reader->strides[axis]);
}

ALWAYS_INLINE bool read_is_empty(const struct machine *machine, const struct mask_reader *reader)
{
    return (IN_FRAME(uint8_t, machine, reader->flag) != 0) == reader->flag_when_empty;
}

/* They may reach beyond the domain. */
ALWAYS_INLINE struct bounds read_bounds(const struct machine *machine,
                                        const struct mask_reader *reader, unsigned axis)
{
    return IN_FRAME(struct bounds, machine, reader->bounds[axis]);
}
