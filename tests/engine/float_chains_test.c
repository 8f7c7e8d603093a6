/*
 * A property test. Random arithmetic on f32, with narrow loads and stores, broadcasts, masks, sums
 * and splits, must give the same bits in a chain as op by op, in every instruction set that this
 * CPU has.
 */
#include <math.h>
#include <stdio.h>

#include "tests/engine/statements.h"
#include "tests/engine/variants.h"

enum {
    KERNELS = 150,
    ELEMENTS = 1 << 14,
    MAX_STORES = 8,
};

static const char *floats(const struct shape *shape)
{
    return shape->rank ? tile_of(shape, "f32") : "f32";
}

/* Into the parameter that is named after its type. Rows are packed, or else have gaps. */
static struct term pointers_into(struct generator *generator, const char *tensor,
                                 const char *element, int64_t start)
{
    const struct shape *shape = &generator->shape;
    struct term offsets = constant(generator, 32, start);
    int64_t stride = 1, gap = shape_count(shape) < ELEMENTS / 4 && pick(generator, 0, 3) == 0;
    char pointer[32];

    for (unsigned axis = shape->rank; axis--; gap = 0) {
        offsets = binary(generator, "addi", offsets,
                         binary(generator, "muli", range_along(generator, axis),
                                constant(generator, 32, stride)));
        stride = stride * shape->extent[axis] + gap;
    }
    sprintf(pointer, "!tt.ptr<%s>", element);

    struct term base = write_op(generator, 0, "tt.splat %%%s : %s -> %s", tensor, pointer,
                                tile_of(shape, pointer));
    return write_op(generator, 0, "tt.addptr %%%d, %%%d : %s, %s", base.id, offsets.id,
                    tile_of(shape, pointer), integers(generator, 32));
}

static struct term load(struct generator *generator)
{
    static const char *const types[] = {"f32", "f16", "bf16"};
    const char *element = types[pick(generator, 0, COUNT_OF(types) - 1)];
    struct term from = pointers_into(generator, element, element, pick(generator, 0, 100));
    char pointer[32];

    sprintf(pointer, "!tt.ptr<%s>", element);
    struct term tile =
        write_op(generator, 32, "tt.load %%%d : %s", from.id, tile_of(&generator->shape, pointer));
    if (element == types[0])
        return tile;
    return write_op(generator, 32, "arith.extf %%%d : %s to %s", tile.id,
                    tile_of(&generator->shape, element), floats(&generator->shape));
}

static struct term spread(struct generator *generator, struct term tile, const struct shape *from)
{
    return write_op(generator, 32, "tt.broadcast %%%d : %s -> %s", tile.id, floats(from),
                    floats(&generator->shape));
}

static struct term load_along_some_axes(struct generator *generator)
{
    const struct shape whole = generator->shape;

    for (unsigned axis = 0; axis < whole.rank; axis++)
        generator->shape.extent[axis] = pick(generator, 0, 1) ? whole.extent[axis] : 1;

    const struct shape part = generator->shape;
    const struct term tile = load(generator);
    generator->shape = whole;
    return spread(generator, tile, &part);
}

static struct term load_one_of_each_pair(struct generator *generator)
{
    const struct shape half = generator->shape;
    const struct shape pairs = generator->shape = shape_insert(&half, half.rank, 2);
    const struct term tile = load(generator);
    const int first = generator->next_value;

    generator->shape = half;
    generator->next_value += 2;
    buffer_printf(&generator->ir, "%%%d, %%%d = tt.split %%%d : %s -> %s\n", first, first + 1,
                  tile.id, floats(&pairs), floats(&half));
    return (struct term){first + (int)pick(generator, 0, 1), 32};
}

/* With a subtraction, the combiner is the kernel's own, and becomes slices. */
static struct term reduce(struct generator *generator, struct term tile)
{
    const unsigned axis = (unsigned)pick(generator, 0, generator->shape.rank - 1);
    const struct shape reduced = shape_without(&generator->shape, axis);
    const struct shape kept = shape_insert(&reduced, axis, 1);

    tile = write_op(generator, 32,
                    "\"tt.reduce\"(%%%d) <{axis = %u : i32}> ({ ^bb0(%%a: f32, %%b: f32): "
                    "%%c = arith.%s %%a, %%b : f32 tt.reduce.return %%c : f32 }) : (%s) -> %s",
                    tile.id, axis, pick(generator, 0, 4) ? "addf" : "subf",
                    floats(&generator->shape), floats(&reduced));
    if (reduced.rank)
        tile = write_op(generator, 32, "tt.expand_dims %%%d {axis = %u : i32} : %s -> %s", tile.id,
                        axis, floats(&reduced), floats(&kept));
    else
        tile = write_op(generator, 32, "tt.splat %%%d : f32 -> %s", tile.id, floats(&kept));
    return spread(generator, tile, &kept);
}

