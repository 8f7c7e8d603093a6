/* The loop of a pipeline, and the stages that take values into it and out of it. */
#include "exec/kernels/stage.h"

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

/* These are too few bytes to stream. */
static void store_I1(STAGE_PARAMS)
{
    unaligned_vector *block = BLOCK_OF(out);

    block[0] = pack_booleans(v0, v1, v2, v3);
    block[1] = pack_booleans(v4, v5, v6, v7);
    NEXT(KEPT, _);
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

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));

#define AS_FLOATS(k, unused) (floats) v##k
#define UNROLLED _Pragma("GCC unroll 8")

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
#define BY_TYPE(verb) \
    {[DTYPE_I1] = FORM(verb##_I1), [DTYPE_I32] = FORM(verb##_I32), [DTYPE_F32] = FORM(verb##_I32), \
     [DTYPE_F16] = FORM(verb##_HALVES), [DTYPE_BF16] = FORM(verb##_HALVES)}
#define F32_LOAD(KIND, unused) [OPERAND_##KIND] = FORM(load_##KIND),

const struct pipeline_kernels VARIANT(pipeline) = {
    .block_lanes = BLOCK_LANES,
    .ops = VARIANT(op_stages),
    .loads = BY_TYPE(load),
    .stores = BY_TYPE(store),
    .f32_loads = {F32_OPERAND_KINDS(F32_LOAD, _)},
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
