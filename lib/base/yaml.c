/* Builds a tree from libyaml's events. Its own loader accepts repeated keys and builds cycles. */
#include "base/yaml.h"

#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "base/buffer.h"
#include "base/text_file.h"
#include "base/yaml_text.h"

struct anchor {
    struct anchor *next;
    const char *name;
    struct yaml_node node;
    size_t weight; /* the nodes in it */
};

enum source {
    FROM_FILE,
    FROM_PROGRAM,
    FROM_COMMAND_LINE,
};

struct reader {
    enum source source;
    struct arena *arena;
    struct error *error;
    const char *origin, *text;
    size_t size;

    yaml_parser_t parser;
    yaml_event_t event;     /* the next to be consumed */
    struct anchor *anchors; /* latest first, and only once complete, so no cycle can form */
    size_t weight;
    unsigned depth;
};

static enum status read_node(struct reader *reader, const char *key, struct yaml_node *out_node);

static struct yaml_node node_at(const struct reader *reader, yaml_mark_t mark)
{
    return (struct yaml_node){
        .origin = reader->origin,
        .line = reader->source == FROM_FILE ? mark.line + 1 : 0,
    };
}

/* A spoilt key is often noticed only a line or two later, not counting comments and blank ones. */
static const char *find_slip(const struct reader *reader, yaml_mark_t *mark)
{
    const char *start = reader->text, *end = start + reader->size, *latest = NULL;
    size_t last_line = mark->line, lines_since = 0;

    for (size_t line = 0; line <= last_line && start < end; line++) {
        const char *newline = memchr(start, '\n', end - start), *next = newline ? newline + 1 : end;

        while (start < next && *start == ' ')
            start++;
        lines_since += start < next && !strchr("#\r\n", *start);

        const char *advice = yaml_find_slip(start, next - start);
        if (advice) {
            latest = advice;
            mark->line = line;
            lines_since = 0;
        }
        start = next;
    }
    return lines_since <= 2 ? latest : NULL;
}

static enum status fail_syntax(const struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    struct yaml_node place = node_at(reader, parser->problem_mark);

    if (parser->error == YAML_MEMORY_ERROR)
        return error_out_of_memory(reader->error);
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; place.line && i < MIN_OF(parser->problem_offset, reader->size); i++)
            place.line += reader->text[i] == '\n';
        return yaml_fail(&place, reader->error, "%s; this must be YAML text in UTF-8",
                         parser->problem);
    }

    yaml_mark_t mark = parser->problem_mark;
    const char *advice = find_slip(reader, &mark);
    if (advice) {
        place = node_at(reader, mark);
        return yaml_fail(&place, reader->error, "%s", advice);
    }
    return yaml_fail(&place, reader->error, "%s%s%s", parser->problem, parser->context ? " " : "",
                     parser->context ? parser->context : "");
}

static enum status advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) ? STATUS_OK : fail_syntax(reader);
}

static size_t allowance(const struct reader *reader, size_t limit)
{
    return reader->source == FROM_PROGRAM ? limit * YAML_BULK_FACTOR : limit;
}

static enum status spend(struct reader *reader, const struct yaml_node *node, size_t weight)
{
    reader->weight += weight;
    if (reader->weight > allowance(reader, YAML_MAX_NODES))
        return yaml_fail(node, reader->error, "there are more than %zu values, counting aliases",
                         allowance(reader, YAML_MAX_NODES));
    return STATUS_OK;
}

static enum status read_scalar(struct reader *reader, struct yaml_node *node)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    size_t length = reader->event.data.scalar.length;
    bool is_plain = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;

    if (strlen(text) != length)
        return yaml_fail(node, reader->error, "text may not hold a NUL character");
    if (is_plain && (length == 0 || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0))
        return STATUS_OK;
    node->kind = YAML_SCALAR;
    node->text = arena_strndup(reader->arena, text, length);
    return node->text ? STATUS_OK : error_out_of_memory(reader->error);
}

static enum status read_alias(struct reader *reader, struct yaml_node *node)
{
    const char *name = (const char *)reader->event.data.alias.anchor;

