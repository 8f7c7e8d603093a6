#include "exec/order/undo.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_SIZE = 16 << 10
};

struct saved_allocation {
    unsigned char *host;
    uint64_t size;
    _Atomic(unsigned char *) chunks[];
};

static size_t chunk_size(const struct saved_allocation *saved, size_t chunk)
{
    return MIN_OF(saved->size - chunk * CHUNK_SIZE, CHUNK_SIZE);
}

bool undo_open(struct undo_log *log, const struct launch *launch)
{
    log->saved = calloc(launch->allocation_count + 1, sizeof *log->saved);
    log->allocations = launch->allocations;
    log->allocation_count = log->saved ? launch->allocation_count : 0;
    return log->saved != NULL;
}

/* The copy is published only once it is whole, so no thread writes to a chunk before then. */
static bool save_chunk(struct undo_log *log, size_t number, size_t chunk)
{
    const struct allocation *allocation = &log->allocations[number];
    struct saved_allocation *saved = log->saved[number];

    if (!saved) {
        saved =
            calloc(1, sizeof *saved + (allocation->size / CHUNK_SIZE + 1) * sizeof *saved->chunks);
        if (!saved)
            return false;
        saved->host = allocation->host;
        saved->size = allocation->size;
        log->saved[number] = saved;
    }
    if (saved->chunks[chunk])
        return true;

    unsigned char *copy = malloc(chunk_size(saved, chunk));
    if (copy)
        saved->chunks[chunk] =
            memcpy(copy, saved->host + chunk * CHUNK_SIZE, chunk_size(saved, chunk));
    return copy != NULL;
}

bool undo_save(struct undo_log *log, size_t allocation, uint64_t offset, uint64_t size)
{
    bool has_memory = true;

    if (allocation >= log->allocation_count)
        return true;
    for (size_t chunk = offset / CHUNK_SIZE; has_memory && chunk * CHUNK_SIZE < offset + size;
         chunk++) {
        const struct saved_allocation *saved = log->saved[allocation];
        if (saved && saved->chunks[chunk])
            continue;
        pthread_mutex_lock(&log->lock);
        has_memory = save_chunk(log, allocation, chunk);
        pthread_mutex_unlock(&log->lock);
    }
    return has_memory;
}

static void empty(struct undo_log *log, bool rolls_back)
{
    for (size_t i = 0; i < log->allocation_count; i++) {
        struct saved_allocation *saved = log->saved[i];
        for (size_t chunk = 0; saved && chunk * CHUNK_SIZE < saved->size; chunk++) {
            if (rolls_back && saved->chunks[chunk])
                memcpy(saved->host + chunk * CHUNK_SIZE, saved->chunks[chunk],
                       chunk_size(saved, chunk));
            free(saved->chunks[chunk]);
        }
        free(saved);
    }
    free((void *)log->saved);
    log->saved = NULL;
    log->allocation_count = 0;
}

void undo_roll_back(struct undo_log *log)
{
    empty(log, true);
}

void undo_discard(struct undo_log *log)
{
    empty(log, false);
}
