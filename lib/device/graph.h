/*
 * The plan while it is being made: the chip's instructions, and the tiles that flow between them.
 * Shapes here leave out axes of length 1.
 */
#pragma once

#include "device/plan.h"
#include "device/select/facts.h"

enum {
    BLOCK_BYTES = 32,   /* the unit of UB and L1 */
    REPEAT_BYTES = 256, /* what one vector instruction takes at a time */
    FRACTAL_SIDE = 16,
    NO_AXIS = -1,
};

/* What the options come to. A retry, or the search for a remedy, plans again with others. */
struct choices {
    const struct soc *soc;
    const struct toolchain *toolchain;
    bool multibuffer, multibuffer_l0c;
    bool hoists;          /* what expansions add to a loop may leave it */
    bool loops_over_grid; /* the whole kernel is a loop's body */
    bool shares_vector_work, saves_ub, pads_narrowing_casts, slices_selects;
    bool names_sub_blocks;    /* the kernel shares out the vector work itself */
    bool is_trial;            /* if it overflows, nobody asks by how much */
    bool outlines_reductions; /* as the 950's compiler does at its first attempt */
    bool all_discrete;        /* as if every padded access had mayDiscretememaccess */
    unsigned pipeline_depth, vector_pieces, cube_pieces;
    unsigned hinted_cube_pieces; /* as if every dot had hivm.tile_mix_cube_num; or 0 */
};

struct nodes {
    VECTOR_OF(struct node *);
};

/* Pipes that would have to wait for the vector unit if their buffers were reused. */
enum {
    USED_BY_TRANSFERS = 1 << 0,
    USED_BY_SCALAR_UNIT = 1 << 1,
};

struct tiles {
    VECTOR_OF(struct tile *);
};

struct tile {
    struct plan_buffer buffer;
    struct body *body; /* that allocates it */
    struct nodes writers, readers;
    struct nodes users;     /* its readers before any are fused */
    struct tiles converted; /* the same values in other types */
    struct tile *carried;   /* of a loop's result, the tile that goes round the loop */
    struct tile *becomes;   /* the loop variable that it is handed to without a copy, or NULL */
    struct tile *parent;    /* of a slice, the tile that it is a part of */
    struct tile *inserted;  /* of a select, what it has under `inserted_under` */
    const struct value *inserted_under;
    const struct fact *joined; /* of the value that control flow joins in it, or NULL */
    struct tile *zeros; /* of an accumulator on 950: what replaces it if its loop makes no trip */
    struct tile *nans;  /* the mask of its NaNs, once an op has asked for it */

    bool is_live;
    bool takes_space;
    bool is_pinned; /* a loop or a select hands it on: no result takes it over, nor it an operand */
    bool is_carried; /* by the loop whose body allocates it */
    bool is_constant;
    bool is_inserted; /* its one element is written into an empty tile by the scalar unit */
    bool is_loaded, is_stored; /* it is the on-chip end of a transfer */
    bool is_in_own_loop;       /* that of a discrete access */
    bool is_unique;            /* mem_unique */
    bool is_unplanned;         /* it is in L0A or L0B */
    bool wants_two_copies;     /* al.multibuffer */
    bool crosses_stages;
    bool is_operand_fill;  /* a scalar written out for an instruction that cannot take it */
    bool ends_in_pairs;    /* a reshape for tl.split has been moved back over it */
    bool is_picked_column; /* picked out of a strided load that has an axis of length 1 last */
    bool is_cut;           /* into a pipeline stage's pieces */
    bool is_trimmed;       /* only the part under a rectangular mask is read */

    struct tile_sets *sets; /* while split axes are found */
    uint64_t least_count;   /* of the elements that it is allocated with, or 0 */
    axis_set aligned;       /* the axes whose strides are whole blocks */
    int split_axis;
    unsigned cut_depth; /* of the longest chain of halved instructions that leads to it */
    uint64_t own_size;  /* before it shares a buffer */
    uint32_t last_read, last_viewed;
    struct tile *storage; /* the tile whose buffer it shares, or itself */

