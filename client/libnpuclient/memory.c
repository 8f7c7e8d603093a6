#include "memory.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/checked.h"

enum {
    ALIGNMENT = 512,
    GAP = 512, /* after each allocation, so that an address just past one is in no other */
    MIN_REGION_SIZE = 64 << 20,
};

#define MAX_ALLOCATION_SIZE (UINT64_C(1) << 44)

struct allocation {
    Wire__Allocation wire;
    struct block *block; /* NULL once freed */
    struct list in_news; /* in `allocated` or `freed`; in neither if the daemon is up to date */
};

static size_t page_size(void)
{
    return sysconf(_SC_PAGESIZE);
}

/* ---- Regions ---- */

static void unmap_region(const struct region *region)
{
    if (region->start != MAP_FAILED)
        munmap(region->start, region->size);
    if (region->fd >= 0)
        close(region->fd);
}

/* Sealed, so that nobody can shrink it under a worker. Its pages come when first touched. */
static enum status map_region(size_t size, struct region *region, struct error *error)
{
    *region = (struct region){.start = MAP_FAILED, .size = size};
    region->fd = memfd_create("npu-memory", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (region->fd >= 0 && ftruncate(region->fd, size) == 0 &&
        fcntl(region->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        region->start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, region->fd, 0);
    if (region->start != MAP_FAILED)
        return STATUS_OK;

    error_set(error, STATUS_REFUSED, "cannot map %zu bytes of shared memory: %s", size,
              strerror(errno));
    unmap_region(region);
    return STATUS_REFUSED;
}

/* In whole pages. Growing a memfd past this raises SIGXFSZ, which would end the application. */
static size_t largest_file(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) != 0)
        limit.rlim_cur = RLIM_INFINITY;
    return (size_t)limit.rlim_cur & ~(page_size() - 1);
}

/* Regions grow with the total, so that few are needed. */
static enum status open_region(struct memory *memory, size_t needed, struct error *error)
{
    size_t total = 0;

    if (memory->region_count == MAX_REGIONS)
        return error_set(error, STATUS_REFUSED, "device memory is at its limit of %d regions",
                         MAX_REGIONS);
    for (size_t i = 0; i < memory->region_count; i++)
        total += memory->regions[i].size;

    struct region *region = &memory->regions[memory->region_count];
    size_t usual = MAX_OF(total / 4, (size_t)MIN_REGION_SIZE);
    size_t largest = largest_file();
    if (needed > largest)
        return error_set(
            error, STATUS_REFUSED,
            "%zu bytes of shared memory are over the limit on the size of files (ulimit -f)",
            needed);
    TRY(map_region(MIN_OF(align_up(MAX_OF(needed, usual), page_size()), largest), region, error));
    if (!heap_add_range(&memory->heap, region->start, region->size)) {
        unmap_region(region);
        return error_out_of_memory(error);
    }
    memory->region_count++;
    return STATUS_OK;
}

static void close_region(struct memory *memory, struct block *whole)
{
    struct region *region = memory->regions;

    while (region->start != whole->start)
        region++;
    if (region->fd < 0)
        memory->closed[memory->closed_count++] = (uintptr_t)region->start;
    heap_remove_range(whole);
    unmap_region(region);
    *region = memory->regions[--memory->region_count];
}

/*
 * Zeroes `size` bytes that have just become part of `hole`. Pages that now lie wholly in the hole
 * go back to the system instead, in every process that maps them.
 */
static void wipe(unsigned char *start, size_t size, const struct block *hole)
{
    uintptr_t page = page_size(), from = (uintptr_t)start, to = from + size;
    uintptr_t hole_from = (uintptr_t)hole->start, hole_to = hole_from + hole->size;
    uintptr_t pages_from = MAX_OF(from - from % page, align_up(hole_from, page));
    uintptr_t pages_to = MIN_OF(align_up(to, page), hole_to - hole_to % page);

    if (pages_from >= pages_to ||
        madvise(hole->start + (pages_from - hole_from), pages_to - pages_from, MADV_REMOVE) != 0) {
        memset(start, 0, size);
        return;
    }
    if (from < pages_from)
        memset(start, 0, pages_from - from);
    if (pages_to < to)
        memset(start + (pages_to - from), 0, to - pages_to);
}

/* ---- Allocations ---- */

static int compare_addresses(const void *a, const void *b)
{
    const struct allocation *left = a, *right = b;

    return (left->wire.address > right->wire.address) - (left->wire.address < right->wire.address);
}

enum status check_device(unsigned device, struct error *error)
{
    if (device >= MAX_DEVICES)
        return error_set(error, STATUS_BAD_INPUT, "there is no device %u; they are 0 to %d", device,
                         MAX_DEVICES - 1);
    return STATUS_OK;
}

static enum status take_block(struct memory *memory, size_t size, struct block **out_block,
                              struct error *error)
{
    *out_block = heap_take(&memory->heap, size);
    if (*out_block)
        return STATUS_OK;
    TRY(open_region(memory, size, error));
    *out_block = heap_take(&memory->heap, size);
    return STATUS_OK;
}

enum status memory_allocate(struct memory *memory, unsigned device, size_t size, void **out_start,
                            struct error *error)
{
    struct block *block;

