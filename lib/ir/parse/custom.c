/* Reads an op's custom form by following its syntax in the op table, which explains the words. */
#include "ir/parse/parser.h"

enum {
    MAX_WORD = 24
};

struct reader {
    struct parser *parser;
    struct op *op;
    const char *syntax;           /* what is left of it */
    size_t typed_operands;        /* how many have had their type read */
    const struct type *last_type; /* NULL before the first */
};

/* Copies the next word of `*syntax` into `word`, and steps over it. */
static bool next_word(const char **syntax, char word[MAX_WORD])
{
    size_t length = strcspn(*syntax, " ");

    memcpy(word, *syntax, length);
    word[length] = '\0';
    *syntax += length + ((*syntax)[length] == ' ');
    return length > 0;
}

/* A group is there if its first word is; or, if that is a comma, its second too. */
static bool at_group(const struct reader *reader)
{
    const char *syntax = reader->syntax;
    char word[MAX_WORD];

    next_word(&syntax, word);
    if (!at(reader->parser, word))
        return false;
    if (word[0] != ',')
        return true;

    struct token second = peek_second(reader->parser);
    next_word(&syntax, word);
    if (word[0] == '#')
        return second.kind == TOKEN_INTEGER;
    return word[0] == '%' ? second.kind == TOKEN_VALUE : token_is(second, word);
}

static void skip_flags(struct parser *parser)
{
    for (;;) {
        if (take(parser, "overflow") || take(parser, "fastmath"))
            skip_balanced(parser);
        else if (!take(parser, "exact") && !take(parser, "nneg") &&
                 !take(parser, "to_nearest_even"))
            return;
    }
}

static void read_operands(struct reader *reader, char form)
{
    struct op *op = reader->op;

    if (form == '*') {
        parse_operands(reader->parser, op);
        return;
    }

    struct value *operand = parse_value(reader->parser);
    op_add_operand(reader->parser->context, op, operand);
    if (form == '1') {
        memmove(op->operands.items + 2, op->operands.items + 1,
                (op->operands.count - 2) * sizeof *op->operands.items);
        op->operands.items[1] = operand;
    }
}

static void read_attr(struct reader *reader, const char *word)
{
    struct parser *parser = reader->parser;
    const char *name = ir_strndup(parser->context, word + 1, strlen(word + 1));

    if (word[0] == '$') {
        parse_keyword_attr(parser, reader->op, name);
    } else if (word[0] == '#') {
        op_set_attr(reader->op, name, parse_untyped_attr(parser));
    } else if (word[0] == '?') {
        if (take(parser, name))
            op_set_attr(reader->op, name, NEW(parser->context, struct attr));
    } else {
        if (!at_kind(parser, word[0] == '@' ? TOKEN_SYMBOL : TOKEN_STRING))
            fail_expected(parser, word[0] == '@' ? "a function such as @f" : "a string");
        op_set_attr(reader->op, name, parse_attr(parser));
    }
}

static void read_operand_type(struct reader *reader)
{
    struct parser *parser = reader->parser;
    struct origin origin = parser->lexer.token.origin;

    if (reader->typed_operands == reader->op->operands.count)
        ir_fail(parser->context, reader->op->origin, "expected more operands for %s",
                op_name(reader->op));
    reader->last_type = parse_type(parser);
    check_written_type(parser, op_operand(reader->op, reader->typed_operands++), reader->last_type,
                       origin);
}

static void read_result_type(struct reader *reader, bool is_descriptor)
{
    struct parser *parser = reader->parser;

    reader->last_type =
        is_descriptor && at(parser, "<") ? parse_descriptor_body(parser) : parse_type(parser);
    op_add_result(parser->context, reader->op, reader->last_type);
}

static void infer_result(struct reader *reader, char form)
{
    struct context *context = reader->parser->context;
    const struct type *type = reader->last_type;

    if (form == 'b')
        type = type_tile(context, DTYPE_I1, &type->shape);
    else if (form == 'e')
        type = type_element(context, type);
    else if (form == 'l' && !type_is_number(type)) /* the verifier reports a number */
        type = type_loaded(context, type);
    op_add_result(context, reader->op, type);
}

static void read_word(struct reader *reader, const char *word)
{
    if (word[0] == '%')
        read_operands(reader, word[1]);
    else if (strchr("$#?@\"", word[0]))
        read_attr(reader, word);
    else if (word[0] == '>' && reader->last_type)
        infer_result(reader, word[1]);
    else if (word[0] == 'T' && word[1] == '*')
        parse_operand_types(reader->parser, reader->op);
    else if (word[0] == 'T')
        read_operand_type(reader);
    else if (word[0] == 'R')
        read_result_type(reader, word[1] == 'D');
    else if (word[0] == 'F')
        parse_op_signature(reader->parser, reader->op);
    else if (strcmp(word, "flags") == 0)
        skip_flags(reader->parser);
    else if (word[0] == '{')
        reader->syntax = at_group(reader) ? reader->syntax : strchr(reader->syntax, '}');
    else if (word[0] != '}')
        expect(reader->parser, word);
}

void parse_by_syntax(struct parser *parser, struct op *op)
{
    struct reader reader = {parser, op, op_table[op->opcode].syntax, 0, NULL};
    char word[MAX_WORD];

    parse_optional_attrs(parser, op);
    while (next_word(&reader.syntax, word)) {
        read_word(&reader, word);
        parse_optional_attrs(parser, op);
    }
}
