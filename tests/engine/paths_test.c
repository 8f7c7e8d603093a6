/*
 * A property test. Random address and mask expressions, many of which wrap round or leave their
 * tensors, must come out the same with the address analysis as without it: the same memory, the
 * same warnings and the same fault.
 */
#include <stdio.h>

#include "tests/engine/generator.h"

enum {
    BATCHES = 8,
    KERNELS_PER_BATCH = 250,
    TENSOR_BYTES = 1 << 15,
    SCALARS = 4,
};

static struct term uniform(struct generator *generator, int bits)
{
    int64_t which = pick(generator, 0, 2 * SCALARS);

    if (which > SCALARS)
        return write_op(generator, bits, "arith.constant dense<%d> : %s",
                        (int)pick(generator, -2, 9), integers(generator, bits));
    return resize(
        generator,
        write_op(generator, 32, "tt.splat %%s%d : i32 -> %s", (int)which, integers(generator, 32)),
        bits);
}

static struct term random_index(struct generator *generator, int bits, int depth)
{
    static const char *const with_uniform[] = {"muli",  "muli",  "muli", "shli",
                                               "remsi", "minsi", "divsi"};
    static const char *const with_index[] = {"addi", "addi", "addi", "addi",
                                             "subi", "muli", "xori"};

    if (depth == 0 && pick(generator, 0, 3) == 0)
        return uniform(generator, bits);
    if (depth == 0)
        return resize(generator,
                      range_along(generator, pick(generator, 0, generator->shape.rank - 1)), bits);
    if (pick(generator, 0, 4) == 0)
        return resize(generator, random_index(generator, random_width(generator), depth - 1), bits);

    struct term a = random_index(generator, bits, depth - 1);
    bool is_with_uniform = pick(generator, 0, 1);
    struct term b = is_with_uniform
                        ? uniform(generator, bits)
                        : random_index(generator, bits, (int)pick(generator, 0, depth - 1));
    return binary(generator, (is_with_uniform ? with_uniform : with_index)[pick(generator, 0, 6)],
                  a, b);
}

static struct term random_mask(struct generator *generator, int depth)
{
    static const char *const predicates[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                             "sge", "ult", "ule", "ugt", "uge"};

    if (depth == 0) {
        int bits = random_width(generator);
        struct term a = random_index(generator, bits, (int)pick(generator, 0, 2));
        struct term b =
            pick(generator, 0, 2) ? uniform(generator, bits) : random_index(generator, bits, 1);
        return write_op(generator, 1, "arith.cmpi %s, %%%d, %%%d : %s",
                        predicates[pick(generator, 0, 9)], a.id, b.id, integers(generator, bits));
    }
    struct term a = random_mask(generator, depth - 1), b = random_mask(generator, 0);
    return binary(generator, pick(generator, 0, 3) ? "andi" : "ori", a, b);
}

static struct term advance(struct generator *generator, struct term pointers, const char *type)
{
    struct term offset =
        random_index(generator, random_width(generator), (int)pick(generator, 0, 3));

    return write_op(generator, 0, "tt.addptr %%%d, %%%d : %s, %s", pointers.id, offset.id, type,
                    integers(generator, offset.bits));
}

/* Pointers that start in the middle of a tensor, and are moved about, perhaps in a loop. */
static struct term random_pointers(struct generator *generator, const char *tensor,
                                   const char *pointer, int bits)
{
    char type[100];

    snprintf(type, sizeof type, "%s", tile_of(&generator->shape, pointer));
    struct term middle =
        write_op(generator, 32, "arith.constant %d : i32", TENSOR_BYTES / 2 / (bits / 8));
    middle = write_op(generator, 0, "tt.addptr %%%s, %%%d : %s, i32", tensor, middle.id, pointer);
    struct term pointers =
        write_op(generator, 0, "tt.splat %%%d : %s -> %s", middle.id, pointer, type);
    for (int64_t moves = pick(generator, 1, 2); moves--;)
        pointers = advance(generator, pointers, type);
    if (pick(generator, 0, 2))
        return pointers;

    struct term carried = {generator->next_value++, 0};
    struct term loop = write_op(
        generator, 0,
        "scf.for %%trip = %%zero to %%s4 step %%one iter_args(%%%d = %%%d) -> (%s) : i32 {",
        carried.id, pointers.id, type);
    carried = advance(generator, carried, type);
    buffer_printf(&generator->ir, "scf.yield %%%d : %s\n}\n", carried.id, type);
    return loop;
}

