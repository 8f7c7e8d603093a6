/* The scratch space that an instruction needs while it runs. Counts are in elements. */
#include "device/memory/memory.h"

enum {
    BROADCAST_ROWS = 8, /* a block is made of each of this many elements at a time */
    WARP_SIZE = 32,
    NO_TEMPORARY = -1,
};

struct sizes {
    const struct node *node;
    int64_t source; /* the first operand, with its padding */
    int64_t block, repeat;
    int64_t length, rows; /* the last axis, and the one before */
    bool is_strided;      /* its elements are padded, which adds an axis of length 1 */
};

static int64_t up(int64_t count, int64_t unit)
{
    return (int64_t)round_up(count, unit);
}

static int64_t count_operands(const struct node *node)
{
    int64_t count = 0;

    FOR_EACH_OPERAND(operand, node)
    count += is_read(operand);
    return count;
}

static int64_t for_folded_broadcasts(const struct sizes *sizes)
{
    const struct tile *result = result_of(sizes->node);
    unsigned rank = sizes->node->shape.rank;
    int64_t count = 0;

    FOR_EACH_OPERAND(operand, sizes->node)
    {
        if (rank > 1 && !sizes->is_strided && operand->axes && !(operand->axes & AXIS(rank - 1)))
            count +=
                up(operand->axes & AXIS(rank - 2) ? sizes->rows : 1, BROADCAST_ROWS) * sizes->block;
    }
    /* To reach padded pairs a column is stretched along two axes, so it is written out. */
    return count + (count && result->ends_in_pairs && !is_unpadded(result)
                        ? (int64_t)padded_count(result)
                        : 0);
}

static int64_t for_broadcast(const struct sizes *sizes)
{
    const struct node *node = sizes->node;
    const struct shape *padded = &node_operand(node, ROLE_WRITE)->tile->buffer.padded_shape;
    bool is_aligned = padded->extent[padded->rank - 1] % sizes->block == 0;

    if (sizes->is_strided)
        return 0;
    if (node->operands.items[0].axes & AXIS(node->shape.rank - 1))
        return is_aligned ? 0 : sizes->rows * up(sizes->length, sizes->block);
    if (!is_aligned)
        return up(sizes->rows, BROADCAST_ROWS) * up(sizes->length, sizes->block);
    if (dtype_bits(node->step.work.dtype) == 64 ||
        (sizes->length == sizes->block && sizes->rows % BROADCAST_ROWS == 0))
        return 0;
    return up(sizes->rows, BROADCAST_ROWS) * sizes->block;
}

/* The middle of three axes is halved again and again, for all of the first or for one row of it. */
static int64_t for_three_axes(const struct sizes *sizes)
{
    const struct shape *shape = &sizes->node->shape;
    int64_t first = shape->extent[0], middle = shape->extent[1];
    int64_t last = shape->rank > 2 ? shape->extent[2] : 1;
    int halvings = 31 - __builtin_clz(shape->extent[1]);

    if (halvings + middle - (1L << halvings) <= first)
        return sizes->source;
    return MAX_OF(middle * last, (1L << halvings) / 2 * up(last, sizes->block));
}

static int64_t for_reduction(const struct graph *graph, const struct sizes *sizes)
{
    const struct node *node = sizes->node;
    enum opcode combiner = node->combiner;
    int64_t length = sizes->length, rows = (int64_t)shape_count(&node->shape) / length;
    int64_t extra = combiner == OP_XORI;

    /* Rows whose results have no gaps between them are one matrix. */
    if (!traits_of(graph)->reduces_three_axes && !is_unpadded(result_of(node)))
        rows = traits_of(graph)->counts_rows_by_first_axis && node->shape.rank > 1
                   ? node->shape.extent[0]
                   : sizes->rows;

    if (sizes->is_strided || node->axis != (int)node->shape.rank - 1) {
        bool has_three_axes =
            sizes->is_strided ? node->shape.rank == 2 : node->shape.rank == 3 && node->axis == 1;

        return has_three_axes ? for_three_axes(sizes) : sizes->source + extra * sizes->block;
    }
    if (!dtype_is_float(node->step.work.dtype) || combiner == OP_MULF)
        return length > sizes->repeat ? rows * ((1 + extra) * sizes->repeat + sizes->block)
                                      : (2 + extra) * sizes->source;
    if (graph->choices->saves_ub)
        return length > sizes->repeat ? sizes->source / sizes->block : 0;
    if (node->shape.rank == 1 && combiner != OP_ADDF && !node->operands.items[0].tile->least_count)
        return length > sizes->repeat ? sizes->repeat : 0;
    if (length < sizes->block)
        return length % 2 ? 0 : sizes->source / 2;
    if (length <= sizes->repeat)
        return 0;
    return length <= 2 * sizes->repeat ? rows * sizes->repeat : sizes->source / 2;
}

