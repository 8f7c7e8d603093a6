/* Compiled kernels by key: in memory, and behind that on disk. The disk is used off the loop. */
#pragma once

#include <stdbool.h>
#include <uv.h>

#include "base/list.h"
#include "server/cache/disk.h"

/* It never changes, and lives for as long as anything refers to it, evicted or not. */
struct cache_entry {
    struct digest key;
    Wire__Artifact *artifact; /* with a summary, and a blob or a cure */
    size_t size;
    unsigned references;
    uint64_t refresh_at; /* by uv_now(): from then on, a use is passed on to the disk */
    struct list by_use;
};

struct cache {
    uv_loop_t *loop;
    struct disk_cache disk; /* with no folder if there is no such level */
    bool disk_is_failing;   /* so that a run of failures is logged once */

    void *entries;      /* a tsearch() tree */
    struct list by_use; /* the same entries, the one used longest ago first */
    uint64_t count, size, limit;
};

/* Set `key` and `done`. The callback gets a reference to the entry, or NULL for a miss. */
struct cache_lookup {
    struct digest key;
    void (*done)(struct cache_lookup *lookup, struct cache_entry *entry);

    struct cache *cache;
    struct disk_cache disk;
    uv_work_t work;
    Wire__Artifact *from_disk;
};

void cache_init(struct cache *cache, uv_loop_t *loop);

/* At any time. `disk.folder` may be NULL, and is borrowed until the loop ends. */
void cache_configure(struct cache *cache, uint64_t memory_limit, struct disk_cache disk);

/* For after the loop has ended, and with it all work on the disk. */
void cache_release(struct cache *cache);

/* Calls back at once, unless it has to go to the disk. */
void cache_find(struct cache *cache, struct cache_lookup *lookup);

/* A reference, or NULL. */
struct cache_entry *cache_find_in_memory(struct cache *cache, const struct digest *key);

/*
 * Takes an unpacked artifact and returns a reference to its entry, or NULL if it is incomplete or
 * memory ran out. It replaces any other of that key, and reaches the disk later, if it can.
 */
struct cache_entry *cache_add(struct cache *cache, const struct digest *key,
                              Wire__Artifact *artifact);

/* From memory only. */
void cache_evict(struct cache *cache, struct cache_entry *entry);

struct cache_entry *cache_entry_ref(struct cache_entry *entry);
void cache_entry_unref(struct cache_entry *entry); /* NULL is ignored */
