/*
 * The tile machine. One instruction handles a whole tile. All the state of a program is in its
 * frame and the instruction that it stands at, so it can be suspended at any time.
 */
#pragma once

#include "base/arena.h"
#include "exec/blob.h"
#include "exec/order/journal.h"

struct machine;
struct instruction;

/* Returns the instruction to run next, or NULL after setting machine->stop. */
typedef const struct instruction *handler(struct machine *machine,
                                          const struct instruction *instruction);

/* A code_instruction, decoded once. */
struct instruction {
    handler *run;
    const void *plan; /* what the handler's preparation worked out */
    int64_t variant;
    size_t count; /* of the lanes of the result, if there is one */
    struct code_operand result, operands[MAX_OPERANDS];
    struct shape domain; /* has rank 1 at least */
    const struct code_instruction *code;
};

struct executable {
    struct arena arena;
    struct blob blob;
    const struct kernels *kernels;
    struct instruction *instructions;
    bool polls; /* its programs may wait for each other */
};

/* The part of an index or a mask that is not lanes. Axes are numbered among those that it spans. */
struct slot {
    axis_set lane_axes; /* none if it has no lanes */
    bool is_empty;      /* a mask that holds nowhere */
    int64_t base;
    union {
        int64_t stride;
        struct bounds {
            uint32_t low, high;
        } bounds;
    } axes[MAX_RANK];
};

struct frame {
    unsigned char *bytes;
    struct slot *slots;
    size_t capacity; /* of the one allocation that holds both */
};

enum stop {
    STOP_END,
    STOP_YIELD, /* the program goes on at machine->resume */
    STOP_FAULT, /* or it is not wanted any more, as a lower program has one */
};

/* One for each thread. */
struct machine {
    alignas(64) struct frame frame;
    const struct executable *executable;
    const struct kernels *kernels;
    const struct launch *launch;
    struct journal journal;
    struct trace *trace; /* NULL if the launch wants none */

    enum stop stop;
    const struct instruction *resume;
    bool has_polled; /* since the program last yielded */

    /* The lines that this thread has warned of in this launch. */
    const struct code_instruction *warned[LAUNCH_MAX_FINDINGS];
    size_t warned_count;
    struct buffer line;
};

/* Sets the instruction's handler and plan. Fails if there is no memory, or no kernel for it. */
typedef bool preparation(struct executable *executable, struct instruction *instruction);

preparation prepare_control, prepare_map, prepare_convert, prepare_index, prepare_mask,
    prepare_tile, prepare_access, prepare_message, prepare_trace;

/* Makes `frame` large enough for the executable, or fails for want of memory. */
MUST_USE bool frame_reserve(struct frame *frame, const struct executable *executable);
void frame_discard(struct frame *frame);

/* Runs from `instruction` in machine->frame, as program machine->journal.program. */
enum stop machine_run(struct machine *machine, const struct instruction *instruction);

uint32_t program_id(const struct machine *machine, unsigned axis);

/* Ends the program with a fault at `instruction`. Returns NULL, for a handler to return. */
const struct instruction *machine_fault(struct machine *machine,
                                        const struct instruction *instruction, enum status status,
                                        const char *format, ...) PRINTF_LIKE(4, 5);

/* Whether this thread has yet to warn of the instruction's line. It says so only once. */
bool machine_should_warn(struct machine *machine, const struct instruction *instruction);
void machine_warn(struct machine *machine, const struct instruction *instruction, const char *rule,
                  const char *message);

static inline void *bytes_of(const struct machine *machine, const struct code_operand *operand)
{
    return machine->frame.bytes + operand->offset;
}

static inline struct slot *slot_of(const struct machine *machine,
                                   const struct code_operand *operand)
{
    return &machine->frame.slots[operand->slot];
}

static inline const char *data_of(const struct executable *executable, struct code_span span)
{
    return executable->blob.data + span.offset;
}