    TRY(check_device(device, error));
    if (size > MAX_ALLOCATION_SIZE)
        return error_set(error, STATUS_REFUSED, "an allocation of %zu bytes is too large", size);
    if (memory->live_count == MAX_ALLOCATIONS)
        return error_set(error, STATUS_REFUSED, "a client may have at most %d allocations",
                         MAX_ALLOCATIONS);
    TRY(take_block(memory, align_up(size, ALIGNMENT) + GAP, &block, error));

    struct allocation *allocation = malloc(sizeof *allocation);
    if (allocation) {
        *allocation = (struct allocation){.wire = WIRE__ALLOCATION__INIT, .block = block};
        allocation->wire.address = (uintptr_t)block->start;
        allocation->wire.size = size;
        allocation->wire.device = device;
    }
    if (!allocation || !tsearch(allocation, &memory->live, compare_addresses)) {
        free(allocation);
        heap_give_back(&memory->heap, block);
        return error_out_of_memory(error);
    }
    memory->live_count++;
    list_append(&memory->allocated, &allocation->in_news);
    *out_start = block->start;
    return STATUS_OK;
}

static void give_back(struct memory *memory, struct block *block)
{
    unsigned char *start = block->start;
    size_t size = block->size;
    struct block *hole = heap_give_back(&memory->heap, block);

    wipe(start, size, hole);

    /* A last small region stays, for programs that allocate and free in a loop. */
    bool is_empty = !hole->before && !hole->after;
    if (is_empty && (memory->region_count > 1 || hole->size > MIN_REGION_SIZE))
        close_region(memory, hole);
}

enum status memory_free(struct memory *memory, void *start, struct error *error)
{
    struct allocation key = {.wire.address = (uintptr_t)start};
    struct allocation **found = tfind(&key, &memory->live, compare_addresses);

    if (!found)
        return error_set(error, STATUS_BAD_INPUT, "%p is not the start of a live allocation",
                         start);

    struct allocation *allocation = *found;
    tdelete(&key, &memory->live, compare_addresses);
    memory->live_count--;
    give_back(memory, allocation->block);
    allocation->block = NULL;

    if (list_is_empty(&allocation->in_news)) {
        list_append(&memory->freed, &allocation->in_news);
    } else {
        list_remove(&allocation->in_news);
        free(allocation);
    }
    return STATUS_OK;
}

/* ---- Telling the daemon ---- */

static size_t count_links(const struct list *list)
{
    size_t count = 0;

    for (const struct list *at = list->next; at != list; at = at->next)
        count++;
    return count;
}

static bool gather(struct list *allocations, Wire__Allocation ***out_array, size_t *out_count)
{
    size_t count = count_links(allocations);

    if (count == 0)
        return true;
    *out_array = calloc(count, sizeof **out_array);
    if (!*out_array)
        return false;
    for (struct list *at = allocations->next; *out_count < count; at = at->next)
        (*out_array)[(*out_count)++] = &CONTAINER_OF(at, struct allocation, in_news)->wire;
    return true;
}

/* A region is opened only for an allocation, and can wait for the next if that one is gone. */
bool memory_has_news(const struct memory *memory)
{
    return !list_is_empty(&memory->allocated) || !list_is_empty(&memory->freed) ||
           memory->closed_count > 0;
}

enum status memory_gather_news(struct memory *memory, struct memory_news *out_news,
                               struct error *error)
{
    Wire__MemoryChanges *changes = &out_news->changes;

    wire__memory_changes__init(changes);
    changes->closed = memory->closed;
    changes->n_closed = memory->closed_count;
    changes->opened = out_news->region_pointers;
    for (size_t i = 0; i < memory->region_count; i++) {
        const struct region *region = &memory->regions[i];
        Wire__Region *opened = &out_news->regions[changes->n_opened];

        if (region->fd < 0)
            continue;
        wire__region__init(opened);
        opened->address = (uintptr_t)region->start;
        opened->size = region->size;
        out_news->fds.fds[changes->n_opened] = region->fd;
        changes->opened[changes->n_opened++] = opened;
    }
    out_news->fds.count = changes->n_opened;

    if (!gather(&memory->freed, &changes->freed, &changes->n_freed) ||
        !gather(&memory->allocated, &changes->allocated, &changes->n_allocated))
        return error_out_of_memory(error);
    return STATUS_OK;
}

void memory_news_release(struct memory_news *news)
{
    free(news->changes.freed);
    free(news->changes.allocated);
}

static void forget_freed(struct memory *memory)
{
    for (struct list *link; (link = list_take_first(&memory->freed));)
        free(CONTAINER_OF(link, struct allocation, in_news));
}

void memory_mark_announced(struct memory *memory)
{
    forget_freed(memory);
    while (list_take_first(&memory->allocated))
        continue;
    memory->closed_count = 0;
    for (size_t i = 0; i < memory->region_count; i++) {
        if (memory->regions[i].fd >= 0)
            close(memory->regions[i].fd);
        memory->regions[i].fd = -1;
    }
}

/* ---- The whole ---- */

void memory_init(struct memory *memory)
{
    *memory = (struct memory){0};
    heap_init(&memory->heap);
    list_init(&memory->allocated);
    list_init(&memory->freed);
}

static void destroy_allocation(void *node)
{
    struct allocation *allocation = node;

    free(allocation->block);
    free(allocation);
}

void memory_release(struct memory *memory)
{
    tdestroy(memory->live, destroy_allocation);
    forget_freed(memory);
    heap_release(&memory->heap);
    for (size_t i = 0; i < memory->region_count; i++)
        unmap_region(&memory->regions[i]);
}
