#include "server/clients/mirrors.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEPT_CHANGES = 4096,    /* beyond these and the live allocations, starting afresh is cheaper */
    A_REGION = MAX_DEVICES, /* in place of an allocation's device */
};

struct change {
    uint64_t address, size;
    uint32_t device;
    uint32_t order : 31; /* set while sorting */
    uint32_t is_added : 1;
};

static size_t journal_length(const struct mirrors *mirrors)
{
    return mirrors->journal.size / sizeof(struct change);
}

/* ---- Keeping the journal short ---- */

static struct mirror *furthest_behind(struct mirrors *mirrors)
{
    struct mirror *worst = mirrors->items;

    for (size_t i = 1; i < mirrors->count; i++) {
        if (mirrors->items[i].seen < worst->seen)
            worst = &mirrors->items[i];
    }
    return worst;
}

static void trim_journal(struct mirrors *mirrors)
{
    struct buffer *journal = &mirrors->journal;
    size_t seen = mirrors->count ? furthest_behind(mirrors)->seen : journal_length(mirrors);

    if (seen == 0)
        return;
    journal->size -= seen * sizeof(struct change);
    memmove(journal->data, journal->data + seen * sizeof(struct change), journal->size);
    for (size_t i = 0; i < mirrors->count; i++)
        mirrors->items[i].seen -= seen;
    if (journal->size == 0 && seen > KEPT_CHANGES)
        buffer_release(journal);
}

static void drop_mirror(struct mirrors *mirrors, struct mirror *mirror)
{
    struct worker *worker = pool_find(mirrors->pool, mirror->worker);
    Wire__Order order = WIRE__ORDER__INIT;
    struct error error;

    order.body_case = WIRE__ORDER__BODY_FORGET_SPACE;
    order.forget_space = mirrors->space_id;
    if (worker && worker_send(worker, &order, NULL, &error) != STATUS_OK)
        worker_retire(worker);
    mirrors->count--;
    memmove(mirror, mirror + 1, (mirrors->items + mirrors->count - mirror) * sizeof *mirror);
    trim_journal(mirrors);
}

void mirrors_release(struct mirrors *mirrors)
{
    while (mirrors->count > 0)
        drop_mirror(mirrors, mirrors->items);
    buffer_release(&mirrors->journal);
}

bool mirrors_are_held(const struct mirrors *mirrors)
{
    for (size_t i = 0; i < mirrors->count; i++) {
        const struct worker *worker = pool_find(mirrors->pool, mirrors->items[i].worker);

        if (worker && worker->task)
            return true;
    }
    return false;
}

/* ---- Recording ---- */

static void record(struct mirrors *mirrors, uint64_t address, uint64_t size, uint32_t device,
                   bool is_added)
{
    struct change change = {
        .address = address, .size = size, .device = device, .is_added = is_added};

    buffer_append(&mirrors->journal, &change, sizeof change);
}

static void record_allocations(struct mirrors *mirrors, Wire__Allocation *const *list, size_t count,
                               bool is_added)
{
    for (size_t i = 0; i < count; i++)
        record(mirrors, list[i]->address, list[i]->size, list[i]->device, is_added);
}

void mirrors_record(struct mirrors *mirrors, const Wire__MemoryChanges *changes)
{
    if (mirrors->count == 0)
        return;
    record_allocations(mirrors, changes->freed, changes->n_freed, false);
    for (size_t i = 0; i < changes->n_closed; i++)
        record(mirrors, changes->closed[i], 0, A_REGION, false);
    for (size_t i = 0; i < changes->n_opened; i++)
        record(mirrors, changes->opened[i]->address, changes->opened[i]->size, A_REGION, true);
    record_allocations(mirrors, changes->allocated, changes->n_allocated, true);

    if (mirrors->journal.failed)
        mirrors_release(mirrors);
    while (journal_length(mirrors) > KEPT_CHANGES + mirrors->space->allocation_count)
        drop_mirror(mirrors, furthest_behind(mirrors));
}

/* ---- Catching up ---- */

static bool is_same_place(const struct change *a, const struct change *b)
{
    return a->device == b->device && a->address == b->address;
}

