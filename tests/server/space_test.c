#include "server/space.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/workspace.h"

enum {
    BASE = 0x100000,
    REGION_SIZE = 0x10000,
    PLACES = 200, /* in the random test, each for one allocation at a time */
    PLACE_SIZE = REGION_SIZE / PLACES,
};

static struct space space;
static struct error error;

static void close_file(struct region *region)
{
    close(region->fd);
}

static int make_file(off_t size, int seals)
{
    int fd = memfd_create("test", MFD_ALLOW_SEALING);

    ck_assert(ftruncate(fd, size) == 0 && fcntl(fd, F_ADD_SEALS, seals) == 0);
    return fd;
}

static enum status open_region(uint64_t address, uint64_t size, int fd)
{
    Wire__Region region = {.address = address, .size = size}, *opened = &region;
    Wire__MemoryChanges changes = {.n_opened = 1, .opened = &opened};

    return space_apply(&space, &changes, &(struct fd_list){1, {fd}}, &error);
}

static enum status apply(Wire__MemoryChanges changes)
{
    return space_apply(&space, &changes, &(struct fd_list){0}, &error);
}

static enum status allocate(Wire__Allocation allocation)
{
    return apply(
        (Wire__MemoryChanges){.n_allocated = 1, .allocated = (Wire__Allocation *[]){&allocation}});
}

static void set_up(void)
{
    space = (struct space){.on_open = region_check_file, .on_close = close_file};
    ck_assert_int_eq(open_region(BASE, REGION_SIZE, make_file(REGION_SIZE, F_SEAL_SHRINK)),
                     STATUS_OK);
}

static void release(void)
{
    space_release(&space);
}

static uint32_t next_random(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 33;
}

/* A place is live if its address is not 0. */
static void assert_holds(const struct space *checked, const Wire__Allocation *places)
{
    size_t seen[2] = {0};

    for (size_t i = 0; i < PLACES; i++) {
        const struct allocation_table *table = &checked->devices[places[i].device];
        size_t at = places[i].address ? seen[places[i].device]++ : 0;

        if (places[i].address &&
            (at >= table->count || table->sorted[at].address != places[i].address ||
             table->sorted[at].size != places[i].size))
            ck_abort_msg("place %zu is missing", i);
    }
    ck_assert(checked->devices[0].count == seen[0] && checked->devices[1].count == seen[1]);
    ck_assert_uint_eq(checked->allocation_count, seen[0] + seen[1]);
}

static void change_at_random(Wire__Allocation *places)
{
    Wire__Allocation old[PLACES], *freed[PLACES], *allocated[PLACES];
    Wire__MemoryChanges changes = {.freed = freed, .allocated = allocated};
    uint32_t percent = next_random() % 100, start = next_random() % PLACES;

    for (size_t step = 0; step < PLACES; step++) {
        size_t i = (start + step * 77) % PLACES;

        if (next_random() % 100 >= percent)
            continue;
        old[i] = places[i];
        if (old[i].address)
            freed[changes.n_freed++] = &old[i];
        places[i] = (Wire__Allocation){0};
        if (next_random() % 2) {
            places[i].address = BASE + i * PLACE_SIZE;
            places[i].size = next_random() % (PLACE_SIZE + 1);
            places[i].device = next_random() % 2;
            allocated[changes.n_allocated++] = &places[i];
        }
    }
    ck_assert_int_eq(apply(changes), STATUS_OK);
}

START_TEST(follows_random_changes_and_can_be_copied)
{
    Wire__Allocation places[PLACES] = {0};
    struct space copy = {.on_close = close_file};
    struct arena arena = {0};
    struct fd_list files;

    for (int round = 0; round < 500; round++) {
        change_at_random(places);
        assert_holds(&space, places);
    }

    Wire__MemoryChanges *whole = space_snapshot(&space, &arena);
    space_lend_files(&space, whole, &files);
    files.fds[0] = dup(files.fds[0]);
    ck_assert_int_eq(space_apply(&copy, whole, &files, &error), STATUS_OK);
    assert_holds(&copy, places);
    space_release(&copy);
    arena_release(&arena);
}

