/*
 * A property test. Random runs of loads, elementwise ops, reductions and stores, all in one tensor
 * and often on top of each other, must leave the same memory strip by strip as op by op.
 */
#include <stdio.h>

#include "tests/engine/statements.h"

enum {
    BATCHES = 4,
    KERNELS_PER_BATCH = 150,
    TENSOR_BYTES = 1 << 17,
};

/* Rows that are packed, apart, on top of each other or all the same; rarely, a scatter. */
static struct term random_offsets(struct generator *generator)
{
    const struct shape *shape = &generator->shape;
    int64_t stride = pick(generator, 0, 9) ? 1 : pick(generator, 0, 2);
    struct term offsets =
        write_op(generator, 32, "tt.splat %%program : i32 -> %s", integers(generator, 32));

    for (unsigned axis = shape->rank; axis--;) {
        struct term steps = binary(generator, "muli", range_along(generator, axis),
                                   constant(generator, 32, stride));
        int64_t choices[] = {0, 1, stride * shape->extent[axis] + 8};
        offsets = binary(generator, "addi", offsets, steps);
        stride =
            pick(generator, 0, 2) ? stride * shape->extent[axis] : choices[pick(generator, 0, 2)];
    }
    return pick(generator, 0, 11) ? offsets
                                  : binary(generator, "xori", offsets, constant(generator, 32, 5));
}

struct destination {
    struct term pointers, mask;
    const char *type;
};

static struct destination random_target(struct scope *scope, int bits)
{
    static const int starts[] = {0, 0, 0, 8, 4096, 32768, 32768, 65536};
    struct generator *generator = scope->generator;
    unsigned axis = (unsigned)pick(generator, 0, generator->shape.rank - 1);
    struct destination place;
    char pointer[32];

    sprintf(pointer, "!tt.ptr<i%d>", bits);
    struct term start = constant(generator, 32, starts[pick(generator, 0, 7)] / (bits / 8));
    struct term offsets = binary(generator, "addi", random_offsets(generator), start);
    struct term limit =
        constant(generator, 32, pick(generator, 0, 4) ? 10000 : generator->shape.extent[axis] - 1);
    struct term lanes = pick(generator, 0, 9) ? range_along(generator, axis) : any_term(scope, 32);
    place.mask = write_op(generator, 1, "arith.cmpi slt, %%%d, %%%d : %s", lanes.id, limit.id,
                          integers(generator, 32));

    struct term base = write_op(generator, 0, "tt.bitcast %%tensor : !tt.ptr<f32> -> %s", pointer);
    place.type = tile_of(&generator->shape, pointer);
    base = write_op(generator, 0, "tt.splat %%%d : %s -> %s", base.id, pointer, place.type);
    place.pointers = write_op(generator, 0, "tt.addptr %%%d, %%%d : %s, %s", base.id, offsets.id,
                              place.type, integers(generator, 32));
    return place;
}

static void write_load(struct scope *scope, int bits)
{
    struct term other = constant(scope->generator, bits, 7);
    struct destination from = random_target(scope, bits);

    add_term(scope, write_op(scope->generator, bits, "tt.load %%%d, %%%d, %%%d : %s",
                             from.pointers.id, from.mask.id, other.id, from.type));
}

static void write_store(struct scope *scope, int bits)
{
    struct term values = any_term(scope, bits);
    struct destination to = random_target(scope, bits);

    buffer_printf(&scope->generator->ir, "tt.store %%%d, %%%d, %%%d : %s\n", to.pointers.id,
                  values.id, to.mask.id, to.type);
}

static void write_statements(struct scope *scope, int64_t count, bool may_loop);

static void write_loop(struct scope *scope, int bits)
{
    struct generator *generator = scope->generator;
    struct term first = any_term(scope, bits), carried = {generator->next_value++, bits};
    struct scope body = *scope;
    struct term result = write_op(
        generator, bits,
        "scf.for %%trip = %%zero to %%three step %%one iter_args(%%%d = %%%d) -> (%s) : i32 {",
        carried.id, first.id, integers(generator, bits));

    add_term(&body, carried);
    write_statements(&body, pick(generator, 1, 6), false);
    struct term next = binary(generator, "addi", any_term(&body, bits), carried);
    write_statements(&body, pick(generator, 0, 2), false);
    buffer_printf(&generator->ir, "scf.yield %%%d : %s\n}\n", next.id, integers(generator, bits));
    add_term(scope, result);
}