    for (const struct anchor *anchor = reader->anchors; anchor; anchor = anchor->next) {
        if (strcmp(anchor->name, name) == 0) {
            node->kind = anchor->node.kind;
            node->text = anchor->node.text;
            node->items = anchor->node.items;
            node->count = anchor->node.count;
            return spend(reader, node, anchor->weight);
        }
    }
    return yaml_fail(node, reader->error, "no anchor '&%.80s' ends before this alias", name);
}

/* Adds to a node's items, whose room is always the next power of two. */
static enum status append(struct reader *reader, struct yaml_node *node,
                          const struct yaml_node *item)
{
    struct yaml_node *items = (struct yaml_node *)node->items;

    if ((node->count & (node->count - 1)) == 0) {
        items = arena_array(reader->arena, MAX_OF(2 * node->count, 1), sizeof *items);
        if (!items)
            return error_out_of_memory(reader->error);
        if (node->count)
            memcpy(items, node->items, node->count * sizeof *items);
    }
    items[node->count++] = *item;
    node->items = items;
    return STATUS_OK;
}

static enum status read_list(struct reader *reader, struct yaml_node *list)
{
    list->kind = YAML_LIST;
    TRY(advance(reader));
    while (reader->event.type != YAML_SEQUENCE_END_EVENT) {
        struct yaml_node item;
        TRY(read_node(reader, list->key, &item));
        TRY(append(reader, list, &item));
    }
    return STATUS_OK;
}

/* A mapping's own keys win over merged ones, and earlier sources over later ones. */
static enum status merge(struct reader *reader, struct yaml_node *mapping,
                         const struct yaml_node *sources)
{
    bool is_list = sources->kind == YAML_LIST;

    for (size_t i = 0; i < (is_list ? sources->count : 1); i++) {
        const struct yaml_node *source = is_list ? &sources->items[i] : sources;
        if (source->kind != YAML_MAPPING)
            return yaml_fail_expected(source, "a mapping to merge", reader->error);
        for (size_t j = 0; j < source->count; j++) {
            if (!yaml_find(mapping, source->items[j].key))
                TRY(append(reader, mapping, &source->items[j]));
        }
    }
    return STATUS_OK;
}

/* As in Compose's and GitLab's files. */
static bool only_holds_anchors(const struct reader *reader, const char *key)
{
    return reader->source == FROM_FILE && reader->depth == 1 &&
           (key[0] == '.' || strncmp(key, "x-", 2) == 0);
}

static enum status read_mapping(struct reader *reader, struct yaml_node *mapping)
{
    struct yaml_node merged = {0};

    mapping->kind = YAML_MAPPING;
    TRY(advance(reader));
    while (reader->event.type != YAML_MAPPING_END_EVENT) {
        struct yaml_node key, value;
        TRY(read_node(reader, NULL, &key));
        if (key.kind != YAML_SCALAR)
            return yaml_fail_expected(&key, "a key", reader->error);

        bool is_merge = strcmp(key.text, "<<") == 0;
        if (is_merge ? merged.key != NULL : yaml_find(mapping, key.text) != NULL)
            return yaml_fail(&key, reader->error, "the key '%.80s' is repeated", key.text);

        TRY(read_node(reader, key.text, &value));
        value.line = key.line;
        if (is_merge)
            merged = value;
        else if (!only_holds_anchors(reader, key.text))
            TRY(append(reader, mapping, &value));
    }
    return merged.key ? merge(reader, mapping, &merged) : STATUS_OK;
}

static const char *anchor_name(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (const char *)event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return (const char *)event->data.sequence_start.anchor;
    case YAML_MAPPING_START_EVENT:
        return (const char *)event->data.mapping_start.anchor;
    default:
        return NULL;
    }
}

/* Leaves the node's last event unconsumed. */
static enum status read_content(struct reader *reader, struct yaml_node *node)
{
    switch (reader->event.type) {
    case YAML_ALIAS_EVENT:
        return read_alias(reader, node);
    case YAML_SEQUENCE_START_EVENT:
        return read_list(reader, node);
    case YAML_MAPPING_START_EVENT:
        return read_mapping(reader, node);
    default:
        return read_scalar(reader, node);
    }
}

static enum status read_node(struct reader *reader, const char *key, struct yaml_node *out_node)
{
    const char *name = anchor_name(&reader->event);
    size_t weight_before = reader->weight;
    struct anchor *anchor = NULL;