/* Powers of two, with the largest and a subnormal one, and others. */
static struct term number(struct generator *generator)
{
    static const char *const values[] = {"2.0", "-0.25", "0x7F000000", "0x00200000", "3.0", "0.7"};

    return write_op(generator, 32, "arith.constant dense<%s> : %s",
                    values[pick(generator, 0, COUNT_OF(values) - 1)], floats(&generator->shape));
}

static struct term fill_beyond_edge(struct generator *generator, struct term tile)
{
    const unsigned axis = (unsigned)pick(generator, 0, generator->shape.rank - 1);
    const struct term lanes = range_along(generator, axis);
    const struct term edge =
        constant(generator, 32, pick(generator, 0, generator->shape.extent[axis]));
    const struct term inside = write_op(generator, 1, "arith.cmpi slt, %%%d, %%%d : %s", lanes.id,
                                        edge.id, integers(generator, 32));
    const struct term fill = number(generator);

    return write_op(generator, 32, "arith.select %%%d, %%%d, %%%d : %s, %s", inside.id, tile.id,
                    fill.id, integers(generator, 1), floats(&generator->shape));
}

static struct term random_operand(struct scope *scope)
{
    switch (pick(scope->generator, 0, 9)) {
    case 0:
        return load(scope->generator);
    case 1:
        return load_along_some_axes(scope->generator);
    case 2:
        return load_one_of_each_pair(scope->generator);
    case 3:
        return reduce(scope->generator, any_term(scope, 32));
    case 4:
        return number(scope->generator);
    case 5:
        return fill_beyond_edge(scope->generator, any_term(scope, 32));
    default:
        return any_term(scope, 32);
    }
}

/* A NaN's payload would show in f16, so each becomes the same one first. */
static struct term narrow(struct generator *generator, struct term tile, enum dtype dtype)
{
    const struct shape *shape = &generator->shape;

    if (dtype == DTYPE_I8) {
        tile = write_op(generator, 32, "arith.fptosi %%%d : %s to %s", tile.id, floats(shape),
                        integers(generator, 32));
        return write_op(generator, 8, "arith.trunci %%%d : %s to %s", tile.id,
                        integers(generator, 32), integers(generator, 8));
    }
    if (dtype == DTYPE_F16) {
        const struct term nan =
            write_op(generator, 32, "arith.constant dense<0x7FC00000> : %s", floats(shape));
        const struct term is_nan = write_op(generator, 1, "arith.cmpf uno, %%%d, %%%d : %s",
                                            tile.id, tile.id, floats(shape));

        tile = write_op(generator, 32, "arith.select %%%d, %%%d, %%%d : %s, %s", is_nan.id, nan.id,
                        tile.id, integers(generator, 1), floats(shape));
    }
    return write_op(generator, 16, "arith.truncf %%%d : %s to %s", tile.id, floats(shape),
                    tile_of(shape, dtype_name(dtype)));
}

/* Into that part of the output, which is f32 but may be taken for a narrower type. */
static void store(struct generator *generator, struct term tile, int64_t part)
{
    static const enum dtype types[] = {DTYPE_F32, DTYPE_F32, DTYPE_F16, DTYPE_BF16, DTYPE_I8};
    const enum dtype dtype = types[pick(generator, 0, COUNT_OF(types) - 1)];
    const int64_t start = part * ELEMENTS * (int64_t)(sizeof(float) / dtype_size(dtype));
    char pointer[32], tensor[16];

    sprintf(pointer, "!tt.ptr<%s>", dtype_name(dtype));
    sprintf(tensor, "%d",
            write_op(generator, 0, "tt.bitcast %%out : !tt.ptr<f32> -> %s", pointer).id);

    const struct term to = pointers_into(generator, tensor, dtype_name(dtype), start);
    if (dtype != DTYPE_F32)
        tile = narrow(generator, tile, dtype);
    buffer_printf(&generator->ir, "tt.store %%%d, %%%d : %s\n", to.id, tile.id,
                  tile_of(&generator->shape, pointer));
}

