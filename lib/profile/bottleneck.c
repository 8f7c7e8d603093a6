#include "profile/bottleneck.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "profile/hotspots.h"
#include "profile/vendor_names.h"

/* A pipe that is busy for less than this share of the cores' time is not the bottleneck. */
#define DOMINANT_SHARE 0.4
#define NEAR_PEAK 0.6 /* of the memory's rate */

static const struct {
    const char *bound, *doing;
} pipe_words[PIPE_COUNT] = {
    [PIPE_S] = {"scalar-bound", "The scalar unit is busy"},
    [PIPE_V] = {"vector-bound", "The vector unit is busy"},
    [PIPE_M] = {"cube-bound", "The cube unit is busy"},
    [PIPE_MTE1] = {"transfer-bound", "MTE1 is feeding the cube unit"},
    [PIPE_MTE2] = {"transfer-bound", "MTE2 is loading"},
    [PIPE_MTE3] = {"transfer-bound", "MTE3 is storing"},
    [PIPE_FIX] = {"transfer-bound", "The fixpipe is storing products"},
};

static uint64_t most(const struct capture *capture, enum counter counter)
{
    uint64_t count = 0;

    FOR_EACH_IN(profile_core, core, capture, cores)
        count = MAX_OF(count, core->counters[counter]);
    return count;
}

static double cores_us(const struct profile_header *header)
{
    return header->device_us - header->launch_us - header->unplaced_us;
}

double verdict_busiest_us(const struct capture *capture, enum counter counter)
{
    if (capture_is_complete(capture))
        return capture_us(capture, most(capture, counter));
    return cores_us(capture->header) * (double)most(capture, counter) /
           (double)MAX_OF(most(capture, COUNT_CYCLES), 1);
}

double verdict_memory_us(const struct capture *capture)
{
    const struct profile_header *header = capture->header;

    return fmax((double)header->missed_bytes / header->hbm_gbps,
                (double)header->bytes / header->l2_gbps) /
           1e3;
}

static double percent_of(const struct capture *capture, double us)
{
    return 100 * us / capture->header->device_us;
}

static void name_hottest_line(const struct capture *capture, enum pipe pipe, struct buffer *out)
{
    struct hot_lines lines = hot_lines_of(capture, NULL);
    const struct hot_line *hottest = lines.items;
    uint64_t cycles = 0;

    for (size_t i = 0; i < lines.count; i++) {
        cycles += lines.items[i].busy[pipe];
        if (lines.items[i].busy[pipe] > hottest->busy[pipe])
            hottest = &lines.items[i];
    }
    if (cycles) {
        const char *file = capture_file_of(capture, hottest->instruction);

        buffer_printf(out, "; %s:%" PRIu32 " takes %.0f%% of that", path_name(file),
                      hottest->instruction->line,
                      100.0 * (double)hottest->busy[pipe] / (double)cycles);
    }
    free(lines.items);
}

static void describe_pipe(const struct capture *capture, enum pipe pipe, struct buffer *out)
{
    buffer_printf(out, "%s for %.0f%% of the launch", pipe_words[pipe].doing,
                  percent_of(capture, verdict_busiest_us(capture, COUNT_BUSY + pipe)));
    name_hottest_line(capture, pipe, out);
    buffer_puts(out, ".");
}

static enum pipe busiest_pipe(const struct capture *capture)
{
    enum pipe busiest = PIPE_S;

    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
        if (most(capture, COUNT_BUSY + pipe) > most(capture, COUNT_BUSY + busiest))
            busiest = pipe;
    }
    return busiest;
}

static void name_awaited_line(const struct capture *capture, struct buffer *out)
{
    struct hot_lines lines = hot_lines_of(capture, NULL);
    const struct hot_line *worst = lines.items;
    uint64_t total = 0;

    for (size_t i = 0; i < lines.count; i++) {
        total += hot_line_awaited(&lines.items[i]);
        if (hot_line_awaited(&lines.items[i]) > hot_line_awaited(worst))
            worst = &lines.items[i];
    }
    if (total) {
        enum pipe chief = PIPE_S;

        for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
            chief = worst->awaited[pipe] > worst->awaited[chief] ? pipe : chief;
        buffer_printf(
            out, "The longest waits, %.0f%% of all, are for %s at %s:%" PRIu32 ". ",
            100.0 * (double)hot_line_awaited(worst) / (double)total, pipe_label(chief)->name,
            path_name(capture_file_of(capture, worst->instruction)), worst->instruction->line);
    }
    free(lines.items);
}

