/* Which sums a dot takes in, and which of those stay in L0C. */
#include "device/select/facts.h"
#include "ir/accessors.h"
#include "ir/cores.h"

/* Not into a loop or another scope, nor past a flag, which the product may be owed before. */
static bool may_move_to(const struct op *dot, const struct op *sum)
{
    const struct op *op = dot;

    while (op && op != sum && !op_is(op, SIGNAL))
        op = op->next;
    return op == sum && scope_core(dot) == scope_core(sum);
}

/* The dot of which `value` is the product, with nothing added to it but zeros; else NULL. */
static struct op *bare_dot(const struct fact *facts, const struct value *value)
{
    for (struct op *op; (op = value->op);) {
        if (facts[value->id].uses != 1 || facts[value->id].cube_pieces)
            return NULL;
        if (op_is_dot(op))
            return value_is_zero(op_operand(op, 2)) ? op : NULL;
        if (op->opcode != OP_ADDF ||
            !(value_is_zero(op_operand(op, 0)) || value_is_zero(op_operand(op, 1))))
            return NULL;
        value = op_operand(op, value_is_zero(op_operand(op, 0)));
    }
    return NULL;
}

struct op *fused_dot(const struct fact *facts, const struct op *op, struct value **out_addend)
{
    if (op->opcode != OP_ADDF && op->opcode != OP_ADDI)
        return NULL;
    for (size_t side = 0; side < 2; side++) {
        struct op *dot = bare_dot(facts, op_operand(op, side));

        if (dot && may_move_to(dot, op)) {
            *out_addend = op_operand(op, !side);
            return dot;
        }
    }
    return NULL;
}

static struct fact *chain_of(const struct fact *fact)
{
    struct fact *link = (struct fact *)fact;

    while (link->chain) {
        if (link->chain->chain)
            link->chain = link->chain->chain;
        link = link->chain;
    }
    return link;
}

static bool may_make_no_trip(const struct op *loop)
{
    uint64_t bits;

    return loop->opcode == OP_FOR && !(value_is_uniform_constant(op_operand(loop, 0), &bits) &&
                                       value_is_uniform_constant(op_operand(loop, 1), &bits));
}

/* What is only handed on, as from an inner loop to an outer one, is guarded further out. */
static void note_guards(void *data, struct op *op)
{
    struct fact *facts = data;

    for (size_t i = 0; i < op->results.count; i++)
        facts[op->results.items[i]->id].is_guarded = op->opcode == OP_IF || may_make_no_trip(op);
    for (size_t i = 0; op_is(op, TERMINATOR) && i < op->operands.count; i++)
        facts[op_operand(op, i)->id].is_guarded = false;
}

static bool is_chain_link(const struct fact *facts, const struct value *value)
{
    struct value *addend;

    if (!value->op)
        return op_is(value->block->region->op, LOOP);
    return op_is_dot(value->op) || fused_dot(facts, value->op, &addend) ||
           (value->op->region_count && !op_is(value->op, COMBINES) && !facts[value->id].is_guarded);
}

static void link_chain(struct fact *facts, const struct value *from, const struct value *to)
{
    struct fact *chain = chain_of(&facts[to->id]), *other = chain_of(&facts[from->id]);

    if (value_is_zero(from) || chain == other)
        return;
    if (!is_chain_link(facts, from)) {
        *(value_repeats_a_row(from) ? &chain->has_bias : &chain->leaves_l0c) = true;
        return;
    }
    other->chain = chain;
    chain->has_dot |= other->has_dot;
    chain->has_bias |= other->has_bias;
    chain->leaves_l0c |= other->leaves_l0c;
}

/* What a dot, or a sum that takes one in, adds its product to; else NULL. */
static struct value *addend_of(const struct fact *facts, const struct op *op)
{
    struct value *addend = NULL;

    if (op_is_dot(op))
        return op_operand(op, 2);
    return op && fused_dot(facts, op, &addend) ? addend : NULL;
}

