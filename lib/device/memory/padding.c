/* Padding: vector instructions and transfers start each row on a block, and the cube has fractals.
 */
#include "device/memory/memory.h"

enum {
    L0C_ALIGNMENT = 512,
    NARROWING_SIDE = 32, /* a cast to i8 works on squares of this many elements */
    SORT_UNIT = 32,
};

static void round_axis(struct tile *tile, int axis, unsigned unit)
{
    uint32_t *extent = tile->buffer.padded_shape.extent;

    if (axis >= 0 && tile->buffer.space == MEMORY_UB)
        extent[axis] = round_up(extent[axis], unit);
}

/* Both sides of a transpose are whole blocks, and for 32 bits one of them is two. */
static void pad_transpose(const struct node *node)
{
    unsigned last = node->shape.rank - 1, unit = elements_in_block(node->step.work.dtype);
    bool is_doubled = dtype_bits(node->step.work.dtype) == 32 &&
                      round_up(node->shape.extent[last], unit) % (2UL * unit) &&
                      round_up(node->shape.extent[node->axis], unit) % (2UL * unit);

    FOR_EACH_OPERAND(operand, node)
    {
        round_axis(operand->tile, operand->tile_axis[last], unit);
        round_axis(operand->tile, operand->tile_axis[node->axis], unit << is_doubled);
    }
}

static void pad_narrowing(const struct node *node)
{
    FOR_EACH_OPERAND(operand, node)
    {
        const struct shape *shape = &operand->tile->buffer.shape;
        unsigned unit = elements_in_block(operand->tile->buffer.dtype);
        int last = (int)shape->rank - 1;

        if (node->is_one_column) {
            round_axis(operand->tile, last, NARROWING_SIDE);
            operand->tile->aligned |= AXIS(last);
            continue;
        }
        if (node->is_one_row)
            operand->tile->least_count = NARROWING_SIDE * round_up(shape->extent[0], unit);
        else if (last == 0 && shape->extent[0] > NARROWING_SIDE)
            unit = NARROWING_SIDE * NARROWING_SIDE;
        round_axis(operand->tile, last, unit);
        round_axis(operand->tile, last - 1, NARROWING_SIDE);
    }
}

/* It keeps the columns of fractals out of each other's banks. */
static void add_spare_row(struct tile *tile)
{
    const struct shape *shape = &tile->buffer.shape;

    if (shape->rank)
        tile->least_count = shape_count(shape) + shape->extent[shape->rank - 1];
}

static void pad_sizes(const struct graph *graph, const struct node *node)
{
    if (node->makes_fractals)
        add_spare_row(result_of(node));
    if (node->layout == LAYOUT_TRANSPOSE && node->reuse != REUSE_ALIAS &&
        node->axis != (int)node->shape.rank - 1)
        pad_transpose(node);
    if (narrows_to_bytes(node) && graph->choices->pads_narrowing_casts && !is_register_based(graph))
        pad_narrowing(node);
    if (node->layout != LAYOUT_SORT)
        return;
    FOR_EACH_OPERAND(operand, node)
    round_axis(operand->tile, (int)operand->tile->buffer.shape.rank - 1, SORT_UNIT);
}

static void align_strides(struct tile *tile)
{
    struct shape *padded = &tile->buffer.padded_shape;
    unsigned rank = tile->buffer.shape.rank, unit = elements_in_block(tile->buffer.dtype);
    axis_set aligned = carried_or_own(tile)->aligned;

    if (rank && rank < MAX_RANK && padded->rank == rank && aligned & AXIS(rank - 1)) {
        *padded = shape_insert(padded, rank, unit);
        tile->least_count *= unit;
    }
    for (int axis = (int)rank - 2; axis >= 0; axis--) {
        if (aligned & AXIS(axis) && !has_aligned_stride(tile, axis))
            round_axis(tile, axis + 1, unit);
    }
}

/* If the elements that are picked out of a load's pairs take a block each, both of a pair do. */
static void pad_loaded_pairs(const struct node *node)
{
    struct tile *pairs = node->layout == LAYOUT_DEINTERLEAVE ? node->operands.items[0].tile : NULL;

    if (pairs && pairs->is_loaded && pairs->writers.items[0]->step.work.fills_gaps &&
        result_of(node)->aligned & AXIS(node->shape.rank - 1))
        pairs->least_count = padded_count(pairs) * elements_in_block(pairs->buffer.dtype);
}

static void pad_to_fractals(struct tile *tile)
{
    struct shape *padded = &tile->buffer.padded_shape;
    bool is_product = tile->buffer.space == MEMORY_L0C;

    if (padded->rank < 2 || tile->buffer.is_explicit)
        return;

    uint32_t *rows = &padded->extent[padded->rank - 2];
    rows[0] = round_up(rows[0], FRACTAL_SIDE);
    rows[1] = round_up(rows[1], is_product ? FRACTAL_SIDE : elements_in_block(tile->buffer.dtype));

    /* A batch is multiplied one matrix at a time. */
    for (unsigned axis = 0; is_product && axis + 2 < padded->rank; axis++)
        padded->extent[axis] = 1;
}

void measure_tile(struct tile *tile)
{
    uint64_t bytes = round_up(allocated_count(tile) * dtype_bits(tile->buffer.dtype), 8) / 8;

    if (tile->takes_space && !tile->is_unplanned)
        tile->buffer.size =
            round_up(bytes, tile->buffer.space == MEMORY_L0C ? L0C_ALIGNMENT : BLOCK_BYTES);
}

void pad_tiles(struct graph *graph)
{
    for (size_t i = 0; i < graph->tiles.count; i++) {
        struct plan_buffer *buffer = &graph->tiles.items[i]->buffer;

        if (!buffer->padded_shape.rank)
            buffer->padded_shape = buffer->shape;
    }
    for (size_t i = 0; i < graph->nodes.count; i++)
        pad_sizes(graph, graph->nodes.items[i]);
    if (!is_register_based(graph))
        pad_pairs(graph);
    mark_strides(graph);
    for (size_t i = 0; i < graph->nodes.count; i++)
        pad_loaded_pairs(graph->nodes.items[i]);
    for (size_t i = 0; i < graph->tiles.count; i++) {
        struct tile *tile = graph->tiles.items[i];

        if (tile->buffer.space == MEMORY_UB && !tile->buffer.is_explicit)
            align_strides(tile);
        else if (tile->buffer.space != MEMORY_WORKSPACE)
            pad_to_fractals(tile);
        measure_tile(tile);
    }
}