/* Names the bottleneck. If that is not a pipe, it also starts the explanation. */
static const char *find_bound(const struct capture *capture, enum pipe pipe, struct buffer *out)
{
    const struct profile_header *header = capture->header;
    double pipe_us = verdict_busiest_us(capture, COUNT_BUSY + pipe);
    double dispatch_us = verdict_busiest_us(capture, COUNT_DISPATCH);
    double memory_us = verdict_memory_us(capture), flags_us = capture->wire->report->flags_us;
    bool computes = pipe == PIPE_S || pipe == PIPE_V || pipe == PIPE_M;

    if (flags_us > cores_us(header)) {
        buffer_printf(
            out,
            "Passing flags between the cube and vector cores, one at a time for the whole "
            "chip, takes %.0f%% of the launch; larger tiles need fewer. ",
            percent_of(capture, flags_us));
        name_awaited_line(capture, out);
        return "latency-bound";
    }
    if (memory_us > NEAR_PEAK * header->device_us && (!computes || memory_us > pipe_us)) {
        buffer_printf(out, "Moving %.3g MB at the memory's full rate takes %.0f%% of the launch. ",
                      (double)header->bytes / 1e6, percent_of(capture, memory_us));
        return "memory-bound";
    }
    if (header->launch_us > header->device_us - header->launch_us) {
        buffer_printf(out, "There is so little work that starting the launch takes %.0f%% of it. ",
                      percent_of(capture, header->launch_us));
        return "launch-bound";
    }
    if (dispatch_us > pipe_us && dispatch_us + pipe_us >= DOMINANT_SHARE * cores_us(header)) {
        buffer_printf(
            out, "Starting %" PRIu64 " blocks, one after another, takes %.0f%% of the launch. ",
            header->block_count, percent_of(capture, dispatch_us));
        return "dispatch-bound";
    }
    if (pipe_us < DOMINANT_SHARE * cores_us(header)) {
        buffer_puts(out, "No pipe is busy for long: they take turns, and wait for each other. ");
        name_awaited_line(capture, out);
        return "latency-bound";
    }
    return pipe_words[pipe].bound;
}

struct verdict verdict_of(const struct capture *capture)
{
    struct verdict verdict = {0};
    enum pipe pipe = busiest_pipe(capture);

    verdict.bound = find_bound(capture, pipe, &verdict.words);
    describe_pipe(capture, pipe, &verdict.words);
    return verdict;
}

void verdict_omissions(const struct capture *capture, struct buffer *out)
{
    const struct profile_header *header = capture->header;
    uint64_t rows = header->counts.blocks;
    uint64_t listed = rows ? (uint64_t)capture->blocks[rows - 1].number + 1 : 0;
    unsigned untraced = 0, untallied = 0;

    FOR_EACH_IN(profile_core, core, capture, cores) {
        untraced += !core->is_traced_in_full;
        untallied += !core->has_tallies;
    }
    if (header->is_cut_short)
        buffer_puts(out, "The launch was too long to record: all but its duration describes its "
                         "start, and each core's last block is cut short.\n");
    else if (header->measured_blocks < header->block_count)
        buffer_printf(
            out, "All but the duration describes the first %" PRIu64 " of %" PRIu64 " blocks.\n",
            header->measured_blocks, header->block_count);
    if (listed < header->measured_blocks)
        buffer_printf(out, "The tables of blocks have the first %" PRIu64 " of %" PRIu64 ".\n",
                      listed, header->block_count);
    if (untraced)
        buffer_printf(out,
                      "The timeline has %" PRIu64 " instructions, and stops early on %u of %" PRIu64
                      " cores; --core-id gives its room to the cores that you choose.\n",
                      header->counts.spans, untraced, header->counts.cores);
    if (untallied)
        buffer_printf(out, "Lines and instructions are not counted on the last %u cores.\n",
                      untallied);
}