static void link_accumulators(void *data, struct op *op)
{
    struct fact *facts = data;
    struct value *addend = addend_of(facts, op);
    struct flow flows[2];

    if (addend) {
        link_chain(facts, addend, op_result(op));
        chain_of(&facts[op_result(op)->id])->has_dot = true;
        facts[addend->id].chain_uses++;
    }
    for (size_t i = 0, count = op_flows(op, flows); i < count; i++) {
        for (size_t j = 0; j < flows[i].count; j++) {
            const struct value *from = op_operand(op, flows[i].first + j);

            link_chain(facts, from, flows[i].to[j]);
            facts[from->id].chain_uses += i == 0;
        }
    }
}

/* A branch that only chooses between two earlier values becomes a select, which is vector work. */
static void check_choice(void *data, struct op *op)
{
    struct fact *facts = data;

    for (size_t i = 0; op->opcode == OP_IF && i < op->results.count; i++) {
        struct fact *result = &facts[op->results.items[i]->id];
        bool is_choice = true;

        for (unsigned side = 0; side < op->region_count; side++) {
            const struct block *arm = op->regions[side].first;
            const struct value *value = op_operand(arm->last, i);

            is_choice &= !value->op || value->op->block != arm || value_is_zero(value);
        }
        result->is_choice = is_choice;
        chain_of(result)->leaves_l0c |= is_choice;
    }
}

/* On A2, only a for keeps its accumulator in L0C, and only one that starts from zeros. */
static void check_loop(void *data, struct op *op)
{
    struct fact *facts = data;

    for (size_t i = 0; op_is(op, LOOP) && i < op_body(op)->args.count; i++) {
        struct fact *chain = chain_of(&facts[op_body(op)->args.items[i]->id]);

        chain->leaves_l0c |= op->opcode == OP_WHILE || chain->has_bias;
    }
}

/* On 950, a loop keeps its accumulator in L0C only if one dot adds to it, as in NormalizeMatmul. */
static void check_second_dot(void *data, struct op *op)
{
    struct fact *facts = data;
    const struct value *addend = addend_of(facts, op);
    const struct value *earlier = addend ? addend_of(facts, addend->op) : NULL;

    if (earlier && !earlier->op && is_chain_link(facts, earlier))
        chain_of(&facts[earlier->id])->leaves_l0c = true;
}

/* An accumulator has to be in UB if its loop also reads it, or carries it in another shape. */
static void check_carried(void *data, struct op *op)
{
    struct fact *facts = data;

    for (size_t i = 0; op->opcode == OP_FOR && i < op->results.count; i++)
        facts[op_body(op)->args.items[1 + i]->id].is_regrouped =
            facts[op->results.items[i]->id].is_regrouped;
    for (size_t i = 0; op_is(op, LOOP) && i < op_body(op)->args.count; i++) {
        const struct fact *fact = &facts[op_body(op)->args.items[i]->id];

        if (fact->uses > fact->chain_uses || fact->is_regrouped)
            chain_of(fact)->leaves_l0c = true;
    }
}

bool stays_in_l0c(const struct fact *facts, const struct value *value)
{
    const struct fact *chain = chain_of(&facts[value->id]);

    return chain->has_dot && !chain->leaves_l0c &&
           !(is_made_by(value, OP_IF) && facts[value->id].is_guarded);
}

void find_accumulators(struct context *context, struct op *kernel, struct fact *facts)
{
    if (context->target->soc->family == SOC_950)
        op_walk(kernel, note_guards, facts);
    op_walk(kernel, link_accumulators, facts);
    if (context->target->soc->family == SOC_A2) {
        op_walk(kernel, check_loop, facts);
        op_walk(kernel, check_choice, facts);
    }
    if (context->target->soc->family == SOC_950)
        op_walk(kernel, check_second_dot, facts);
    op_walk(kernel, check_carried, facts);
}
