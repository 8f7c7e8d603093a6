/* Types. */
#include "ir/parse/parser.h"

static const struct type *parse_signed_type(struct parser *parser, bool *out_is_unsigned);

static const struct type *parse_number_type(struct parser *parser, bool *out_is_unsigned)
{
    struct token word = parser->lexer.token;
    enum dtype dtype = DTYPE_I64;

    if (word.length > 2 && (word.text[0] == 's' || word.text[0] == 'u') && word.text[1] == 'i') {
        *out_is_unsigned = word.text[0] == 'u';
        word.text++;
        word.length--;
    }
    if (!token_is(word, "index") && !dtype_from_name(word.text, word.length, &dtype))
        fail_expected(parser, "a TTIR type");
    lexer_next(&parser->lexer);
    return type_scalar(parser->context, dtype);
}

static struct shape parse_extents(struct parser *parser)
{
    struct shape shape = {0};
    uint64_t count = 1;

    while (at_kind(parser, TOKEN_INTEGER) || at(parser, "?")) {
        struct token token = expect_kind(parser, TOKEN_INTEGER, "a size that is known");
        uint64_t extent = token.text[0] == '0' ? 0 : token_unsigned(parser, token);

        if (extent == 0 || extent > MAX_TILE_ELEMENTS / count)
            ir_fail(parser->context, token.origin, "expected a tile of 1 to %d elements",
                    MAX_TILE_ELEMENTS);
        /* Lowering may add an axis. */
        if (shape.rank == MAX_RANK - 1)
            ir_fail(parser->context, token.origin, "expected at most %d axes", MAX_RANK - 1);
        shape.extent[shape.rank++] = (uint32_t)extent;
        count *= extent;

        if (!at_kind(parser, TOKEN_WORD) || parser->lexer.token.text[0] != 'x')
            fail_expected(parser, "'x'");
        lexer_split(&parser->lexer, 1);
    }
    return shape;
}

static const struct type *parse_tile_body(struct parser *parser, bool *out_is_unsigned)
{
    expect(parser, "<");
    struct shape shape = parse_extents(parser);
    struct origin origin = parser->lexer.token.origin;
    const struct type *element = parse_signed_type(parser, out_is_unsigned);

    if (element->shape.rank || !(type_is_number(element) || type_is_pointer(element)))
        ir_fail(parser->context, origin, "expected a tile of numbers or of pointers, found %s",
                type_text(parser->context, element));
    if (at(parser, ","))
        ir_fail(parser->context, parser->lexer.token.origin,
                "expected '>', found a layout: this is TTGIR, and npud takes TTIR");
    expect(parser, ">");
    return type_reshaped(parser->context, element, &shape);
}

static const struct type *parse_pointer_body(struct parser *parser)
{
    expect(parser, "<");
    struct origin origin = parser->lexer.token.origin;
    const struct type *pointee = parse_type(parser);

    if (!type_is_number(pointee) && (pointee->shape.rank || !type_is_pointer(pointee)))
        ir_fail(parser->context, origin, "expected a pointer to numbers or to a pointer, found %s",
                type_text(parser->context, pointee));
    if (take(parser, ","))
        expect_kind(parser, TOKEN_INTEGER, "an address space");
    expect(parser, ">");
    return type_pointer(parser->context, pointee);
}

const struct type *parse_descriptor_body(struct parser *parser)
{
    bool is_unsigned = false;

    expect(parser, "<");
    struct origin origin = parser->lexer.token.origin;
    const struct type *block = parse_signed_type(parser, &is_unsigned);
    if (!type_is_number(block) || block->shape.rank == 0)
        ir_fail(parser->context, origin, "expected a tile of numbers, found %s",
                type_text(parser->context, block));
    expect(parser, ">");
    return type_descriptor(parser->context, block, is_unsigned);
}

/* <[64, 1], offset: ?>. The offset is the buffer's own business. */
static struct shape parse_strides(struct parser *parser, unsigned rank)
{
    struct shape strides = {.rank = rank};

