/* The structure of the IR: regions, terminators, the values that they pass, and dominance. */
#include "ir/verify/verify.h"

#include "ir/cfg.h"
#include "ir/verify/verifier.h"

struct verifier {
    struct context *context;
    struct map functions;
    const struct op *function;
    bool *is_defined; /* by value id */
};

/* The block that is being checked in each of the regions around an op. */
struct place {
    const struct place *outer;
    const struct block *block;
    const struct dominion *dominions;
};

static void verify_region(struct verifier *verifier, struct region *region,
                          const struct place *outer);

static unsigned region_count(const struct op *op)
{
    if (op->opcode == OP_IF || op->opcode == OP_WHILE)
        return 2;
    return op->opcode == OP_MODULE || op->opcode == OP_FUNC || op->opcode == OP_FOR ||
           op->opcode == OP_SCOPE || op_is(op, COMBINES);
}

/* The op that leaves a region. */
static enum opcode exit_of(const struct region *region)
{
    switch (region->op->opcode) {
    case OP_FUNC:
        return OP_RETURN;
    case OP_REDUCE:
        return OP_REDUCE_RETURN;
    case OP_SCAN:
        return OP_SCAN_RETURN;
    case OP_MAP:
        return OP_MAP_RETURN;
    case OP_WHILE:
        return region == &region->op->regions[0] ? OP_CONDITION : OP_YIELD;
    default:
        return OP_YIELD;
    }
}

static void verify_regions_present(struct subject subject)
{
    const struct op *op = subject.op;
    unsigned successors = op->opcode == OP_COND_BR ? 2 : op->opcode == OP_BR;
    bool may_branch = op->opcode == OP_FUNC || op->opcode == OP_SCOPE || op_is(op, COMBINES);

    if (op->region_count != region_count(op))
        reject(subject, "%u regions, found %u", region_count(op), op->region_count);
    if (op->successor_count != successors)
        reject(subject, "%u successors, found %u", successors, op->successor_count);
    for (unsigned i = 0; i < op->region_count; i++) {
        const struct region *region = &op->regions[i];
        if (!may_branch && region->first != region->last)
            reject(subject, "one block in each region");
        if ((op->opcode == OP_IF || op->opcode == OP_SCOPE) && region->first->args.count)
            reject(subject, "a region without arguments");
    }
    for (unsigned i = 0; i < op->successor_count; i++) {
        if (op->successors[i] == op->block->region->first)
            reject(subject, "a successor other than the first block");
    }
}

static void verify_loop_counter(struct subject subject)
{
    const struct values *args = &op_body(subject.op)->args;

    if (args->count == 0)
        reject(subject, "a body with the counter as its first argument");
    for (size_t i = 0; i < 3; i++)
        require_type(subject, "bounds", op_operand_type(subject.op, i), args->items[0]->type);
}

static void verify_flows(struct subject subject)
{
    const struct op *op = subject.op;
    struct flow flows[2];
    size_t count = op_flows(op, flows);

    for (size_t f = 0; f < count; f++) {
        size_t end = flows[f].first + flows[f].count;
        bool more_follow = op->opcode == OP_COND_BR && f == 0;
        if (more_follow ? op->operands.count < end : op->operands.count != end)
            reject(subject, "%zu operands, to match what receives them, found %zu", end,
                   op->operands.count);
        for (size_t i = 0; i < flows[f].count; i++)
            require_type(subject, "an operand", op_operand_type(op, flows[f].first + i),
                         flows[f].to[i]->type);
    }
}

static void verify_call(struct verifier *verifier, struct subject subject)
{
    const char *name = require_attr(subject, "callee", ATTR_SYMBOL)->text;
    const struct op *callee = find_callee(subject.context, &verifier->functions, subject.op);

    if (!callee)
        reject(subject, "a function of this module, found @%s", name);
    require_types(subject, "arguments", &subject.op->operands, 0,
                  &function_signature(callee)->inputs);
    require_types(subject, "results", &subject.op->results, 0,
                  &function_signature(callee)->outputs);
}

/* A combiner gives an element of each result; a map gives `pack` of each. */
static void verify_combiner_exit(struct subject subject)
{
    const struct op *parent = op_parent(subject.op);
    size_t pack = parent->opcode == OP_MAP ? (size_t)op_integer(parent, "pack", 1) : 1;
    struct types elements = {0};

    for (size_t i = 0; i < pack * parent->results.count; i++)
        PUSH(subject.context, elements,
             type_element(subject.context, parent->results.items[i / pack]->type));
    require_types(subject, "operands", &subject.op->operands, 0, &elements);
}

