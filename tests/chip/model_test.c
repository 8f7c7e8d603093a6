/* Simulated time, and the deadlocks that only the model of the chip can see. */
#include <malloc.h>
#include <stdlib.h>

#include "tests/engine/harness.h"

enum {
    TILE = 1024,
    TILES = 1600,
    VECTOR_CORES = 40,
};

static struct rig rig;
static float x[TILES * TILE], y[TILES * TILE];

static void release_rig(void)
{
    rig_release(&rig);
}

static void compile_file(const char *name, const char *option)
{
    if (option)
        rig_option(&rig, option);
    rig_compile(&rig, read_text(format(SOURCE_DIR "/tests/chip/kernels/%s.ttir", name)));
    rig.launch.arg_count = rig.launch.allocation_count = 0;
}

static void set_up_scale(const char *option, unsigned trips, unsigned stride)
{
    compile_file("scale", option);
    rig_tensor(&rig, x, sizeof x);
    rig_tensor(&rig, y, sizeof y);
    rig_scalar(&rig, trips);
    rig_scalar(&rig, stride);
}

/* The time of the second launch, which finds its data in L2. */
static double warm_us(const char *option, unsigned programs, unsigned trips, unsigned stride)
{
    rig_release(&rig);
    set_up_scale(option, trips, stride);
    rig_run(&rig, programs);
    rig_run(&rig, programs);
    return rig.device_us;
}

START_TEST(blocks_run_in_waves)
{
    double one_wave = warm_us(NULL, VECTOR_CORES, 8, 1);
    double two_waves = warm_us(NULL, VECTOR_CORES + 1, 8, 1);

    ck_assert_double_gt(two_waves, one_wave + 0.5);
    ck_assert_double_eq_tol(warm_us(NULL, 2 * VECTOR_CORES, 8, 1), two_waves, two_waves / 20);
}
END_TEST

START_TEST(short_blocks_wait_for_the_one_dispatcher)
{
    double empty = warm_us(NULL, TILES, 0, 1);

    ck_assert_double_lt(warm_us(NULL, TILES, 1, 1), 1.1 * empty);
    ck_assert_double_lt(warm_us("all_blocks_parallel=true", TILES, 1, 1), empty / 2);
}
END_TEST

START_TEST(overlap_saves_time_and_barriers_cost_it)
{
    double doubled = warm_us(NULL, 1, 400, 1), single = warm_us("multibuffer=false", 1, 400, 1);

    ck_assert_double_lt(doubled, single);
    ck_assert_double_gt(warm_us("inject_barrier_all=true", 1, 400, 1), single);
    ck_assert_double_eq(rig.usual_us, doubled);
}
END_TEST

START_TEST(a_strided_load_is_slower)
{
    ck_assert_double_gt(warm_us(NULL, 1, 100, 3), 2 * warm_us(NULL, 1, 100, 1));
}
END_TEST

START_TEST(cold_reads_are_bound_by_hbm_bandwidth)
{
    const double nominal_bytes_per_us = 1.8e6;

    set_up_scale(NULL, TILES / VECTOR_CORES, 1);
    rig_run(&rig, VECTOR_CORES);

    double cold = rig.device_us;
    ck_assert_double_gt(cold, (double)(sizeof x + sizeof y) / nominal_bytes_per_us);
    rig_run(&rig, VECTOR_CORES);
    ck_assert_double_lt(rig.device_us, cold);
}
END_TEST

/* A site that goes `rounds` times through `size` bytes, and first comes back after `interval`. */
static struct footprint sweep(uint64_t low, uint64_t size, uint64_t rounds, uint64_t interval)
{
    return (struct footprint){.bytes = rounds * size,
                              .low = low,
                              .high = low + size,
                              .again = {rounds > 1 ? 0 : NO_VISIT, interval}};
}

START_TEST(l2_evicts_oldest_and_oversized_launch_leaves_it_cold)
{
    const struct footprint a = sweep(1000, 400, 1, 0), b = sweep(2000, 400, 1, 0),
                           c = sweep(3000, 400, 1, 0);
    const struct {
        struct footprint footprints[3];
        uint64_t missed;
    } launches[] = {
        {{a, a}, 400}, {{a, b}, 400}, {{a}, 0},          {{c}, 400},
        {{a}, 0},      {{b}, 200},    {{a, b, c}, 1200}, {{c}, 400},
    };
    struct l2_contents l2 = {0};

    for (size_t i = 0; i < COUNT_OF(launches); i++)
        ck_assert_uint_eq(l2_admit(&l2, 1000, launches[i].footprints, 3, (struct waves){1, 1, {0}}),
                          launches[i].missed);
}
END_TEST

static uint64_t missed_by(struct footprint a, struct footprint b, struct waves waves)
{
    return l2_admit(&(struct l2_contents){0}, 1000, (struct footprint[]){a, b}, 2, waves);
}

