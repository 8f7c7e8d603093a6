#include "chip/costs.h"

#include <math.h>

#include "base/checked.h"
#include "base/dtype.h"

enum {
    REPEAT_BYTES = 256, /* what a vector instruction handles at a time */
    FRACTAL_SIDE = 16,
    RUNS_UNDER_WAY = 64, /* of one transfer at a time */
};

static uint32_t whole_cycles(double cycles)
{
    return cycles < UINT32_MAX ? (uint32_t)(cycles + 0.5) : UINT32_MAX;
}

static double bytes_of(const struct action *action)
{
    return (double)action->elements * dtype_bits(action->dtype) / 8;
}

static double path_gbps(const struct timing *timing, const struct action *action)
{
    if (action->work == WORK_MOVE)
        return action->control.pipe == PIPE_MTE1 ? timing->l1_to_l0_gbps : timing->on_chip_gbps;
    if (action->control.pipe == PIPE_MTE2)
        return action->control.half == HALF_CUBE ? timing->gm_to_l1_gbps : timing->gm_to_ub_gbps;
    return action->control.half == HALF_CUBE ? timing->l0c_to_gm_gbps : timing->ub_to_gm_gbps;
}

/* A step takes 32 bytes along K, but half as many at the full precision of f32. */
double cube_steps(const struct action *action)
{
    double depth = 8.0 * TRANSFER_BLOCK_BYTES / dtype_bits(action->dtype) /
                   (action->dtype == DTYPE_F32 ? 2 : 1);

    return (double)action->elements / (FRACTAL_SIDE * FRACTAL_SIDE * depth);
}

static double repeats_of(const struct action *action, double bytes)
{
    return fmax(action->instructions, ceil(bytes / REPEAT_BYTES));
}

/* In the unit that the kind of work has its cost in. */
static double amount_of(const struct action *action)
{
    switch (action->work) {
    case WORK_SCALAR:
    case WORK_SCALAR_ACCESS:
    case WORK_SCALAR_LOOP:
        return (double)action->elements;
    case WORK_MATRIX:
        return cube_steps(action);
    case WORK_DIVIDE: /* these take no more lanes of a narrow type than of f32 */
    case WORK_EXPONENTIAL:
    case WORK_CAST:
    case WORK_GATHER:
    case WORK_SORT:
        return repeats_of(action, fmax(bytes_of(action), (double)action->elements * sizeof(float)));
    default:
        return repeats_of(action, bytes_of(action));
    }
}

/* The library folds a tile in half, an instruction at a time. */
static double folding_cycles(const struct timing *timing, double folds)
{
    return timing->work[WORK_BINARY].start_up * log2(fmax(folds, 1));
}

/*
 * Rows of floats shrink to an element for each block, until each fits a repeat. That takes f16 as
 * long as a whole repeat's reduction, which then ends each row.
 */
static double float_row_cycles(const struct timing *timing, const struct action *action)
{
    uint64_t rows = MAX_OF(action->extent, 1);
    uint64_t shrinkage = 8 * TRANSFER_BLOCK_BYTES / dtype_bits(action->dtype);
    double each =
        action->dtype == DTYPE_F32 ? timing->reduce_block_cycles : timing->reduce_row_cycles;
    double cycles = timing->reduce_row_cycles * (double)rows;

    for (uint64_t bytes = (uint64_t)bytes_of(action); bytes > rows * REPEAT_BYTES;
         bytes /= shrinkage)
        cycles +=
            timing->work[WORK_REDUCE_LAST].start_up + each * ceil((double)bytes / REPEAT_BYTES);
    return cycles;
}

