#include "soc/toolchain.h"

#include <fnmatch.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>

#include "base/yaml.h"

static const struct {
    const char *file_name, *yaml;
} files[] = {
#include "lib/soc/toolchains.inc"
};

const struct construct_info construct_table[CONSTRUCT_COUNT] = {
#define X(id, ...) [CONSTRUCT_##id] = {__VA_ARGS__},
    CONSTRUCT_TABLE(X)
#undef X
};

static struct {
    pthread_mutex_t lock;
    bool is_read;
    struct arena arena;
    struct toolchain toolchains[COUNT_OF(files)];
} catalog = {.lock = PTHREAD_MUTEX_INITIALIZER};

static enum status read_text(const struct yaml_node *mapping, const char *key,
                             const char **out_text, struct error *error)
{
    const struct yaml_node *value;

    TRY(yaml_require(mapping, key, &value, error));
    return yaml_as_string(value, out_text, error);
}

static enum status read_flag(const struct yaml_node *value, void *out_flag, struct error *error)
{
    return yaml_as_bool(value, out_flag, error);
}

static enum status read_number(const struct yaml_node *value, void *out_number, struct error *error)
{
    int64_t number;

    TRY(yaml_as_integer(value, 0, UINT_MAX, &number, error));
    *(unsigned *)out_number = (unsigned)number;
    return STATUS_OK;
}

static enum status read_traits(const struct yaml_node *mapping, struct toolchain *toolchain,
                               struct error *error)
{
    static const struct {
        const char *name;
        size_t offset;
        bool is_flag;
    } traits[] = {
#define X(name, type) \
    {#name, offsetof(struct toolchain, name), __builtin_types_compatible_p(type, bool)},
        TRAIT_TABLE(X)
#undef X
    };

    TRY(YAML_CHECK_KEYS(mapping, traits, error));
    for (size_t i = 0; i < COUNT_OF(traits); i++) {
        void *member = (char *)toolchain + traits[i].offset;
        const struct yaml_node *value;

        TRY(yaml_require(mapping, traits[i].name, &value, error));
        TRY((traits[i].is_flag ? read_flag : read_number)(value, member, error));
    }
    return STATUS_OK;
}

bool construct_from_name(const char *name, enum construct *out_construct)
{
    for (*out_construct = NO_CONSTRUCT + 1; *out_construct < CONSTRUCT_COUNT; ++*out_construct) {
        if (strcmp(construct_table[*out_construct].name, name) == 0)
            return true;
    }
    return false;
}

static enum status read_constructs(const struct yaml_node *mapping, struct toolchain *toolchain,
                                   struct error *error)
{
    static const char *const lists[] = {"refused", "doubtful", "differs", "defective"};

    _Static_assert(COUNT_OF(lists) == SUPPORT_COUNT - SUPPORT_REFUSED, "a list for each kind");
    TRY(YAML_CHECK_KEYS(mapping, lists, error));
    for (enum support support = SUPPORT_REFUSED; support < SUPPORT_COUNT; support++) {
        const struct yaml_node *list;

        TRY(yaml_require(mapping, lists[support - SUPPORT_REFUSED], &list, error));
        for (size_t i = 0; i < list->count; i++) {
            enum construct construct;
            const char *name;

            TRY(yaml_as_string(&list->items[i], &name, error));
            if (!construct_from_name(name, &construct) || toolchain->support[construct])
                return yaml_fail(&list->items[i], error, "'%s' is unknown or listed twice", name);
            toolchain->support[construct] = support;
        }
    }
    return STATUS_OK;
}

static enum status read_patterns(const struct yaml_node *root, const char *key,
                                 const struct yaml_node **out_list, struct error *error)
{
    const char *pattern;

    TRY(yaml_require(root, key, out_list, error));
    for (size_t i = 0; i < (*out_list)->count; i++)
        TRY(yaml_as_string(&(*out_list)->items[i], &pattern, error));
    return STATUS_OK;
}

enum status toolchain_read(struct arena *arena, const char *file_name, const char *yaml,
                           struct toolchain *toolchain, struct error *error)
{
    static const char *const keys[] = {"name",        "back_end", "front_end",  "chips",
                                       "lacks_chips", "traits",   "constructs", "defaults"};
    const struct yaml_node *root, *traits, *constructs;

