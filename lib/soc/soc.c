#include "soc/soc.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/nearest.h"
#include "base/yaml.h"

/* What the family's first name, Ascend910_95, stands for. */
#define USUAL_950 "Ascend910_9589"

enum {
    MAX_CORES = 1024,
    MAX_MEMORY_KIB = 1 << 20,
};

static const struct {
    const char *file_name, *yaml;
} builtin_families[] = {
#include "lib/soc/families.inc"
};

static int fold(char letter)
{
    return letter == '-' ? '_' : tolower((unsigned char)letter);
}

static bool same_name(const char *a, const char *b)
{
    while (*a && fold(*a) == fold(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

static const struct soc *lookup(const struct soc_catalog *catalog, const char *name)
{
    const struct soc *soc = catalog->first;

    while (soc && !same_name(soc->name, name))
        soc = soc->next;
    return soc;
}

static enum status read_count(const struct yaml_node *mapping, const char *key, int64_t max,
                              int64_t *out_count, struct error *error)
{
    const struct yaml_node *value;

    TRY(yaml_require(mapping, key, &value, error));
    return yaml_as_integer(value, 1, max, out_count, error);
}

static enum status read_list(const struct yaml_node *mapping, const char *key,
                             const struct yaml_node **out_list, struct error *error)
{
    TRY(yaml_require(mapping, key, out_list, error));
    return (*out_list)->kind == YAML_LIST ? STATUS_OK
                                          : yaml_fail_expected(*out_list, "a list", error);
}

static enum status read_family(const struct yaml_node *mapping, enum soc_family *out_family,
                               struct error *error)
{
    static const char *const architectures[] = {
        [SOC_A2] = "dav-c220", [SOC_310B] = "dav-m300", [SOC_950] = "dav-c310"};
    const struct yaml_node *value;
    const char *name;

    TRY(yaml_require(mapping, "architecture", &value, error));
    TRY(yaml_as_string(value, &name, error));
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        if (strcmp(name, architectures[i]) == 0) {
            *out_family = i;
            return STATUS_OK;
        }
    }
    return yaml_fail_expected(value, "dav-c220, dav-m300 or dav-c310", error);
}

static enum status add_soc(struct soc_catalog *catalog, const struct yaml_node *name,
                           struct soc model, struct error *error)
{
    TRY(yaml_as_string(name, &model.name, error));
    if (lookup(catalog, model.name))
        return yaml_fail(name, error, "%s is already described", model.name);

    struct soc *soc = arena_alloc(&catalog->arena, sizeof *soc);
    if (!soc)
        return error_out_of_memory(error);
    *soc = model;
    soc->next = catalog->first;
    catalog->first = soc;
    return STATUS_OK;
}

/* A group is the chips of a family that have the same cores and speeds. */
static enum status add_group(struct soc_catalog *catalog, const struct yaml_node *group,
                             struct soc model, struct error *error)
{
    static const char *const keys[] = {"cube_cores", "vector_cores", "timing", "names"};
    const struct yaml_node *names;
    int64_t cube_cores, vector_cores;

    TRY(YAML_CHECK_KEYS(group, keys, error));
    TRY(read_count(group, "cube_cores", MAX_CORES, &cube_cores, error));
    TRY(read_count(group, "vector_cores", MAX_CORES, &vector_cores, error));
    TRY(read_list(group, "names", &names, error));
    TRY(timing_read(yaml_find(group, "timing"), &model.timing, error));

    model.cube_cores = cube_cores;
    model.vector_cores = vector_cores;
    for (size_t i = 0; i < names->count; i++)
        TRY(add_soc(catalog, &names->items[i], model, error));
    return STATUS_OK;
}

enum status soc_catalog_add_family(struct soc_catalog *catalog, const char *file_name,
                                   const char *yaml, struct error *error)
{
    static const char *const keys[] = {"architecture", "ub_kib", "l1_kib",
                                       "l0c_kib",      "timing", "socs"};
    const struct yaml_node *family, *groups;
    int64_t ub_kib, l1_kib, l0c_kib;

    TRY(yaml_read_text(&catalog->arena, file_name, yaml, strlen(yaml), &family, error));
    TRY(YAML_CHECK_KEYS(family, keys, error));
    TRY(read_count(family, "ub_kib", MAX_MEMORY_KIB, &ub_kib, error));
    TRY(read_count(family, "l1_kib", MAX_MEMORY_KIB, &l1_kib, error));
    TRY(read_count(family, "l0c_kib", MAX_MEMORY_KIB, &l0c_kib, error));
    TRY(read_list(family, "socs", &groups, error));

    struct soc model = {
        .ub_bytes = ub_kib * 1024, .l1_bytes = l1_kib * 1024, .l0c_bytes = l0c_kib * 1024};
    TRY(read_family(family, &model.family, error));
    TRY(timing_read_common(&model.timing, error));
    TRY(timing_read(yaml_find(family, "timing"), &model.timing, error));
    model.description = arena_strndup(&catalog->arena, yaml, strlen(yaml));
    if (!model.description)
        return error_out_of_memory(error);
    for (size_t i = 0; i < groups->count; i++)
        TRY(add_group(catalog, &groups->items[i], model, error));
    return STATUS_OK;
}

enum status soc_catalog_add_builtin(struct soc_catalog *catalog, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(builtin_families); i++)
        TRY(soc_catalog_add_family(catalog, builtin_families[i].file_name, builtin_families[i].yaml,
                                   error));
    return STATUS_OK;
}

static enum status add_file(struct soc_catalog *catalog, const char *folder, const char *name,
                            struct error *error)
{
    struct buffer path = {0}, text = {0};

    buffer_printf(&path, "%s/%s", folder, name);
    enum status status = file_read(buffer_text(&path), YAML_MAX_BYTES, &text, error);
    if (status == STATUS_OK)
        status = soc_catalog_add_family(catalog, buffer_text(&path), buffer_text(&text), error);
    buffer_release(&path);
    buffer_release(&text);
    return status;
}

enum status soc_catalog_add_folder(struct soc_catalog *catalog, const char *folder,
                                   struct error *error)
{
    struct dirent **entries;
    enum status status = STATUS_OK;
    int count = scandir(folder, &entries, NULL, alphasort);

    if (count < 0)
        return error_set(error, STATUS_BAD_INPUT, "cannot read the chips in %s: %s", folder,
                         strerror(errno));
    for (int i = 0; i < count; i++) {
        if (status == STATUS_OK && fnmatch("*.yaml", entries[i]->d_name, FNM_PERIOD) == 0)
            status = add_file(catalog, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

void soc_catalog_release(struct soc_catalog *catalog)
{
    arena_release(&catalog->arena);
    catalog->first = NULL;
}

static bool is_older_chip(const char *name)
{
    static const char *const patterns[] = {"Ascend310",   "Ascend310P*", "Ascend910",
                                           "Ascend910A*", "Ascend910B",  "Ascend910Pr*"};

    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static const char *nearest_name(const struct soc_catalog *catalog, const char *name)
{
    struct nearest nearest = {.given = name};

    for (const struct soc *soc = catalog->first; soc; soc = soc->next) {
        /* npu-smi shows a name from its first digit on. */
        if (same_name(soc->name + strcspn(soc->name, "0123456789"), name))
            return soc->name;
        nearest_offer(&nearest, soc->name);
    }
    return nearest.best;
}

enum status soc_find(const struct soc_catalog *catalog, const char *name,
                     const struct soc **out_soc, struct error *error)
{
    *out_soc = lookup(catalog, name);
    if (!*out_soc && same_name(name, "Ascend910_95"))
        *out_soc = lookup(catalog, USUAL_950);
    if (*out_soc)
        return STATUS_OK;
    if (is_older_chip(name))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is not a target of triton-ascend's compiler, which needs an A2 "
                         "(Ascend910B1 to B4), an A3, a 310B or a 950",
                         name);

    const char *meant = nearest_name(catalog, name);
    if (meant)
        return error_set(error, STATUS_BAD_INPUT, "unknown SoC '%s'; did you mean '%s'?", name,
                         meant);
    return error_set(error, STATUS_BAD_INPUT, "unknown SoC '%s'; the default is '%s'", name,
                     DEFAULT_SOC);
}

void soc_describe(const struct soc *soc, struct buffer *text)
{
    buffer_printf(text, "%s\n%s", soc->name, soc->description);
}
