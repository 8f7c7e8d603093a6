/* The daemon's settings: defaults, overridden by a YAML file, overridden by the command line. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

enum {
    MAX_THREADS = 1024
};

struct settings {
    struct arena arena; /* holds the text */
    const char *socket;
    const char *cache_dir; /* NULL if the user has no cache folder */
    int64_t cache_memory_mib;
    int64_t cache_disk_mib;
    int64_t workers;
    int64_t threads;
    int64_t launch_timeout_seconds;
};

/* `path` may be NULL. Release the settings whatever the outcome. */
MUST_USE enum status settings_load(struct settings *settings, const char *path,
                                   struct error *error);
void settings_release(struct settings *settings);