/* Rows that follow each other without padding count as one. */
static int64_t for_interleave(const struct sizes *sizes)
{
    const struct tile *result = node_operand(sizes->node, ROLE_WRITE)->tile;
    int64_t length = is_unpadded(result) ? sizes->source : sizes->length;

    return up(length, BROADCAST_ROWS) * sizes->block + up(2 * length, sizes->block);
}

static int64_t for_cast(const struct graph *graph, const struct sizes *sizes)
{
    enum dtype from = sizes->node->step.work.dtype;
    enum dtype to = node_operand(sizes->node, ROLE_WRITE)->tile->buffer.dtype;

    if (from == DTYPE_I1)
        return 3 * sizes->block;
    if (narrows_to_bytes(sizes->node))
        return graph->choices->pads_narrowing_casts ? 2 * sizes->source
                                                    : 3 * up(sizes->source, 1024);
    return !dtype_is_float(from) && !dtype_is_float(to) && dtype_bits(to) < dtype_bits(from)
               ? 0
               : NO_TEMPORARY;
}

static int64_t temporary_count(const struct graph *graph, const struct sizes *sizes)
{
    const struct node *node = sizes->node;
    enum dtype dtype = node->step.work.dtype;
    int64_t index_size = sizeof(int32_t), size = (int64_t)dtype_size(dtype);

    switch (node->layout) {
    case LAYOUT_LANEWISE:
        return for_folded_broadcasts(sizes);
    case LAYOUT_SCALAR_DIVIDE:
        return sizes->block + for_folded_broadcasts(sizes);
    case LAYOUT_SELECT:
        if (dtype != DTYPE_I64)
            return (4 - count_operands(node)) * sizes->block;
        return node->operands.items[0].tile->buffer.dtype == DTYPE_I1
                   ? NO_TEMPORARY
                   : (int64_t)shape_count(&node->shape) * 3 / 4;
    case LAYOUT_CAST:
        return for_cast(graph, sizes);
    case LAYOUT_BROADCAST:
        return for_broadcast(sizes);
    case LAYOUT_TRANSPOSE:
        return dtype == DTYPE_I64 ? 512 : 0;
    case LAYOUT_REDUCE:
        return for_reduction(graph, sizes);
    case LAYOUT_REDUCE_INDEX:
        /* Along any other axis, the search is of a transposed copy. */
        return sizes->block + (node->axis == (int)node->shape.rank - 1 ? 0 : sizes->source);
    case LAYOUT_GATHER:
        return (int64_t)shape_count(&node->shape) * index_size / size;
    case LAYOUT_INTERLEAVE:
        return for_interleave(sizes);
    case LAYOUT_SORT:
        return up(sizes->length, 32) *
               (20 / size + !op_integer(node->step.op, "descending", false));
    default:
        return NO_TEMPORARY;
    }
}

static void add_scratch(struct graph *graph, struct node *node, enum dtype dtype, uint64_t count)
{
    struct tile *tile = tile_new(graph, node->body, MEMORY_UB, dtype, &(struct shape){1, {count}});

    tile->is_live = tile->takes_space = true;
    tile->buffer.padded_shape = tile->buffer.shape;
    measure_tile(tile);
    node_add(graph, node, (struct view){tile, 0}, ROLE_SCRATCH);
}