    *toolchain = (struct toolchain){0};
    TRY(yaml_read_text(arena, file_name, yaml, strlen(yaml), &root, error));
    TRY(YAML_CHECK_KEYS(root, keys, error));
    TRY(read_text(root, "name", &toolchain->name, error));
    TRY(read_text(root, "back_end", &toolchain->back_end, error));
    TRY(read_text(root, "front_end", &toolchain->front_end, error));
    TRY(read_text(root, "chips", &toolchain->chips, error));
    TRY(read_patterns(root, "lacks_chips", &toolchain->lacks_chips, error));
    TRY(yaml_require(root, "constructs", &constructs, error));
    TRY(read_constructs(constructs, toolchain, error));
    TRY(yaml_require(root, "defaults", &toolchain->defaults, error));
    TRY(yaml_require(root, "traits", &traits, error));
    return read_traits(traits, toolchain, error);
}

enum status toolchain_list(const struct toolchain **out_toolchains, size_t *out_count,
                           struct error *error)
{
    enum status status = STATUS_OK;

    pthread_mutex_lock(&catalog.lock);
    for (size_t i = 0; !catalog.is_read && status == STATUS_OK && i < COUNT_OF(files); i++)
        status = toolchain_read(&catalog.arena, files[i].file_name, files[i].yaml,
                                &catalog.toolchains[i], error);
    catalog.is_read = status == STATUS_OK;
    if (!catalog.is_read)
        arena_release(&catalog.arena);
    pthread_mutex_unlock(&catalog.lock);
    *out_toolchains = catalog.toolchains;
    *out_count = COUNT_OF(files);
    return status;
}

/* Appends the names of those that have `soc`, or of all if it is NULL. */
static void print_names(const struct soc *soc, struct buffer *text)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!soc || toolchain_has_chip(&catalog.toolchains[i], soc))
            buffer_printf(text, "%s%s", text->size ? ", " : "", catalog.toolchains[i].name);
    }
}

enum status toolchain_find(const char *name, const struct toolchain **out_toolchain,
                           struct error *error)
{
    const struct toolchain *toolchains;
    struct buffer names = {0};
    size_t count;

    TRY(toolchain_list(&toolchains, &count, error));
    for (*out_toolchain = toolchains; *out_toolchain < toolchains + count; ++*out_toolchain) {
        if (strcasecmp((*out_toolchain)->name, name) == 0)
            return STATUS_OK;
    }
    print_names(NULL, &names);
    error_set(error, STATUS_BAD_INPUT, "unknown toolchain '%s'; the known ones are %s", name,
              buffer_text(&names));
    buffer_release(&names);
    return STATUS_BAD_INPUT;
}

bool toolchain_has_chip(const struct toolchain *toolchain, const struct soc *soc)
{
    for (size_t i = 0; i < toolchain->lacks_chips->count; i++) {
        if (fnmatch(toolchain->lacks_chips->items[i].text, soc->name, 0) == 0)
            return false;
    }
    return true;
}

enum status toolchain_require_chip(const struct toolchain *toolchain, const struct soc *soc,
                                   struct error *error)
{
    struct buffer names = {0};

    if (toolchain_has_chip(toolchain, soc))
        return STATUS_OK;
    print_names(soc, &names);
    error_set(error, STATUS_BAD_INPUT, "%s does not compile for %s, but for %s; %s%s",
              toolchain->name, soc->name, toolchain->chips,
              names.size ? "that chip needs one of " : "no toolchain that npud knows has that chip",
              buffer_text(&names));
    buffer_release(&names);
    return STATUS_BAD_INPUT;
}