static void write_statements(struct scope *scope, int64_t count, bool may_loop)
{
    static statement_writer *const writers[] = {
        write_loop,       write_reduction,  write_select,     write_arithmetic,
        write_arithmetic, write_arithmetic, write_arithmetic, write_load,
        write_load,       write_load,       write_store,      write_store};

    while (count--)
        writers[pick(scope->generator, !may_loop, COUNT_OF(writers) - 1)](
            scope, random_width(scope->generator));
}

static void generate(struct generator *generator)
{
    static const struct shape shapes[] = {
        {1, {64}},       {1, {512}},    {1, {1100}},     {2, {4, 16}}, {2, {40, 24}},
        {2, {2, 600}},   {2, {300, 2}}, {2, {1, 70}},    {2, {70, 1}}, {3, {2, 9, 32}},
        {3, {5, 2, 60}}, {2, {3, 256}}, {3, {4, 16, 16}}};
    struct scope scope = {.generator = generator};

    generator->shape = shapes[pick(generator, 0, COUNT_OF(shapes) - 1)];
    buffer_puts(&generator->ir, "tt.func public @random(%tensor: !tt.ptr<f32>) {\n"
                                "%program = tt.get_program_id x : i32\n"
                                "%zero = arith.constant 0 : i32\n%one = arith.constant 1 : i32\n"
                                "%three = arith.constant 3 : i32\n");
    add_term(&scope, range_along(generator, 0));
    write_load(&scope, random_width(generator));
    write_statements(&scope, pick(generator, 0, 4) ? pick(generator, 1, 12) : 60, true);
    write_store(&scope, random_width(generator));
    buffer_puts(&generator->ir, "tt.return\n}\n");
}

/* Returns the number of chains. */
static size_t run_one_way(const char *ir, bool general_paths_only, uint64_t *memory)
{
    struct rig rig = {.settings.threads = 1};
    uint64_t state = 1;
    size_t chains = 0;

    for (size_t i = 0; i < TENSOR_BYTES / sizeof *memory; i++)
        memory[i] = next_random(&state);
    rig_option(&rig, "allow_races=true");
    rig_option(&rig, "silence=data-race");
    ck_assert_msg(rig_try_compile(&rig, ir, general_paths_only) == STATUS_OK, "%s",
                  rig.error.message);
    rig_tensor(&rig, memory, TENSOR_BYTES);
    rig_run(&rig, 2);

    struct blob blob = rig_blob(&rig);
    for (size_t i = 0; i < blob.header.instruction_count; i++)
        chains += (blob.code[i].traits & STARTS_CHAIN) != 0;
    rig_release(&rig);
    return chains;
}

START_TEST(chains_and_single_ops_agree)
{
    static uint64_t chained[TENSOR_BYTES / sizeof(uint64_t)], single[COUNT_OF(chained)];
    size_t chains = 0;

    for (uint64_t kernel = 0; kernel < KERNELS_PER_BATCH; kernel++) {
        uint64_t seed = (uint64_t)_i * KERNELS_PER_BATCH + kernel;
        struct generator generator = {.state = seed};

        generate(&generator);
        chains += run_one_way(buffer_text(&generator.ir), false, chained);
        ck_assert_uint_eq(run_one_way(buffer_text(&generator.ir), true, single), 0);
        assert_paths_agree(&generator, seed, "", "", memcmp(chained, single, sizeof single) == 0);
        buffer_release(&generator.ir);
    }
    ck_assert_uint_gt(chains, KERNELS_PER_BATCH);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("chains");

    tcase_add_loop_test(add_test_case(suite, "random"), chains_and_single_ops_agree, 0, BATCHES);
    return suite;
}
