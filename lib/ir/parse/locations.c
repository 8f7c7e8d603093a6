/*
 * Locations. Most are aliases that the text defines at its end, so a first pass finds where each
 * definition stands, and each is read when it is first needed.
 */
#include "ir/parse/parser.h"

#include <string.h>

struct alias {
    struct lexer definition;
    struct location location;
    bool is_read;
};

static struct location parse_location(struct parser *parser);

size_t size_without_cut_alias(const char *text, size_t size)
{
    size_t end = size, start;
    long open = 0;

    while (end > 0 && (text[end - 1] == '\n' || text[end - 1] == '\r'))
        end--;
    for (start = end; start > 0 && text[start - 1] != '\n'; start--)
        open += (text[start - 1] == '(') - (text[start - 1] == ')');
    bool is_cut =
        start < end && text[start] == '#' && (open > 0 || !memchr(text + start, ')', end - start));
    return is_cut ? start : size;
}

void find_aliases(struct parser *parser)
{
    struct lexer lexer = parser->lexer;

    while (lexer.token.kind != TOKEN_END) {
        struct token name = lexer_next(&lexer);
        if (name.kind != TOKEN_ALIAS || !token_is(lexer.token, "="))
            continue;
        lexer_next(&lexer);

        struct alias *alias = NEW(parser->context, struct alias);
        alias->definition = lexer;
        *map_slot(parser->context, &parser->aliases, name.text, name.length) = alias;
    }
}

void skip_alias_definition(struct parser *parser)
{
    lexer_next(&parser->lexer);
    expect(parser, "=");
    parse_attr(parser);
}

/* An alias without a definition is unknown, not an error: people cut the table off. */
static struct location parse_alias(struct parser *parser)
{
    struct token name = lexer_next(&parser->lexer);
    struct alias *alias = *map_slot(parser->context, &parser->aliases, name.text, name.length);

    if (!alias)
        return (struct location){0};
    if (!alias->is_read) {
        struct lexer resume = parser->lexer;
        parser->lexer = alias->definition;
        alias->location = parse_optional_location(parser);
        alias->is_read = true;
        parser->lexer = resume;
    }
    return alias->location;
}

/* "file":line:column, perhaps with "to line:column"; or "name", perhaps with (location). */
static struct location parse_file_or_name(struct parser *parser)
{
    struct location location = {0};
    size_t length;
    const char *text = token_string(parser->context, lexer_next(&parser->lexer), &length);

    if (!take(parser, ":")) {
        if (take(parser, "(")) {
            location = parse_location(parser);
            expect(parser, ")");
        }
        /* Triton wraps a parameter's name in that of a variable that it is assigned to. */
        location.name = location.name ? location.name : text;
        return location;
    }

    uint64_t line = token_unsigned(parser, expect_kind(parser, TOKEN_INTEGER, "a line number"));
    while (at(parser, ":") || at(parser, "to") || at_kind(parser, TOKEN_INTEGER))
        lexer_next(&parser->lexer);
    if (length && !strstr(text, "triton/language/"))
        location = (struct location){text, (uint32_t)line, NULL};
    return location;
}

static struct location first_with_file(struct location first, struct location second)
{
    return first.file ? first : second;
}

static struct location parse_call_site(struct parser *parser)
{
    expect(parser, "(");
    struct location callee = parse_location(parser);
    expect(parser, "at");
    struct location caller = parse_location(parser);
    expect(parser, ")");
    return first_with_file(callee, caller);
}

static struct location parse_fused(struct parser *parser)
{
    struct location location = {0};

    if (at(parser, "<"))
        skip_balanced(parser);
    expect(parser, "[");
    do
        location = first_with_file(location, parse_location(parser));
    while (take(parser, ","));
    expect(parser, "]");
    return location;
}

static struct location parse_location(struct parser *parser)
{
    struct location location = {0};

    nest(parser);
    if (at_kind(parser, TOKEN_ALIAS))
        location = parse_alias(parser);
    else if (at_kind(parser, TOKEN_STRING))
        location = parse_file_or_name(parser);
    else if (take(parser, "callsite"))
        location = parse_call_site(parser);
    else if (take(parser, "fused"))
        location = parse_fused(parser);
    else if (!take(parser, "unknown"))
        fail_expected(parser, "a location");
    unnest(parser);
    return location;
}

struct location parse_optional_location(struct parser *parser)
{
    if (!take(parser, "loc"))
        return (struct location){0};
    expect(parser, "(");
    struct location location = parse_location(parser);
    expect(parser, ")");
    return location;
}
