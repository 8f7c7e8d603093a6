/* Uses and hints, and what reshapes and loops pass on from one value to the next. */
#include "device/select/facts.h"

#include "ir/accessors.h"

enum {
    MAX_CUBE_PIECES = 1024
};

static const struct {
    const char *name;
    enum hint hint;
} hint_names[] = {
    {"mayDiscretememaccess", HINT_DISCRETE},
    {"hivm.multi_buffer", HINT_TWO_COPIES},
    {"dot_pad_only_k", HINT_PAD_ONLY_K},
    {"mem_unique", HINT_UNIQUE},
};

const struct shape *value_shape(const struct value *value)
{
    const struct type *type = value->type;

    return type->pointee && type->pointee->shape.rank ? &type->pointee->shape : &type->shape;
}

static void read_hints(struct fact *fact, const struct op *mark)
{
    int64_t pieces = op_integer(mark, "hivm.tile_mix_cube_num", 0);

    for (size_t i = 0; i < COUNT_OF(hint_names); i++)
        fact->hints |= attr_find(mark->attrs, hint_names[i].name) ? hint_names[i].hint : 0;
    if (pieces > 0)
        fact->cube_pieces = MIN_OF(pieces, MAX_CUBE_PIECES);
}

static void count_uses(void *data, struct op *op)
{
    struct fact *facts = data;

    if (op->opcode == OP_MARK) {
        read_hints(&facts[op_operand(op, 0)->id], op);
        return;
    }
    for (size_t i = 0; i < op->operands.count; i++) {
        const struct value *operand = op_operand(op, i);

        facts[operand->id].uses++;
        facts[operand->id].splat_uses += op->opcode == OP_SPLAT;
        if (!op_is_dot(op) || i >= 2)
            continue;
        facts[operand->id].feeds_dot = true;
        if (operand->op && operand->op->opcode == OP_TRANS)
            facts[op_operand(operand->op, 0)->id].feeds_dot = true;
    }
}

/*
 * One-shot bufferization gives up on the layout of a tile that two nested loops carry, if a branch
 * in the inner one replaces it in both arms, or in one arm and the outer loop does so afterwards.
 */
static bool loses_strides(const struct op *inner, size_t index)
{
    const struct value *first = op_operand(inner, 3 + index),
                       *next = op_operand(op_body(inner)->last, index);
    const struct op *outer = inner->block->region->op, *branch = next->op;
    size_t position = 0;
    unsigned replaced = 0, kept = 0;

    if (outer->opcode != OP_FOR || first->op || first->block != inner->block ||
        !is_made_by(next, OP_IF))
        return false;
    while (branch->results.items[position] != next)
        position++;
    for (unsigned side = 0; side < branch->region_count; side++) {
        const struct block *arm = branch->regions[side].first;
        const struct value *value = op_operand(arm->last, position);

        replaced += value->op && value->op->block == arm;
        kept += value == op_body(inner)->args.items[1 + index];
    }
    for (size_t i = 0; kept && i < inner->block->last->operands.count; i++)
        kept = op_operand(inner->block->last, i) != inner->results.items[index];
    return replaced + kept == 2;
}

/* Whether a vector instruction after `op` makes the variable's value for the next trip. */
static bool is_updated_after(const struct value *variable, const struct op *op)
{
    const struct block *body = variable->block;
    const struct op *update = NULL;

    for (size_t i = 1; body->region->op->opcode == OP_FOR && i < body->args.count; i++) {
        if (body->args.items[i] == variable)
            update = op_operand(body->last, i - 1)->op;
    }
    if (!update || !(op_is(update, ELEMENTWISE) || update->opcode == OP_SCAN))
        return false;
    while (op->block != body)
        op = op_parent(op);
    while (op && op != update)
        op = op->next;
    return op;
}

/* Bufferization goes op by op, so a view before a loop variable's update has unknown strides. */
static void check_strides(void *data, struct op *op)
{
    struct fact *facts = data;

    for (size_t i = 0; op->opcode == OP_FOR && i < op->results.count; i++)
        facts[op_body(op)->args.items[1 + i]->id].loses_strides = loses_strides(op, i);
    if (op->opcode != OP_BROADCAST || !is_made_by(op_operand(op, 0), OP_EXPAND_DIMS))
        return;

    const struct value *source = op_operand(op_operand(op, 0)->op, 0);
    facts[source->id].is_viewed_early |= !source->op && is_updated_after(source, op);
}

struct value *cutting_mask(const struct fact *facts, struct value *mask)
{
    uint64_t bits;

    if (!mask || (value_is_uniform_constant(mask, &bits) && bits))
        return NULL;
    return facts[mask->id].pattern.is_full ? NULL : mask;
}

bool is_handed_on_as_tile(const struct fact *facts, const struct value *value)
{
    if (shape_count(&value->type->shape) == 1)
        return false;
    return type_is_number(value->type) || facts[value->id].pattern.irregular;
}

