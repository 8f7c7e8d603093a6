/*
 * The tile machine. One instruction handles a whole tile. All the state of a program is in its
 * frame and the instruction that it stands at, so it can be suspended at any time.
 */
#pragma once

#include "base/arena.h"
#include "base/checked.h"
#include "base/unshared.h"
#include "exec/blob.h"
#include "exec/machine/meter.h"
#include "exec/machine/prefetcher.h"
#include "exec/order/journal.h"

struct batch;
struct chain;
struct checks;
struct machine;
struct instruction;
struct overlap_memo;
struct param_usage;
struct task;

/* Returns the instruction to run next, or NULL after setting machine->stop. */
typedef const struct instruction *handler(struct machine *machine,
                                          const struct instruction *instruction);

/* A code_instruction, decoded once. */
struct instruction {
    handler *run;
    handler *enter;            /* `run`; or at the start of a chain, what runs all of it */
    const void *plan;          /* what the handler's preparation worked out */
    const struct chain *chain; /* that starts here */
    int64_t variant;
    unsigned habit; /* of an access: its place in a prefetcher */
    size_t count;   /* of the lanes of the result, if there is one */
    struct code_operand result, operands[MAX_OPERANDS];
    struct shape domain; /* has rank 1 at least */
    const struct code_instruction *code;
    bool is_idle;        /* it makes and moves no values: see exec/absent.h */
    struct cost earlier; /* of all the instructions before it, once each */
};

struct executable {
    struct arena arena;
    struct blob blob;
    const struct kernels *kernels;
    struct instruction *instructions;
    bool takes_turns; /* its programs may wait for each other, or need a core of their own */
    bool has_flags, lacks_auto_sync; /* somewhere */
    size_t lock_count, channel_count, buffer_count;
    unsigned habit_count;
    const struct code_instruction **accesses; /* its loads, stores and atomics */
    size_t access_count;
    struct param_usage *usage; /* by the bits of a param_set */
    struct overlap_memo *overlap_memo;
    struct executable *batched; /* see batch/batch.h; NULL if the kernel has no such form */

    /* Only in a copy for a launch with absent tensors. */
    const struct executable *original;
    param_set unknown; /* the tensors that are absent, or are written with absent values */
};

/* The part of an index or a mask that is not lanes. Axes are numbered among those that it spans. */
struct slot {
    axis_set lane_axes;       /* none if it has no lanes */
    uint8_t is_empty;         /* a mask that holds nowhere; a damaged blob may read any byte here */
    uint8_t has_narrow_lanes; /* of an index; with `lane_scale`, as in struct lane_row */
    uint8_t has_even_runs;
    uint32_t run_period, run_phase; /* unless the period is 0, its lanes are kept as in runs.h */
    int64_t lane_scale, base;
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

    struct buffer tainted; /* see checks/taint.h */
};

enum stop {
    STOP_END,
    STOP_YIELD,   /* it has polled. After this and the next three, it goes on at machine->resume. */
    STOP_BLOCKED, /* that instruction cannot run yet */
    STOP_HELD,    /* the other tasks of its block may have to catch up */
    STOP_TAINTED, /* within machine_run(): it goes on one instruction at a time */
    STOP_HUNG,    /* machine->meter has a verdict */
    STOP_FAULT,   /* or it is not wanted any more, as a lower program has one */
};

/* One for each thread. */
struct machine {
    alignas(UNSHARED_ALIGNMENT) struct frame frame;
    const struct executable *executable;
    const struct kernels *kernels;
    const struct launch *launch;
    struct journal journal;
    struct trace *trace; /* NULL if the launch wants none */
    struct task *task;   /* NULL unless programs take turns */
    struct batch *batch; /* NULL unless one is running, which then has the trace */
    struct checks *checks;
    struct buffer access_log;    /* see checks/overlaps.h */
    struct buffer taint_sources; /* see checks/taint.h */
    struct meter meter;
    struct prefetcher prefetcher;
    struct reciprocal reciprocals[MAX_CHAIN_LENGTH]; /* for struct ports */
    uint64_t moved; /* by the accesses that this program has traced */

    enum stop stop;
    const struct instruction *resume;
    bool has_polled;   /* since the program last yielded */
    bool is_replaying; /* to explain a fault; nothing is then checked */
    bool
        is_on_trial; /* with altered reads, as in checks/histories.h; only races are then checked */

    /* The lines that this thread has warned of in this launch. */
    struct warning {
        enum rule_id rule;
        uint32_t file, line;
    } warned[LAUNCH_MAX_FINDINGS];
    size_t warned_count;
    struct buffer line;
};

/* Runs a launch's instructions in place of the run loop: one by one, and on one thread. */
struct observer {
    const struct instruction *(*step)(struct observer *observer, struct machine *machine,
                                      const struct instruction *instruction);
    bool excuses_loads; /* the launch ended well, so a stray load is one that it left out */
};

/* Sets the instruction's handler and plan. Fails if there is no memory, or no kernel for it. */
typedef bool preparation(struct executable *executable, struct instruction *instruction);

preparation prepare_control, prepare_map, prepare_convert, prepare_index, prepare_divide,
    prepare_mask, prepare_tile, prepare_access, prepare_message, prepare_trace, prepare_check,
    prepare_signal, prepare_handover, prepare_scratch;
/* For an instruction of index.c or mask.c that has its general handler. */
preparation prepare_shortcut;

/* Makes `frame` large enough for the executable, or fails for want of memory. */
MUST_USE bool frame_reserve(struct frame *frame, const struct executable *executable);
void frame_discard(struct frame *frame);

/* Runs from `instruction` in machine->frame, as program machine->journal.program. */
enum stop machine_run(struct machine *machine, const struct instruction *instruction);

/* Returns NULL, for a handler to return. */
const struct instruction *machine_suspend(struct machine *machine, enum stop stop,
                                          const struct instruction *resume);

/* As "kernel.py:9". */
void describe_source(const struct machine *machine, const struct instruction *instruction,
                     char source[ERROR_SOURCE_SIZE]);

uint32_t program_id(const struct machine *machine, unsigned axis);

/* Ends the program with a fault at `instruction`. Returns NULL, for a handler to return. */
const struct instruction *machine_fault(struct machine *machine,
                                        const struct instruction *instruction, enum status status,
                                        const char *format, ...) PRINTF_LIKE(4, 5);

/* The slots come first in a frame, with a blank one at their end. */
static inline size_t frame_slots_size(const struct executable *executable)
{
    return align_up((executable->blob.header.slot_count + 1) * sizeof(struct slot),
                    FRAME_ALIGNMENT);
}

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

static inline const struct code_rules *rules_of(const struct machine *machine)
{
    return &machine->executable->blob.header.rules;
}

static inline const struct instruction *program_start(const struct executable *executable)
{
    return &executable->instructions[executable->blob.header.program_start];
}

static inline struct program_name running_program(const struct machine *machine)
{
    return program_name(machine->launch->grid, machine->journal.program);
}

/* Of a dense result, in bytes. */
static inline size_t result_size(const struct instruction *instruction)
{
    return instruction->count * dtype_size(instruction->result.dtype);
}

/* As the meter counts it. */
static inline uint64_t instruction_work(const struct instruction *instruction)
{
    return instruction->is_idle ? JUMP_WORK : instruction_cost(instruction).work;
}

/* Whether the instruction neither reads nor changes anything outside its frame and its launch. */
static inline bool only_computes(const struct instruction *instruction)
{
    return instruction->code->kind < CODE_LOAD;
}
