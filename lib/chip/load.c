#include "chip/load.h"

#include <math.h>

#include "chip/reuse.h"
#include "chip/sharing.h"

static void add_transfer(struct load *load, const struct timing *timing,
                         const struct operation *operation, const struct traffic *traffic,
                         const struct footprint *footprint, const struct waves *waves)
{
    struct sharing sharing = sharing_of(timing, traffic, footprint, waves);

    load->line_requests = fmax(load->line_requests, sharing.line_requests);
    load->bank_requests = fmax(load->bank_requests, sharing.bank_requests);
    if (operation->action.control.traits & WRITES_MEMORY)
        load->written_bytes += distinct_bytes(footprint);
    if (!fills_l1(&operation->action))
        return;

    load->l1_cycles += transfer_cycles(cost_traffic(timing, operation, traffic));
    load->l1_first_loads += sharing.first_stalls;

    uint64_t distinct = distinct_bytes(footprint);
    if (distinct > load->l1_largest.distinct_bytes)
        load->l1_largest =
            (struct largest_operand){distinct, footprint->bytes - distinct, sharing.later_stalls};
}

/*
 * Each half fetches the code that it runs once, into a cold cache. When its pipes have enough work
 * queued, they hide the fetching of the rest.
 */
static uint64_t count_fetched_ops(const struct program *program, const struct tally *tally)
{
    uint64_t ops[HALF_COUNT] = {0};

    for (uint32_t id = 0; id < program->header.segment_count; id++) {
        const struct operation *operation = program->operations + program->segments[id].first;

        for (uint32_t left = program->segments[id].count; left--; operation++) {
            const struct control *control = &operation->action.control;

            ops[control->half] += control->kind == ACTION_WORK && tally->passes[id][control->half];
        }
    }
    return MIN_OF(MAX_OF(ops[HALF_CUBE], ops[HALF_VECTOR]),
                  (uint64_t)program->header.timing.unhidden_ops);
}

struct load load_of(const struct program *program, const struct tally *tally,
                    const struct footprint *footprints, const struct waves *waves)
{
    const struct schedule_header *header = &program->header;
    unsigned places = (unsigned)MIN_OF(waves->programs, waves->places);
    unsigned cores = MAX_OF(header->vector_cores, 1);
    struct load load = {
        .active_cores = places * cores,
        .fetched_ops = count_fetched_ops(program, tally),
        .later_blocks = header->loops_on_core ? 0 : (waves->programs - places) * cores,
        .round_trips = tally->round_trips,
    };

    for (uint32_t site = 0; site < header->site_count; site++) {
        const struct traffic *traffic = &tally->sites[site];

        load.bytes += traffic->bytes;
        load.spilled_bytes += traffic->unaligned_runs * LINE_BYTES;
        load.first_bytes += distinct_bytes(&footprints[site]);
        if (traffic->bytes && program->transfers[site])
            add_transfer(&load, &header->timing, program->transfers[site], traffic,
                         &footprints[site], waves);
    }
    return load;
}

uint64_t flags_of_segment(const struct program *program, const struct segment *segment,
                          const uint64_t passes[HALF_COUNT])
{
    const struct operation *operation = program->operations + segment->first;
    uint64_t count = 0;

    for (uint32_t left = segment->count; left--; operation++) {
        const struct control *control = &operation->action.control;

        if (control->kind == ACTION_SET_FLAG)
            count += passes[control->half] *
                     (control->half == HALF_CUBE ? 1 : program->header.vector_cores);
    }
    return count;
}

void load_count_flags(struct load *load, const struct program *program, const struct tally *tally,
                      unsigned version)
{
    const struct schedule_header *header = &program->header;
    const struct segment *segments = program->segments + (size_t)version * header->segment_count;

    load->flag_sets = 0;
    for (uint32_t id = 0; id < header->segment_count && header->core_type == CORE_MIX; id++)
        load->flag_sets += flags_of_segment(program, &segments[id], tally->passes[id]);
}

void load_add_place(struct load *load, const struct program *program, uint64_t cycles)
{
    cycles -= MIN_OF(cycles, program->cycles.block);
    load->cycles = MAX_OF(load->cycles, cycles);
    load->total_cycles += cycles;
}

static double busiest_share(const struct load *load)
{
    return (double)load->cycles / (double)MAX_OF(load->total_cycles, 1);
}

