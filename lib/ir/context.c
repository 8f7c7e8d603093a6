#include "ir/context.h"

#include <stdio.h>
#include <string.h>

struct map_entry {
    const void *key;
    size_t size;
    uint64_t hash;
    void *value;
};

enum status ir_guard(struct context *context, void (*work)(struct context *, void *), void *data)
{
    if (setjmp(context->escape))
        return context->error->status;
    work(context, data);
    return STATUS_OK;
}

void ir_fail(struct context *context, struct origin origin, const char *format, ...)
{
    struct error *error = context->error;
    va_list args;

    va_start(args, format);
    error_vset(error, STATUS_COMPILE_ERROR, format, args);
    va_end(args);
    error_prefix(error, "%s:%u:%u: ", context->ir_name, origin.ir_line, origin.ir_column);
    snprintf(error->source, sizeof error->source, "%s:%u",
             origin.file ? origin.file : context->ir_name,
             origin.file ? origin.line : origin.ir_line);
    longjmp(context->escape, 1);
}

void *ir_alloc(struct context *context, size_t count, size_t size)
{
    void *memory = arena_array(context->arena, count, size);

    if (!memory) {
        error_out_of_memory(context->error);
        longjmp(context->escape, 1);
    }
    return memory;
}

char *ir_strndup(struct context *context, const char *text, size_t length)
{
    char *copy = ir_alloc(context, length + 1, 1);

    if (length)
        memcpy(copy, text, length);
    return copy;
}

char *ir_format(struct context *context, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);

    size_t size = (size_t)MAX_OF(length, 0) + 1;
    char *text = ir_alloc(context, size, 1);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

const char *origin_text(struct context *context, struct origin origin)
{
    return ir_format(context, "%s:%u", origin.file ? origin.file : context->ir_name,
                     origin.file ? origin.line : origin.ir_line);
}

static bool is_same_source(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

void add_finding(struct context *context, enum rule_id rule, struct origin origin,
                 const char *message)
{
    struct compile_findings *findings = &context->summary->findings;
    struct compile_finding finding = {rule, origin.file ? origin_text(context, origin) : NULL,
                                      message};
    size_t of_rule = 0;

    for (size_t i = 0; i < findings->count; i++) {
        const struct compile_finding *known = &findings->items[i];

        if (known->rule != rule)
            continue;
        if (++of_rule == MAX_FINDINGS_OF_A_RULE ||
            (is_same_source(known->source, finding.source) && strcmp(known->message, message) == 0))
            return;
    }
    PUSH(context, *findings, finding);
}

void *ir_reserve(struct context *context, void *items, size_t count, size_t *capacity,
                 size_t item_size)
{
    if (items && count < *capacity)
        return items;

    *capacity = MAX_OF(2 * count, 2);
    void *grown = ir_alloc(context, *capacity, item_size);
    if (items)
        memcpy(grown, items, count * item_size);
    return grown;
}

/* A word at a time. Each step folds the well-mixed high half into the bits that pick a bucket. */
static uint64_t hash_bytes(const unsigned char *bytes, size_t size)
{
    static const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = size, word;

    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash ^ word) * golden_ratio;
        hash ^= hash >> 32;
    }
    for (word = 0; size; size--)
        word = word << 8 | bytes[size - 1];
    hash = (hash ^ word) * golden_ratio;
    return hash ^ hash >> 32;
}

static struct map_entry *probe(struct map *map, const void *key, size_t size, uint64_t hash)
{
    for (size_t i = hash;; i++) {
        struct map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key ||
            (entry->hash == hash && entry->size == size && memcmp(entry->key, key, size) == 0))
            return entry;
    }
}

static void grow(struct context *context, struct map *map)
{
    struct map old = *map;

    map->capacity = MAX_OF(2 * old.capacity, 16);
    map->entries = NEW_ARRAY(context, struct map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        const struct map_entry *entry = &old.entries[i];
        if (entry->key)
            *probe(map, entry->key, entry->size, entry->hash) = *entry;
    }
}

void **map_slot(struct context *context, struct map *map, const void *key, size_t size)
{
    if (2 * map->count >= map->capacity)
        grow(context, map);

    uint64_t hash = hash_bytes(key, size);
    struct map_entry *entry = probe(map, key, size, hash);
    if (!entry->key) {
        *entry = (struct map_entry){ir_strndup(context, key, size), size, hash, NULL};
        map->count++;
    }
    return &entry->value;
}