static void verify_position(struct verifier *verifier, struct subject subject)
{
    const struct op *op = subject.op;
    enum opcode exit = exit_of(op->block->region);

    if (op->opcode == OP_FUNC || op->opcode == OP_MODULE)
        reject(subject, "it outside any function");
    if (!op_is(op, TERMINATOR))
        return;
    if (op->next)
        reject(subject, "it at the end of its block");
    if (op->opcode != exit && op->successor_count == 0)
        reject(subject, "%s in its place", op_table[exit].name);
    if (op->opcode == OP_RETURN)
        require_types(subject, "operands", &op->operands, 0,
                      &function_signature(verifier->function)->outputs);
    else if (op->opcode == exit && op_is(op_parent(op), COMBINES))
        verify_combiner_exit(subject);
}

static bool is_visible(const struct verifier *verifier, const struct value *value,
                       const struct place *place)
{
    if (!verifier->is_defined[value->id])
        return false;
    while (place && place->block->region != value_block(value)->region)
        place = place->outer;
    return place && block_dominates(place->dominions, value_block(value), place->block);
}

static void mark_defined(struct verifier *verifier, const struct values *values)
{
    for (size_t i = 0; i < values->count; i++)
        verifier->is_defined[values->items[i]->id] = true;
}

static void verify_op(struct verifier *verifier, struct op *op, const struct place *place)
{
    struct subject subject = {verifier->context, op};

    for (size_t i = 0; i < op->operands.count; i++) {
        if (!is_visible(verifier, op_operand(op, i), place))
            reject(subject, "operand %zu to be defined before it, on every path", i + 1);
    }
    verify_regions_present(subject);
    verify_position(verifier, subject);
    verify_against_table(subject);
    verify_own_rule(subject);
    if (op_is(op, EXTENSION))
        verify_extension(subject);
    if (op_is(op, BUFFER | SIGNAL) || op->opcode == OP_MARK || op->opcode == OP_SUB_BLOCK_ID)
        verify_core_op(subject);
    if (op->opcode == OP_FOR)
        verify_loop_counter(subject);
    if (op->opcode == OP_CALL)
        verify_call(verifier, subject);
    verify_flows(subject);

    for (unsigned i = 0; i < op->region_count; i++)
        verify_region(verifier, &op->regions[i], place);
    mark_defined(verifier, &op->results);
}

static void verify_region(struct verifier *verifier, struct region *region,
                          const struct place *outer)
{
    struct blocks order = region_order(verifier->context, region);
    struct place place = {outer, NULL, find_dominions(verifier->context, &order)};

    for (size_t i = 0; i < order.count; i++) {
        const struct block *block = order.items[i];
        place.block = block;
        mark_defined(verifier, &block->args);
        FOR_EACH_OP(op, block)
            verify_op(verifier, op, &place);
        if (!block->last || !op_is(block->last, TERMINATOR))
            ir_fail(verifier->context, block->last ? block->last->origin : block->origin,
                    "expected %s to end the block", op_table[exit_of(region)].name);
    }
}

static void verify_function_header(struct subject subject)
{
    if (subject.op->opcode == OP_MODULE)
        reject(subject, "one module, with nothing beside it; give each kernel a file of its own");
    if (subject.op->opcode != OP_FUNC)
        reject(subject, "it inside a tt.func");
    verify_regions_present(subject);
    verify_against_table(subject);
    require_attr(subject, "sym_name", ATTR_STRING);
    require_types(subject, "parameters", &op_body(subject.op)->args, 0,
                  &require_attr(subject, "function_type", ATTR_SIGNATURE)->inputs);
}

void ir_verify(struct context *context, struct op *module)
{
    struct verifier verifier = {.context = context};

    verify_regions_present((struct subject){context, module});
    FOR_EACH_OP(function, op_body(module))
        verify_function_header((struct subject){context, function});

    verifier.functions = module_functions(context, module);
    verifier.is_defined = NEW_ARRAY(context, bool, context->value_count);
    FOR_EACH_OP(function, op_body(module)) {
        verifier.function = function;
        verify_region(&verifier, &function->regions[0], NULL);
    }
}
