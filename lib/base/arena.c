#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/checked.h"

/* Under ASan each allocation is a chunk of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
#define CHUNK_SIZE ((size_t)0)
#else
#define CHUNK_SIZE ((size_t)64 * 1024)
#endif

struct arena_chunk {
    struct arena_chunk *next;
    size_t size, used;
    alignas(max_align_t) unsigned char bytes[];
};

static struct arena_chunk *add_chunk(struct arena *arena, size_t needed)
{
    size_t size = MAX_OF(needed, CHUNK_SIZE);

    if (arena->limit && !range_fits(arena->reserved, size, arena->limit))
        return NULL;
    struct arena_chunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk)
        return NULL;
    chunk->size = size;
    arena->reserved += size;

    /* A chunk that one allocation fills goes behind the first, which still has room. */
    struct arena_chunk **link =
        needed == size && arena->chunks ? &arena->chunks->next : &arena->chunks;
    chunk->next = *link;
    *link = chunk;
    return chunk;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (size > PTRDIFF_MAX / 2)
        return NULL;
    size = align_up(size, alignof(max_align_t));

    struct arena_chunk *chunk = arena->chunks;
    if (!chunk || chunk->size - chunk->used < size)
        chunk = add_chunk(arena, size);
    arena->has_run_out |= !chunk;
    if (!chunk)
        return NULL;
    chunk->used += size;
    return chunk->bytes + chunk->used - size;
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    size_t total;

    return checked_mul(count, size, &total) ? arena_alloc(arena, total) : NULL;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = length < SIZE_MAX ? arena_alloc(arena, length + 1) : NULL;

    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}

void arena_release(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    arena->reserved = 0;
}
