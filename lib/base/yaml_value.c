/* Looking things up in a YAML tree, and saying what is wrong with them. */
#include "base/yaml.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/nearest.h"
#include "base/number.h"
#include "base/yaml_typos.h"

static enum status add_place(const char *origin, unsigned line, const char *subject,
                             struct error *error)
{
    if (subject)
        error_prefix(error, "%.80s: ", subject);
    return line ? error_prefix(error, "%s:%u: ", origin, line)
                : error_prefix(error, "%s: ", origin);
}

enum status yaml_fail(const struct yaml_node *node, struct error *error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    error_vset(error, STATUS_BAD_INPUT, format, args);
    va_end(args);
    return add_place(node->origin, node->line, node->key, error);
}

enum status yaml_blame(const struct yaml_node *node, const char *subject, struct error *error)
{
    size_t length = strlen(node->origin);
    unsigned line = node->line;

    if (strncmp(error->message, node->origin, length) == 0 && error->message[length] == ':') {
        const char *rest = error->message + length + 1;
        line = node->line ? strtoul(rest, NULL, 10) : 0;
        rest += strcspn(rest, " ");
        rest += *rest == ' ';
        memmove(error->message, rest, strlen(rest) + 1);
    }
    return add_place(node->origin, line, subject, error);
}

/* Braces cut a Python tuple at its commas, so only one of its ends may be in `text`. */
static const char *advice_on(const char *text)
{
    size_t length = strlen(text);

    if (length && (text[0] == '(' || text[length - 1] == ')'))
        return "write a list in square brackets, as [4, 2]";
    return yaml_typo_advice(text, length);
}

enum status yaml_fail_expected(const struct yaml_node *node, const char *wanted,
                               struct error *error)
{
    static const char *const kinds[] = {
        [YAML_NULL] = "nothing",
        [YAML_LIST] = "a list",
        [YAML_MAPPING] = "a mapping",
    };

    if (node->kind != YAML_SCALAR)
        return yaml_fail(node, error, "expected %s, found %s", wanted, kinds[node->kind]);

    const char *advice = advice_on(node->text);
    return yaml_fail(node, error, "expected %s, found '%.80s'%s%s", wanted, node->text,
                     advice ? "; " : "", advice ? advice : "");
}

const struct yaml_node *yaml_find(const struct yaml_node *mapping, const char *key)
{
    for (size_t i = 0; mapping->kind == YAML_MAPPING && i < mapping->count; i++) {
        if (strcmp(mapping->items[i].key, key) == 0)
            return &mapping->items[i];
    }
    return NULL;
}

enum status yaml_require(const struct yaml_node *mapping, const char *key,
                         const struct yaml_node **out_value, struct error *error)
{
    if (mapping->kind != YAML_MAPPING)
        return yaml_fail_expected(mapping, "a mapping", error);
    *out_value = yaml_find(mapping, key);
    return *out_value ? STATUS_OK : yaml_fail(mapping, error, "the key '%s' is missing", key);
}

static const char *row_name(const void *table, size_t row, size_t row_size)
{
    return *(const char *const *)((const char *)table + row * row_size);
}

static enum status check_key(const struct yaml_node *entry, const void *table, size_t row_count,
                             size_t row_size, struct error *error)
{
    struct yaml_node place = {.origin = entry->origin, .line = entry->line};
    struct nearest nearest = {.given = entry->key};
    struct buffer known = {0};

    for (size_t row = 0; row < row_count; row++) {
        if (strcmp(row_name(table, row, row_size), entry->key) == 0)
            return STATUS_OK;
    }
    for (size_t row = 0; row < row_count; row++)
        nearest_offer(&nearest, row_name(table, row, row_size));
    if (advice_on(entry->key))
        return yaml_fail(&place, error, "unknown key '%.80s'; %s", entry->key,
                         advice_on(entry->key));
    if (strchr(entry->key, ':'))
        return yaml_fail(&place, error, "'%.80s' needs a space after its colon", entry->key);
    if (nearest.best)
        return yaml_fail(&place, error, "unknown key '%.80s'; did you mean '%s'?", entry->key,
                         nearest.best);

    for (size_t row = 0; row < row_count; row++)
        buffer_printf(&known, "%s%s", row ? ", " : "", row_name(table, row, row_size));
    yaml_fail(&place, error, "unknown key '%.80s'; the keys here are %s", entry->key,
              buffer_text(&known));
    buffer_release(&known);
    return STATUS_BAD_INPUT;
}

enum status yaml_check_keys(const struct yaml_node *mapping, const void *table, size_t row_count,
                            size_t row_size, struct error *error)
{
    if (mapping->kind != YAML_MAPPING)
        return yaml_fail_expected(mapping, "a mapping", error);
    for (size_t i = 0; i < mapping->count; i++)
        TRY(check_key(&mapping->items[i], table, row_count, row_size, error));
    return STATUS_OK;
}

enum status yaml_as_string(const struct yaml_node *node, const char **out_text, struct error *error)
{
    if (node->kind != YAML_SCALAR || node->text[0] == '\0' || is_in_curly_quotes(node->text))
        return yaml_fail_expected(node, "text", error);
    *out_text = node->text;
    return STATUS_OK;
}

enum status yaml_as_bool(const struct yaml_node *node, bool *out_value, struct error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};

    for (size_t i = 0; node->kind == YAML_SCALAR && i < COUNT_OF(words); i++) {
        if (strcasecmp(node->text, words[i]) == 0) {
            *out_value = i % 2;
            return STATUS_OK;
        }
    }
    return yaml_fail_expected(node, "true or false", error);
}

enum status yaml_as_integer(const struct yaml_node *node, int64_t min, int64_t max,
                            int64_t *out_value, struct error *error)
{
    wide_int value;

    if (node->kind != YAML_SCALAR || !number_parse_integer(node->text, &value))
        return yaml_fail_expected(node, "an integer", error);
    if (value < min || value > max)
        return yaml_fail(node, error, "%s is outside the range %" PRId64 " to %" PRId64, node->text,
                         min, max);
    *out_value = (int64_t)value;
    return STATUS_OK;
}

enum status yaml_as_real(const struct yaml_node *node, double *out_value, struct error *error)
{
    if (node->kind != YAML_SCALAR || !number_parse_real(node->text, out_value))
        return yaml_fail_expected(node, "a number", error);
    return STATUS_OK;
}
