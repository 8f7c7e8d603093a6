#include "host/forms.h"

#include "ir/accessors.h"

/*
 * Every fact starts at its most hopeful, and only ever grows; walks repeat until none does. That
 * is what keeps a pointer regular on its way round a loop.
 */
struct analysis {
    struct form *forms;
    axis_set program_axes;
    bool general_only, changed;
};

static struct form *form_of(const struct analysis *analysis, const struct value *value)
{
    return &analysis->forms[value->id];
}

static struct form *operand_form(const struct analysis *analysis, const struct op *op, size_t index)
{
    return form_of(analysis, op_operand(op, index));
}

static bool is_boolean(const struct value *value)
{
    return value->type->dtype == DTYPE_I1;
}

/* Whether the op can be done on bases and strides, or on boxes, whatever lanes they have too. */
static bool is_linear(const struct analysis *analysis, const struct op *op)
{
    switch (op->opcode) {
    case OP_ANDI:
        return is_boolean(op_result(op));
    case OP_MULI:
        return !is_boolean(op_result(op)) &&
               (!operand_form(analysis, op, 0)->axes || !operand_form(analysis, op, 1)->axes);
    case OP_SHLI:
        return !is_boolean(op_result(op)) && !operand_form(analysis, op, 1)->axes;
    case OP_ADDI:
    case OP_SUBI:
    case OP_HOST_OFFSET:
    case OP_EXTSI:
    case OP_EXTUI:
    case OP_TRUNCI:
        return !is_boolean(op_result(op)) && !is_boolean(op_operand(op, op->operands.count - 1));
    default:
        return false;
    }
}

/* A comparison along one axis cuts a box; "not equal" would cut a hole. */
static bool is_bound(const struct op *op, axis_set axes)
{
    return op->opcode == OP_CMPI && !is_boolean(op_operand(op, 0)) &&
           __builtin_popcount(axes) == 1 && op_integer(op, "predicate", 0) != CMP_NE;
}

/* Whether the op may cut a range into runs that are long enough to pay. */
static bool makes_runs(const struct analysis *analysis, const struct op *op)
{
    if ((op->opcode != OP_DIVSI && op->opcode != OP_REMSI) || analysis->program_axes)
        return false;

    const struct type *type = op_result(op)->type;
    const struct form *dividend = operand_form(analysis, op, 0);
    uint64_t divisor;
    return !operand_form(analysis, op, 1)->axes && __builtin_popcount(dividend->axes) == 1 &&
           dtype_bits(type->dtype) >= 32 &&
           shape_count_along(&type->shape, dividend->axes) > MIN_RUN_PERIOD &&
           (!dividend->is_sloped || !value_is_uniform_constant(op_operand(op, 1), &divisor) ||
            divisor >= MIN_RUN_PERIOD);
}

static void widen_form(struct analysis *analysis, const struct value *value, struct form found)
{
    struct form *form = form_of(analysis, value);

    if (analysis->general_only)
        found = (struct form){.axes = shape_long_axes(&value->type->shape), .is_irregular = true};
    found.axes |= form->axes;
    found.is_irregular =
        found.axes & ~analysis->program_axes && (found.is_irregular || form->is_irregular);
    found.is_sloped |= form->is_sloped;
    analysis->changed |= found.axes != form->axes || found.is_irregular != form->is_irregular ||
                         found.is_sloped != form->is_sloped;
    form->is_sloped = found.is_sloped;
    form->axes = found.axes;
    form->is_irregular = found.is_irregular;
}

/* Columns are combined in another order than a line is, which shows in floats. */
axis_set axes_when_reduced(const struct op *op, axis_set axes)
{
    const struct type *type = op_operand_type(op, 0);
    const unsigned axis = (unsigned)op_integer(op, "axis", 0);
    const axis_set inner = shape_long_axes(&type->shape) & ~axes_below(axis + 1);

    return axes | AXIS(axis) | (type_is_float(type) && !(axes & inner) ? inner : 0);
}

static struct form derive_form(const struct analysis *analysis, const struct op *op)
{
    struct form form = {0};
    uint64_t bits;

    for (size_t i = 0; i < op->operands.count; i++) {
        form.axes |= operand_form(analysis, op, i)->axes;
        form.is_irregular |= operand_form(analysis, op, i)->is_irregular;
        form.is_sloped |= operand_form(analysis, op, i)->is_sloped && op->opcode != OP_DIVSI;
    }

