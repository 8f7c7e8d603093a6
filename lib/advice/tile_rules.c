/* The rules about a vector kernel whose tiles are too small. Both have the same cure. */
#include <inttypes.h>
#include <math.h>

#include "advice/cost_groups.h"

enum {
    SMALL_TRANSFER_BYTES = 2048, /* which run at under a tenth of their path's rate */
    FULL_RATE_BYTES = 16384,     /* by the vendor's guidance */
    LEAST_GROWTH = 4,
};

struct growth {
    const struct action *transfer; /* the busiest; NULL if tiles cannot grow enough */
    struct traffic traffic;        /* that it makes now */
    uint64_t factor;
    double saving_us;
};

/*
 * The work on elements stays, and all else is paid less often. Tiles that few trips pass through
 * may hide nothing behind each other, so the pipes' work is added up.
 */
static struct load load_with_growth(const struct adviser *adviser, double factor, bool has_loop)
{
    const struct cost_groups *costs = cost_groups_of(adviser);
    double overhead = (double)adviser->usage->load.total_cycles;

    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        overhead -= costs->tile_cycles[pipe];

    struct load load = load_without(adviser, fmax(overhead, 0) * (1 - 1 / factor));
    load.round_trips = (uint64_t)((double)load.round_trips / factor);
    load.line_requests /= factor;
    load.bank_requests /= factor;
    if (!has_loop)
        load.later_blocks = (uint64_t)((double)load.later_blocks / factor);
    return load;
}

/* By a power of two: as far as UB has room, each core has work, and transfers gain. */
static struct growth find_growth(const struct adviser *adviser)
{
    const struct schedule_header *header = &adviser->program->header;
    const struct operation *busiest = cost_groups_of(adviser)->busiest;
    uint64_t programs = adviser->usage->program_count;

    if (header->core_type != CORE_AIV || !busiest)
        return (struct growth){0};

    const struct traffic *traffic = &adviser->usage->tally->sites[busiest->action.site];
    uint64_t bytes = traffic->bytes / traffic->transfers;
    uint64_t most = MIN_OF(header->ub_capacity / MAX_OF(header->ub_needed, 1),
                           traffic->transfers / MIN_OF(programs, header->places));
    uint64_t factor = LEAST_GROWTH;
    if (most < factor)
        return (struct growth){0};
    while (2 * factor <= most && factor * bytes < FULL_RATE_BYTES)
        factor *= 2;

    struct load load = load_with_growth(adviser, (double)factor, traffic->transfers > programs);
    return (struct growth){&busiest->action, *traffic, factor, saving_with_load(adviser, &load)};
}

static bool has_small_transfers(const struct traffic *traffic)
{
    return traffic->bytes <= SMALL_TRANSFER_BYTES * traffic->transfers;
}

void advise_small_transfer(struct adviser *adviser)
{
    struct growth growth = find_growth(adviser);
    const struct traffic *traffic = &growth.traffic;

    if (growth.transfer && has_small_transfers(traffic))
        advise(adviser, growth.transfer->place, growth.saving_us,
               "each %s moves %s%" PRIu64
               " bytes, and transfers reach their full rate from %d; make "
               "the block %" PRIu64 " times as large, or take that many rows at once",
               growth.transfer->control.pipe == PIPE_MTE2 ? "load" : "store",
               traffic->bytes < traffic->largest * traffic->transfers ? "up to " : "",
               traffic->largest, FULL_RATE_BYTES, growth.factor);
}

void advise_ub_underused(struct adviser *adviser)
{
    const struct schedule_header *header = &adviser->program->header;
    struct growth growth = find_growth(adviser);

    if (growth.transfer && !has_small_transfers(&growth.traffic))
        advise(adviser, growth.transfer->place, growth.saving_us,
               "the kernel uses %" PRIu64 " of UB's %" PRIu64 " bytes, and pays the start of each "
               "instruction for little work; make the block %" PRIu64 " times as large",
               header->ub_needed, header->ub_capacity, growth.factor);
}
