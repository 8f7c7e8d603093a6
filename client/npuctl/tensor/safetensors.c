#include "client/npuctl/tensor/safetensors.h"

#include <string.h>

#include "base/checked.h"
#include "base/nearest.h"
#include "base/quote.h"
#include "base/yaml.h"
#include "client/npuctl/tensor/stored_type.h"

#define METADATA "__metadata__"

enum {
    MAX_TABLE_BYTES = YAML_MAX_BYTES * YAML_BULK_FACTOR,
    NAMES_TO_LIST = 8,
};

struct entry {
    const char *type;
    struct shape shape;
    int64_t begin, end; /* in bytes, from the end of the table */
};

/* Leaves `file` at the data. */
static enum status read_table(FILE *file, struct arena *arena, const struct yaml_node **out_table,
                              struct error *error)
{
    uint64_t size;
    char *text = NULL;

    if (fread(&size, sizeof size, 1, file) == 1 && size <= MAX_TABLE_BYTES)
        text = arena_alloc(arena, size + 1);
    if (text && fread(text, 1, size, file) == size && text[0] == '{')
        return yaml_read_bulk(arena, "has a damaged header", text, size, out_table, error);
    error_set(error, STATUS_BAD_INPUT,
              "does not start with a safetensors header of at most %d bytes", MAX_TABLE_BYTES);
    return STATUS_BAD_INPUT;
}

static enum status find_entry(const struct yaml_node *table, const struct tensor_file *source,
                              const struct yaml_node **out_node, struct error *error)
{
    struct nearest nearest = {.given = source->entry ? source->entry : source->parameter};
    struct buffer names = {0};
    size_t count = 0;

    *out_node = yaml_find(table, nearest.given);
    if (*out_node)
        return STATUS_OK;
    for (size_t i = 0; i < table->count; i++) {
        const char *name = table->items[i].key;
        if (strcmp(name, METADATA) == 0)
            continue;
        *out_node = &table->items[i];
        nearest_offer(&nearest, name);
        if (count++ < NAMES_TO_LIST)
            buffer_printf(&names, "%s%.80s", count > 1 ? ", " : "", name);
    }

    enum status status = STATUS_OK;
    if (source->entry && nearest.best)
        status = error_set(error, STATUS_BAD_INPUT, "has no entry '%s'; did you mean '%s'?",
                           source->entry, nearest.best);
    else if (source->entry || count != 1)
        status = error_set(
            error, STATUS_BAD_INPUT,
            "has no entry '%s'; write FILE" SAFETENSORS_SUFFIX ":NAME for one of its %zu: %s%s",
            nearest.given, count, buffer_text(&names), count > NAMES_TO_LIST ? ", ..." : "");
    buffer_release(&names);
    return status;
}

static enum status read_entry(const struct yaml_node *node, struct entry *entry,
                              struct error *error)
{
    const struct yaml_node *type, *shape, *offsets;

    TRY(yaml_require(node, "dtype", &type, error));
    TRY(yaml_require(node, "shape", &shape, error));
    TRY(yaml_require(node, "data_offsets", &offsets, error));
    TRY(yaml_as_string(type, &entry->type, error));
    TRY(shape_read(shape, &entry->shape, error));
    if (offsets->kind != YAML_LIST || offsets->count != 2)
        return yaml_fail_expected(offsets, "two offsets", error);
    TRY(yaml_as_integer(&offsets->items[0], 0, INT64_MAX, &entry->begin, error));
    return yaml_as_integer(&offsets->items[1], entry->begin, INT64_MAX, &entry->end, error);
}

enum status safetensors_read(FILE *file, const struct tensor_file *source, enum dtype dtype,
                             struct arena *arena, struct tensor *out_tensor, struct error *error)
{
    const struct yaml_node *table, *node = NULL;
    struct entry entry = {0};
    bool is_unsigned;

    TRY(read_table(file, arena, &table, error));
    TRY(find_entry(table, source, &node, error));
    TRY(read_entry(node, &entry, error));
    if (stored_type_check(entry.type, dtype, &is_unsigned, error) != STATUS_OK)
        return error_prefix(error, "at '%s' ", node->key);
    if (fseeko(file, entry.begin, SEEK_CUR) != 0)
        return yaml_fail(node, error, "its data is beyond the end of the file");

    TRY(tensor_read(file, dtype, &entry.shape, arena, out_tensor, error));
    if (tensor_bytes(out_tensor) != (uint64_t)(entry.end - entry.begin))
        return yaml_fail(node, error, "its shape and its offsets disagree");
    out_tensor->is_unsigned = is_unsigned;
    return STATUS_OK;
}

enum status safetensors_write(const char *path, const char *entry, const struct tensor *tensor,
                              struct error *error)
{
    const struct stored_type *type = stored_type_of(tensor);
    struct buffer header = {0};
    uint64_t size = 0;

    if (!type || !type->safetensors)
        return error_set(error, STATUS_BAD_INPUT, "cannot write %s: the format has no %s", path,
                         dtype_name(tensor->dtype));

    buffer_append(&header, &size, sizeof size);
    buffer_puts(&header, "{");
    quote_json(&header, entry);
    buffer_printf(&header, ": {\"dtype\": \"%s\", \"shape\": ", type->safetensors);
    shape_print(&tensor->shape, &header);
    buffer_printf(&header, ", \"data_offsets\": [0, %zu]}}", tensor_bytes(tensor));
    buffer_printf(&header, "%*s", (int)(align_up(header.size, sizeof size) - header.size), "");
    if (!header.failed) {
        size = header.size - sizeof size;
        memcpy(header.data, &size, sizeof size);
    }

    enum status status = tensor_write(tensor, &header, path, error);
    buffer_release(&header);
    return status;
}