/* Loads from one tensor, then stores or adds what it read into another. */
static void generate(struct generator *generator)
{
    static const uint32_t extents[] = {1, 2, 3, 5, 8, 9, 16, 20};
    int bits = random_width(generator);
    char pointer[32];

    generator->shape.rank = (uint32_t)pick(generator, 1, 3);
    for (unsigned axis = 0; axis < generator->shape.rank; axis++)
        generator->shape.extent[axis] = extents[pick(generator, 0, COUNT_OF(extents) - 1)];
    sprintf(pointer, "!tt.ptr<i%d>", bits);
    buffer_printf(&generator->ir,
                  "tt.func public @random(%%in: %s, %%out: %s, %%s0: i32, %%s1: i32, %%s2: i32, "
                  "%%s3: i32) {\n"
                  "%%s4 = tt.get_program_id x : i32\n"
                  "%%zero = arith.constant 0 : i32\n%%one = arith.constant 1 : i32\n",
                  pointer, pointer);

    struct term from = random_pointers(generator, "in", pointer, bits);
    struct term mask = random_mask(generator, (int)pick(generator, 0, 2));
    struct term other = random_index(generator, bits, (int)pick(generator, 0, 2));
    struct term values = write_op(generator, bits, "tt.load %%%d, %%%d, %%%d : %s", from.id,
                                  mask.id, other.id, tile_of(&generator->shape, pointer));

    struct term to = random_pointers(generator, "out", pointer, bits);
    mask = random_mask(generator, (int)pick(generator, 0, 1));
    if (pick(generator, 0, 2))
        buffer_printf(&generator->ir, "tt.store %%%d, %%%d, %%%d : %s\n", to.id, values.id, mask.id,
                      tile_of(&generator->shape, pointer));
    else
        write_op(generator, bits,
                 "tt.atomic_rmw add, relaxed, gpu, %%%d, %%%d, %%%d : (%s, %s, %s) -> %s", to.id,
                 values.id, mask.id, tile_of(&generator->shape, pointer), integers(generator, bits),
                 integers(generator, 1), integers(generator, bits));
    buffer_puts(&generator->ir, "tt.return\n}\n");
}

struct result {
    unsigned char memory[TENSOR_BYTES];
    struct buffer messages;
    enum status status;
    size_t symbolic_instructions;
};

static void run_one_way(const char *ir, uint64_t seed, bool general_paths_only,
                        struct result *result)
{
    static const int32_t extremes[] = {INT32_MAX, INT32_MIN, INT32_MAX - 5, 1 << 30,
                                       1 << 16,   127,       -128,          4000};
    static unsigned char in[TENSOR_BYTES];
    struct rig rig = {.settings.threads = 1};

    for (size_t i = 0; i < sizeof in; i++)
        in[i] = (unsigned char)(i * 2654435761U >> 13);
    ck_assert_msg(rig_try_compile(&rig, ir, general_paths_only) == STATUS_OK, "%s",
                  rig.error.message);
    rig_tensor(&rig, in, sizeof in);
    rig_tensor(&rig, result->memory, sizeof result->memory);
    for (int i = 0; i < SCALARS; i++)
        rig_scalar(&rig, next_random(&seed) % 3
                             ? random_between(&seed, -3, 20)
                             : extremes[next_random(&seed) % COUNT_OF(extremes)]);

    result->status = rig_try_run(&rig, 3);
    /* The access must be the same; its explanation draws on the analysis. */
    if (result->status != STATUS_OK)
        buffer_append(&result->messages, rig.error.message,
                      (size_t)(strstr(rig.error.message, ", which") - rig.error.message));
    for (size_t i = 0; i < rig.report.finding_count; i++)
        buffer_puts(&result->messages, rig.report.findings[i].message);
    result->symbolic_instructions = rig_count_instructions(&rig, CODE_INDEX_ADD) +
                                    rig_count_instructions(&rig, CODE_INDEX_COMPARE);
    rig_release(&rig);
}

START_TEST(fast_and_general_paths_agree)
{
    static const unsigned char untouched[TENSOR_BYTES];
    size_t wrote = 0, faulted = 0, analysed = 0;

    for (uint64_t kernel = 0; kernel < KERNELS_PER_BATCH; kernel++) {
        uint64_t seed = (uint64_t)_i * KERNELS_PER_BATCH + kernel;
        struct generator generator = {.state = seed};
        struct result fast = {0}, general = {0};

        generate(&generator);
        run_one_way(buffer_text(&generator.ir), seed, false, &fast);
        run_one_way(buffer_text(&generator.ir), seed, true, &general);
        assert_paths_agree(&generator, seed, buffer_text(&fast.messages),
                           buffer_text(&general.messages),
                           memcmp(fast.memory, general.memory, TENSOR_BYTES) == 0);
        ck_assert_uint_eq(general.symbolic_instructions, 0);
        analysed += fast.symbolic_instructions > 0;
        wrote += memcmp(fast.memory, untouched, TENSOR_BYTES) != 0;
        faulted += fast.status == STATUS_BAD_ADDRESS;
        buffer_release(&generator.ir);
        buffer_release(&fast.messages);
        buffer_release(&general.messages);
    }

    /* The comparison means something only if the kernels do all of these. */
    ck_assert_uint_gt(analysed, KERNELS_PER_BATCH / 2);
    ck_assert_uint_gt(wrote, KERNELS_PER_BATCH / 3);
    ck_assert_uint_gt(faulted, KERNELS_PER_BATCH / 20);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fast and general paths");

    tcase_add_loop_test(add_test_case(suite, "random"), fast_and_general_paths_agree, 0, BATCHES);
    return suite;
}
