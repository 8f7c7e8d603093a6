/* The parser's primitives: take this token if it is there, or require it. */
#include "ir/parse/parser.h"

enum {
    MAX_QUOTED = 60
};

bool at(const struct parser *parser, const char *text)
{
    return token_is(parser->lexer.token, text);
}

bool at_kind(const struct parser *parser, enum token_kind kind)
{
    return parser->lexer.token.kind == kind;
}

struct token peek_second(const struct parser *parser)
{
    struct lexer ahead = parser->lexer;

    lexer_next(&ahead);
    return ahead.token;
}

bool take(struct parser *parser, const char *text)
{
    if (!at(parser, text))
        return false;
    lexer_next(&parser->lexer);
    return true;
}

void fail_expected(struct parser *parser, const char *wanted)
{
    struct token found = parser->lexer.token;

    if (found.kind == TOKEN_END)
        ir_fail(parser->context, found.origin, "expected %s, but the text ends", wanted);
    if (found.text[0] < '!' || found.text[0] > '~')
        ir_fail(parser->context, found.origin, "expected %s, found the byte 0x%02x", wanted,
                (unsigned char)found.text[0]);
    ir_fail(parser->context, found.origin, "expected %s, found '%.*s'", wanted,
            (int)MIN_OF(found.length, MAX_QUOTED), found.text);
}

void expect(struct parser *parser, const char *text)
{
    if (!take(parser, text))
        fail_expected(parser, ir_format(parser->context, "'%s'", text));
}

struct token expect_kind(struct parser *parser, enum token_kind kind, const char *wanted)
{
    if (!at_kind(parser, kind))
        fail_expected(parser, wanted);
    return lexer_next(&parser->lexer);
}

uint64_t token_unsigned(struct parser *parser, struct token token)
{
    bool is_hex = token.length > 2 && token.text[1] == 'x';
    unsigned base = is_hex ? 16 : 10;
    uint64_t number = 0;

    for (size_t i = is_hex ? 2 : 0; i < token.length; i++) {
        int digit = hex_digit(token.text[i]);
        if (digit < 0 || (unsigned)digit >= base || __builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number))
            ir_fail(parser->context, token.origin, "expected an integer of at most 64 bits");
    }
    return number;
}

struct token skip_balanced(struct parser *parser)
{
    struct token token;
    size_t depth = 0;

    do {
        token = parser->lexer.token;
        bool is_mark = token.kind == TOKEN_PUNCTUATION && token.text[0] != '\0';
        if (token.kind == TOKEN_END)
            fail_expected(parser, "a closing bracket");
        if (is_mark && strchr("([{<", token.text[0]))
            depth++;
        else if (is_mark && depth && strchr(")]}>", token.text[0]))
            depth--;
        lexer_next(&parser->lexer);
    } while (depth);
    return token;
}

void nest(struct parser *parser)
{
    if (++parser->depth > MAX_NESTING)
        ir_fail(parser->context, parser->lexer.token.origin,
                "expected at most %d levels of nesting", MAX_NESTING);
}

void unnest(struct parser *parser)
{
    parser->depth--;
}
