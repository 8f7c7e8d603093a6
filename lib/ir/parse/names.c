/* The names of values and blocks, which the text may use before it defines them. */
#include "ir/parse/parser.h"

struct definition {
    struct scope *scope;
    struct value **values; /* "%x:3" names three */
    size_t count;
};

static const struct definition *find_definition(struct parser *parser, struct token name)
{
    const struct definition *definition =
        *map_slot(parser->context, &parser->values, name.text, name.length);

    return definition && definition->scope->is_open ? definition : NULL;
}

static struct value *pick_result(struct parser *parser, const struct definition *definition,
                                 struct token name, size_t result)
{
    if (result >= definition->count)
        ir_fail(parser->context, name.origin, "expected a result number below %zu for '%.*s'",
                definition->count, (int)name.length, name.text);
    return definition->values[result];
}

void scope_open(struct parser *parser)
{
    struct scope *scope = NEW(parser->context, struct scope);

    scope->outer = parser->scope;
    scope->is_open = true;
    parser->scope = scope;
}

static void settle_forward_use(struct parser *parser, struct forward_use use)
{
    const struct definition *definition = find_definition(parser, use.name);

    if (definition) {
        struct value *value = pick_result(parser, definition, use.name, use.result);
        if (use.placeholder->type)
            check_written_type(parser, value, use.placeholder->type, use.name.origin);
        use.placeholder->replacement = value;
    } else if (parser->scope->outer) {
        PUSH(parser->context, parser->scope->outer->forward_uses, use);
    } else {
        ir_fail(parser->context, use.name.origin, "expected a defined value, found '%.*s'",
                (int)use.name.length, use.name.text);
    }
}

void scope_close(struct parser *parser)
{
    struct scope *scope = parser->scope;

    for (size_t i = 0; i < scope->blocks.count; i++) {
        if (!scope->blocks.items[i]->region)
            ir_fail(parser->context, scope->blocks.items[i]->origin,
                    "expected the label of a block in this region");
    }
    for (size_t i = 0; i < scope->forward_uses.count; i++)
        settle_forward_use(parser, scope->forward_uses.items[i]);
    scope->is_open = false;
    parser->scope = scope->outer;
}

void define_values(struct parser *parser, struct token name, struct value **values, size_t count)
{
    if (find_definition(parser, name))
        ir_fail(parser->context, name.origin, "expected a new name, but '%.*s' is already defined",
                (int)name.length, name.text);

    struct definition *definition = NEW(parser->context, struct definition);
    *definition = (struct definition){parser->scope, values, count};
    *map_slot(parser->context, &parser->values, name.text, name.length) = definition;
}

struct value *parse_value(struct parser *parser)
{
    struct token name = expect_kind(parser, TOKEN_VALUE, "a value such as %x");
    size_t result = 0;

    if (at_kind(parser, TOKEN_ALIAS) && parser->lexer.token.text == name.text + name.length) {
        struct token number = lexer_next(&parser->lexer);
        number.text++;
        number.length--;
        result = token_unsigned(parser, number);
    }

    const struct definition *definition = find_definition(parser, name);
    if (definition)
        return pick_result(parser, definition, name, result);

    struct forward_use use = {name, result, value_new(parser->context, NULL)};
    PUSH(parser->context, parser->scope->forward_uses, use);
    return use.placeholder;
}

/* After an op with no operands, "%x =" and "%x, %y =" and "%x:2 =" begin the next op. */
static bool at_result_names(const struct parser *parser)
{
    struct lexer ahead = parser->lexer;

    do {
        if (lexer_next(&ahead).kind != TOKEN_VALUE)
            return false;
        if (token_is(ahead.token, ":")) {
            lexer_next(&ahead);
            return ahead.token.kind == TOKEN_INTEGER;
        }
    } while (token_is(ahead.token, ",") && token_is(lexer_next(&ahead), ","));
    return token_is(ahead.token, "=");
}

void parse_operands(struct parser *parser, struct op *op)
{
    if (!at_kind(parser, TOKEN_VALUE) || at_result_names(parser))
        return;
    do
        op_add_operand(parser->context, op, parse_value(parser));
    while (at(parser, ",") && peek_second(parser).kind == TOKEN_VALUE && take(parser, ","));
}

void check_written_type(struct parser *parser, struct value *value, const struct type *type,
                        struct origin origin)
{
    if (!value->type)
        value->type = type;
    if (value->type != type)
        ir_fail(parser->context, origin, "expected the operand's type %s, found %s",
                type_text(parser->context, value->type), type_text(parser->context, type));
}

void parse_operand_types(struct parser *parser, struct op *op)
{
    struct origin origin = parser->lexer.token.origin;
    struct types types = {0};

    do {
        const struct type *type = parse_type(parser);
        PUSH(parser->context, types, type);
    } while (take(parser, ","));

    if (types.count > op->operands.count)
        ir_fail(parser->context, origin, "expected at most %zu types, found %zu",
                op->operands.count, types.count);
    for (size_t i = 0, first = op->operands.count - types.count; i < types.count; i++)
        check_written_type(parser, op_operand(op, first + i), types.items[i], origin);
}

struct block *parse_label(struct parser *parser)
{
    struct token label = expect_kind(parser, TOKEN_LABEL, "a label such as ^bb1");
    void **slot = map_slot(parser->context, &parser->scope->labels, label.text, label.length);

    if (!*slot) {
        *slot = block_new(parser->context, label.origin);
        PUSH(parser->context, parser->scope->blocks, *slot);
    }
    return *slot;
}
