#include "ir/parse/lexer.h"

#include <string.h>

/* These do not use <ctype.h>, whose answers depend on the locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool is_word_part(char c)
{
    return is_letter(c) || is_digit(c) || c == '.' || c == '$';
}

static bool is_name_part(char c)
{
    return is_word_part(c) || c == '-';
}

static bool is_in_line(char c)
{
    return c != '\n' && c != '\r';
}

static bool is_hex_digit(char c)
{
    return hex_digit(c) >= 0;
}

int hex_digit(char digit)
{
    char lower = (char)(digit | 0x20);

    if (is_digit(digit))
        return digit - '0';
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static char peek(const struct lexer *lexer, size_t ahead)
{
    return (size_t)(lexer->end - lexer->cursor) > ahead ? lexer->cursor[ahead] : '\0';
}

static void skip_while(struct lexer *lexer, bool (*matches)(char))
{
    while (lexer->cursor < lexer->end && matches(*lexer->cursor))
        lexer->cursor++;
}

static void skip_blanks_and_comments(struct lexer *lexer)
{
    for (;;) {
        char c = peek(lexer, 0);
        if (c == '\n' || (c == '\r' && peek(lexer, 1) != '\n')) {
            lexer->line++;
            lexer->line_start = ++lexer->cursor;
        } else if (c == ' ' || c == '\t' || c == '\r') {
            lexer->cursor++;
        } else if (c == '/' && peek(lexer, 1) == '/') {
            skip_while(lexer, is_in_line);
        } else {
            return;
        }
    }
}

static void scan_string(struct lexer *lexer)
{
    for (lexer->cursor++; peek(lexer, 0) != '"'; lexer->cursor++) {
        if (peek(lexer, 0) == '\\')
            lexer->cursor++;
        if (lexer->cursor == lexer->end || *lexer->cursor == '\n')
            ir_fail(lexer->context, lexer->token.origin, "expected '\"' to close this string");
    }
    lexer->cursor++;
}

static enum token_kind scan_number(struct lexer *lexer)
{
    if (peek(lexer, 0) == '0' && peek(lexer, 1) == 'x' && is_hex_digit(peek(lexer, 2))) {
        lexer->cursor += 2;
        skip_while(lexer, is_hex_digit);
        return TOKEN_INTEGER;
    }
    skip_while(lexer, is_digit);
    if (peek(lexer, 0) != '.')
        return TOKEN_INTEGER;

    lexer->cursor++;
    skip_while(lexer, is_digit);
    size_t sign = peek(lexer, 1) == '+' || peek(lexer, 1) == '-';
    if ((peek(lexer, 0) | 0x20) == 'e' && is_digit(peek(lexer, 1 + sign))) {
        lexer->cursor += 1 + sign;
        skip_while(lexer, is_digit);
    }
    return TOKEN_FLOAT;
}

static enum token_kind scan(struct lexer *lexer)
{
    static const char sigils[] = {'%', '^', '#', '!', '@'};
    static const enum token_kind named[] = {TOKEN_VALUE, TOKEN_LABEL, TOKEN_ALIAS, TOKEN_DIALECT,
                                            TOKEN_SYMBOL};
    char c = peek(lexer, 0);

    if (lexer->cursor == lexer->end)
        return TOKEN_END;
    if (is_letter(c)) {
        skip_while(lexer, is_word_part);
        return TOKEN_WORD;
    }
    if (is_digit(c))
        return scan_number(lexer);
    if (c == '"' || (c == '@' && peek(lexer, 1) == '"')) {
        lexer->cursor += c == '@';
        scan_string(lexer);
        return c == '@' ? TOKEN_SYMBOL : TOKEN_STRING;
    }

    const char *sigil = memchr(sigils, c, sizeof sigils);
    if (sigil && is_name_part(peek(lexer, 1))) {
        lexer->cursor++;
        skip_while(lexer, is_name_part);
        return named[sigil - sigils];
    }
    lexer->cursor += c == '-' && peek(lexer, 1) == '>' ? 2 : 1;
    return TOKEN_PUNCTUATION;
}

struct token lexer_next(struct lexer *lexer)
{
    struct token taken = lexer->token;

    skip_blanks_and_comments(lexer);
    lexer->token.text = lexer->cursor;
    lexer->token.origin.ir_line = lexer->line;
    lexer->token.origin.ir_column = (uint32_t)(lexer->cursor - lexer->line_start) + 1;
    lexer->token.kind = scan(lexer);
    lexer->token.length = (size_t)(lexer->cursor - lexer->token.text);
    return taken;
}

void lexer_start(struct lexer *lexer, struct context *context, const char *text, size_t size)
{
    static const char byte_order_mark[] = {'\xef', '\xbb', '\xbf'};
    const char *end = text + size;

    if (size >= sizeof byte_order_mark && !memcmp(text, byte_order_mark, sizeof byte_order_mark))
        text += sizeof byte_order_mark;
    *lexer = (struct lexer){context, text, end, text, 1, {0}};
    lexer_next(lexer);
}

void lexer_split(struct lexer *lexer, size_t length)
{
    lexer->cursor = lexer->token.text + length;
    lexer_next(lexer);
}

const char *token_string(struct context *context, struct token token, size_t *out_length)
{
    const char *from = token.text + (token.kind == TOKEN_SYMBOL), *end = token.text + token.length;
    char *text = ir_alloc(context, token.length + 1, 1), *to = text;

    if (*from == '"') {
        from++;
        end--;
    }
    while (from < end) {
        if (*from != '\\') {
            *to++ = *from++;
        } else if (end - from > 2 && is_hex_digit(from[1]) && is_hex_digit(from[2])) {
            *to++ = (char)(hex_digit(from[1]) * 16 + hex_digit(from[2]));
            from += 3;
        } else {
            *to++ = from[1] == 'n' ? '\n' : from[1] == 't' ? '\t' : from[1];
            from += 2;
        }
    }
    *out_length = (size_t)(to - text);
    return text;
}
