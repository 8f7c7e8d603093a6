/*
 * A property test. Addresses that take a range apart with `//` and `%` must reach the same elements
 * as runs as they do lane by lane, and draw the same findings and faults.
 */
#include <stdio.h>

#include "tests/engine/statements.h"

enum {
    KERNELS = 600,
    ELEMENTS = 1 << 14,
    PROGRAMS = 3,
    SCALARS = 3,
};

static struct term argument(struct generator *generator, int64_t which, int bits)
{
    return resize(
        generator,
        write_op(generator, 32, "tt.splat %%s%d : i32 -> %s", (int)which, integers(generator, 32)),
        bits);
}

/* Mostly a product of the arguments, as the sizes of a tensor's axes are. */
static struct term random_divisor(struct generator *generator, int bits)
{
    struct term size = argument(generator, pick(generator, 0, SCALARS - 1), bits);

    switch (pick(generator, 0, 5)) {
    case 0:
        return constant(generator, bits, pick(generator, 1, 100));
    case 1:
    case 2:
        return binary(generator, "muli", size, argument(generator, 0, bits));
    default:
        return size;
    }
}

static struct term random_digit(struct generator *generator, struct term flat)
{
    for (int64_t steps = pick(generator, 1, 3); steps--;) {
        if (pick(generator, 0, 6) == 0)
            flat = binary(generator, "addi", flat,
                          constant(generator, flat.bits, pick(generator, -2, 5)));
        flat = binary(generator, pick(generator, 0, 1) ? "divsi" : "remsi", flat,
                      random_divisor(generator, flat.bits));
    }
    return flat;
}

static struct term random_pointers(struct generator *generator, const char *tensor,
                                   struct term flat)
{
    struct term pointers = write_op(generator, 0, "tt.splat %%%s : !tt.ptr<i32> -> %s", tensor,
                                    tile_of(&generator->shape, "!tt.ptr<i32>"));

    for (int64_t moves = pick(generator, 1, 2); moves--;) {
        struct term offsets = random_digit(generator, flat);

        for (int64_t terms = pick(generator, 0, 2); terms--;) {
            const int64_t scale = pick(generator, 0, 20) ? pick(generator, 1, 9) : 1 << 28;
            offsets =
                binary(generator, pick(generator, 0, 9) ? "addi" : "subi",
                       binary(generator, "muli", offsets, constant(generator, flat.bits, scale)),
                       random_digit(generator, flat));
        }
        offsets = resize(generator, offsets, pick(generator, 0, 3) ? flat.bits : 96 - flat.bits);
        pointers =
            write_op(generator, 0, "tt.addptr %%%d, %%%d : %s, %s", pointers.id, offsets.id,
                     tile_of(&generator->shape, "!tt.ptr<i32>"), integers(generator, offsets.bits));
    }
    return pointers;
}

static void generate(struct generator *generator)
{
    static const uint32_t lengths[] = {33, 64, 100, 256, 1000, 9000};
    const uint32_t length = lengths[pick(generator, 0, COUNT_OF(lengths) - 1)];

    generator->shape = (struct shape){1, {length}};
    buffer_puts(&generator->ir, "tt.func public @random(%in: !tt.ptr<i32>, %out: !tt.ptr<i32>, "
                                "%s0: i32, %s1: i32, %s2: i32) {\n"
                                "%s3 = tt.get_program_id x : i32\n");

    struct term start = binary(generator, "muli", argument(generator, SCALARS, 32),
                               constant(generator, 32, pick(generator, 0, 20) ? 211 : 1 << 24));
    struct term lanes = range_along(generator, 0), flat = binary(generator, "addi", start, lanes);
    struct term mask = write_op(generator, 1, "arith.cmpi %s, %%%d, %%%d : %s",
                                pick(generator, 0, 2) ? "slt" : "sge", lanes.id,
                                constant(generator, 32, pick(generator, 0, 2 * length)).id,
                                integers(generator, 32));
    flat = resize(generator, flat, pick(generator, 0, 2) ? 32 : 64);

    struct term from = random_pointers(generator, "in", flat), other = constant(generator, 32, 7);
    struct term values = write_op(generator, 32, "tt.load %%%d, %%%d, %%%d : %s", from.id, mask.id,
                                  other.id, tile_of(&generator->shape, "!tt.ptr<i32>"));
    values = binary(generator, "addi", values, lanes);

    struct term to = random_pointers(generator, "out", flat);
    buffer_printf(&generator->ir, "tt.store %%%d, %%%d, %%%d : %s\ntt.return\n}\n", to.id,
                  values.id, mask.id, tile_of(&generator->shape, "!tt.ptr<i32>"));
}

