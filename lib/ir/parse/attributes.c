/* Attributes, and the numbers in them. */
#include <stdlib.h>

#include "ir/parse/parser.h"

/* A number whose type, which comes later in the text, is not known yet. */
struct literal {
    struct token token;
    bool is_negative;
};

struct literals {
    VECTOR_OF(struct literal);
};

static struct attr *new_attr(struct parser *parser, enum attr_kind kind)
{
    struct attr *attr = NEW(parser->context, struct attr);

    attr->kind = kind;
    return attr;
}

static bool at_literal(const struct parser *parser)
{
    return at_kind(parser, TOKEN_INTEGER) || at_kind(parser, TOKEN_FLOAT) || at(parser, "-") ||
           at(parser, "true") || at(parser, "false");
}

static struct literal parse_literal(struct parser *parser)
{
    bool is_negative = take(parser, "-");

    if (!at_literal(parser) || at(parser, "-"))
        fail_expected(parser, "a number");
    return (struct literal){lexer_next(&parser->lexer), is_negative};
}

static uint64_t literal_bits(struct parser *parser, struct literal literal, enum dtype dtype)
{
    struct token token = literal.token;
    bool is_hex = token.length > 2 && token.text[1] == 'x';

    if (token.kind == TOKEN_WORD && dtype == DTYPE_I1)
        return token_is(token, "true");
    /* A float in hexadecimal is its bits. Nothing in npud leaves the C locale. */
    if (token.kind != TOKEN_WORD && dtype_is_float(dtype) && !is_hex) {
        double value = strtod(ir_strndup(parser->context, token.text, token.length), NULL);
        return dtype_from_double(dtype, literal.is_negative ? -value : value);
    }
    if (token.kind == TOKEN_INTEGER) {
        uint64_t magnitude = token_unsigned(parser, token), largest = dtype_wrap(dtype, UINT64_MAX);
        if (magnitude <= (literal.is_negative ? largest / 2 + 1 : largest))
            return dtype_wrap(dtype, literal.is_negative ? -magnitude : magnitude);
    }
    ir_fail(parser->context, token.origin, "expected a value of type %s, found '%s%.*s'",
            dtype_name(dtype), literal.is_negative ? "-" : "", (int)token.length, token.text);
}

static const struct type *parse_constant_type(struct parser *parser)
{
    struct origin origin = parser->lexer.token.origin;
    const struct type *type = parse_type(parser);

    if (!type_is_number(type))
        ir_fail(parser->context, origin, "expected a type of numbers, found %s",
                type_text(parser->context, type));
    return type;
}

static struct attr *number_attr(struct parser *parser, struct literal literal,
                                const struct type *type)
{
    struct attr *attr = new_attr(parser, ATTR_NUMBER);

    attr->type = type;
    attr->bits = literal_bits(parser, literal, type->dtype);
    return attr;
}

static struct attr *parse_number(struct parser *parser, bool may_have_type)
{
    struct literal literal = parse_literal(parser);
    enum dtype usual = literal.token.kind == TOKEN_WORD    ? DTYPE_I1
                       : literal.token.kind == TOKEN_FLOAT ? DTYPE_F64
                                                           : DTYPE_I64;

    return number_attr(parser, literal,
                       may_have_type && take(parser, ":") ? parse_constant_type(parser)
                                                          : type_scalar(parser->context, usual));
}

static void parse_nested_literals(struct parser *parser, struct literals *literals)
{
    if (!take(parser, "[")) {
        struct literal literal = parse_literal(parser);
        PUSH(parser->context, *literals, literal);
        return;
    }
    nest(parser);
    do
        parse_nested_literals(parser, literals);
    while (take(parser, ","));
    unnest(parser);
    expect(parser, "]");
}

/* MLIR prints a long constant as its bytes in hexadecimal, with i1 packed eight to a byte. */
static void decode_hex(struct parser *parser, struct token hex, const struct type *type,
                       unsigned char *elements)
{
    bool is_packed = type->dtype == DTYPE_I1;
    size_t count = shape_count(&type->shape);
    size_t size = is_packed ? (count + 7) / 8 : count * dtype_size(type->dtype);

    if (hex.length != 2 * size + 4 || memcmp(hex.text, "\"0x", 3) != 0)
        ir_fail(parser->context, hex.origin, "expected \"0x\" and %zu bytes", size);
    for (size_t i = 0; i < size; i++) {
        int high = hex_digit(hex.text[3 + 2 * i]), low = hex_digit(hex.text[4 + 2 * i]);
        if (high < 0 || low < 0)
            ir_fail(parser->context, hex.origin, "expected hexadecimal digits");
        elements[i] = (unsigned char)(high * 16 + low);
    }
    for (size_t i = is_packed ? count : 0; i-- > 0;)
        elements[i] = elements[i / 8] >> i % 8 & 1;
}

static struct attr *parse_dense(struct parser *parser)
{
    struct literals literals = {0};

    expect(parser, "<");
    struct token first = parser->lexer.token;
    if (first.kind == TOKEN_STRING)
        lexer_next(&parser->lexer);
    else
        parse_nested_literals(parser, &literals);
    expect(parser, ">");
    expect(parser, ":");

