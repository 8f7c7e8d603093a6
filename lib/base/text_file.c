#include "base/text_file.h"

#include <iconv.h>
#include <stdint.h>
#include <string.h>

#include "base/file.h"

enum {
    MAX_TEXT_BYTES = 256 << 20 /* only stops endless input; each reader has its own limit */
};

/* Without a byte order mark, the first character tells: every format here starts in ASCII. */
static const char *wide_encoding(const struct buffer *text)
{
    if (text->size < 2)
        return NULL;
    if (memcmp(text->data, "\xff\xfe", 2) == 0 || memcmp(text->data, "\xfe\xff", 2) == 0)
        return "UTF-16";
    if (!text->data[0] != !text->data[1])
        return text->data[0] ? "UTF-16LE" : "UTF-16BE";
    return NULL;
}

static bool convert(const char *encoding, const struct buffer *wide, struct buffer *narrow)
{
    size_t left = wide->size, room = wide->size / 2 * 3;
    char *from = wide->data, *to = buffer_extend(narrow, room);
    iconv_t converter = iconv_open("UTF-8", encoding);

    if ((intptr_t)converter == -1)
        return false;
    if (to) {
        iconv(converter, &from, &left, &to, &room);
        narrow->size -= room;
        *to = '\0';
    }
    iconv_close(converter);
    return left == 0;
}

enum status text_file_read(const char *path, struct buffer *text, struct error *error)
{
    TRY(file_read(path, MAX_TEXT_BYTES, text, error));

    const char *encoding = wide_encoding(text);
    if (!encoding)
        return STATUS_OK;

    struct buffer wide = *text;
    *text = (struct buffer){0};
    bool converted = convert(encoding, &wide, text);
    buffer_release(&wide);
    if (!converted)
        return error_set(error, STATUS_BAD_INPUT, "%s is not text in UTF-8 or UTF-16", path);
    return STATUS_OK;
}
