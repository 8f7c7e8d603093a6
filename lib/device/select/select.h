/*
 * Instruction selection. Every op is selected as if its result were needed in UB, and each user
 * takes only what it needs; prune() then drops the rest. That is how the offsets of a structured
 * access, or a broadcast that its users fold in, come to have no buffer.
 */
#pragma once

#include "device/graph.h"
#include "device/select/facts.h"

/* Where a value is. A form without any tile is the same in every lane. */
struct form {
    struct slot *slot;        /* of its definition */
    struct view view;         /* in UB */
    struct tile *product;     /* in L0C */
    struct tile *operand;     /* in L1 */
    struct tile *passed;      /* in the workspace, on its way to the other half */
    struct tile *fractals;    /* in UB, but laid out for L1 */
    struct tile *block;       /* of a scalar that has been in UB */
    const struct op *seen_by; /* the last discrete access that looked at it */
    struct tile *contents;    /* of pointers: all that they point to, if it has been loaded */
    uint32_t writes_before;   /* that load */
    struct op *load;          /* that could as well bring it to L1 */
    struct tile *indices;     /* the same load again, for the addresses that are made from it */
    struct node *sine;        /* its sine or cosine, whose first steps the other can share */
};

struct selector {
    struct graph *graph;
    const struct fact *facts;
    struct form *forms;          /* by value id */
    struct map spread;           /* splats and broadcasts that have been written out */
    struct map *made;            /* the results of instructions that the compiler makes only once */
    struct slot *slot;           /* where new nodes go */
    struct op *op;               /* that they come from */
    struct slot *constants;      /* at the top of the kernel */
    uint32_t scalar_ops, writes; /* so far */
    bool has_dot, has_flags;     /* anywhere in the kernel */
};

/* Makes the graph's nodes. */
void select_instructions(struct graph *graph, struct op *kernel, const struct fact *facts);

/* Needs to know which tiles are live. */
void merge_guards_with_zeros(struct graph *graph);

/* Each does the selector's op, or returns false if that is of another kind. */
bool select_access(struct selector *selector);
bool select_buffer_op(struct selector *selector);
bool select_dot(struct selector *selector);
bool select_lanewise(struct selector *selector);
bool select_reduction(struct selector *selector);
bool select_tile_op(struct selector *selector);

/* ---- nodes.c ---- */

struct node *emit(struct selector *selector, const char *name, enum pipe pipe, enum work_kind kind,
                  enum dtype dtype, const struct shape *shape);
void add_input(struct selector *selector, struct node *node, struct view view);
struct view add_output(struct selector *selector, struct node *node, enum dtype dtype,
                       const struct shape *shape);

/* The vector instruction `name` on each lane of one or two operands. */
struct view emit_lanewise(struct selector *selector, const char *name, enum work_kind kind,
                          enum dtype dtype, const struct shape *shape, struct view a,
                          struct view b);
struct view emit_select(struct selector *selector, enum dtype dtype, const struct shape *shape,
                        struct view condition, struct view chosen, struct view otherwise);
struct view emit_fill(struct selector *selector, enum dtype dtype, const struct shape *shape);

/* A fill that keeps its buffer, even where vector ops work on registers. */
struct view emit_operand_fill(struct selector *selector, enum dtype dtype,
                              const struct shape *shape);

struct node *emit_tile_copy(struct selector *selector, const struct shape *shape, struct view from,
                            struct tile *to, enum reuse reuse);

/* Result axis i is the source's axis order[i]. */
struct view emit_transpose(struct selector *selector, struct view source, const struct shape *shape,
                           const uint8_t *order);
/* Of a transpose that is a load's only user. In a mix kernel on 950, the load does it on the way.
 */
void fuse_into_load(const struct selector *selector, struct view transposed, const uint8_t *order);
/* What tells an instruction from others: its name and operands, as tiles, values or constants. */
struct recipe {
    const char *name;
    uint64_t operands[2];
};

/* The result of the same instruction, if one is at hand; else no tile. */
struct view recall(const struct selector *selector, struct recipe recipe);
struct view remember(const struct selector *selector, struct recipe recipe, struct view result);
void fall_to_scalar(struct node *node, enum cause cause);

/* The selector, moved out of the loops that do not define `tile`. No tile is defined by none. */
struct selector hoisted(const struct selector *selector, const struct tile *tile);

/* The same, out of the loops that do not define `value`. */
struct selector within_reach(const struct selector *selector, const struct value *value);

/* By as many casts as the chip needs. */
struct view convert(struct selector *selector, struct view view, enum dtype dtype);

/* The same for the kernel's own cast. On 950 that is not merged with those that widen bf16 ops. */
struct view convert_as_written(struct selector *selector, struct view view, enum dtype dtype);

/* The same for the result of an expansion, whose users can then go on from the wider values. */
struct view convert_back(struct selector *selector, struct view view, enum dtype dtype);

