#include "server/settings.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/yaml.h"
#include "wire/address.h"

enum {
    MAX_MIB = 1 << 24,
    SECONDS_IN_A_YEAR = 365 * 24 * 60 * 60,
};

/* A key in the file is the name of its member. conf/npud.yaml says what each one does. */
#define MEMBER(name) #name, offsetof(struct settings, name)

static const struct setting {
    const char *name;
    size_t offset;
    enum {
        SETTING_PATH,
        SETTING_NUMBER,
    } type;
    int64_t min, max, default_number;
} setting_table[] = {
    {MEMBER(socket), SETTING_PATH, 0, 0, 0},
    {MEMBER(cache_dir), SETTING_PATH, 0, 0, 0},
    {MEMBER(cache_memory_mib), SETTING_NUMBER, 0, MAX_MIB, 128},
    {MEMBER(cache_disk_mib), SETTING_NUMBER, 0, MAX_MIB, 512},
    {MEMBER(workers), SETTING_NUMBER, 1, 1024, 16},
    {MEMBER(threads), SETTING_NUMBER, 0, MAX_THREADS, 0},
    {MEMBER(launch_timeout_seconds), SETTING_NUMBER, 1, SECONDS_IN_A_YEAR, 600},
};

static void *member_of(struct settings *settings, const struct setting *setting)
{
    return (char *)settings + setting->offset;
}

/* As the XDG specification says, a relative path counts as none. */
static const char *folder_from_environment(const char *name)
{
    const char *path = getenv(name);

    return path && path[0] == '/' ? path : NULL;
}

static enum status set_default_cache_dir(struct settings *settings, struct error *error)
{
    const char *cache_home = folder_from_environment("XDG_CACHE_HOME");
    const char *home = folder_from_environment("HOME");
    struct buffer path = {0};

    if (cache_home)
        buffer_printf(&path, "%s/npud", cache_home);
    else if (home)
        buffer_printf(&path, "%s/.cache/npud", home);
    else
        return STATUS_OK;

    if (!path.failed)
        settings->cache_dir = arena_strndup(&settings->arena, path.data, path.size);
    buffer_release(&path);
    return settings->cache_dir ? STATUS_OK : error_out_of_memory(error);
}

static enum status read_file(struct settings *settings, const char *path, struct error *error)
{
    const struct yaml_node *root;

    TRY(yaml_read_file(&settings->arena, path, &root, error));
    if (root->kind == YAML_NULL)
        return STATUS_OK;
    TRY(YAML_CHECK_KEYS(root, setting_table, error));

    for (size_t i = 0; i < COUNT_OF(setting_table); i++) {
        const struct setting *setting = &setting_table[i];
        const struct yaml_node *value = yaml_find(root, setting->name);
        void *member = member_of(settings, setting);

        if (value && setting->type == SETTING_PATH)
            TRY(yaml_as_string(value, member, error));
        else if (value)
            TRY(yaml_as_integer(value, setting->min, setting->max, member, error));
    }
    return STATUS_OK;
}

enum status settings_load(struct settings *settings, const char *path, struct error *error)
{
    *settings = (struct settings){.socket = SYSTEM_SOCKET_PATH};
    for (size_t i = 0; i < COUNT_OF(setting_table); i++) {
        const struct setting *setting = &setting_table[i];

        if (setting->type == SETTING_NUMBER)
            *(int64_t *)member_of(settings, setting) = setting->default_number;
    }
    TRY(set_default_cache_dir(settings, error));
    return path ? read_file(settings, path, error) : STATUS_OK;
}

void settings_release(struct settings *settings)
{
    arena_release(&settings->arena);
}
