/* tl.where: by lanes, by slices under a rectangular mask, or between two buffers. */
#include "device/select/lanewise.h"
#include "ir/accessors.h"

/* The packed bytes that a bitwise_mask hint makes the condition, or NULL. */
static struct value *packed_condition(const struct op *select)
{
    static const enum opcode unpacking[] = {OP_TRUNCI, OP_SHRUI, OP_GATHER};
    struct value *value = op_operand(select, 0);

    for (size_t i = 0; i < COUNT_OF(unpacking); i++) {
        if (!value->op || value->op->opcode != unpacking[i])
            return NULL;
        value = op_operand(value->op, 0);
    }
    return op_integer(select, "bitwise_mask", false) ? value : NULL;
}

static bool is_uniform(struct selector *selector, struct arm arm)
{
    return !(arm.value ? in_ub(selector, arm.value) : arm.view).tile;
}

static struct view write_out(struct selector *selector, struct arm arm, axis_set axes,
                             enum dtype dtype, const struct shape *shape)
{
    if (arm.value)
        return spread_along(selector, arm.value, axes);
    return arm.view.tile ? arm.view : emit_fill(selector, dtype, shape);
}

/* Where the size of a slice is known, only that much of a uniform side is written out. */
static struct view fill_slice(struct selector *selector, enum dtype dtype,
                              const struct shape *shape, axis_set picked)
{
    axis_set left = shape_axes(shape) & ~picked;
    struct shape slice = shape_select(shape, left);

    return (struct view){emit_fill(selector, dtype, &slice).tile, left};
}

/* On 950, a product that has other users comes to UB whole. */
static bool is_sliced_product(const struct selector *selector, struct arm arm)
{
    return arm.value && form_of(selector, arm.value)->product &&
           (!is_coupled(selector) || fact_of(selector, arm.value)->uses == 1);
}

static bool is_in_for(const struct selector *selector)
{
    return op_parent(selector->op)->opcode == OP_FOR;
}

static bool is_lone_product(const struct selector *selector, const struct value *value)
{
    return form_of(selector, value)->product && fact_of(selector, value)->uses == 1;
}

static enum construct construct_of_slice(const struct selector *selector, const struct value *mask,
                                         axis_set axes, const struct arm arms[2])
{
    const struct pattern *pattern = &fact_of(selector, mask)->pattern;
    const struct shape *shape = &mask->type->shape;
    bool is_product = is_sliced_product(selector, arms[0]);
    bool runs_to_last_column =
        pattern->starts_late == pattern->bounded && !pattern->ends_late && pattern->bounded &&
        highest_axis(pattern->bounded) == highest_axis(axes_unpack(axes, shape_long_axes(shape)));

    if (runs_to_last_column && is_product)
        return CONSTRUCT_SLICE_OF_PRODUCT;
    if (runs_to_last_column && shape->rank == 2 && shape->extent[1] > 1 &&
        __builtin_popcount(axes) == 1)
        return CONSTRUCT_SLICE_OF_ROW;
    if (!is_in_for(selector))
        return NO_CONSTRUCT;
    if (pattern->starts_late && arms[1].value && form_of(selector, arms[1].value)->product)
        return CONSTRUCT_SLICE_OVER_PRODUCT;
    return is_product && is_lone_product(selector, arms[0].value) &&
                   fact_of(selector, arms[0].value)->follows_carried_floats &&
                   fact_of(selector, arms[0].value)->feeds_next_trip
               ? CONSTRUCT_SLICE_IN_RECURRENCE
               : NO_CONSTRUCT;
}

