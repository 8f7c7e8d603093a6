#include "base/quote.h"

#include <stdint.h>
#include <string.h>

#define NOT_UTF8 UINT32_MAX

struct character {
    uint32_t code; /* or NOT_UTF8 */
    unsigned size; /* in bytes */
};

static struct character decode(const char *text)
{
    static const uint32_t least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    static const struct character stray_byte = {NOT_UTF8, 1};
    const unsigned char *bytes = (const unsigned char *)text;

    if (bytes[0] < 0x80)
        return (struct character){bytes[0], 1};
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return stray_byte;

    unsigned size = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7f >> size);
    for (unsigned i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return stray_byte;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < least_code[size] || code > 0x10ffff || is_surrogate)
        return stray_byte;
    return (struct character){code, size};
}

/* Control characters, and those that break a line or change the direction of writing. */
static bool steers_terminals(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void quote_json(struct buffer *out, const char *text)
{
    if (!text) {
        buffer_puts(out, "null");
        return;
    }

    buffer_puts(out, "\"");
    for (struct character next; *text; text += next.size) {
        next = decode(text);
        if (next.code == NOT_UTF8)
            buffer_puts(out, "\\ufffd");
        else if (next.code == '"' || next.code == '\\')
            buffer_printf(out, "\\%c", *text);
        else if (next.code == '\n')
            buffer_puts(out, "\\n");
        else if (steers_terminals(next.code))
            buffer_printf(out, "\\u%04x", next.code);
        else
            buffer_append(out, text, next.size);
    }
    buffer_puts(out, "\"");
}

void quote_terminal(struct buffer *out, const char *text, bool keep_layout)
{
    for (struct character next; *text; text += next.size) {
        next = decode(text);
        bool is_kept_layout = keep_layout && (next.code == '\n' || next.code == '\t');
        if (is_kept_layout || (next.code != NOT_UTF8 && !steers_terminals(next.code))) {
            buffer_append(out, text, next.size);
            continue;
        }
        for (unsigned i = 0; i < next.size; i++)
            buffer_printf(out, "\\x%02x", (unsigned char)text[i]);
    }
}

void quote_csv(struct buffer *out, const char *text)
{
    const char *quote = text[strcspn(text, ",;\"")] ? "\"" : "";
    char first = text[strspn(text, " ")];
    struct buffer plain = {0};

    quote_terminal(&plain, text, false);
    buffer_printf(out, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    for (size_t i = 0; i < plain.size; i++)
        buffer_append(out, plain.data[i] == '"' ? "\"\"" : &plain.data[i],
                      1 + (plain.data[i] == '"'));
    buffer_puts(out, quote);
    out->failed |= plain.failed;
    buffer_release(&plain);
}