    if (op_is(op, ELEMENTWISE) || op->opcode == OP_HOST_LOAD) {
        if (op->opcode == OP_CMPI && op_integer(op, "is_common", false))
            form.axes &= ~analysis->program_axes;
        form.is_irregular |= !is_linear(analysis, op) && !is_bound(op, form.axes);
    } else if (op->opcode == OP_MAKE_RANGE) {
        form.axes = shape_long_axes(&op_result(op)->type->shape);
        form.is_sloped = true;
    } else if (op->opcode == OP_HOST_REDUCE) {
        form.axes = axes_pack(axes_when_reduced(op, form.axes), ~AXIS(op_integer(op, "axis", 0)));
        form.is_irregular = true;
    } else if (!value_is_uniform_constant(op_result(op), &bits)) {
        form.is_irregular |= !is_view(op, form.axes, &form.axes);
    }
    if (op->operands.count == 0 && op->opcode != OP_PROGRAM_ID)
        form.axes &= ~analysis->program_axes;
    return form;
}

static void find_forms(struct analysis *analysis, const struct op *op)
{
    struct flow flows[2];
    size_t count = op_flows(op, flows);

    for (size_t f = 0; f < count; f++) {
        for (size_t i = 0; i < flows[f].count; i++)
            widen_form(analysis, flows[f].to[i], *operand_form(analysis, op, flows[f].first + i));
    }
    for (size_t i = 0; op->opcode == OP_FOR && i <= 2; i += 2)
        widen_form(analysis, op_body(op)->args.items[0], *operand_form(analysis, op, i));
    if (op->results.count && !op->region_count)
        widen_form(analysis, op_result(op), derive_form(analysis, op));
}

/* A loop comes before its body, so that its first walk sees what goes into it. */
static void find_forms_forwards(struct analysis *analysis, struct op *parent)
{
    for (unsigned i = 0; i < parent->region_count; i++) {
        FOR_EACH_BLOCK(block, &parent->regions[i]) {
            FOR_EACH_OP(op, block) {
                find_forms(analysis, op);
                find_forms_forwards(analysis, op);
            }
        }
    }
}

static void mark_steering(struct analysis *analysis, const struct op *op, size_t operand)
{
    struct form *form = operand_form(analysis, op, operand);

    analysis->changed |= !form->steers_access;
    form->steers_access = true;
}

static bool works_on_runs(const struct analysis *analysis, const struct op *op)
{
    axis_set axes;

    return op->operands.count && op->results.count == 1 && !op->region_count &&
           !is_boolean(op_result(op)) &&
           __builtin_popcount(form_of(analysis, op_result(op))->axes) == 1 &&
           (is_linear(analysis, op) || makes_runs(analysis, op) ||
            is_view(op, operand_form(analysis, op, 0)->axes, &axes));
}

/* Shortens the path on the way. */
static struct form *group_of(struct form *form)
{
    for (; form->leader; form = form->leader) {
        if (form->leader->leader)
            form->leader = form->leader->leader;
    }
    return form;
}

static void join_groups(struct form *a, struct form *b)
{
    a = group_of(a);
    b = group_of(b);
    if (a != b) {
        a->leader = b;
        b->needs_lanes |= a->needs_lanes;
    }
}

/*
 * Spelling runs out costs more than they save. So terms are kept as runs only if all that they are
 * combined with is, from the first division to the access. Those terms make a group.
 */
static void find_needs_for_lanes(void *data, struct op *op)
{
    const struct analysis *analysis = data;
    const bool keeps_runs = works_on_runs(analysis, op);
    const bool accesses_by_runs = (op->opcode == OP_HOST_LOAD || op->opcode == OP_HOST_STORE) &&
                                  !operand_form(analysis, op, MASK)->is_irregular;

    for (size_t i = 0; i < op->operands.count; i++) {
        struct form *operand = operand_form(analysis, op, i);

        if (!op_operand(op, i)->op || !(keeps_runs || (accesses_by_runs && i == ADDRESS)))
            group_of(operand)->needs_lanes = true;
        if (keeps_runs && operand->is_irregular)
            join_groups(form_of(analysis, op_result(op)), operand);
    }
    for (size_t i = 0; !keeps_runs && i < op->results.count; i++)
        group_of(form_of(analysis, op->results.items[i]))->needs_lanes = true;
}