struct result {
    int32_t out[ELEMENTS];
    struct buffer messages;
    size_t divisions;
};

static void run_one_way(const char *ir, uint64_t seed, bool general_paths_only,
                        struct result *result)
{
    static const int32_t sizes[] = {32, 33, 40, 64, 64, 96, 128, 500, 1, 3, 7, 0, -40};
    static int32_t in[ELEMENTS];
    struct rig rig = {.settings.threads = 1};

    for (int32_t i = 0; i < ELEMENTS; i++)
        in[i] = i << 14;
    rig_option(&rig, "allow_races=true");
    rig_option(&rig, "silence=data-race");
    ck_assert_msg(rig_try_compile(&rig, ir, general_paths_only) == STATUS_OK, "%s",
                  rig.error.message);
    rig_tensor(&rig, in, sizeof in);
    rig_tensor(&rig, result->out, sizeof result->out);
    for (int i = 0; i < SCALARS; i++)
        rig_scalar(&rig, (uint32_t)sizes[next_random(&seed) % COUNT_OF(sizes)]);

    /* The access must be the same; its explanation draws on the analysis. */
    if (rig_try_run(&rig, PROGRAMS) != STATUS_OK)
        buffer_append(&result->messages, rig.error.message, strcspn(rig.error.message, ";["));
    for (size_t i = 0; i < rig.report.finding_count; i++)
        buffer_puts(&result->messages, rig.report.findings[i].message);
    result->divisions = rig_count_instructions(&rig, CODE_INDEX_DIVIDE);
    rig_release(&rig);
}

START_TEST(runs_and_lanes_agree)
{
    size_t with_runs = 0, without_messages = 0;

    for (uint64_t seed = 0; seed < KERNELS; seed++) {
        struct generator generator = {.state = seed};
        struct result fast = {0}, general = {0};

        generate(&generator);
        run_one_way(buffer_text(&generator.ir), seed, false, &fast);
        run_one_way(buffer_text(&generator.ir), seed, true, &general);
        assert_paths_agree(&generator, seed, buffer_text(&fast.messages),
                           buffer_text(&general.messages),
                           memcmp(fast.out, general.out, sizeof fast.out) == 0);
        with_runs += fast.divisions > 0;
        without_messages += fast.messages.size == 0;
        buffer_release(&generator.ir);
        buffer_release(&fast.messages);
        buffer_release(&general.messages);
    }
    ck_assert_uint_gt(with_runs, KERNELS / 2);
    ck_assert_uint_gt(without_messages, KERNELS / 4);
    ck_assert_uint_lt(without_messages, KERNELS);
}
END_TEST

#define LANES "tensor<256xi32>"
#define POINTERS "tensor<256x!tt.ptr<i32>>"