    *out_node = node_at(reader, reader->event.start_mark);
    out_node->key = key;
    if (name) {
        anchor = arena_alloc(reader->arena, sizeof *anchor);
        name = arena_strndup(reader->arena, name, strlen(name));
        if (!anchor || !name)
            return error_out_of_memory(reader->error);
    }

    if (++reader->depth > YAML_MAX_DEPTH)
        return yaml_fail(out_node, reader->error, "values nest more than %d deep", YAML_MAX_DEPTH);
    TRY(spend(reader, out_node, 1));
    TRY(read_content(reader, out_node));
    reader->depth--;

    if (anchor) {
        *anchor = (struct anchor){reader->anchors, name, *out_node, reader->weight - weight_before};
        reader->anchors = anchor;
    }
    return advance(reader);
}

static enum status read_stream(struct reader *reader, struct yaml_node *out_root)
{
    *out_root = node_at(reader, (yaml_mark_t){0});
    TRY(advance(reader)); /* to the stream's start */
    TRY(advance(reader));
    while (reader->event.type == YAML_DOCUMENT_START_EVENT) {
        struct yaml_node start = node_at(reader, reader->event.start_mark), document;
        TRY(advance(reader));
        TRY(read_node(reader, NULL, &document));
        TRY(advance(reader)); /* past the document's end */

        if (document.kind == YAML_NULL)
            continue; /* a stray `---` */
        if (out_root->kind != YAML_NULL)
            return yaml_fail(&start, reader->error, "a second document starts here; keep one");
        *out_root = document;
    }
    return STATUS_OK;
}

static enum status read_tree(struct reader *reader, const struct yaml_node **out_root)
{
    struct yaml_node *root = arena_alloc(reader->arena, sizeof *root);

    reader->origin = arena_strndup(reader->arena, reader->origin, strlen(reader->origin));
    if (!root || !reader->origin || !yaml_parser_initialize(&reader->parser))
        return error_out_of_memory(reader->error);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)reader->text,
                                 reader->size);

    enum status status = read_stream(reader, root);
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
    *out_root = root;
    return status;
}

static enum status read_source(enum source source, struct arena *arena, const char *origin,
                               const char *text, size_t size, const struct yaml_node **out_root,
                               struct error *error)
{
    struct reader reader = {.source = source,
                            .arena = arena,
                            .error = error,
                            .origin = origin,
                            .text = text,
                            .size = size};
    struct buffer respelt = {0};

    if (size > allowance(&reader, YAML_MAX_BYTES))
        return error_set(error, STATUS_BAD_INPUT, "%s is larger than %zu bytes", origin,
                         allowance(&reader, YAML_MAX_BYTES));
    if (yaml_is_json(text, size)) {
        yaml_respell_json(text, size, &respelt);
        reader.text = buffer_text(&respelt);
        reader.size = respelt.size;
    }

    enum status status = respelt.failed ? error_out_of_memory(error) : read_tree(&reader, out_root);
    buffer_release(&respelt);
    return status;
}

enum status yaml_read_text(struct arena *arena, const char *origin, const char *text, size_t size,
                           const struct yaml_node **out_root, struct error *error)
{
    return read_source(FROM_FILE, arena, origin, text, size, out_root, error);
}

enum status yaml_read_bulk(struct arena *arena, const char *origin, const char *text, size_t size,
                           const struct yaml_node **out_root, struct error *error)
{
    return read_source(FROM_PROGRAM, arena, origin, text, size, out_root, error);
}

enum status yaml_read_word(struct arena *arena, const char *origin, const char *word,
                           const struct yaml_node **out_root, struct error *error)
{
    return read_source(FROM_COMMAND_LINE, arena, origin, word, strlen(word), out_root, error);
}

enum status yaml_read_file(struct arena *arena, const char *path, const struct yaml_node **out_root,
                           struct error *error)
{
    struct buffer text = {0};
    enum status status = text_file_read(path, &text, error);

    if (status == STATUS_OK)
        status = yaml_read_text(arena, path, buffer_text(&text), text.size, out_root, error);
    buffer_release(&text);
    return status;
}