static int by_place_then_order(const void *a, const void *b)
{
    const struct change *left = a, *right = b;

    if (left->device != right->device)
        return left->device < right->device ? -1 : 1;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    return left->order < right->order ? -1 : 1;
}

/* Room for the message that one change becomes. */
union item {
    Wire__Allocation allocation;
    Wire__Region region;
};

static void add_change(Wire__MemoryChanges *changes, const struct change *change, union item *item)
{
    if (change->device != A_REGION) {
        wire__allocation__init(&item->allocation);
        item->allocation.address = change->address;
        item->allocation.size = change->size;
        item->allocation.device = change->device;
        if (change->is_added)
            changes->allocated[changes->n_allocated++] = &item->allocation;
        else
            changes->freed[changes->n_freed++] = &item->allocation;
    } else if (change->is_added) {
        wire__region__init(&item->region);
        item->region.address = change->address;
        item->region.size = change->size;
        changes->opened[changes->n_opened++] = &item->region;
    } else {
        changes->closed[changes->n_closed++] = change->address;
    }
}

/*
 * Of the changes to one place, only two count: the first, if it removes what the mirror has, and
 * the last, if it adds what is there now.
 */
static Wire__MemoryChanges *net_changes(const struct change *unseen, size_t count,
                                        struct arena *arena)
{
    Wire__MemoryChanges *changes = arena_alloc(arena, sizeof *changes);
    struct change *sorted = arena_array(arena, count, sizeof *sorted);
    union item *items = arena_array(arena, count, sizeof *items);

    if (!changes || !sorted || !items)
        return NULL;
    wire__memory_changes__init(changes);
    changes->freed = arena_array(arena, count, sizeof *changes->freed);
    changes->closed = arena_array(arena, MAX_REGIONS, sizeof *changes->closed);
    changes->opened = arena_array(arena, MAX_REGIONS, sizeof *changes->opened);
    changes->allocated = arena_array(arena, count, sizeof *changes->allocated);
    if (!changes->freed || !changes->closed || !changes->opened || !changes->allocated)
        return NULL;

    for (size_t i = 0; i < count; i++) {
        sorted[i] = unseen[i];
        sorted[i].order = i;
    }
    qsort(sorted, count, sizeof *sorted, by_place_then_order);
    for (size_t i = 0; i < count; i++) {
        bool is_first = i == 0 || !is_same_place(&sorted[i - 1], &sorted[i]);
        bool is_last = i + 1 == count || !is_same_place(&sorted[i], &sorted[i + 1]);

        if (sorted[i].is_added ? is_last : is_first)
            add_change(changes, &sorted[i], &items[i]);
    }
    return changes;
}

static size_t index_of(const struct mirrors *mirrors, uint64_t worker)
{
    size_t i = 0;

    while (i < mirrors->count && mirrors->items[i].worker != worker)
        i++;
    return i;
}

enum status mirrors_catch_up(const struct mirrors *mirrors, uint64_t worker, struct arena *arena,
                             Wire__MemoryChanges **out_changes, struct error *error)
{
    const struct change *journal = (const void *)mirrors->journal.data;
    size_t i = index_of(mirrors, worker), length = journal_length(mirrors);

    *out_changes = NULL;
    if (i == mirrors->count)
        *out_changes = space_snapshot(mirrors->space, arena);
    else if (mirrors->items[i].seen < length)
        *out_changes =
            net_changes(journal + mirrors->items[i].seen, length - mirrors->items[i].seen, arena);
    else
        return STATUS_OK;
    return *out_changes ? STATUS_OK : error_out_of_memory(error);
}

void mirrors_note_up_to_date(struct mirrors *mirrors, uint64_t worker)
{
    if (index_of(mirrors, worker) == MAX_MIRRORS)
        drop_mirror(mirrors, furthest_behind(mirrors));

    size_t i = index_of(mirrors, worker);
    mirrors->count += i == mirrors->count;
    mirrors->items[i] = (struct mirror){worker, journal_length(mirrors)};
    mirrors->latest_worker = worker;
    trim_journal(mirrors);
}