/* Whether all that is fused into the tile's reader is a cast from a narrower float. */
static bool is_only_widened(const struct tile *tile)
{
    const struct node *cast = tile->writers.items[0];
    const struct tile *narrow = cast->layout == LAYOUT_CAST ? cast->operands.items[0].tile : NULL;

    return narrow && narrow->takes_space && dtype_is_float(narrow->buffer.dtype);
}

/*
 * TreeReduceV2 sums the rows of a matrix in place. So it first copies one that has other users, or
 * that has to be widened.
 */
static bool sums_a_copy(const struct graph *graph, const struct node *node)
{
    if (node->layout != LAYOUT_REDUCE || node->combiner != OP_ADDF || node->shape.rank != 2 ||
        node->axis != 0 || !node->has_own_loop || graph->core_type == CORE_MIX)
        return false;

    const struct tile *source = node->operands.items[0].tile;
    if (!source->takes_space)
        return is_only_widened(source);
    return source->users.count && source->users.items[source->users.count - 1] != node;
}

static bool is_read_in_own_stage(const struct tile *tile, const struct node *writer)
{
    for (size_t i = 0; i < tile->users.count; i++) {
        if (tile->users.items[i]->body == writer->body &&
            tile->users.items[i]->stage == writer->stage)
            return true;
    }
    return false;
}

/*
 * Where vector ops work on registers, few need any. A sum along a row keeps two totals for each
 * warp, and a scan along the second axis works on a transposed copy. A loop that writes one trip's
 * part of what a stage hands on, and uses too, gets a copy of all the parts.
 */
static void add_register_temporary(struct graph *graph, struct node *node)
{
    const struct tile *result = result_of(node);
    uint64_t count = 0;

    if ((node->layout == LAYOUT_SCAN && node->axis == 1) || sums_a_copy(graph, node))
        count = shape_count(&node->shape);
    else if (node->layout == LAYOUT_SCAN && node->shape.rank == 1 &&
             (node->combiner == OP_ADDF || node->combiner == OP_ADDI))
        count = 2 * round_up(node->shape.extent[0], WARP_SIZE) / WARP_SIZE;
    else if (node->function && result->crosses_stages && is_read_in_own_stage(result, node))
        count = allocated_count(result) * graph->choices->pipeline_depth;
    if (count)
        add_scratch(graph, node, result->buffer.dtype, count);
}

static void add_temporary(struct graph *graph, struct node *node)
{
    const struct operand *input = node_operand(node, ROLE_READ),
                         *output = node_operand(node, ROLE_WRITE);
    unsigned rank = node->shape.rank;
    bool is_vector = node->step.pipe == PIPE_V ||
                     (node->layout == LAYOUT_REDUCE && traits_of(graph)->scalar_reduce_has_scratch);

    if (!output || !output->tile->takes_space || !rank || !is_vector)
        return;

    enum dtype dtype =
        node->step.work.dtype == DTYPE_I1 ? output->tile->buffer.dtype : node->step.work.dtype;
    struct sizes sizes = {
        .node = node,
        .source = input ? (int64_t)allocated_count(input->tile) : 0,
        .block = elements_in_block(dtype),
        .repeat = elements_in_block(dtype) * REPEAT_BYTES / BLOCK_BYTES,
        .length = node->shape.extent[rank - 1],
        .rows = rank > 1 ? node->shape.extent[rank - 2] : 1,
        .is_strided = has_padded_elements((node->layout == LAYOUT_REDUCE ? input : output)->tile)};
    int64_t count = temporary_count(graph, &sizes);
    if (count != NO_TEMPORARY && (node->layout == LAYOUT_CAST || node->layout == LAYOUT_SELECT))
        node->reuse = REUSE_NEVER;
    if (count > 0)
        add_scratch(graph, node, dtype, count);
}

void add_temporaries(struct graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (is_register_based(graph))
            add_register_temporary(graph, graph->nodes.items[i]);
        else
            add_temporary(graph, graph->nodes.items[i]);
    }
}
