/*
 * One client's device memory: its regions, and the allocations within them. The daemon keeps the
 * record, with the regions' files; each worker that serves it keeps a copy, with the regions
 * mapped.
 */
#pragma once

#include "base/arena.h"
#include "exec/exec.h"
#include "proto/npud.pb-c.h"
#include "wire/channel.h"

struct region {
    uint64_t address, size; /* in the client */
    int fd;                 /* -1 once mapped */
    unsigned char *host;    /* NULL unless mapped */
};

/* In the form that the executor takes, so that a launch costs nothing for each allocation. */
struct allocation_table {
    struct allocation *sorted;
    size_t count, capacity;
    uint64_t bytes; /* of all its allocations */
};

/* For `on_open` in the daemon: a bad file would kill a worker with SIGBUS. */
MUST_USE enum status region_check_file(struct region *region, struct error *error);

/* Set the two hooks, and zero the rest. */
struct space {
    enum status (*on_open)(struct region *region, struct error *error); /* may be NULL */
    void (*on_close)(struct region *region);

    struct region regions[MAX_REGIONS];
    size_t region_count;
    uint64_t region_bytes;
    struct allocation_table devices[DEVICE_PLACES]; /* by device_place() */
    size_t allocation_count;
};

/*
 * Checks and applies changes, which may be NULL, and keeps the descriptors. It sorts the lists of
 * allocations. After a failure the space is fit only to be released.
 */
MUST_USE enum status space_apply(struct space *space, Wire__MemoryChanges *changes,
                                 struct fd_list *attached, struct error *error);

/* NULL if the address is in none. */
const struct region *space_region_at(const struct space *space, uint64_t address);

/* The changes that would turn an empty space into this one, from `arena`; or NULL. */
Wire__MemoryChanges *space_snapshot(const struct space *space, struct arena *arena);

/* The files of the regions that `changes` opened, borrowed from the space. */
void space_lend_files(const struct space *space, const Wire__MemoryChanges *changes,
                      struct fd_list *out_files);

void space_release(struct space *space);