static const struct {
    uint64_t address, size;
    off_t file_size;
    int seals;
    const char *complaint;
} bad_regions[] = {
    {0, 4096, 4096, F_SEAL_GROW, "sealed against shrinking"},
    {0, 4096, 4096, F_SEAL_SHRINK | F_SEAL_WRITE, "writable"},
    {0, 4096, 4096, F_SEAL_SHRINK | F_SEAL_FUTURE_WRITE, "writable"},
    {0, 4097, 4096, F_SEAL_SHRINK, "larger than its memfd"},
    {0, 0, 4096, F_SEAL_SHRINK, "impossible size"},
    {UINT64_MAX - 10, 4096, 4096, F_SEAL_SHRINK, "impossible size"},
    {BASE - 1, 4096, 4096, F_SEAL_SHRINK, "overlaps"},
};

START_TEST(refuses_a_bad_region)
{
    int fd = make_file(bad_regions[_i].file_size, bad_regions[_i].seals);

    ck_assert_int_eq(open_region(bad_regions[_i].address, bad_regions[_i].size, fd),
                     STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, bad_regions[_i].complaint);
}

START_TEST(refuses_a_file_that_cannot_be_sealed)
{
    int ends[2];

    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(open_region(0, 4096, ends[0]), STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, "memfd sealed");
}

/* Each comes after 100 bytes at BASE + 100. */
static const struct {
    Wire__Allocation allocation;
    const char *complaint;
} bad_allocations[] = {
    {{.address = BASE - 1, .size = 1}, "not within a region"},
    {{.address = BASE + REGION_SIZE - 1, .size = 2}, "not within a region"},
    {{.address = BASE + 500, .size = UINT64_MAX}, "not within a region"},
    {{.address = BASE + 199, .size = 1}, "overlaps"},
    {{.address = BASE, .size = 101}, "overlaps"},
    {{.address = BASE + 100, .size = 0}, "overlaps"},
    {{.address = BASE, .size = 1, .device = MAX_DEVICES}, "no known device"},
};

START_TEST(refuses_a_bad_allocation)
{
    ck_assert_int_eq(allocate((Wire__Allocation){.address = BASE + 100, .size = 100}), STATUS_OK);
    ck_assert_int_eq(allocate(bad_allocations[_i].allocation), STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, bad_allocations[_i].complaint);
}

START_TEST(refuses_a_double_free)
{
    Wire__Allocation one = {.address = BASE, .size = 1}, *twice[] = {&one, &one};

    ck_assert_int_eq(allocate(one), STATUS_OK);
    ck_assert_int_eq(apply((Wire__MemoryChanges){.n_freed = 2, .freed = twice}), STATUS_BAD_INPUT);
}

START_TEST(refuses_to_close_a_region_in_use)
{
    Wire__MemoryChanges closing = {.n_closed = 1, .closed = (uint64_t[]){BASE}};

    ck_assert_int_eq(allocate((Wire__Allocation){.address = BASE, .device = 5}), STATUS_OK);
    ck_assert_int_eq(apply(closing), STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, "still holds allocations");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("space");
    TCase *tests = add_test_case(suite, "space");

    tcase_add_checked_fixture(tests, set_up, release);
    tcase_add_test(tests, follows_random_changes_and_can_be_copied);
    tcase_add_loop_test(tests, refuses_a_bad_region, 0, COUNT_OF(bad_regions));
    tcase_add_test(tests, refuses_a_file_that_cannot_be_sealed);
    tcase_add_loop_test(tests, refuses_a_bad_allocation, 0, COUNT_OF(bad_allocations));
    tcase_add_test(tests, refuses_a_double_free);
    tcase_add_test(tests, refuses_to_close_a_region_in_use);
    return suite;
}
