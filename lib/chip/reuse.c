/*
 * Data is evicted if its reuse distance is larger than L2. Time is counted in bytes that the whole
 * chip moves, with the programs of a wave side by side and all of one length.
 */
#include "chip/reuse.h"

#include <math.h>

enum {
    MAX_SITES = 128 /* what later ones go back to is taken to hit */
};

struct reuse {
    double bytes, interval;
};

struct access_totals {
    struct waves waves;
    double moved; /* by the whole launch */
    double fresh; /* the part of it that is no reuse */
    struct reuse reuses[2 * MAX_SITES];
    size_t count;
};

static double time_of(const struct access_totals *totals, struct visit visit)
{
    uint64_t width = MIN_OF(totals->waves.programs, totals->waves.places);
    uint64_t earlier_programs = visit.program - visit.program % width;

    return totals->moved * (double)earlier_programs / (double)totals->waves.programs +
           (double)visit.moved * (double)width;
}

static void add_reuse(struct access_totals *totals, uint64_t bytes, uint64_t distinct,
                      struct visit from, struct visit to)
{
    /* The sample may skip the visits of other programs, but all have to fit into the launch. */
    double longest = totals->moved * (double)distinct / (double)bytes;
    double interval = fmin(fabs(time_of(totals, to) - time_of(totals, from)), longest);

    totals->reuses[totals->count++] = (struct reuse){(double)bytes, interval};
    totals->fresh -= (double)bytes;
}

/* The site that was last at this one's lowest address, before it came there; or NULL. */
static const struct footprint *forerunner(const struct footprint *footprints, size_t count,
                                          const struct footprint *site)
{
    const struct footprint *latest = NULL;

    for (const struct footprint *other = footprints; other < footprints + count; other++) {
        if (other->low == site->low && visit_is_earlier(other->first, site->first) &&
            (!latest || visit_is_earlier(latest->first, other->first)))
            latest = other;
    }
    return latest;
}

/* The distinct bytes touched in an interval. A reused range counts only in its first period. */
static double working_set(const struct access_totals *totals, double interval)
{
    double sum = totals->fresh * interval;

    for (size_t i = 0; i < totals->count; i++)
        sum += totals->reuses[i].bytes * fmin(totals->reuses[i].interval, interval);
    return sum / totals->moved;
}

static void survey_site(struct access_totals *totals, const struct footprint *site,
                        const struct footprint *before)
{
    uint64_t distinct = distinct_bytes(site);

    if (site->bytes > distinct)
        add_reuse(totals, site->bytes - distinct, distinct, site->first,
                  site->again.program == NO_VISIT ? site->first : site->again);
    if (before)
        add_reuse(totals, MIN_OF(distinct, distinct_bytes(before)), distinct, before->first,
                  site->first);
}

uint64_t reuse_missed_bytes(const struct footprint *footprints, size_t count, struct waves waves,
                            uint64_t capacity)
{
    struct access_totals totals = {.waves = waves};
    double missed = 0;

    for (size_t i = 0; i < count; i++)
        totals.moved += (double)footprints[i].bytes;
    totals.fresh = totals.moved;
    count = MIN_OF(count, MAX_SITES);
    for (const struct footprint *site = footprints; site < footprints + count; site++) {
        if (site->bytes)
            survey_site(&totals, site, forerunner(footprints, count, site));
    }
    for (size_t i = 0; i < totals.count; i++) {
        if (working_set(&totals, totals.reuses[i].interval) >= (double)capacity)
            missed += totals.reuses[i].bytes;
    }
    return (uint64_t)missed;
}
