#include "chip/costs.h"

#include <math.h>

#include "base/checked.h"
#include "base/dtype.h"

enum {
    BLOCK_BYTES = 32,   /* the least that a transfer moves */
    REPEAT_BYTES = 256, /* what a vector instruction handles at a time */
    FRACTAL_SIDE = 16,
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
    double depth =
        8.0 * BLOCK_BYTES / dtype_bits(action->dtype) / (action->dtype == DTYPE_F32 ? 2 : 1);

    return (double)action->elements / (FRACTAL_SIDE * FRACTAL_SIDE * depth);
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
    default:
        return fmax(action->instructions, ceil(bytes_of(action) / REPEAT_BYTES));
    }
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
        cycles += amount_of(action) * cost->each;
    }
    if (action->work == WORK_TRANSFER)
        operation->latency =
            whole_cycles(action->control.pipe == PIPE_MTE2 ? timing->load_latency_cycles
                                                           : timing->store_latency_cycles);

    double issue =
        action->control.traits & IS_DISCRETE ? timing->discrete_trip_cycles : timing->issue_cycles;
    operation->scalar_cycles = whole_cycles(issue * action->instructions * action->passes);
    operation->cycles = MAX_OF(whole_cycles(cycles * action->passes), operation->scalar_cycles);
}

void cost_operation(const struct timing *timing, struct operation *operation)
{
    if (operation->action.control.kind == ACTION_WORK)
        cost_work(timing, operation);
    else if (operation->action.control.kind == ACTION_NEXT_TRIP)
        operation->scalar_cycles = whole_cycles(timing->trip_cycles);
    else
        operation->scalar_cycles = whole_cycles(timing->issue_cycles);
}

uint32_t cost_access(const struct timing *timing, const struct operation *operation,
                     struct trace_record record)
{
    const struct action *action = &operation->action;
    double start_up = timing->work[WORK_TRANSFER].start_up;
    uint32_t bytes = action->control.traits & IS_HALVED ? (record.bytes + 1) / 2 : record.bytes;

    if (action->work != WORK_TRANSFER || action->control.traits & IS_DISCRETE)
        return operation->cycles;
    if (bytes == 0)
        return whole_cycles(start_up);

    uint32_t run = MIN_OF(record.run, bytes);
    double runs = (double)bytes / run;
    double cycles = runs * (double)align_up(run, BLOCK_BYTES) * operation->cycles_per_byte;
    if (1U << record.alignment_log2 < BLOCK_BYTES)
        cycles *= action->control.half == HALF_CUBE ? timing->unaligned_l1_factor
                                                    : timing->unaligned_ub_factor;
    return whole_cycles(start_up + (runs - 1) * timing->run_cycles + cycles);
}

/* Two limits that are near each other cost more than the greater, as neither is busy throughout. */
static double soft_maximum(double a, double b)
{
    return sqrt(sqrt(a * a * a * a + b * b * b * b));
}

double cost_launch_us(const struct timing *timing, const struct load *load)
{
    double hbm_gbps = fmin(timing->hbm_gbps, load->active_cores * timing->hbm_core_gbps);
    double memory_us =
        fmax((double)load->missed_bytes / hbm_gbps, (double)load->bytes / timing->l2_gbps) / 1e3;

    return timing->launch_us + load->active_cores * timing->launch_us_per_core +
           (load->missed_bytes ? timing->hbm_latency_us : 0) +
           soft_maximum((double)load->cycles / timing->mhz, memory_us);
}
