#include "client/npuctl/tensor/npy_header.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/checked.h"

#define MAGIC "\x93NUMPY"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    PREAMBLE_SIZE = MAGIC_SIZE + 2, /* with the major and minor version */
    MAX_DICTIONARY = UINT16_MAX,
    DATA_ALIGNMENT = 64,
};

static bool accept(const char **cursor, const char *token)
{
    *cursor += strspn(*cursor, " \t\r\n");
    if (strncmp(*cursor, token, strlen(token)) != 0)
        return false;
    *cursor += strlen(token);
    return true;
}

static bool accept_quote(const char **cursor)
{
    return accept(cursor, "'") || accept(cursor, "\"");
}

static bool parse_size(const char **cursor, size_t *out_size)
{
    char *end;

    *cursor += strspn(*cursor, " ");
    if (!isdigit((unsigned char)**cursor))
        return false;
    errno = 0;
    *out_size = strtoull(*cursor, &end, 10);
    *cursor = end + (*end == 'L'); /* as Python 2 wrote it */
    return errno == 0;
}

static bool parse_type(const char **cursor, struct npy_header *header)
{
    struct npy_type *type = &header->type;

    if (!accept_quote(cursor))
        return false;
    type->order = **cursor && strchr("<>|=", **cursor) ? *(*cursor)++ : '=';
    if (!isalpha((unsigned char)**cursor))
        return false;
    type->kind = *(*cursor)++;
    return parse_size(cursor, &type->size) && accept_quote(cursor);
}

static bool parse_order(const char **cursor, struct npy_header *header)
{
    header->fortran_order = accept(cursor, "True");
    return header->fortran_order || accept(cursor, "False");
}

static bool parse_shape(const char **cursor, struct npy_header *header)
{
    struct shape *shape = &header->shape;

    if (!accept(cursor, "("))
        return false;
    for (shape->rank = 0; !accept(cursor, ")"); shape->rank++) {
        if (shape->rank == SHAPE_MAX_RANK || !parse_size(cursor, &shape->sizes[shape->rank]))
            return false;
        if (!accept(cursor, ",") && **cursor != ')')
            return false;
    }
    return true;
}

static const struct field {
    const char *key;
    bool (*parse)(const char **cursor, struct npy_header *header);
    const char *complaint;
} fields[] = {
    {"descr", parse_type, "holds records or objects, not plain numbers"},
    {"fortran_order", parse_order, "has a damaged header"},
    {"shape", parse_shape, "has a damaged shape, or too many axes"},
};

static const struct field *parse_key(const char **cursor)
{
    if (!accept_quote(cursor))
        return NULL;
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        if (accept(cursor, field->key))
            return accept_quote(cursor) && accept(cursor, ":") ? field : NULL;
    }
    return NULL;
}

static enum status fail_damaged(struct error *error)
{
    return error_set(error, STATUS_BAD_INPUT, "has a damaged header");
}

static enum status parse_dictionary(const char *cursor, struct npy_header *header,
                                    struct error *error)
{
    unsigned seen = 0;

    if (!accept(&cursor, "{"))
        return fail_damaged(error);
    while (!accept(&cursor, "}")) {
        const struct field *field = parse_key(&cursor);
        if (!field)
            return fail_damaged(error);
        if (!field->parse(&cursor, header))
            return error_set(error, STATUS_BAD_INPUT, "%s", field->complaint);
        seen |= 1U << (field - fields);
        if (!accept(&cursor, ",") && *cursor != '}')
            return fail_damaged(error);
    }
    return seen == (1U << COUNT_OF(fields)) - 1 ? STATUS_OK : fail_damaged(error);
}

static enum status read_version(FILE *file, unsigned *out_major, struct error *error)
{
    unsigned char preamble[PREAMBLE_SIZE] = {0};

    if (fread(preamble, 1, sizeof preamble, file) != sizeof preamble && ferror(file))
        return error_set(error, STATUS_BAD_INPUT, "cannot be read: %s", strerror(errno));
    if (memcmp(preamble, MAGIC, MAGIC_SIZE) != 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "is not a .npy file; the other formats need their suffix, .safetensors "
                         "or .bin");

    *out_major = preamble[MAGIC_SIZE];
    if (*out_major < 1 || *out_major > 3)
        return error_set(error, STATUS_BAD_INPUT, "is of .npy version %u; 1 to 3 are known",
                         *out_major);
    return STATUS_OK;
}

enum status npy_header_read(FILE *file, struct npy_header *out_header, struct error *error)
{
    char dictionary[MAX_DICTIONARY + 1];
    unsigned char length_bytes[4] = {0};
    unsigned major = 0;
    size_t length = 0;

    TRY(read_version(file, &major, error));
    if (fread(length_bytes, major == 1 ? 2 : 4, 1, file) != 1)
        return fail_damaged(error);
    for (size_t i = 0; i < sizeof length_bytes; i++)
        length |= (size_t)length_bytes[i] << 8 * i;
    if (length > MAX_DICTIONARY || fread(dictionary, 1, length, file) != length)
        return fail_damaged(error);

    dictionary[length] = '\0';
    return parse_dictionary(dictionary, out_header, error);
}

void npy_header_write(const struct npy_header *header, struct buffer *bytes)
{
    const struct shape *shape = &header->shape;

    buffer_append(bytes, MAGIC "\1\0\0\0", PREAMBLE_SIZE + 2);
    buffer_printf(bytes, "{'descr': '%c%c%zu', 'fortran_order': %s, 'shape': (", header->type.order,
                  header->type.kind, header->type.size, header->fortran_order ? "True" : "False");
    for (unsigned axis = 0; axis < shape->rank; axis++)
        buffer_printf(bytes, "%s%zu", axis ? ", " : "", shape->sizes[axis]);
    buffer_puts(bytes, shape->rank == 1 ? ",), }" : "), }");
    buffer_printf(bytes, "%*s", (int)(align_up(bytes->size + 1, DATA_ALIGNMENT) - bytes->size),
                  "\n");

    if (!bytes->failed) {
        size_t length = bytes->size - PREAMBLE_SIZE - 2;
        bytes->data[PREAMBLE_SIZE] = (char)(length & 0xff);
        bytes->data[PREAMBLE_SIZE + 1] = (char)(length >> 8);
    }
}