/* The tile with the same values in that type, if one is at hand; else NULL. */
struct tile *find_conversion(const struct tile *tile, enum dtype dtype);

/* ---- materialise.c ---- */

/* The selector, moved back to where `value` is defined. */
struct selector at_definition(const struct selector *selector, const struct value *value);

/* The same, to the top of the kernel. Constants are made there, and so are live from there. */
struct selector at_top(const struct selector *selector);

struct view emit_broadcast(struct selector *selector, struct view source,
                           const struct shape *shape);

/* As it lies in UB, if it is not uniform. */
struct view in_ub(struct selector *selector, struct value *value);

/*
 * What takes a slice of a product fetches only that from the cube, into a buffer of its own. Its
 * size is not known, so the buffer has room to align the longest row, and the compiler can neither
 * cut it nor pipeline its loop.
 */
struct view receive_slice(struct selector *selector, struct value *product, axis_set trimmed);

/* The same, straight into its place in a tile. Not for the 950, whose cube writes UB itself. */
struct node *receive_into(struct selector *selector, struct value *product, struct tile *tile);

/* Written out along `axes`, which include those that it varies along. */
struct view spread_along(struct selector *selector, struct value *value, axis_set axes);
struct view whole(struct selector *selector, struct value *value);
/* The one tile at the top of the kernel that all uses of a uniform constant share. */
struct tile *constant_tile(struct selector *selector, struct value *value);

/* As one side of a dot, whose K is `k_axis` of the value. */
struct tile *in_l1(struct selector *selector, struct value *value, unsigned k_axis);

/* ---- selects.c ---- */

/* tl.where over `axes` of the mask. An arm without a value is the view beside it, or a scalar. */
struct arm {
    struct value *value;
    struct view view;
};

struct view choose(struct selector *selector, struct value *mask, axis_set axes, enum dtype dtype,
                   struct arm chosen, struct arm otherwise);

/*
 * Whether a store of the value makes InlineFixpipe put a fixpipe after its tl.where. The copy under
 * the mask would then be from L0C to L0C, which no instruction does.
 */
bool inserts_into_l0c(const struct selector *selector, const struct value *value,
                      const struct value *store_mask);

/* As whole(), for a reader that takes only the lanes under `mask`, which may be NULL. */
struct view whole_under(struct selector *selector, struct value *value, const struct value *mask);

/* ---- scalars.c ---- */

void select_scalar_op(struct selector *selector);

/* On 950 only a vector op can widen a bf16 scalar that the selector's op takes. */
void put_bf16_in_blocks(struct selector *selector);
/* Makes the node depend on the scalars that the selector's op takes. */
void read_blocks(struct selector *selector, struct node *node);
void stage_scalar_store(struct selector *selector, const struct value *value);

/* ---- discrete.c ---- */

/* An irregular tile of pointers goes through control flow as offsets of 64 bits. */
struct view offsets_of(struct selector *selector, struct value *pointer);

/* ---- accesses.c ---- */

struct tile *load_to_l1(struct selector *selector, struct op *load, bool needs_fill);

/* The axes of a load's tile that its mask can cut short. */
axis_set trimmed_axes(const struct selector *selector, struct op *load);

/* On 950 each half writes straight into the other's memory. */
static inline bool is_coupled(const struct selector *selector)
{
    return selector->graph->choices->soc->family == SOC_950;
}

static inline struct form *form_of(const struct selector *selector, const struct value *value)
{
    return &selector->forms[value->id];
}

static inline const struct fact *fact_of(const struct selector *selector, const struct value *value)
{
    return &selector->facts[value->id];
}

/* In a mix kernel on 950, AND, OR and right shifts take no scalar, but a tile filled with it. */
static inline bool needs_operand_fills(const struct selector *selector)
{
    return is_register_based(selector->graph) && selector->has_dot;
}

/* So it is with the AND by which a maximum or a minimum finds NaNs. */
static inline bool tests_nans_by_bits(const struct selector *selector, enum opcode opcode)
{
    return needs_operand_fills(selector) && (opcode == OP_MAXNUMF || opcode == OP_MINNUMF);
}

/* A reshape that splits an axis moves back into the buffer of a load, which may then stay whole. */
static inline bool resists_regrouping(const struct selector *selector, const struct value *loaded,
                                      bool is_masked)
{
    return fact_of(selector, loaded)->is_regrouped &&
           (is_masked || !traits_of(selector->graph)->splits_regrouped_loads);
}

static inline struct shape tile_shape(const struct value *value)
{
    return squeezed(&value->type->shape);
}

/* The node that made a new view. */
static inline struct node *writer_of(struct view view)
{
    return view.tile->writers.items[0];
}

static inline void set_result(struct selector *selector, struct view view)
{
    form_of(selector, op_result(selector->op))->view = view;
}
