#include "base/yaml_text.h"

#include <stdlib.h>
#include <string.h>

static const struct slip {
    const char *mark;
    bool starts_line;
    const char *advice;
} slips[] = {
    {"\t", true, "YAML is indented with spaces, not tabs"},
    {"```", true, "remove this Markdown fence"},
    {"//", true, "comments start with '#', not '//'"},
    {"\u00a0", false, "replace the no-break space (U+00A0) with a plain one"},
    {"\u3000", false, "replace the full-width space (U+3000) with a plain one"},
    {"\uff1a", false, "replace the full-width colon (U+FF1A) with a plain one and a space"},
    {"\uff0c", false, "replace the full-width comma (U+FF0C) with a plain one"},
    {"\u2212", false, "replace the minus sign (U+2212) with a hyphen"},
    {"\u201c", false, "replace the curly quotes with plain ones"},
};

const char *yaml_find_slip(const char *text, size_t size)
{
    const char *comment = memchr(text, '#', size);

    for (const struct slip *slip = slips; slip < slips + COUNT_OF(slips); slip++) {
        const char *found =
            memmem(text, comment ? (size_t)(comment - text) : size, slip->mark, strlen(slip->mark));
        if (found && (found == text || !slip->starts_line))
            return slip->advice;
    }
    return NULL;
}

bool yaml_is_json(const char *text, size_t size)
{
    static const char blanks[] = " \t\r\n\ufeff";
    size_t at = 0;

    for (const char *opening = "{\""; *opening; opening++) {
        while (at < size && memchr(blanks, text[at], sizeof blanks - 1))
            at++;
        if (at == size || text[at++] != *opening)
            return false;
    }
    return true;
}

enum {
    ESCAPE_SIZE = sizeof "\\u0000" - 1,
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    SURROGATE_COUNT = 0x400,
};

/* Which of the surrogates from `first` on the text starts by escaping; or -1. */
static long surrogate_at(const char *text, size_t size, long first)
{
    char digits[ESCAPE_SIZE] = {0};

    if (size < ESCAPE_SIZE || memcmp(text, "\\u", 2) != 0)
        return -1;
    memcpy(digits, text + 2, ESCAPE_SIZE - 2);

    long index = strtol(digits, NULL, 16) - first;
    return index >= 0 && index < SURROGATE_COUNT ? index : -1;
}

/* Returns how many bytes it has taken. */
static size_t respell_next(const char *text, size_t size, struct buffer *out)
{
    const unsigned char *bytes = (const unsigned char *)text;
    long high = surrogate_at(text, size, HIGH_SURROGATES);
    long low = high < 0 ? -1 : surrogate_at(text + ESCAPE_SIZE, size - ESCAPE_SIZE, LOW_SURROGATES);

    if (low >= 0) {
        buffer_printf(out, "\\U%08lx", 0x10000 + high * SURROGATE_COUNT + low);
        return 2 * (size_t)ESCAPE_SIZE;
    }

    bool is_c1 = size > 1 && bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] < 0xa0;
    if (bytes[0] == 0x7f || is_c1) {
        buffer_printf(out, "\\x%02x", bytes[is_c1]);
        return 1 + is_c1;
    }

    size_t taken = bytes[0] == '\\' && size > 1 ? 2 : 1;
    buffer_append(out, text, taken);
    return taken;
}

void yaml_respell_json(const char *text, size_t size, struct buffer *out)
{
    for (size_t at = 0; at < size;)
        at += respell_next(text + at, size - at, out);
}