    /* Of all the tiles that share the buffer. */
    bool is_double;                 /* multibuffer gives it two halves */
    unsigned pipes, last_pipes;     /* USED_BY_*: of all, and of the latest that has any */
    uint32_t turn;                  /* the step that decides when it is placed */
    const struct node *common_loop; /* or NULL */
    struct tile *heir;              /* a result that may overlap it, though they stay two buffers */
};

/* A tile as an instruction sees it: repeated along the other axes. No tile means a scalar. */
struct view {
    struct tile *tile;
    axis_set axes;
};

struct views {
    VECTOR_OF(struct view);
};

enum role {
    ROLE_READ,
    ROLE_NOTIONAL, /* costs the time to compute it, and no space */
    ROLE_WRITE,
    ROLE_SCRATCH,
};

struct operand {
    struct tile *tile;
    axis_set axes;
    enum role role;
    int8_t tile_axis[MAX_RANK]; /* for each of the node's axes, or NO_AXIS */
};

/* Whether a node's result may take the place of an operand that dies there. */
enum reuse {
    REUSE_NEVER,
    REUSE_LANEWISE,
    REUSE_COPY,   /* the node then has nothing to do */
    REUSE_JOIN,   /* the same, into the tile that a loop hands round */
    REUSE_EITHER, /* nothing is copied: the result is whichever of its sources a branch chose */
    REUSE_ALIAS,  /* it always does: the result is the same bits under another type */
};

/* Which rule gives a node's padding and its temporary. */
enum layout {
    LAYOUT_FREE,
    LAYOUT_LANEWISE,
    LAYOUT_SCALAR_DIVIDE,
    LAYOUT_SELECT,
    LAYOUT_CAST,
    LAYOUT_BROADCAST,
    LAYOUT_TRANSFER,
    LAYOUT_TRANSPOSE,
    LAYOUT_REDUCE,
    LAYOUT_REDUCE_INDEX,
    LAYOUT_SCAN,
    LAYOUT_GATHER,
    LAYOUT_INTERLEAVE,
    LAYOUT_DEINTERLEAVE,
    LAYOUT_SORT,
};

struct node {
    struct step step;
    struct body *body;
    struct shape shape;
    struct {
        VECTOR_OF(struct operand);
    } operands;
    enum reuse reuse;
    enum layout layout;
    int axis;                 /* that it combines or permutes along; for a transfer, its last gap */
    axis_set trimmed;         /* along which a mask cuts it short */
    enum opcode combiner;     /* of a reduction */
    enum construct construct; /* that a toolchain may refuse in it */
    unsigned pieces; /* into which a pipeline stage cuts it; for a dot, at first the hint */
    unsigned depth;  /* the longest chain among the instructions that it stands for */
    bool is_root;    /* it has an effect, or gives a scalar */
    bool is_live;
    bool has_dynamic_shape;
    bool is_opaque;     /* the padding of one operand does not spread to the others */
    bool is_one_row;    /* of a cast: before the last axis there is one of length 1 */
    bool is_one_column; /* of a cast: the last axis has length 1 */
    bool is_range, makes_fractals;
    bool is_transposing; /* of a load: the DMA engine transposes its rows */
    bool is_stepped;     /* it needs a scalar that its loop carries, as an advancing pointer is */
    bool starts_stage;   /* of a gather: it does not wait for the stage that needs it */
    bool is_untimed;     /* it takes space, and gives no step */
    bool is_offered;     /* of a read of one element: the cube half may need it too */
    bool keeps_whole;    /* the vector cores cannot share the work of a kernel that has it */
    bool fails_if_cut;   /* the same, if the cut between them would go through it */

    struct body *bodies; /* of a control step */
    struct nodes staged; /* the body of a pipelined loop, stage by stage */
    int split_axis;
    bool is_elided;      /* a copy whose two sides share a buffer */
    unsigned halves;     /* a bit for each half that works in it */
    unsigned stage;      /* in a pipelined loop */
    uint32_t position;   /* in the body of a loop that may be pipelined */
    uint32_t start, end; /* in the numbering of steps */
    uint32_t stage_start, stage_end;