static void inherit_carried(struct fact *facts, const struct op *op, const struct op *loop)
{
    for (size_t i = 0; i < op->results.count; i++) {
        struct fact *result = &facts[op->results.items[i]->id];

        for (size_t j = 0; j < op->operands.count; j++) {
            const struct fact *operand = &facts[op_operand(op, j)->id];

            result->follows_carried_tile |= operand->follows_carried_tile;
            result->follows_carried_floats |= operand->follows_carried_floats;
            if (operand->stepping_loop == loop && op_is(op, PURE | ELEMENTWISE))
                result->stepping_loop = loop;
        }
    }
}

/* `loop` is the innermost one round `owner`'s regions, or NULL. */
static void follow_carried(struct fact *facts, struct op *owner, const struct op *loop)
{
    for (unsigned i = 0; i < owner->region_count; i++) {
        FOR_EACH_BLOCK(block, &owner->regions[i]) {
            for (size_t j = owner->opcode == OP_FOR; owner == loop && j < block->args.count; j++) {
                const struct value *arg = block->args.items[j];

                facts[arg->id].follows_carried_tile = arg->type->shape.rank;
                facts[arg->id].follows_carried_floats =
                    arg->type->shape.rank && type_is_float(arg->type);
                facts[arg->id].stepping_loop = is_handed_on_as_tile(facts, arg) ? NULL : loop;
            }
            FOR_EACH_OP(op, block) {
                follow_carried(facts, op, op_is(op, LOOP) ? op : loop);
                inherit_carried(facts, op, loop);
            }
        }
    }
}

/* How many axes longer than 1 a reshape adds. */
static int added_axes(const struct op *op)
{
    if (op->opcode != OP_RESHAPE)
        return 0;
    return __builtin_popcount(shape_long_axes(&op_result(op)->type->shape)) -
           __builtin_popcount(shape_long_axes(&op_operand_type(op, 0)->shape));
}

/* PropagateReshape moves a joining of axes on through elementwise ops. */
static void follow_flattening(void *data, struct op *op)
{
    struct fact *facts = data;

    if (added_axes(op) < 0)
        facts[op_result(op)->id].is_flattened = true;
    for (size_t i = 0; op_is(op, ELEMENTWISE) && i < op->operands.count; i++)
        facts[op_result(op)->id].is_flattened |= facts[op_operand(op, i)->id].is_flattened;
}

/* PropagateReshape moves a new axis back through elementwise ops, as far as the loads. */
static void follow_expansion(struct fact *facts, const struct op *op)
{
    if (added_axes(op) > 0)
        facts[op_operand(op, 0)->id].is_regrouped = true;
    if (op->opcode != OP_EXPAND_DIMS && !op_is(op, ELEMENTWISE))
        return;

    const struct fact *result = &facts[op_result(op)->id];
    unsigned rank = MAX_OF(result->expanded_rank, op_result(op)->type->shape.rank);
    for (size_t i = 0; i < op->operands.count; i++) {
        struct fact *operand = &facts[op_operand(op, i)->id];

        operand->expanded_rank = MAX_OF(operand->expanded_rank, rank);
        operand->is_regrouped |= result->is_regrouped;
    }
}

/* Scalar ops, yields and the slices under a mask belong to either half. */
static void follow_cube_users(struct fact *facts, const struct op *op)
{
    bool is_tile_op = (op->opcode == OP_SPLAT || op_is(op, ELEMENTWISE)) &&
                      op_result(op)->type->shape.rank && !facts[op_result(op)->id].may_reach_cube;
    bool is_whole_store = op->opcode == OP_STORE && op->operands.count == 2 &&
                          op_operand_type(op, 1)->shape.rank && !op_axis_list(op, "boundaryCheck");

    for (size_t i = 0; i < op->operands.count; i++)
        facts[op_operand(op, i)->id].may_reach_cube |= !is_tile_op && !is_whole_store;
}

static void follow_next_trip(struct fact *facts, const struct op *op)
{
    bool feeds = op->opcode == OP_YIELD ? op_parent(op)->opcode == OP_FOR
                                        : op->results.count && !op_is_dot(op) &&
                                              facts[op_result(op)->id].feeds_next_trip;

    for (size_t i = 0; feeds && i < op->operands.count; i++)
        facts[op_operand(op, i)->id].feeds_next_trip = true;
}

static void follow_users(struct fact *facts, struct op *owner)
{
    for (unsigned i = 0; i < owner->region_count; i++) {
        FOR_EACH_BLOCK(block, &owner->regions[i]) {
            for (struct op *op = block->last; op; op = op->previous) {
                follow_users(facts, op);
                follow_expansion(facts, op);
                follow_cube_users(facts, op);
                follow_next_trip(facts, op);
            }
        }
    }
}

struct fact *find_facts(struct context *context, struct op *kernel)
{
    struct fact *facts = NEW_ARRAY(context, struct fact, context->value_count);

    op_walk(kernel, count_uses, facts);
    if (context->target->soc->family == SOC_A2) {
        follow_users(facts, kernel);
        op_walk(kernel, follow_flattening, facts);
        op_walk(kernel, check_strides, facts);
    }
    find_accumulators(context, kernel, facts);
    find_patterns(context, kernel, facts);
    find_store_pairs(context, kernel, facts);
    follow_carried(facts, kernel, NULL);
    return facts;
}
