/* File names. New ones live in `arena`, and are NULL when memory runs out. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

bool path_has_suffix(const char *path, const char *suffix);

/* The part of `path` after its last slash. */
const char *path_name(const char *path);

/* What comes before the last name, with its slash; empty if there is none. */
const char *path_folder(struct arena *arena, const char *path);

/* `name` as seen from `folder`, with `suffix` added. "~/" is the home folder. */
const char *path_join(struct arena *arena, const char *folder, const char *name,
                      const char *suffix);

/*
 * The one name of a file that need not exist yet, free of links and dots.
 * Also NULL, with errno set, if its folder does not exist.
 */
const char *path_resolve(struct arena *arena, const char *path);