    /* Where vector ops work on registers. */
    struct node *fused_into;    /* the node that computes its result on the way, or NULL */
    struct node *vector_loop;   /* one node of the innermost loop that it is in */
    struct node *function;      /* the first node of the vector function that it is in, or NULL */
    uint32_t scalar_ops_before; /* the kernel's, which have no nodes */
    bool has_own_loop;          /* no other op is fused with it */
    bool feeds_function;        /* a later function depends on it */
    bool is_outlined;           /* it is a function of its own */
    bool repeats_argument;      /* its function was merged with one that reads the same tile */
    bool is_inlined;            /* it reads a scalar that its users take straight from UB */
};

/* The nodes at one op's place. More may be added when a later op asks for its result. */
struct slot {
    struct op *op; /* NULL at the top of a block */
    struct body *body;
    struct nodes nodes;
};

struct body {
    struct block *block;
    struct node *owner;
    struct node *loop; /* the innermost one round it, or NULL */
    unsigned depth;
    struct {
        VECTOR_OF(struct slot *);
    } slots;
    bool is_open;       /* its ops are being selected */
    struct nodes nodes; /* the live ones */
};

struct graph {
    struct context *context;
    const struct choices *choices;
    struct node *root;
    struct nodes nodes; /* at first all; after pruning the live ones, in program order */
    struct tiles tiles;
    enum core_type core_type;
    bool shares_vector_work;
    const struct node *pipeline_obstacle, *sharing_obstacle;
    const char *pipeline_reason, *sharing_reason;
};

#define FOR_EACH_OPERAND(each, node)                    \
    for (struct operand *each = (node)->operands.items; \
         each && each < (node)->operands.items + (node)->operands.count; each++)

struct tile *tile_new(struct graph *graph, struct body *body, enum memory_space space,
                      enum dtype dtype, const struct shape *shape);
struct operand *node_add(struct graph *graph, struct node *node, struct view view, enum role role);

/* A node's first operand in that role, or NULL. */
struct operand *node_operand(const struct node *node, enum role role);

bool node_reads(const struct node *node, const struct tile *tile);

/* Drops what no effect depends on, and finds the core type. */
void prune(struct graph *graph);

/* Cuts loops that alternate between the halves into stages. */
void pipeline_loops(struct graph *graph);

/* Gives the nodes their final form as steps, with the scalar work between them. */
void finish_steps(struct graph *graph, const struct fact *facts, struct plan *plan);

static inline struct shape squeezed(const struct shape *shape)
{
    return shape_select(shape, shape_long_axes(shape));
}

static inline struct view view_of(struct tile *tile)
{
    return (struct view){tile, shape_axes(&tile->buffer.shape)};
}

/* A loop's result stands for the tile that goes round the loop. */
static inline struct tile *carried_or_own(struct tile *tile)
{
    return tile->carried ? tile->carried : tile;
}

/* The first tile that the node writes, or NULL. */
static inline struct tile *result_of(const struct node *node)
{
    const struct operand *result = node_operand(node, ROLE_WRITE);

    return result ? result->tile : NULL;
}

/* The nodes of one of its bodies as they run, which in a pipelined loop is stage by stage. */
static inline struct nodes *running_order(struct node *control, size_t body)
{
    return control->step.pipeline_depth ? &control->staged : &control->bodies[body].nodes;
}

static inline bool is_read(const struct operand *operand)
{
    return operand->role <= ROLE_NOTIONAL;
}

static inline uint64_t round_up(uint64_t count, uint64_t unit)
{
    return (count + unit - 1) / unit * unit;
}

static inline unsigned elements_in_block(enum dtype dtype)
{
    return BLOCK_BYTES * 8 / dtype_bits(dtype);
}

static inline const struct toolchain *traits_of(const struct graph *graph)
{
    return graph->choices->toolchain;
}

/* These chips compute in registers, where A2 goes from UB to UB. */
static inline bool is_register_based(const struct graph *graph)
{
    return graph->choices->soc->family != SOC_A2;
}