/* Beyond the start of its instructions. */
static double working_cycles(const struct timing *timing, const struct action *action)
{
    double cycles = amount_of(action) * timing->work[action->work].each;
    double results = MAX_OF(action->extent, 1);

    if (action->cause == CAUSE_INTEGER_ROUTINE)
        return cycles + (double)action->elements * timing->remainder_cycles;
    if (action->work == WORK_REDUCE_LAST && dtype_is_float(action->dtype))
        return float_row_cycles(timing, action);
    if (action->work == WORK_REDUCE_LAST || action->work == WORK_REDUCE_INDEX)
        return cycles + folding_cycles(timing, bytes_of(action) / REPEAT_BYTES / results) +
               timing->reduce_row_cycles * results;
    if (action->work == WORK_REDUCE)
        return cycles + folding_cycles(timing, (double)action->elements / results / 2);
    return cycles;
}

static void cost_work(const struct timing *timing, struct operation *operation)
{
    const struct action *action = &operation->action;
    const struct work_cost *cost = &timing->work[action->work];
    double cycles = action->instructions * cost->start_up;

    if (action->work == WORK_TRANSFER || action->work == WORK_MOVE) {
        operation->cycles_per_byte = timing->mhz / (1e3 * path_gbps(timing, action));
        cycles += bytes_of(action) * operation->cycles_per_byte;
    } else {
        cycles += working_cycles(timing, action);
    }
    if (action->work == WORK_TRANSFER || action->control.traits & WRITES_MEMORY)
        operation->latency =
            whole_cycles(action->control.pipe == PIPE_MTE2 ? timing->load_latency_cycles
                                                           : timing->store_latency_cycles);

    double issue =
        action->control.traits & IS_DISCRETE ? timing->discrete_trip_cycles : timing->issue_cycles;
    operation->scalar_cycles = whole_cycles(issue * action->instructions * action->passes);
    operation->cycles = MAX_OF(whole_cycles(cycles * action->passes), operation->scalar_cycles);
}

void cost_operation(const struct schedule_header *header, struct operation *operation)
{
    const struct timing *timing = &header->timing;
    enum work_kind work = operation->action.work;

    /* The library's routines for these go through the scalar unit. */
    operation->follows_vector =
        header->calls_library && (work == WORK_SELECT || work == WORK_REDUCE_LAST);
    if (operation->action.control.kind == ACTION_WORK)
        cost_work(timing, operation);
    else if (operation->action.control.kind == ACTION_NEXT_TRIP)
        operation->scalar_cycles = whole_cycles(timing->trip_cycles);
    else
        operation->scalar_cycles = whole_cycles(timing->issue_cycles);
}

/* Scattered runs meet in a line by chance, as often as their density makes likely. */
static uint64_t scalar_lines_of(uint64_t runs, uint64_t run, uint64_t density)
{
    double in_line = (double)density * SCALAR_LINE_BYTES / LINE_BYTES;

    if (density == 1 || run >= SCALAR_LINE_BYTES)
        return runs * MAX_OF(run / SCALAR_LINE_BYTES, 1);
    return (uint64_t)ceil((double)runs / in_line * -expm1(-in_line));
}

struct traffic traffic_of(struct trace_record record)
{
    uint64_t run = MIN_OF(record.run, record.bytes);

    if (run == 0)
        return (struct traffic){0};

    uint64_t runs = run == record.bytes ? 1 : (record.bytes + run - 1) / run;
    uint64_t short_runs = run < TRANSFER_BLOCK_BYTES ? runs - 1 : 0;
    uint64_t density = MIN_OF(UINT64_C(1) << record.density_log2, runs);
    bool is_unaligned = 1U << record.alignment_log2 < TRANSFER_BLOCK_BYTES;
    return (struct traffic){
        .transfers = 1,
        .runs = runs,
        .bytes = record.bytes,
        .largest = record.bytes,
        .block_bytes = runs * align_up(run, TRANSFER_BLOCK_BYTES),
        .short_runs = short_runs,
        .line_sharers = short_runs * MIN_OF(density, RUNS_UNDER_WAY),
        .unaligned_runs = is_unaligned && run >= TRANSFER_BLOCK_BYTES ? runs : 0,
        .scalar_lines = scalar_lines_of(runs, run, density),
    };
}

/* A transfer handles its runs while their bytes move, so the slower of the two counts. */
static double beyond_bytes(double byte_cycles, double run_cycles)
{
    return soft_maximum(byte_cycles, run_cycles) - byte_cycles;
}