/* Each program fills 256 elements of `out`, in rows of `width` that start 1024 elements apart. */
static void fill_rows(struct rig *rig, int32_t width, int32_t first_lane)
{
    static int32_t out[1 << 16];

    rig_compile_body(rig, "%out: !tt.ptr<i32>, %width: i32, %first: i32",
                     "%x = tt.get_program_id x : i32 %size = arith.constant 256 : i32 "
                     "%start = arith.muli %x, %size : i32 %starts = tt.splat %start : i32 -> " LANES
                     " %lanes = tt.make_range {start = 0 : i32, end = 256 : i32} : " LANES
                     " %flat = arith.addi %starts, %lanes : " LANES
                     " %widths = tt.splat %width : i32 -> " LANES
                     " %pitch = arith.constant dense<1024> : " LANES
                     " %row = arith.divsi %flat, %widths : " LANES
                     " %column = arith.remsi %flat, %widths : " LANES
                     " %row_start = arith.muli %row, %pitch : " LANES
                     " %offsets = arith.addi %row_start, %column : " LANES
                     " %firsts = tt.splat %first : i32 -> " LANES
                     " %mask = arith.cmpi sle, %firsts, %lanes : " LANES
                     " %base = tt.splat %out : !tt.ptr<i32> -> " POINTERS
                     " %to = tt.addptr %base, %offsets : " POINTERS ", " LANES
                     " tt.store %to, %lanes, %mask : " POINTERS);
    ck_assert_uint_eq(rig_count_instructions(rig, CODE_INDEX_DIVIDE), 2);
    rig_tensor(rig, out, sizeof out);
    rig_scalar(rig, (uint32_t)width);
    rig_scalar(rig, (uint32_t)first_lane);
    rig_run(rig, PROGRAMS);
}

/* The search for races spells the runs out, and only a kernel's first launch needs that search. */
START_TEST(runs_take_the_time_of_their_lanes)
{
    static const int32_t cases[][2] = {{32, 0}, {48, 0}, {100, 70}, {64, 200}, {64, 255}};
    struct rig runs = {0}, lanes = {0};

    rig_option(&runs, "allow_races=true");
    rig_option(&runs, "silence=data-race");
    fill_rows(&runs, cases[_i][0], cases[_i][1]);
    fill_rows(&lanes, cases[_i][0], cases[_i][1]);
    ck_assert_double_eq(runs.device_us, lanes.device_us);
    rig_release(&runs);
    rig_release(&lanes);
}
END_TEST

START_TEST(remainder_by_zero_in_an_address_is_a_finding)
{
    struct rig rig = {0};

    fill_rows(&rig, _i ? 0 : 64, 256);
    ck_assert_uint_eq(rig.report.finding_count, _i);
    if (_i)
        ck_assert_ptr_nonnull(strstr(rig.report.findings[0].message, "x % 0"));
    rig_release(&rig);
}
END_TEST

/* Each address is the sum of two neighbouring quotients, and the first may be stored as well. */
START_TEST(one_use_of_lanes_reaches_all_terms_that_are_combined)
{
    const int links = 200;
    struct buffer body = {0};
    struct rig rig = {0};

    buffer_puts(&body, "%lanes = tt.make_range {start = 0 : i32, end = 256 : i32} : " LANES
                       " %base = tt.splat %out : !tt.ptr<i32> -> " POINTERS "\n");
    for (int i = 0; i <= links; i++)
        buffer_printf(&body,
                      "%%d%d = arith.constant dense<%d> : " LANES
                      " %%q%d = arith.divsi %%lanes, %%d%d : " LANES "\n",
                      i, MIN_RUN_PERIOD + i, i, i);
    for (int i = 0; i < links; i++)
        buffer_printf(&body,
                      "%%s%d = arith.addi %%q%d, %%q%d : " LANES
                      " %%p%d = tt.addptr %%base, %%s%d : " POINTERS ", " LANES
                      " tt.store %%p%d, %%%s : " POINTERS "\n",
                      i, i, i + 1, i, i, i, _i && i == 0 ? "q0" : "lanes");
    rig_compile_body(&rig, "%out: !tt.ptr<i32>", buffer_text(&body));
    ck_assert_uint_eq(rig_count_instructions(&rig, CODE_INDEX_DIVIDE), _i ? 0 : links + 1);
    buffer_release(&body);
    rig_release(&rig);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("runs");
    TCase *cases = add_test_case(suite, "examples");

    tcase_add_test(add_test_case(suite, "random"), runs_and_lanes_agree);
    tcase_add_loop_test(cases, runs_take_the_time_of_their_lanes, 0, 5);
    tcase_add_loop_test(cases, remainder_by_zero_in_an_address_is_a_finding, 0, 2);
    tcase_add_loop_test(cases, one_use_of_lanes_reaches_all_terms_that_are_combined, 0, 2);
    return suite;
}