static void generate(struct generator *generator)
{
    static const char *const ops[] = {"addf", "subf", "mulf", "divf", "maxnumf"};
    static const struct shape shapes[] = {
        {1, {128}},    {1, {4096}},    {1, {704}},       {2, {16, 16}},    {2, {32, 32}},
        {2, {6, 64}},  {2, {5, 48}},   {2, {3, 128}},    {2, {4, 384}},    {2, {64, 8}},
        {2, {2, 528}}, {2, {128, 16}}, {3, {3, 16, 16}}, {3, {2, 4, 256}}, {3, {8, 2, 32}}};
    struct scope scope = {.generator = generator};

    generator->shape = shapes[pick(generator, 0, COUNT_OF(shapes) - 1)];
    buffer_puts(&generator->ir, "tt.func public @random(%f32: !tt.ptr<f32>, %f16: !tt.ptr<f16>, "
                                "%bf16: !tt.ptr<bf16>, %out: !tt.ptr<f32>) {\n");
    add_term(&scope, load(generator));
    for (int64_t stores = pick(generator, 1, MAX_STORES); stores--;) {
        for (int64_t steps = pick(generator, 1, 4); steps--;) {
            const struct term a = random_operand(&scope), b = random_operand(&scope);

            add_term(&scope, write_op(generator, 32, "arith.%s %%%d, %%%d : %s",
                                      ops[pick(generator, 0, COUNT_OF(ops) - 1)], a.id, b.id,
                                      floats(&generator->shape)));
        }
        store(generator, any_term(&scope, 32), stores);
    }
    buffer_puts(&generator->ir, "tt.return\n}\n");
}

struct census {
    size_t chained_slices, consuming_sums, numbers, nans;
};

static void run_one_way(const char *ir, const char *isa, bool general_paths_only, float *out,
                        struct census *census)
{
    static const enum dtype types[] = {DTYPE_F32, DTYPE_F16, DTYPE_BF16};
    static char in[COUNT_OF(types)][ELEMENTS * sizeof(float)];
    static bool is_filled;
    struct rig rig = {.settings = {.threads = 1, .isa = isa}};
    uint64_t state = 1;

    ck_assert_msg(rig_try_compile(&rig, ir, general_paths_only) == STATUS_OK, "%s",
                  rig.error.message);
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (size_t i = 0; !is_filled && i < ELEMENTS; i++)
            dtype_store(
                types[t], in[t] + i * dtype_size(types[t]),
                dtype_from_double(types[t], (double)random_between(&state, 1, 9999) / 7001));
        rig_tensor(&rig, in[t], sizeof in[t]);
    }
    is_filled = true;
    rig_tensor(&rig, memset(out, 0, MAX_STORES * ELEMENTS * sizeof *out),
               MAX_STORES * ELEMENTS * sizeof *out);
    rig_run(&rig, 1);

    /* The payload of a NaN depends on the order of an op's operands. */
    for (size_t i = 0; i < MAX_STORES * ELEMENTS; i++) {
        census->nans += isnan(out[i]) != 0;
        census->numbers += isnormal(out[i]) != 0;
        out[i] = isnan(out[i]) ? NAN : out[i];
    }

    const struct blob blob = rig_blob(&rig);
    for (const struct code_instruction *code = blob.code + 1;
         code < blob.code + blob.header.instruction_count; code++) {
        census->chained_slices += code->kind == CODE_SLICE && code->traits & IN_CHAIN;
        census->consuming_sums += code[-1].traits & ENDS_CHAIN && code->traits & CONSUMES_OPERAND;
    }
    rig_release(&rig);
}

START_TEST(chains_of_floats_and_single_ops_agree)
{
    static float chained[MAX_STORES * ELEMENTS], single[COUNT_OF(chained)];
    struct census census = {0};

    for (uint64_t kernel = 0; kernel < KERNELS; kernel++) {
        const uint64_t seed = (uint64_t)_i * KERNELS + kernel;
        struct generator generator = {.state = seed};

        generate(&generator);
        run_one_way(buffer_text(&generator.ir), isas[_i], false, chained, &census);
        run_one_way(buffer_text(&generator.ir), isas[_i], true, single, &(struct census){0});
        assert_paths_agree(&generator, seed, "", "",
                           memcmp((char *)chained, (char *)single, sizeof single) == 0);
        buffer_release(&generator.ir);
    }
    ck_assert_uint_gt(census.numbers, 10 * census.nans);
    ck_assert_uint_gt(census.chained_slices, KERNELS / 2);
    ck_assert_uint_gt(census.consuming_sums, KERNELS / 10);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("chains of floats");

    tcase_add_loop_test(add_test_case(suite, "random"), chains_of_floats_and_single_ops_agree, 0,
                        count_supported_isas());
    return suite;
}
