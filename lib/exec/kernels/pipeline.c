/* The loop of a pipeline, and the stages that take values into it and out of it. */
#include "exec/kernels/arithmetic.h"
#include "exec/kernels/stage.h"

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));

#define AS_FLOATS(k, unused) (floats) v##k
#define UNROLLED _Pragma("GCC unroll 8")

#define WRITE_I32(k, block) (((unaligned_vector *)(block))[k] = v##k)
#define WRITE_HALVES(k, block) (((halves *)(block))[k] = lower_half(v##k))
#define STREAM_I32(k, block) stream_vector((vector *)(block) + (k), v##k)
#define STREAM_HALVES(k, block) stream_halves((halves *)(block) + (k), lower_half(v##k))

#define DEFINE_LOAD(T)                       \
    static void load_##T(STAGE_PARAMS)       \
    {                                        \
        const void *block = BLOCK_OF(in[0]); \
        DROP_ACCUMULATOR();                  \
        NEXT(READ_##T, block);               \
    }
#define DEFINE_STORE(T)                             \
    static void store_##T(STAGE_PARAMS)             \
    {                                               \
        void *block = BLOCK_OF(out);                \
        if (ports->is_streamed[stage->out.port])    \
            (void)(EACH_VECTOR(STREAM_##T, block)); \
        else                                        \
            (void)(EACH_VECTOR(WRITE_##T, block));  \
        NEXT(KEPT, _);                              \
    }

DEFINE_LOAD(I32)
DEFINE_LOAD(HALVES)
DEFINE_LOAD(I1)
DEFINE_STORE(I32)
DEFINE_STORE(HALVES)

/* Also for i1. These are too few bytes to stream. */
static void store_bytes(STAGE_PARAMS)
{
    unaligned_vector *block = BLOCK_OF(out);

    block[0] = pack_bytes(v0 & UINT8_MAX, v1 & UINT8_MAX, v2 & UINT8_MAX, v3 & UINT8_MAX);
    block[1] = pack_bytes(v4 & UINT8_MAX, v5 & UINT8_MAX, v6 & UINT8_MAX, v7 & UINT8_MAX);
    NEXT(KEPT, _);
}

#ifdef f32_to_f16
#define WRITE_AS_F16(k, block) (((halves *)(block))[k] = f32_to_f16(v##k))
#define STREAM_AS_F16(k, block) stream_halves((halves *)(block) + (k), f32_to_f16(v##k))
DEFINE_STORE(AS_F16)
#endif

/* As F32_to_bf16() does for a number. */
#define ROUNDED(k) ((v##k + INT16_MAX + (v##k >> 16 & 1)) >> 16)

static void store_numbers_as_bf16(STAGE_PARAMS)
{
    const vector packed[] = {
        pack_halves(ROUNDED(0), ROUNDED(1)), pack_halves(ROUNDED(2), ROUNDED(3)),
        pack_halves(ROUNDED(4), ROUNDED(5)), pack_halves(ROUNDED(6), ROUNDED(7))};
    unaligned_vector *block = BLOCK_OF(out);

    if (ports->is_streamed[stage->out.port]) {
        UNROLLED for (size_t k = 0; k < COUNT_OF(packed); k++) stream_vector(block + k, packed[k]);
    } else {
        UNROLLED for (size_t k = 0; k < COUNT_OF(packed); k++) block[k] = packed[k];
    }
    NEXT(CLEARED, _);
}

ALWAYS_INLINE vector is_nan(floats values)
{
    return (vector)(values != values); /* NOLINT(misc-redundant-expression) */
}

#define WITH_ONE_NAN(k, unused) chosen(is_nan((floats)v##k), (BF16_NAN << 16) + (vector){0}, v##k)

static __attribute__((noinline)) void store_nans_as_bf16(STAGE_PARAMS)
{
    store_numbers_as_bf16(stage, ports, lane, EACH_VECTOR(WITH_ONE_NAN, _));
}

/* Most blocks have no NaN, and one shows in their sum. */
static void store_AS_BF16(STAGE_PARAMS)
{
    const floats all[] = {EACH_VECTOR(AS_FLOATS, _)};
    const floats sum =
        ((all[0] + all[1]) + (all[2] + all[3])) + ((all[4] + all[5]) + (all[6] + all[7]));

    if (has_any_lane(is_nan(sum)))
        store_nans_as_bf16(stage, ports, lane, EACH_VECTOR(KEPT, _));
    else
        store_numbers_as_bf16(stage, ports, lane, EACH_VECTOR(KEPT, _));
}

static void copy(STAGE_PARAMS)
{
    const unaligned_vector *from = BLOCK_OF(in[0]);
    unaligned_vector *to = BLOCK_OF(out);
    const size_t count = stage->size * (BLOCK_LANES / VECTOR_BYTES);

    if (ports->is_streamed[stage->out.port]) {
        for (size_t i = 0; i < count; i++)
            stream_vector(to + i, from[i]);
    } else {
        for (size_t i = 0; i < count; i++)
            to[i] = from[i];
    }
    NEXT(KEPT, _);
}

static void call(STAGE_PARAMS)
{
    DROP_ACCUMULATOR();
    stage->kernel(BLOCK_OF(out), BLOCK_OF(in[0]), BLOCK_OF(in[1]), BLOCK_OF(in[2]), BLOCK_LANES,
                  stage->fixed);
    NEXT(CLEARED, _);
}

static void end(STAGE_PARAMS)
{
    (void)stage, (void)ports, (void)lane;
    DROP_ACCUMULATOR();
}

#define DEFINE_F32_LOAD(KIND, unused)     \
    static void load_##KIND(STAGE_PARAMS) \
    {                                     \
        OPEN_##KIND(F32, block, in[0]);   \
        DROP_ACCUMULATOR();               \
        NEXT(KIND, F32, block);           \
    }

F32_OPERAND_KINDS(DEFINE_F32_LOAD, _)

#define ALTERNATE(k, block, first) \
    unmixed(mixed_alternates(READ_I32(2 * (k), block), READ_I32(2 * (k) + 1, block), first))
#define DEFINE_ALTERNATE_LOAD(name, first)   \
    static void name(STAGE_PARAMS)           \
    {                                        \
        const void *block = BLOCK_OF(in[0]); \
        DROP_ACCUMULATOR();                  \
        NEXT(ALTERNATE, block, first);       \
    }

DEFINE_ALTERNATE_LOAD(load_evens, 0)
DEFINE_ALTERNATE_LOAD(load_odds, 1)

/*
 * Adds the block to the totals, `count` vectors at a time, and leaves them at the start of `block`
 * too. Returns true after their last row.
 */
ALWAYS_INLINE bool add_to_totals(struct running_sum *sum, floats *block, size_t count)
{
    floats *totals = (floats *)(sum->totals + sum->column);

    if (sum->done >= sum->width) {
        UNROLLED for (size_t k = 0; k < count; k++) block[k] += totals[k];
    }
    UNROLLED for (size_t k = count; k < BLOCK_VECTORS; k++) block[k % count] += block[k];
    UNROLLED for (size_t k = 0; k < count; k++) totals[k] = block[k];

    if (count == BLOCK_VECTORS)
        sum->column = sum->column + BLOCK_LANES < sum->width ? sum->column + BLOCK_LANES : 0;
    sum->done = sum->done + BLOCK_LANES < sum->period ? sum->done + BLOCK_LANES : 0;
    return sum->done == 0;
}

#define DEFINE_COLUMN_SUM(count)                               \
    static void sum_##count##_vectors_of_columns(STAGE_PARAMS) \
    {                                                          \
        floats block[] = {EACH_VECTOR(AS_FLOATS, _)};          \
        if (add_to_totals(ports->sum, block, count))           \
            ports->sum->totals += ports->sum->width;           \
        NEXT(KEPT, _);                                         \
    }

DEFINE_COLUMN_SUM(1)
DEFINE_COLUMN_SUM(2)
DEFINE_COLUMN_SUM(4)
DEFINE_COLUMN_SUM(8)

/* In the order of lines.c: into LINE_PARTIALS columns, which then fold twice. */
static void sum_lines(STAGE_PARAMS)
{
    const size_t few = FEW_LINE_PARTIALS / VECTOR_LANES, many = LINE_PARTIALS / VECTOR_LANES;
    floats block[] = {EACH_VECTOR(AS_FLOATS, _)}, *totals = (floats *)ports->sum->totals;

    if (add_to_totals(ports->sum, block, MIN_OF(many, BLOCK_VECTORS))) {
        const floats *all = many <= BLOCK_VECTORS ? block : totals;

        UNROLLED for (size_t k = 0; k < few; k++) totals[k] =
            (all[k] + all[k + 2 * few]) + (all[k + few] + all[k + 3 * few]);
        ports->sum->totals += FEW_LINE_PARTIALS;
    }
    NEXT(KEPT, _);
}

static void square(STAGE_PARAMS)
{
#define SQUARED(k, unused) (vector)((floats)v##k * (floats)v##k)
    NEXT(SQUARED, _);
}

static void run(const struct stage *stages, struct ports *ports, const struct block_rows *shared,
                struct lookahead *lookahead, size_t lines)
{
    const struct block_rows rows = *shared;

    for (size_t row = 1;; row++) {
        for (size_t lane = 0; lane < rows.lanes; lane += BLOCK_LANES) {
            lookahead_fetch(lookahead, lines);
            ((vector_stage *)stages->run)(stages, ports, lane, EACH_VECTOR(CLEARED, _));
        }
        if (row == rows.count)
            return;
        _Pragma("GCC unroll 1") for (size_t i = 0; i < rows.step_count; i++)
            ports->at[rows.steps[i].port] += rows.steps[i].bytes;
        ports->first_lane += rows.lanes;
    }
}

/* clang-format off */
#define BY_TYPE(verb, of_i1) \
    {[DTYPE_I1] = FORM(of_i1), [DTYPE_I32] = FORM(verb##_I32), [DTYPE_F32] = FORM(verb##_I32), \
     [DTYPE_F16] = FORM(verb##_HALVES), [DTYPE_BF16] = FORM(verb##_HALVES)}
#define F32_LOAD(KIND, unused) [OPERAND_##KIND] = FORM(load_##KIND),

const struct pipeline_kernels VARIANT(pipeline) = {
    .block_lanes = BLOCK_LANES,
    .ops = VARIANT(op_stages),
    .loads = BY_TYPE(load, load_I1),
    .stores = BY_TYPE(store, store_bytes),
    .f32_loads = {F32_OPERAND_KINDS(F32_LOAD, _)},
    .narrowing_stores = {
        [DTYPE_I8] = FORM(store_bytes),
        [DTYPE_BF16] = FORM(store_AS_BF16),
#ifdef f32_to_f16
        [DTYPE_F16] = FORM(store_AS_F16),
#endif
    },
    .alternate_loads = {FORM(load_evens), FORM(load_odds)},
    .square = FORM(square),
    .line_sum = FORM(sum_lines),
    .column_sums = {FORM(sum_8_vectors_of_columns), FORM(sum_4_vectors_of_columns),
                    FORM(sum_2_vectors_of_columns), FORM(sum_1_vectors_of_columns)},
    .copy = FORM(copy),
    .call = FORM(call),
    .end = FORM(end),
    .run = run,
};
/* clang-format on */
