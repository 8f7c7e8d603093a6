/*
 * The device plan: what the chip would do. It is a tree of steps with the kernel's own control
 * flow, both halves of a mix kernel in one program order, and the buffers that the steps use.
 */
#pragma once

#include "format/causes.h"
#include "format/hardware.h"
#include "ir/ir.h"
#include "soc/toolchain.h"

struct plan_buffer {
    uint32_t id; /* its position in the plan */
    enum memory_space space;
    enum half half;
    struct origin origin;
    enum dtype dtype;
    struct shape shape, padded_shape;
    uint64_t size;   /* of one copy, in bytes */
    unsigned copies; /* the trips of `loop` take turns with them */
    const struct step *loop;

    /* The halves of a double buffer lie apart, and a single one may use both of another's. */
    uint64_t offset, second_offset, extent; /* the bytes at each */
    bool has_second_offset;
    bool is_explicit; /* from bl.alloc, so that both halves may name it */

    /* Results computed in place share a buffer, which is described by the largest of them. */
    const char *purpose;  /* the instruction that writes it */
    bool is_temporary;    /* scratch space of that instruction */
    uint32_t first, last; /* its lifetime, in the planner's numbering of steps */
};

struct plan_buffers {
    VECTOR_OF(struct plan_buffer *);
};

enum step_kind {
    STEP_WORK,
    STEP_LOOP,   /* the bodies of a for (one) or a while (two) */
    STEP_BRANCH, /* then and else, or the blocks of a region that has several */
    STEP_SIGNAL, /* `op` is the kernel's own flag, barrier or lock */
};

/* How a step reaches global memory. */
enum access_form {
    ACCESS_NONE,
    ACCESS_STRUCTURED, /* one strided transfer */
    ACCESS_DISCRETE,   /* a scalar loop, with a transfer or a scalar access in each trip */
};

struct work {
    enum work_kind kind;
    enum dtype dtype;
    uint64_t elements;     /* for one core, and with padding; for a matrix product, M x K x N */
    uint32_t instructions; /* among which the elements are divided */
    uint32_t passes;       /* how many times all that is done, as in an expansion */

    enum access_form access;
    bool writes_memory;
    bool ignores_mask;     /* the mask is not rectangular, so the whole tile moves */
    bool has_bounded_mask; /* but no further than a rectangle that is part of the mask */
    bool fills_gaps;       /* the op takes every other element, and the step those between too */
    uint64_t parameters;   /* bit n % 64 for each parameter that the address may come from */
    uint32_t padded_row;   /* the bytes of each row, if the tile in UB has gaps between them */
    uint32_t vector_share; /* 2 if each vector core moves half of the op's tile, else 1 */
};

struct steps {
    VECTOR_OF(struct step *);
};

/* One of a control step's bodies, and the IR block that it stands for. */
struct plan_body {
    struct block *block;
    struct steps steps;
};

struct step {
    enum step_kind kind;
    const char *name; /* of the instruction, such as "vadd" */
    struct op *op;    /* that it comes from; one op may give several steps */

    /* STEP_WORK */
    enum half half;
    enum pipe pipe;
    bool first_vector_core_only; /* where 1:2 tiling is off, the other one skips stores */
    struct work work;
    enum cause cause;
    struct plan_buffers reads, writes; /* temporaries count as written */
    unsigned new_tiles;                /* that it is the first to write */

    /* STEP_LOOP and STEP_BRANCH */
    struct plan_body *bodies;
    size_t body_count;
    unsigned pipeline_depth; /* of a loop whose halves run that many trips apart; else 0 */
};

/* Something that a toolchain may refuse, and that shows only when instructions are selected. */
struct found_construct {
    enum construct construct;
    struct origin origin;
};

struct found_constructs {
    VECTOR_OF(struct found_construct);
};

struct plan {
    struct found_constructs constructs;
    enum core_type core_type;
    struct step root; /* a branch over the kernel's blocks */
    struct plan_buffers buffers;
    uint64_t needed[MEMORY_COUNT]; /* in bytes, when buffers are reused wherever they can be */
    uint64_t required;             /* what the compiler says that it needs, if a memory overflows */
    bool shares_vector_work;       /* the two vector cores each take half of it */

    /* What keeps the first such loop from being pipelined, and the work from being shared; or NULL.
     */
    const struct origin *pipeline_obstacle, *sharing_obstacle;
    const char *pipeline_reason, *sharing_reason; /* what is wrong with each, and any cure */
    unsigned pipeline_depth;                      /* that its loop would have */
};

/*
 * Plans a kernel that is cleaned up and not yet lowered, and leaves it as it is. Fills in the
 * summary's core type, memory and findings. Fails if the chip's own compiler would.
 */
struct plan *plan_kernel(struct context *context, struct op *kernel);