static struct transfer_cost cost_into_l1(const struct timing *timing, const struct traffic *traffic,
                                         double cycles_per_byte)
{
    double bytes = (double)traffic->bytes * cycles_per_byte;

    return (struct transfer_cost){
        .bytes = bytes,
        .fragments = beyond_bytes(bytes, (double)traffic->runs * timing->l1_run_cycles),
        .unaligned = (double)traffic->unaligned_runs * timing->l1_unaligned_run_cycles,
    };
}

/*
 * A run of under a block is a request of its own, and waits for those ahead of it in its line. Each
 * end of an unaligned run is such a request too.
 */
static struct transfer_cost cost_by_runs(const struct timing *timing, const struct traffic *traffic,
                                         double cycles_per_byte)
{
    double long_runs = (double)(traffic->runs - traffic->transfers - traffic->short_runs);
    double request = timing->work[WORK_TRANSFER].start_up;
    double padding = (double)(traffic->block_bytes - traffic->bytes);
    double bytes = (double)traffic->bytes * cycles_per_byte;

    return (struct transfer_cost){
        .bytes = bytes,
        .fragments = beyond_bytes(bytes, long_runs * timing->run_cycles) +
                     padding * cycles_per_byte + (double)traffic->short_runs * request +
                     (double)traffic->line_sharers / RUNS_UNDER_WAY * timing->line_us * timing->mhz,
        .unaligned = 2 * (double)traffic->unaligned_runs * request,
    };
}

struct transfer_cost cost_traffic(const struct timing *timing, const struct operation *operation,
                                  const struct traffic *traffic)
{
    double part = operation->action.control.traits & IS_HALVED ? 0.5 : 1;
    struct transfer_cost cost = fills_l1(&operation->action)
                                    ? cost_into_l1(timing, traffic, operation->cycles_per_byte)
                                    : cost_by_runs(timing, traffic, operation->cycles_per_byte);

    return (struct transfer_cost){
        .start_up = (double)traffic->transfers * timing->work[WORK_TRANSFER].start_up,
        .bytes = part * cost.bytes,
        .fragments = part * cost.fragments,
        .unaligned = part * cost.unaligned,
    };
}

double cost_scalar_misses(const struct timing *timing, const struct action *action,
                          const struct traffic *traffic)
{
    double part = action->control.traits & IS_HALVED ? 0.5 : 1;

    return action->work == WORK_SCALAR_ACCESS && action->control.traits & IS_DISCRETE
               ? part * (double)traffic->scalar_lines * timing->load_latency_cycles
               : 0;
}

double cost_padded_rows(const struct timing *timing, const struct operation *operation,
                        double bytes)
{
    const struct action *action = &operation->action;
    double own_bytes = action->control.traits & IS_HALVED ? bytes / 2 : bytes;

    if (action->work != WORK_TRANSFER || !action->extent)
        return 0;
    return beyond_bytes(own_bytes * operation->cycles_per_byte,
                        fmax(own_bytes / action->extent - 1, 0) * timing->run_cycles);
}

uint32_t cost_access(const struct timing *timing, const struct operation *operation,
                     struct trace_record record)
{
    const struct action *action = &operation->action;
    struct traffic traffic = traffic_of(record);

    if (pads_load(action))
        return record.bytes < action->extent ? operation->cycles : 0;
    if (action->work != WORK_TRANSFER || action->control.traits & IS_DISCRETE)
        return whole_cycles(operation->cycles + cost_scalar_misses(timing, action, &traffic));
    if (record.bytes == 0)
        return whole_cycles(timing->work[WORK_TRANSFER].start_up);

    struct transfer_cost cost = cost_traffic(timing, operation, &traffic);
    cost.fragments = fmax(cost.fragments, cost_padded_rows(timing, operation, record.bytes));
    return whole_cycles(transfer_cycles(cost));
}

double soft_maximum(double a, double b)
{
    return sqrt(sqrt(a * a * a * a + b * b * b * b));
}
