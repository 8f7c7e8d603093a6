#include "base/path.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool path_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path), suffix_length = strlen(suffix);

    return length >= suffix_length && strcasecmp(path + length - suffix_length, suffix) == 0;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *path_folder(struct arena *arena, const char *path)
{
    return arena_strndup(arena, path, path_name(path) - path);
}

const char *path_join(struct arena *arena, const char *folder, const char *name, const char *suffix)
{
    const char *home = getenv("HOME");

    if (name[0] == '/') {
        folder = "";
    } else if (home && strncmp(name, "~/", 2) == 0) {
        folder = home;
        name += 2;
    }

    const char *slash = folder[0] && !path_has_suffix(folder, "/") ? "/" : "";
    size_t size = strlen(folder) + strlen(slash) + strlen(name) + strlen(suffix) + 1;
    char *path = arena_alloc(arena, size);

    if (path)
        snprintf(path, size, "%s%s%s%s", folder, slash, name, suffix);
    return path;
}

const char *path_resolve(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];

    if (realpath(path, resolved))
        return arena_strndup(arena, resolved, strlen(resolved));

    const char *folder = path_folder(arena, path);
    if (!folder || !realpath(folder[0] ? folder : ".", resolved))
        return NULL;
    return path_join(arena, resolved, path + strlen(folder), "");
}
