/* Every stage of a pipeline, in every instruction set that this CPU has, against its map kernel. */
#include <math.h>
#include <stdlib.h>

#include "ir/mathlib.h"
#include "tests/engine/variants.h"

enum {
    LANES = 512,
    TRIALS = 6,
    RESULT_PORT = KERNEL_OPERANDS,
    LINK = 5,
};

static uint64_t state = 4;

/* Stages have quick ways for blocks that hold nothing unusual. */
static uint64_t plain_element(enum dtype dtype)
{
    if (dtype_is_float(dtype))
        return dtype_from_double(dtype, (double)random_between(&state, -300, 300) / 8);
    return dtype_wrap(dtype, next_random(&state) % MOST_EXACT_IN_F32 >> next_random(&state) % 24);
}

static struct stage_operand port_of(size_t port, enum dtype dtype, bool is_fixed)
{
    return (struct stage_operand){(uint8_t)port, is_fixed ? 0 : (uint8_t)dtype_size(dtype)};
}

struct trial {
    const struct kernels *kernels;
    struct lane_op op;
    size_t arity, held; /* that operand is in the accumulator */
    unsigned fixed;     /* as a map kernel takes it */
    char *in[KERNEL_OPERANDS];
};

/* Returns the bits of the links that have divided a wide dividend. */
static uint64_t run_stage(const struct trial *trial, stage_function *form, char *out)
{
    const struct pipeline_kernels *pipeline = trial->kernels->pipeline;
    const enum dtype *types = trial->op.operands;
    struct reciprocal reciprocals[LINK + 1] = {0};
    uint64_t wide_divisions = 0;
    struct ports ports = {.wide_divisions = &wide_divisions, .reciprocals = reciprocals};
    struct stage stages[] = {
        {pipeline->loads[types[trial->held]],
         .in = {port_of(trial->held, types[trial->held], false)}},
        {form, .link = LINK, .kernel = find_map_kernel(trial->kernels, &trial->op, trial->arity)},
        {pipeline->stores[trial->op.result], .out = port_of(RESULT_PORT, trial->op.result, false)},
        {.run = pipeline->end},
    };

    for (size_t i = 0, others = 0; i < trial->arity; i++) {
        ports.at[i] = (unsigned char *)trial->in[i];
        if (i != trial->held)
            stages[1].in[others++] = port_of(i, types[i], trial->fixed >> i & 1);
    }
    ports.at[RESULT_PORT] = (unsigned char *)out;
    pipeline->run(stages, &ports, &(struct block_rows){.count = 1, .lanes = LANES},
                  &(struct lookahead){0}, 0);
    return wide_divisions;
}

/* Of two NaNs, either may come out. */
static bool are_same(enum dtype dtype, uint64_t a, uint64_t b)
{
    return a == b || (dtype_is_float(dtype) && isnan(dtype_to_double(dtype, a)) &&
                      isnan(dtype_to_double(dtype, b)));
}

static void check_form(struct trial *trial, stage_function *form, uint64_t (*element)(enum dtype))
{
    const enum dtype result = trial->op.result;
    char *got = new_tile(result, LANES, element), *wanted = new_tile(result, LANES, element);

    for (size_t i = 0; i < KERNEL_OPERANDS; i++)
        trial->in[i] = new_tile(trial->op.operands[i], trial->fixed >> i & 1 ? 1 : LANES, element);
    find_map_kernel(trial->kernels, &trial->op, trial->arity)(wanted, trial->in[0], trial->in[1],
                                                              trial->in[2], LANES, trial->fixed);

    const bool is_division = trial->op.opcode == OP_DIVSI || trial->op.opcode == OP_REMSI;
    const bool is_wide = is_division && element == random_element;
    ck_assert_uint_eq(run_stage(trial, form, got), (uint64_t)is_wide << LINK);
    for (size_t i = 0; i < LANES; i++) {
        if (!are_same(result, element_of(result, got, i), element_of(result, wanted, i)))
            ck_abort_msg("%s: %s (%d) of %s, operand %zu held, fixed %u", trial->kernels->name,
                         op_table[trial->op.opcode].name, (int)trial->op.variant,
                         dtype_name(trial->op.operands[1]), trial->held, trial->fixed);
    }
    for (size_t i = 0; i < KERNEL_OPERANDS; i++)
        free(trial->in[i]);
    free(got);
    free(wanted);
}

START_TEST(stages_match_their_map_kernels)
{
    const struct kernels *kernels = kernels_named(isas[_i]);
    size_t checked = 0;

    for (const struct stage_row *row = kernels->pipeline->ops; row->opcode != OP_MODULE; row++) {
        struct trial trial = {
            kernels, {row->opcode, row->variant, {row->from, row->from, row->from}, row->to},
            0,       0,
            0,       {0}};

        trial.op.operands[0] = row->opcode == OP_SELECT ? DTYPE_I1 : row->from;
        trial.arity = strcspn(row->opcode == OP_HOST_MATH ? mathlib_signature(row->variant)
                                                          : op_table[row->opcode].signature,
                              ">");
        for (trial.held = 0; trial.held < trial.arity; trial.held++) {
            for (unsigned others = 0; others < 1U << (trial.arity - 1); others++) {
                const unsigned below = others & ((1U << trial.held) - 1);
                stage_function *form = row->forms[trial.held][others];

                trial.fixed = below | (others - below) << 1;
                for (int i = 0; form && i < TRIALS; i++, checked++)
                    check_form(&trial, form, i % 2 ? plain_element : random_element);
            }
        }
    }
    ck_assert_uint_gt(checked, 100 * TRIALS);
}
END_TEST

/* A factor that is too small fails at a multiple of the divisor, and too large just before one. */
START_TEST(quick_quotients_are_exact_up_to_their_limit)
{
    int32_t dividends[LANES], quotients[LANES], divisor;
    struct trial trial = {kernels_named(isas[_i]),
                          {OP_DIVSI, 0, {DTYPE_I32, DTYPE_I32}, DTYPE_I32},
                          .arity = 2,
                          .fixed = 2,
                          .in = {(char *)dividends, (char *)&divisor}};
    stage_function *form = find_stage_row(trial.kernels, &trial.op)->forms[0][1];

    for (divisor = 2; divisor < INT32_MAX / 2; divisor += 1 + divisor / 300) {
        for (int32_t i = 0; i < LANES; i++) {
            const int64_t multiple = ((MOST_EXACT_IN_F32 - 1) / divisor - i / 2) * (int64_t)divisor;
            dividends[i] = multiple > 0 ? (int32_t)multiple - i % 2 : MOST_EXACT_IN_F32 - 1;
        }
        run_stage(&trial, form, (char *)quotients);
        for (size_t i = 0; i < LANES; i++) {
            if (quotients[i] != dividends[i] / divisor)
                ck_abort_msg("%d / %d gave %d", dividends[i], divisor, quotients[i]);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("stages");
    TCase *variants = add_test_case(suite, "variants");

    tcase_add_loop_test(variants, stages_match_their_map_kernels, 0, count_supported_isas());
    tcase_add_loop_test(variants, quick_quotients_are_exact_up_to_their_limit, 0,
                        count_supported_isas());
    return suite;
}