static void find_uses(struct analysis *analysis, const struct op *op)
{
    struct flow flows[2];
    size_t count = op_flows(op, flows);
    bool is_access =
        op->opcode == OP_HOST_LOAD || op->opcode == OP_HOST_STORE || op->opcode == OP_HOST_ATOMIC;
    axis_set axes;

    for (size_t f = 0; f < count; f++) {
        for (size_t i = 0; i < flows[f].count; i++) {
            if (form_of(analysis, flows[f].to[i])->steers_access)
                mark_steering(analysis, op, flows[f].first + i);
        }
    }

    bool passes_on =
        op->operands.count && op->results.count &&
        form_of(analysis, op_result(op))->steers_access &&
        (is_linear(analysis, op) || is_view(op, operand_form(analysis, op, 0)->axes, &axes));
    for (size_t i = 0; i < op->operands.count; i++) {
        operand_form(analysis, op, i)->is_used = true;
        if (passes_on || (is_access && (i == 0 || i == 2)))
            mark_steering(analysis, op, i);
    }
}

static void find_uses_backwards(struct analysis *analysis, const struct op *parent)
{
    for (unsigned i = 0; i < parent->region_count; i++) {
        FOR_EACH_BLOCK(block, &parent->regions[i]) {
            for (const struct op *op = block->last; op; op = op->previous) {
                find_uses_backwards(analysis, op);
                find_uses(analysis, op);
            }
        }
    }
}

/*
 * An irregular term of an address or a mask is worth its lanes if it meets a term that is not
 * dense, or one along other axes: then a gather of rows is still a copy for each row.
 */
static bool gains_from_lanes(const struct analysis *analysis, const struct op *op)
{
    axis_set axes = form_of(analysis, op_result(op))->axes;

    if (!is_linear(analysis, op))
        return false;
    for (size_t i = 0; i < op->operands.count; i++) {
        const struct form *operand = operand_form(analysis, op, i);
        if (operand->axes && (operand->storage != STORAGE_DENSE || operand->axes != axes))
            return true;
    }
    return op->opcode == OP_HOST_OFFSET;
}

static void choose_storage(const struct analysis *analysis, const struct value *value)
{
    struct form *form = form_of(analysis, value);
    const struct op *op = value->op && !value->op->region_count ? value->op : NULL;
    axis_set axes;

    if (op && op->operands.count && is_view(op, operand_form(analysis, op, 0)->axes, &axes))
        form->storage = operand_form(analysis, op, 0)->storage;
    else if (op && form->is_irregular && !group_of(form)->needs_lanes && !analysis->general_only)
        form->storage = STORAGE_INDEX;
    else if (form->axes == analysis->program_axes)
        form->storage =
            form->axes && op && op->opcode == OP_HOST_OFFSET ? STORAGE_INDEX : STORAGE_DENSE;
    else if (!form->axes || analysis->general_only ||
             (form->is_irregular &&
              !(form->steers_access && (!op || gains_from_lanes(analysis, op)))))
        form->storage = STORAGE_DENSE;
    else
        form->storage = is_boolean(value) ? STORAGE_MASK : STORAGE_INDEX;
}

static void choose_storages(const struct analysis *analysis, const struct op *parent)
{
    for (unsigned i = 0; i < parent->region_count; i++) {
        FOR_EACH_BLOCK(block, &parent->regions[i]) {
            for (size_t a = 0; a < block->args.count; a++)
                choose_storage(analysis, block->args.items[a]);
            FOR_EACH_OP(op, block)
                choose_storages(analysis, op);
        }
    }
    for (size_t i = 0; i < parent->results.count; i++)
        choose_storage(analysis, parent->results.items[i]);
}

struct form *analyse_forms(struct context *context, struct op *kernel, enum form_mode mode)
{
    struct analysis analysis = {NEW_ARRAY(context, struct form, context->value_count),
                                mode == FORMS_BATCHED ? PROGRAM_AXIS : 0, mode == FORMS_GENERAL,
                                true};

    while (analysis.changed) {
        analysis.changed = false;
        find_forms_forwards(&analysis, kernel);
    }
    for (analysis.changed = true; analysis.changed;) {
        analysis.changed = false;
        find_uses_backwards(&analysis, kernel);
    }
    op_walk(kernel, find_needs_for_lanes, &analysis);
    choose_storages(&analysis, kernel);
    return analysis.forms;
}