START_TEST(long_reuse_distance_misses_l2)
{
    const struct footprint none = EMPTY_FOOTPRINT, whole = sweep(0, 1600, 1, 0);
    const struct waves one_wave = {4, 4, {0}}, two_waves = {8, 4, {0}};
    struct footprint second_pass = whole, by_waves = sweep(0, 1600, 2, 0);

    ck_assert_uint_eq(missed_by(sweep(0, 1600, 4, 400), none, one_wave), 6400);
    ck_assert_uint_eq(missed_by(sweep(0, 1600, 4, 100), none, one_wave), 1600);

    /* The sample is of one program, but others must have come in between. */
    ck_assert_uint_eq(missed_by(sweep(0, 800, 16, 3000), sweep(1000, 800, 1, 0), one_wave), 1600);

    /* A table that is used often stays, however much streams past it. */
    ck_assert_uint_eq(missed_by(whole, sweep(2000, 50, 100, 60), one_wave), 1650);

    second_pass.first.moved = 400;
    ck_assert_uint_eq(missed_by(whole, second_pass, one_wave), 3200);
    second_pass.first.moved = 200;
    ck_assert_uint_eq(missed_by(whole, second_pass, two_waves), 1600);

    by_waves.again.program = 1;
    ck_assert_uint_eq(missed_by(by_waves, none, two_waves), 1600);
    by_waves.again.program = 4;
    ck_assert_uint_eq(missed_by(by_waves, none, two_waves), 3200);
}
END_TEST

START_TEST(footprints_add_up_in_any_order)
{
    const struct footprint parts[] = {{8, 16, 24, 8, false, {0, 0}, {NO_VISIT, 0}},
                                      {8, 0, 8, 8, false, {5, 0}, {5, 8}},
                                      {8, 0, 8, 4, false, {2, 8}, {7, 0}}};

    for (size_t order = 0; order < 6; order++) {
        struct footprint all = EMPTY_FOOTPRINT;

        for (size_t i = 0; i < 3; i++)
            footprint_add(&all, &parts[(order + i * (1 + order / 3)) % 3]);
        ck_assert(all.bytes == 24 && all.low == 0 && all.high == 24 && all.span == 8);
        ck_assert(all.first.program == 2 && all.again.program == 5 && all.again.moved == 0);
    }
}
END_TEST

/* One thread recalls the time of a like program where eight work it out. The second are long. */
START_TEST(the_time_is_the_same_with_any_threads)
{
    const unsigned trips = _i ? 400 : 3;
    static const unsigned thread_counts[] = {1, 2, 8};
    double times[COUNT_OF(thread_counts)];

    for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
        rig_release(&rig);
        rig.settings.threads = thread_counts[i];
        set_up_scale(NULL, trips, 1);
        rig_run(&rig, TILES / trips);
        times[i] = rig.device_us;
        ck_assert_double_eq(times[i], times[0]);
    }
}
END_TEST

static size_t heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();

    return heap.uordblks + heap.hblkhd;
}

START_TEST(a_million_programs_take_no_more_memory)
{
    set_up_scale("all_blocks_parallel=true", 0, 1);
    rig_run(&rig, 1000);

    double thousand = rig.device_us;
    size_t before = heap_in_use();
    rig_run(&rig, 1000000);
    ck_assert_uint_le(heap_in_use(), before + (256 << 10));
    ck_assert_double_gt(rig.device_us, 100 * thousand);
}
END_TEST

static const struct {
    const char *defect, *message, *cure;
    unsigned trips;
} defects[] = {
    {"defect=lost-event", "waits for event 0 on pipe V at test.ttir:21, but pipe MTE2",
     "inject_barrier_all=true", 1},
    {"defect=lost-event", "was given no such set", "inject_barrier_all=true", 500},
    {"defect=stale-slot", "waits for event 1", "inject_barrier_all=true", 2},
    {"defect=stale-slot", "waits for event 1", "multibuffer=false", 500},
};

START_TEST(a_defect_deadlocks_until_its_inserter_is_replaced)
{
    set_up_scale(defects[_i].defect, defects[_i].trips, 1);
    ck_assert(rig.kernel.summary.can_deadlock);
    ck_assert_int_eq(rig_try_run(&rig, 3), STATUS_HANG);
    ASSERT_CONTAINS(rig.error.message, "507034");
    ASSERT_CONTAINS(rig.error.message, "program (0, 0, 0)");
    ASSERT_CONTAINS(rig.error.message, defects[_i].message);
    ck_assert_int_eq(rig.report.hang, HANG_DEADLOCK);

    set_up_scale(defects[_i].cure, defects[_i].trips, 1);
    ck_assert(!rig.kernel.summary.can_deadlock);
    rig_run(&rig, 3);
}
END_TEST

START_TEST(stale_slot_defect_needs_a_second_trip)
{
    set_up_scale("defect=stale-slot", 1, 1);
    rig_run(&rig, 3);
}
END_TEST

static enum status run_ahead(const char *option, unsigned trips)
{
    static float a[256], c[256];