    const struct type *type = parse_constant_type(parser);
    size_t count = shape_count(&type->shape), size = dtype_size(type->dtype);
    if (literals.count == 1)
        return number_attr(parser, literals.items[0], type);
    if (literals.count && literals.count != count)
        ir_fail(parser->context, first.origin, "expected %zu elements, found %zu", count,
                literals.count);

    unsigned char *elements = ir_alloc(parser->context, count, size);
    if (first.kind == TOKEN_STRING)
        decode_hex(parser, first, type, elements);
    for (size_t i = 0; i < literals.count; i++)
        dtype_store(type->dtype, elements + i * size,
                    literal_bits(parser, literals.items[i], type->dtype));

    struct attr *attr = new_attr(parser, ATTR_DENSE);
    attr->type = type;
    attr->text = (const char *)elements;
    attr->length = count * size;
    return attr;
}

/* Items up to `closer`: numbers of `type`, or any attributes if that is NULL. */
static struct attr *parse_list(struct parser *parser, const struct type *type, const char *closer)
{
    struct attr *list = new_attr(parser, ATTR_LIST);
    const struct attr **link = &list->items;

    while (!take(parser, closer)) {
        if (list->length++)
            expect(parser, ",");
        struct attr *item =
            type ? number_attr(parser, parse_literal(parser), type) : parse_attr(parser);
        *link = item;
        link = &item->next;
    }
    return list;
}

static struct attr *parse_array(struct parser *parser)
{
    expect(parser, "<");
    const struct type *type = parse_constant_type(parser);
    take(parser, ":");
    return parse_list(parser, type, ">");
}

/* Dictionaries, types and other dialects' attributes, such as #arith.fastmath<none>. */
static struct attr *parse_opaque(struct parser *parser)
{
    struct attr *attr = new_attr(parser, ATTR_OPAQUE);
    const char *start = parser->lexer.token.text;

    if (at_kind(parser, TOKEN_END) || (at_kind(parser, TOKEN_PUNCTUATION) && !at(parser, "{")))
        fail_expected(parser, "an attribute");
    skip_balanced(parser);
    if (at(parser, "<") || at(parser, "("))
        skip_balanced(parser);
    attr->length = (size_t)(parser->lexer.token.text - start);
    attr->text = ir_strndup(parser->context, start, attr->length);
    return attr;
}

struct attr *parse_attr(struct parser *parser)
{
    struct attr *attr;

    nest(parser);
    if (at_literal(parser)) {
        attr = parse_number(parser, true);
    } else if (at_kind(parser, TOKEN_STRING) || at_kind(parser, TOKEN_SYMBOL)) {
        attr = new_attr(parser, at_kind(parser, TOKEN_STRING) ? ATTR_STRING : ATTR_SYMBOL);
        attr->text = token_string(parser->context, lexer_next(&parser->lexer), &attr->length);
    } else if (take(parser, "dense")) {
        attr = parse_dense(parser);
    } else if (take(parser, "array")) {
        attr = parse_array(parser);
    } else if (take(parser, "[")) {
        attr = parse_list(parser, NULL, "]");
    } else if (at(parser, "(")) {
        attr = parse_signature(parser);
    } else {
        attr = parse_opaque(parser);
    }
    unnest(parser);
    return attr;
}

struct attr *parse_untyped_attr(struct parser *parser)
{
    return at(parser, "[") ? parse_attr(parser) : parse_number(parser, false);
}

void parse_optional_attrs(struct parser *parser, struct op *op)
{
    if (!take(parser, "{") || take(parser, "}"))
        return;
    do {
        if (!at_kind(parser, TOKEN_WORD) && !at_kind(parser, TOKEN_STRING))
            fail_expected(parser, "the name of an attribute");

        size_t length;
        const char *name = token_string(parser->context, lexer_next(&parser->lexer), &length);
        if (op && at(parser, "=") && peek_second(parser).kind == TOKEN_ALIAS &&
            keywords_find(op->opcode, name)) {
            expect(parser, "=");
            parse_keyword_attr(parser, op, name);
            continue;
        }
        struct attr *attr = take(parser, "=") ? parse_attr(parser) : new_attr(parser, ATTR_UNIT);
        if (op)
            op_set_attr(op, name, attr);
    } while (take(parser, ","));
    expect(parser, "}");
}

void parse_keyword_attr(struct parser *parser, struct op *op, const char *name)
{
    const struct keywords *keywords = keywords_find(op->opcode, name);
    int64_t number;

    if (at_kind(parser, TOKEN_ALIAS)) /* as in #hivm.pipe<PIPE_V> */
        lexer_next(&parser->lexer);
    bool is_bracketed = take(parser, "<");
    struct token word = parser->lexer.token;
    if (!keywords_number(keywords, word.text, word.length, &number))
        fail_expected(parser, ir_format(parser->context, "one of: %s", keywords->words));
    lexer_next(&parser->lexer);
    if (is_bracketed)
        expect(parser, ">");
    op_set_integer(parser->context, op, keywords->attribute, number);
}
