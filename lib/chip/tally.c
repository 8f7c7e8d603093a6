#include "chip/tally.h"

#include <stdlib.h>

#include "chip/model.h"

bool tally_start(struct tally *tally, const struct schedule_header *header)
{
    tally_release(tally);
    tally->passes = calloc(header->segment_count + 1, sizeof *tally->passes);
    tally->sites = calloc(header->site_count, sizeof *tally->sites);
    return tally->passes && tally->sites;
}

void tally_release(struct tally *tally)
{
    free(tally->passes);
    free(tally->sites);
    *tally = (struct tally){0};
}

void traffic_add(struct traffic *sum, struct traffic traffic, uint64_t times)
{
    sum->transfers += times * traffic.transfers;
    sum->runs += times * traffic.runs;
    sum->bytes += times * traffic.bytes;
    sum->largest = MAX_OF(sum->largest, traffic.largest);
    sum->block_bytes += times * traffic.block_bytes;
    sum->short_runs += times * traffic.short_runs;
    sum->line_sharers += times * traffic.line_sharers;
    sum->unaligned_runs += times * traffic.unaligned_runs;
    sum->scalar_lines += times * traffic.scalar_lines;
}

void tally_records(struct tally *tally, const struct schedule_header *header,
                   const struct trace_record *records, size_t count, unsigned cores, uint64_t times)
{
    for (const struct trace_record *record = records; record < records + count; record++) {
        if (record->is_access && record->id < header->site_count) {
            traffic_add(&tally->sites[record->id], traffic_of(*record), times);
        } else if (!record->is_access && record->id < header->segment_count) {
            tally->passes[record->id][HALF_CUBE] += times * (cores >> CUBE_CORE & 1);
            tally->passes[record->id][HALF_VECTOR] += times * (cores >> VECTOR_CORE0 & 1);
        }
    }
}

void tally_merge(struct tally *tally, const struct tally *other,
                 const struct schedule_header *header)
{
    for (uint32_t segment = 0; segment < header->segment_count; segment++) {
        for (enum half half = 0; half < HALF_COUNT; half++)
            tally->passes[segment][half] += other->passes[segment][half];
    }
    for (uint32_t site = 0; site < header->site_count; site++)
        traffic_add(&tally->sites[site], other->sites[site], 1);
    tally->round_trips += other->round_trips;
}