    compile_file("run_ahead", option);
    memset(x, 0, 8192 * sizeof *x);
    rig_tensor(&rig, a, sizeof a);
    rig_tensor(&rig, c, sizeof c);
    rig_tensor(&rig, x, sizeof x);
    rig_scalar(&rig, trips);
    return rig_try_run(&rig, 1);
}

START_TEST(a_flag_holds_fifteen_sets)
{
    ck_assert_int_eq(run_ahead(NULL, 15), STATUS_OK);
    ck_assert_int_eq(run_ahead(NULL, 100), STATUS_HANG);
    ASSERT_CONTAINS(rig.error.message, "507014");
    ASSERT_CONTAINS(rig.error.message, "a set at test.ttir:20 was lost");
    ck_assert_str_eq(rig.error.source, "test.ttir:21");

    ck_assert_int_eq(run_ahead("inject_barrier_all=true", 100), STATUS_HANG);
    ck_assert_int_eq(run_ahead("inject_block_all=true", 100), STATUS_OK);
    ck_assert_float_eq(x[8191], 100);
    ck_assert_int_eq(run_ahead("disable_auto_inject_block_sync=true", 100), STATUS_HANG);
}
END_TEST

static const char flag_clash[] =
    "hivm.hir.sync_block_set[<VECTOR>, <PIPE_MTE3>, <PIPE_MTE2>] flag = %d\n"
    "hivm.hir.sync_block_wait[<CUBE>, <PIPE_MTE3>, <PIPE_MTE2>] flag = %d\n%s";

static const struct {
    const char *option, *rest;
    int flag;
    bool clashes;
} clashes[] = {
    {"inject_block_all=false", "", 8, false},
    {"inject_block_all=true", "", 8, true},
    {"inject_block_all=true", "", 7, false},
    {"inject_block_all=false", "hivm.hir.sync_block[<ALL>, 1 : index]", 10, true},
};

START_TEST(a_flag_that_the_compiler_uses_too_is_a_finding)
{
    rig_option(&rig, clashes[_i].option);
    rig_compile_body(&rig, "",
                     format(flag_clash, clashes[_i].flag, clashes[_i].flag, clashes[_i].rest));
    ck_assert_uint_eq(rig.kernel.summary.findings.count, clashes[_i].clashes);
    if (clashes[_i].clashes) {
        ck_assert_str_eq(rule_name(rig.kernel.summary.findings.items[0].rule), "flag-clash");
        ASSERT_CONTAINS(rig.kernel.summary.findings.items[0].message,
                        format("flag %d", clashes[_i].flag));
    }
}
END_TEST

START_TEST(a_damaged_schedule_is_refused_or_harmless)
{
    uint64_t seed = 7;
    unsigned refused = 0;

    set_up_scale(NULL, 5, 1);

    unsigned char *schedule = memmem(rig.kernel.blob, rig.kernel.blob_size, rig.kernel.schedule,
                                     rig.kernel.schedule_size);
    ck_assert_ptr_nonnull(schedule);
    for (unsigned round = 0; round < 3000; round++) {
        size_t at = next_random(&seed) % rig.kernel.schedule_size;
        unsigned char original = schedule[at];

        schedule[at] = (unsigned char)(next_random(&seed) >> (round % 2 ? 56 : 61));
        refused += rig_try_run(&rig, 2) == STATUS_BAD_INPUT;
        schedule[at] = original;
    }
    ck_assert_uint_gt(refused, 300);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("model");
    TCase *time = add_test_case(suite, "time"), *hangs = add_test_case(suite, "hangs");

    use_workspace(time);
    tcase_add_checked_fixture(time, NULL, release_rig);
    tcase_add_test(time, blocks_run_in_waves);
    tcase_add_test(time, short_blocks_wait_for_the_one_dispatcher);
    tcase_add_test(time, overlap_saves_time_and_barriers_cost_it);
    tcase_add_test(time, a_strided_load_is_slower);
    tcase_add_test(time, cold_reads_are_bound_by_hbm_bandwidth);
    tcase_add_test(time, l2_evicts_oldest_and_oversized_launch_leaves_it_cold);
    tcase_add_test(time, long_reuse_distance_misses_l2);
    tcase_add_test(time, footprints_add_up_in_any_order);
    tcase_add_loop_test(time, the_time_is_the_same_with_any_threads, 0, 2);
    tcase_add_test(time, a_million_programs_take_no_more_memory);
    tcase_add_test(time, a_damaged_schedule_is_refused_or_harmless);

    use_workspace(hangs);
    tcase_add_checked_fixture(hangs, NULL, release_rig);
    tcase_add_loop_test(hangs, a_defect_deadlocks_until_its_inserter_is_replaced, 0,
                        COUNT_OF(defects));
    tcase_add_test(hangs, stale_slot_defect_needs_a_second_trip);
    tcase_add_test(hangs, a_flag_holds_fifteen_sets);
    tcase_add_loop_test(hangs, a_flag_that_the_compiler_uses_too_is_a_finding, 0,
                        COUNT_OF(clashes));
    return suite;
}