/* How long the busiest core's loads into L1 wait for HBM: for new data, and for what L2 has lost.
 */
static double l1_stall_us(const struct timing *timing, const struct load *load)
{
    double first = (double)MIN_OF(load->missed_bytes, load->first_bytes);
    double lost = (double)load->missed_bytes - first;
    double stalls = load->l1_first_loads * first / (double)MAX_OF(load->first_bytes, 1) +
                    load->l1_largest.later_stalls *
                        fmin(lost / (double)MAX_OF(load->l1_largest.reused_bytes, 1), 1);

    return busiest_share(load) * stalls * timing->l1_miss_us;
}

/* The cores that share a tile all wait for its miss, and only then queue at its bank. */
static double bank_us(const struct timing *timing, const struct load *load)
{
    return load->bank_requests > 0
               ? load->bank_requests * timing->bank_ns / 1e3 + l1_stall_us(timing, load)
               : 0;
}

static double memory_us(const struct schedule_header *header, const struct load *load)
{
    const struct timing *timing = &header->timing;
    double core_gbps = header->vector_cores ? timing->hbm_core_gbps : timing->hbm_cube_gbps;
    double hbm_gbps = fmin(timing->hbm_gbps, MAX_OF(load->active_cores, 1) * core_gbps);
    double moved = (double)(load->bytes + load->spilled_bytes);
    /* A line that neighbouring runs share comes from HBM at most twice. */
    double fetched = (double)load->missed_bytes * fmin(moved / (double)MAX_OF(load->bytes, 1), 2);
    /* What L2 cannot keep of the stores goes back to HBM between the reads. */
    double lost_part = 1 - timing->l2_mib * (1 << 20) / (double)MAX_OF(load->missed_bytes, 1);
    double turnarounds = (double)load->written_bytes * fmax(lost_part, 0) * timing->hbm_write_cost;
    double ns = fmax(fetched / hbm_gbps, (fetched + turnarounds) / timing->hbm_gbps) +
                fmax(moved - fetched, 0) / timing->l2_gbps;

    return fmax(fmax(ns / 1e3, bank_us(timing, load)), load->line_requests * timing->line_us);
}

/*
 * The busiest core has its share of the misses. One that is waited for adds to the core's time. One
 * into L1 holds its pipe, which counts only where the cube's work does not hide it.
 */
static double core_us(const struct timing *timing, const struct load *load)
{
    double share = busiest_share(load);
    double missed = (double)load->missed_bytes;
    double waits = (double)load->round_trips * missed / (double)MAX_OF(load->bytes, 1);

    return fmax((double)load->cycles / timing->mhz + share * waits * timing->hbm_latency_us,
                share * load->l1_cycles / timing->mhz + l1_stall_us(timing, load));
}

/* Every core fetches a block's arguments from the same line of L2, so they take turns. */
static double dispatch_us(const struct schedule_header *header, uint64_t blocks)
{
    return (double)blocks * header->argument_lines * header->timing.line_us;
}

static double queued_core_us(const struct schedule_header *header, const struct load *load)
{
    return soft_maximum(core_us(&header->timing, load), dispatch_us(header, load->later_blocks));
}

double cost_queueing_us(const struct schedule_header *header, const struct load *load)
{
    return load->later_blocks ? queued_core_us(header, load) - core_us(&header->timing, load) : 0;
}

double cost_kernel_cycles(const struct schedule_header *header, const struct load *load)
{
    const struct timing *timing = &header->timing;

    return (header->core_type == CORE_AIV ? timing->kernel_cycles : timing->cube_kernel_cycles) +
           (double)load->fetched_ops * timing->fetch_cycles;
}

double cost_launch_us(const struct schedule_header *header, const struct load *load)
{
    const struct timing *timing = &header->timing;
    unsigned woken = MIN_OF(load->active_cores / MAX_OF(header->vector_cores, 1), header->ai_cores);
    double start_us = timing->launch_us + woken * timing->wake_us +
                      cost_kernel_cycles(header, load) / timing->mhz;
    /* Cores start one after another, and the first already use what all share. */
    double last_core_us = load->active_cores * timing->core_start_us + queued_core_us(header, load);

    /* One scheduler passes on the flags of all cores. */
    return start_us + soft_maximum(soft_maximum(last_core_us, memory_us(header, load)),
                                   (double)load->flag_sets * timing->flag_us);
}
