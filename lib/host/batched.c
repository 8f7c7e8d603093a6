#include "host/batched.h"

#include "ir/accessors.h"
#include "ir/builder.h"

enum {
    ENOUGH_LANES = 2048, /* a batch grows until its mean op has this many */
    MOST_LANES = 8192,   /* or until its largest tile has, as more would crowd a cache */
    MIN_BATCH_SIZE = 4,
    MAX_BATCH_SIZE_FOR_CORES = 8, /* a kernel that shares out the work itself has few programs */
    MAX_BATCHED_OPS = 2000,
};

struct inspection {
    const struct form *forms;
    axis_set program_axes;
    bool is_fit, reads_grid_size;
    size_t op_count, most_lanes;
    size_t instruction_count, dense_lanes; /* of the ops that cost anything */
};

static const struct form *operand_form(const struct inspection *inspection, const struct op *op,
                                       size_t index)
{
    return &inspection->forms[op_operand(op, index)->id];
}

/* What the model of the chip is told of an irregular access depends on each program's lanes. */
static bool is_regular_access(const struct inspection *inspection, const struct op *op)
{
    return !operand_form(inspection, op, ADDRESS)->is_irregular &&
           !operand_form(inspection, op, MASK)->is_irregular &&
           !operand_form(inspection, op, OWNER)->axes;
}

static bool can_batch(const struct inspection *inspection, const struct op *op)
{
    switch (op->opcode) {
    case OP_HOST_LOAD:
        return is_regular_access(inspection, op) && !op_integer(op, "isVolatile", false);
    case OP_HOST_STORE:
        return is_regular_access(inspection, op);
    case OP_HOST_SLICE:
    case OP_HOST_INSERT:
        return !operand_form(inspection, op, op->operands.count - 1)->axes;
    case OP_DOT:
        return op_result(op)->type->shape.rank == (inspection->program_axes ? 3 : 2);
    case OP_HISTOGRAM:
        return false;
    case OP_HOST_TRACE:
        return op->operands.count == 0;
    case OP_ASSERT:
    case OP_BARRIER:
    case OP_HOST_CHECK_START:
    case OP_HOST_CHECK_COUNTER:
        return true;
    default:
        return op_is(op, PURE | TERMINATOR) || op->region_count;
    }
}

static void count_work(struct inspection *inspection, const struct op *op)
{
    const struct form *form = &inspection->forms[op_result(op)->id];
    axis_set axes;

    if (!op->operands.count || is_view(op, operand_form(inspection, op, 0)->axes, &axes))
        return;
    inspection->instruction_count++;
    if (form->storage == STORAGE_DENSE)
        inspection->dense_lanes += shape_count_along(&op_result(op)->type->shape, form->axes);
}

static void inspect_op(void *data, struct op *op)
{
    struct inspection *inspection = data;

    inspection->op_count++;
    inspection->is_fit &= can_batch(inspection, op);
    if (op->results.count)
        count_work(inspection, op);
    inspection->reads_grid_size |= op->opcode == OP_NUM_PROGRAMS;
    for (size_t i = 0; i < op->operands.count; i++) {
        const struct shape *shape = &op_operand_type(op, i)->shape;

        inspection->is_fit &= shape->rank + 1 < MAX_RANK;
        inspection->most_lanes = MAX_OF(inspection->most_lanes, shape_count(shape));
    }
}

static struct inspection inspect(struct op *kernel, const struct form *forms, axis_set program_axes)
{
    struct inspection inspection = {forms, program_axes, .is_fit = true, .most_lanes = 1};

    op_walk(kernel, inspect_op, &inspection);
    return inspection;
}

/* Less than MIN_BATCH_SIZE for none. */
static uint32_t choose_batch_size(struct inspection inspection)
{
    uint32_t size = inspection.reads_grid_size ? MAX_BATCH_SIZE_FOR_CORES : MAX_BATCH_SIZE;

    while (size * inspection.most_lanes > MOST_LANES ||
           size * inspection.dense_lanes > ENOUGH_LANES * inspection.instruction_count)
        size /= 2;
    return inspection.is_fit && inspection.op_count <= MAX_BATCHED_OPS ? size : 0;
}

struct widener {
    struct context *context;
    const struct form *forms; /* of the original */
    struct copier copier;
    uint32_t batch_size;
};

static void widen_values(const struct widener *widener, const struct values *values)
{
    for (size_t i = 0; i < values->count; i++) {
        struct value *value = values->items[i];
        const struct shape shape = shape_insert(&value->type->shape, 0, widener->batch_size);

        value->type = type_reshaped(widener->context, value->type, &shape);
    }
}

static void widen_arguments(const struct widener *widener, const struct op *op)
{
    for (unsigned i = 0; i < op->region_count; i++) {
        FOR_EACH_BLOCK(block, &op->regions[i])
            widen_values(widener, &block->args);
    }
}

static void shift_order(struct context *context, struct op *transpose)
{
    uint8_t old[MAX_RANK], order[MAX_RANK] = {0};

    transpose_order(transpose, old);
    for (unsigned axis = 1; axis < op_result(transpose)->type->shape.rank; axis++)
        order[axis] = old[axis - 1] + 1;
    set_transpose_order(context, transpose, order);
}

static void widen_op(void *data, struct op *op)
{
    const struct widener *widener = data;

    widen_values(widener, &op->results);
    widen_arguments(widener, op);
    switch (op->opcode) {
    case OP_TRANS:
        shift_order(widener->context, op);
        break;
    case OP_GATHER:
    case OP_HOST_SLICE:
    case OP_HOST_INSERT:
    case OP_HOST_REDUCE:
    case OP_HOST_SCAN:
        op_set_integer(widener->context, op, "axis", op_integer(op, "axis", 0) + 1);
        break;
    default:
        break;
    }
}

/* A bound of an access stays a box, on the condition that all programs have the same one. */
static void mark_common_bound(void *data, struct op *original)
{
    const struct widener *widener = data;

    if (original->opcode != OP_CMPI || op_integer(original, "predicate", 0) == CMP_EQ)
        return;

    const struct form *form = &widener->forms[op_result(original)->id];
    if (form->steers_access && form->storage == STORAGE_MASK)
        op_set_integer(widener->context, copier_lookup(&widener->copier, op_result(original))->op,
                       "is_common", true);
}

struct batched_kernel batch_kernel(struct context *context, struct op *kernel,
                                   const struct form *forms)
{
    struct widener widener = {
        context, forms, {{0}, 0}, choose_batch_size(inspect(kernel, forms, 0))};

    if (widener.batch_size < MIN_BATCH_SIZE)
        return (struct batched_kernel){0};

    struct op *wide = op_new(context, kernel->opcode, kernel->origin);
    copy_region(context, &widener.copier, &kernel->regions[0], op_add_region(wide));
    op_walk(kernel, mark_common_bound, &widener);
    op_walk(wide, widen_op, &widener);
    widen_arguments(&widener, wide);

    forms = analyse_forms(context, wide, FORMS_BATCHED);
    return (struct batched_kernel){inspect(wide, forms, PROGRAM_AXIS).is_fit ? wide : NULL, forms,
                                   widener.batch_size};
}