/* Under a rectangular mask, a slice of one side is copied over the other. */
static struct view select_slice(struct selector *selector, struct value *mask, axis_set axes,
                                enum dtype dtype, const struct arm arms[2])
{
    const struct pattern *pattern = &fact_of(selector, mask)->pattern;
    struct shape full = tile_shape(mask), shape = shape_select(&full, axes);
    axis_set long_axes = shape_long_axes(&mask->type->shape);
    axis_set bounded = pattern->varying ? pattern->bounded : long_axes; /* all lanes, or none */
    axis_set trimmed = axes_pack(axes_pack(bounded, long_axes), axes);
    bool is_product = is_sliced_product(selector, arms[0]);
    bool fills_slice = pattern->picks_one && !is_product && is_uniform(selector, arms[0]);
    struct view chosen = fills_slice  ? fill_slice(selector, dtype, &shape, trimmed)
                         : is_product ? scalar
                                      : write_out(selector, arms[0], axes, dtype, &shape);
    struct view otherwise = write_out(selector, arms[1], axes, dtype, &shape);
    struct tile *result = tile_new(selector->graph, selector->slot->body, MEMORY_UB, dtype, &shape);

    /* A slice that would start outside the tile leaves the other side as it is, by a branch. */
    struct tile *either = NULL;
    if (pattern->starts_late) {
        either = tile_new(selector->graph, selector->slot->body, MEMORY_UB, dtype, &shape);
        emit_tile_copy(selector, &shape, otherwise, either, REUSE_EITHER);
    }
    /* A product goes straight to its place, unless the other side comes from outside the loop. */
    if (is_product && (is_coupled(selector) || otherwise.tile->body->loop != result->body->loop))
        chosen = receive_slice(selector, arms[0].value, trimmed);
    emit_tile_copy(selector, &shape, otherwise, result, REUSE_COPY);

    struct node *insert = chosen.tile
                              ? emit_tile_copy(selector, &shape, chosen, result, REUSE_NEVER)
                              : receive_into(selector, arms[0].value, result);
    insert->trimmed = trimmed;
    insert->layout = LAYOUT_TRANSFER;
    insert->axis = trimmed ? (int)highest_axis(trimmed) - 1 : NO_AXIS;
    insert->has_dynamic_shape = is_product;
    if (chosen.tile)
        chosen.tile->is_trimmed = true;
    insert->construct = construct_of_slice(selector, mask, axes, arms);
    if (either) {
        emit_tile_copy(selector, &shape, view_of(result), either, REUSE_EITHER);
        return view_of(either);
    }
    result->inserted = chosen.tile;
    result->inserted_under = fills_slice || !chosen.tile ? NULL : mask;
    return view_of(result);
}

/* A compare that a select of i64 reads directly writes bytes. NULL if the mask is no compare's. */
static struct tile *compare_to_bytes(struct selector *selector, struct tile *mask)
{
    const struct node *compare = mask->writers.count ? mask->writers.items[0] : NULL;
    struct tile *known = find_conversion(mask, DTYPE_I8);

    if (known || !compare || compare->step.work.kind != WORK_COMPARE ||
        compare->operands.count != 3 ||
        (compare->step.op->opcode != OP_CMPI && compare->step.op->opcode != OP_CMPF))
        return known;

    const struct operand *sides = compare->operands.items;
    return emit_lanewise(selector, "vcmp", WORK_COMPARE, DTYPE_I8, &compare->shape,
                         (struct view){sides[0].tile, sides[0].axes},
                         (struct view){sides[1].tile, sides[1].axes})
        .tile;
}

static struct view select_lanes(struct selector *selector, struct view condition, axis_set axes,
                                enum dtype dtype, const struct shape *shape,
                                const struct arm arms[2])
{
    bool is_a2 = !is_register_based(selector->graph);
    enum dtype wide = is_a2 && dtype_bits(dtype) <= 8 ? DTYPE_F16 : dtype;
    bool takes_bytes = dtype == DTYPE_I64 && is_a2 &&
                       traits_of(selector->graph)->selects_by_bytes &&
                       !is_uniform(selector, arms[0]) && !is_uniform(selector, arms[1]);
    struct tile *bytes = takes_bytes ? compare_to_bytes(selector, condition.tile) : NULL;
    struct view views[2] = {0};

    if (bytes)
        condition.tile = bytes;
    for (size_t i = 0; i < 2; i++) {
        if (!is_uniform(selector, arms[i]) || !traits_of(selector->graph)->selects_scalars)
            views[i] = convert(selector, write_out(selector, arms[i], axes, dtype, shape), wide);
    }

    struct view result = emit_select(selector, wide, shape, condition, views[0], views[1]);
    if (dtype == DTYPE_I1 && wide != dtype)
        return emit_lanewise(selector, "vcmp", WORK_COMPARE, DTYPE_I1, shape, result, scalar);
    return wide == dtype ? result : convert_back(selector, result, dtype);
}

