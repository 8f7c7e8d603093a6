/*
 * The cache's level on disk: a file for each entry. These calls block, and are safe from any number
 * of threads and processes at once.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/hash.h"
#include "proto/worker.pb-c.h"

enum {
    DISK_SHARDS = 16 /* folders, by the key's first digit; each gets an equal part of the limit */
};

struct disk_cache {
    const char *folder;
    uint64_t limit; /* in bytes */
};

/* Returns NULL for an entry that is missing or bad, and deletes a bad one. */
Wire__Artifact *disk_cache_read(const struct disk_cache *disk, const struct digest *key);

/* Writes the entry whole or not at all, then drops those of its shard that no longer fit. */
MUST_USE enum status disk_cache_write(const struct disk_cache *disk, const struct digest *key,
                                      const Wire__Artifact *artifact, struct error *error);
