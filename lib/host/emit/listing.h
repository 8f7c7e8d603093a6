/* Host code while it is being made: a list of steps on registers that have no place yet. */
#pragma once

#include "host/forms.h"

/* What a register's values may have been computed from. */
struct provenance {
    param_set params; /* as the owners of these pointers */
    param_set inputs; /* in any way */
    bool is_from_memory;
    bool is_on_chip; /* from the address of a buffer */
};

struct reg {
    enum storage storage;
    enum dtype dtype;
    size_t count; /* of lanes */
    struct provenance provenance;
    bool locates_writes; /* as in LOCATES_WRITES */
    struct value_flow flow;

    struct host_step *mentioned_in, *made_in; /* for form_chains(): the first step of a chain */

    /* For place_registers(). */
    struct reg *merged_into;
    struct host_step *first, *last; /* the steps between which it must be kept */
    struct host_step *latest;       /* its last mention so far */
    struct reg *next_to_free;
    struct cell *cell;
};

/* Room in the frame, which registers take in turn. */
struct cell {
    uint32_t slot, offset;
    bool is_small; /* small cells are packed together at the frame's start */
    struct cell *next_free;
};

struct step_operand {
    struct reg *reg; /* NULL if absent */
    axis_set axes;
};

/* A run of steps that control can go through again. */
struct listing_loop {
    struct listing_loop *outer;
    struct host_step *start, *end;
    bool is_tangled; /* jumps go to and fro in it, so all its registers live throughout */
};

struct host_step {
    enum instruction_kind kind;
    bool is_label; /* not an instruction, only a place */
    enum opcode opcode;
    int64_t variant;
    unsigned traits;
    param_set params, steering;
    struct value_flow flow;
    struct shape domain;
    struct shape chain_domain; /* only of a slice that may join a chain: the shape of its result */
    struct step_operand result, operands[MAX_OPERANDS];
    const void *data;
    size_t data_size;
    struct host_step *target;
    struct host_step *chain_end; /* if it is in a chain */
    struct origin origin;

    struct host_step *next;
    struct listing_loop *loop; /* the innermost */
    uint32_t stretch;          /* control goes through the steps of one stretch in order */
    uint32_t position;
    struct reg *freed; /* the registers that die here */
};

struct listing {
    struct host_step *first, *program_start;
    uint32_t batch_size, frame_size, slot_count;
    uint32_t small_size; /* the offsets of the other cells count from here */
};

/* emit.c */
struct listing emit_listing(struct context *context, struct op *kernel, const struct form *forms,
                            uint32_t batch_size);

/* provenance.c: sets `params`, `steering` and DEPENDS_ON_MEMORY in each access, and the summary's
 * sets. */
void find_provenance(struct context *context, struct listing *listing);

/* provenance.c: sets LOCATES_WRITES, by which a replay finds who writes where without the values.
 */
void mark_write_locators(struct listing *listing);

/* value_flow.c: sets `flow` in each step, once the accesses have their `params`. */
void find_value_flow(struct context *context, struct listing *listing);

static inline bool step_is_access(const struct host_step *step)
{
    return step->kind == CODE_LOAD || step->kind == CODE_STORE || step->kind == CODE_ATOMIC;
}

/* chains.c: brings together the steps that can run strip by strip, and marks them. */
void form_chains(struct listing *listing);

/* registers.c: drops the copies that need not happen, and gives each register a cell. */
void place_registers(struct context *context, struct listing *listing);