static bool is_slice(const struct selector *selector, const struct pattern *mask, enum dtype dtype)
{
    const struct choices *choices = selector->graph->choices;
    bool is_simple =
        dtype != DTYPE_I1 && (!mask->starts_late || __builtin_popcount(mask->bounded) == 1);

    return choices->slices_selects && !mask->irregular &&
           (is_simple || choices->toolchain->slices_any_box);
}

bool inserts_into_l0c(const struct selector *selector, const struct value *value,
                      const struct value *store_mask)
{
    if (!is_made_by(value, OP_SELECT) || fact_of(selector, value)->uses != 1)
        return false;

    const struct op *select = value->op;
    const struct value *mask = op_operand(select, 0);
    const struct pattern *pattern = &fact_of(selector, mask)->pattern;

    return mask != store_mask && pattern->bounded && !pattern->starts_late &&
           is_slice(selector, pattern, value->type->dtype) &&
           (is_lone_product(selector, op_operand(select, 1)) ||
            is_lone_product(selector, op_operand(select, 2)));
}

/* A slice that is taken from where it has just been inserted is the inserted one. */
struct view whole_under(struct selector *selector, struct value *value, const struct value *mask)
{
    struct view view = whole(selector, value);

    if (mask && view.tile->inserted_under == mask &&
        is_slice(selector, &fact_of(selector, mask)->pattern, value->type->dtype))
        view.tile = view.tile->inserted;
    return view;
}

struct view choose(struct selector *selector, struct value *mask, axis_set axes, enum dtype dtype,
                   struct arm chosen, struct arm otherwise)
{
    struct value *packed =
        selector->op->opcode == OP_SELECT ? packed_condition(selector->op) : NULL;
    struct shape full = tile_shape(mask), shape = shape_select(&full, axes);
    struct arm arms[] = {chosen, otherwise};

    if (is_slice(selector, &fact_of(selector, mask)->pattern, dtype))
        return fact_of(selector, mask)->pattern.is_full
                   ? write_out(selector, chosen, axes, dtype, &shape)
                   : select_slice(selector, mask, axes, dtype, arms);

    /* Of two selects under one mask, the outer one takes the inner one's first side. */
    struct view inner = chosen.value ? in_ub(selector, chosen.value) : chosen.view;
    if (inner.tile && inner.tile->inserted_under == mask && inner.axes == axes)
        arms[0] = (struct arm){.view = view_of(inner.tile->inserted)};

    struct view result = select_lanes(
        selector, spread_along(selector, packed ? packed : mask, axes), axes, dtype, &shape, arms);
    if (arms[0].view.tile && shape_equal(&arms[0].view.tile->buffer.shape, &shape)) {
        result.tile->inserted = arms[0].view.tile;
        result.tile->inserted_under = mask;
    }
    return result;
}

struct view lanes_choose(const struct lanes *lanes)
{
    struct selector *selector = lanes->selector;
    const struct op *op = lanes->op;
    enum dtype dtype = op_result(op)->type->dtype;

    if (op_operand_type(op, 0)->shape.rank)
        return choose(selector, op_operand(op, 0), lanes->axes, dtype,
                      (struct arm){.value = op_operand(op, 1)},
                      (struct arm){.value = op_operand(op, 2)});

    /* A scalar condition picks one of two buffers. */
    struct view arms[] = {spread_along(selector, op_operand(op, 1), lanes->axes),
                          spread_along(selector, op_operand(op, 2), lanes->axes)};
    struct tile *either =
        tile_new(selector->graph, selector->slot->body, MEMORY_UB, dtype, &lanes->shape);
    for (size_t i = 0; i < COUNT_OF(arms); i++) {
        emit_tile_copy(selector, &lanes->shape, arms[i], either, REUSE_EITHER);
        arms[i].tile->is_pinned = true;
    }
    return view_of(either);
}
