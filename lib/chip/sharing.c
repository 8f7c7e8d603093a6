/* A footprint's first tile, and the first two blocks that take it, stand for the whole site. */
#include "chip/sharing.h"

#include <math.h>

#include "chip/reuse.h"

struct site {
    const struct traffic *traffic;
    const struct footprint *footprint;
    double requests;        /* to L2: one for each run, and for each line of a long one */
    double visits;          /* to each of its bytes */
    double period;          /* from one block to the next that takes the same tile, or 0 */
    double programs, width; /* of the launch, and of its first wave */
};

static double cores_at_tile(const struct site *site)
{
    double share = fmax(1 / site->period, site->visits / site->programs);

    return fmax(fmin(site->width * share, fmin(site->visits, site->width)), 1);
}

/* Neighbouring blocks that share their data form a run, and a later wave starts anywhere in one. */
static double distinct_programs_of_wave(const struct site *site, double cores)
{
    double straddled = fmin((site->width - 1) / site->visits + 1, site->programs / site->visits);

    return fmax(site->width / cores, site->period > 1 ? 0 : straddled);
}

/*
 * The first wave starts in step, so its cores are at the same rows of a matrix together. Later they
 * have drifted apart, and their requests spread over all that a wave uses.
 */
static double bank_requests(const struct site *site, double cores, double bank_bytes)
{
    double transfers = (double)site->traffic->transfers, bytes = (double)site->traffic->bytes;
    double span = (double)site->footprint->span, first_part = site->width / site->programs;

    /* The blocks between two that share a tile take those beside it, as far as its rows go. */
    double abreast = fmax(fmin(site->period, span * transfers / bytes), 1);
    double groups = fmax(site->width / (cores * abreast), 1);
    double in_step = groups * fmax(fmin(span / bank_bytes, site->requests / transfers), 1);
    double apart =
        fmax(bytes / site->programs * distinct_programs_of_wave(site, cores) / bank_bytes, in_step);

    return site->requests * (first_part / in_step + (1 - first_part) / apart);
}

/*
 * All the cores at a tile wait for its miss. A miss fetches whole lines, so the tiles beside a
 * narrow one hit, unless other blocks want them at the same time.
 */
static void count_stalls(const struct site *site, double cores, struct sharing *sharing)
{
    double bytes = (double)site->traffic->bytes, transfers = (double)site->traffic->transfers;
    double of_line = site->period > 1 ? 1 : bytes / site->requests / LINE_BYTES;

    sharing->first_stalls =
        transfers * fmin((double)distinct_bytes(site->footprint) / bytes * cores, 1) * of_line;
    sharing->later_stalls = transfers * fmin(cores * of_line, 1) - sharing->first_stalls;
}

struct sharing sharing_of(const struct timing *timing, const struct traffic *traffic,
                          const struct footprint *footprint, const struct waves *waves)
{
    struct site site = {
        .traffic = traffic,
        .footprint = footprint,
        .requests = fmax((double)traffic->runs, (double)traffic->bytes / LINE_BYTES),
        .visits = (double)footprint->bytes / fmax((double)distinct_bytes(footprint), 1),
        .programs = (double)waves->programs,
        .width = (double)MIN_OF(waves->programs, waves->places),
    };
    double lines = ceil((double)(footprint->high - footprint->low) / LINE_BYTES);
    struct sharing sharing = {.line_requests = site.requests / fmax(lines, 1)};
    double cores = 1;

    if (footprint->again.program != NO_VISIT &&
        footprint->again.program > footprint->first.program) {
        site.period = (double)(footprint->again.program - footprint->first.program);
        cores = cores_at_tile(&site);
        sharing.bank_requests = bank_requests(&site, cores, timing->l2_bank_kib * 1024);
    }
    count_stalls(&site, cores, &sharing);
    return sharing;
}