    expect(parser, "<");
    expect(parser, "[");
    for (unsigned axis = 0; axis < rank; axis++) {
        if (axis)
            expect(parser, ",");
        struct token token = expect_kind(parser, TOKEN_INTEGER, "a stride that is known");
        uint64_t stride = token_unsigned(parser, token);
        if (stride == 0 || stride > MAX_TILE_ELEMENTS)
            ir_fail(parser->context, token.origin, "expected a stride of 1 to %d",
                    MAX_TILE_ELEMENTS);
        strides.extent[axis] = (uint32_t)stride;
    }
    expect(parser, "]");
    if (take(parser, ",")) {
        expect(parser, "offset");
        expect(parser, ":");
        if (!take(parser, "?"))
            expect_kind(parser, TOKEN_INTEGER, "an offset");
    }
    expect(parser, ">");
    return strides;
}

static enum address_space parse_address_space(struct parser *parser)
{
    expect(parser, "#hivm.address_space");
    expect(parser, "<");
    for (enum address_space space = SPACE_UB; space < SPACE_COUNT; space++) {
        if (take(parser, address_space_names[space])) {
            expect(parser, ">");
            return space;
        }
    }
    fail_expected(parser, "an on-chip memory, such as ub");
}

static const struct type *parse_buffer_body(struct parser *parser)
{
    bool is_unsigned = false;

    expect(parser, "<");
    struct shape shape = parse_extents(parser), strides = {0};
    if (shape.rank == 0)
        fail_expected(parser, "the size of a buffer");
    enum dtype dtype = parse_number_type(parser, &is_unsigned)->dtype;
    bool has_more = take(parser, ",");
    if (has_more && take(parser, "strided")) {
        strides = parse_strides(parser, shape.rank);
        has_more = take(parser, ",");
    }
    enum address_space space = has_more ? parse_address_space(parser) : SPACE_UNSTATED;
    expect(parser, ">");
    return type_buffer(parser->context, type_tile(parser->context, dtype, &shape),
                       strides.rank ? &strides : NULL, space);
}

static const struct type *parse_signed_type(struct parser *parser, bool *out_is_unsigned)
{
    const struct type *type;

    nest(parser);
    if (take(parser, "tensor"))
        type = parse_tile_body(parser, out_is_unsigned);
    else if (take(parser, "!tt.ptr") || at(parser, "<")) /* some ops leave the prefix out */
        type = parse_pointer_body(parser);
    else if (take(parser, "!tt.tensordesc"))
        type = parse_descriptor_body(parser);
    else if (take(parser, "memref"))
        type = parse_buffer_body(parser);
    else
        type = parse_number_type(parser, out_is_unsigned);
    unnest(parser);
    return type;
}

const struct type *parse_type(struct parser *parser)
{
    bool is_unsigned = false;

    return parse_signed_type(parser, &is_unsigned);
}

struct types parse_result_types(struct parser *parser)
{
    struct types types = {0};
    bool is_list = take(parser, "(");

    if (is_list && take(parser, ")"))
        return types;
    do {
        const struct type *type = parse_type(parser);
        PUSH(parser->context, types, type);
        if (is_list)
            parse_optional_attrs(parser, NULL);
    } while (is_list && take(parser, ","));
    if (is_list)
        expect(parser, ")");
    return types;
}

struct attr *parse_signature(struct parser *parser)
{
    struct attr *signature = NEW(parser->context, struct attr);

    if (!at(parser, "("))
        fail_expected(parser, "'('");
    signature->kind = ATTR_SIGNATURE;
    signature->inputs = parse_result_types(parser);
    expect(parser, "->");
    signature->outputs = parse_result_types(parser);
    return signature;
}

void parse_op_signature(struct parser *parser, struct op *op)
{
    struct origin origin = parser->lexer.token.origin;
    const struct attr *signature = parse_signature(parser);

    if (signature->inputs.count != op->operands.count)
        ir_fail(parser->context, origin, "expected %zu operand types, found %zu",
                op->operands.count, signature->inputs.count);
    for (size_t i = 0; i < op->operands.count; i++)
        check_written_type(parser, op_operand(op, i), signature->inputs.items[i], origin);
    for (size_t i = 0; i < signature->outputs.count; i++)
        op_add_result(parser->context, op, signature->outputs.items[i]);
}
