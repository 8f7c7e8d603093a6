#include "chip/profiler/profiler.h"

#include <math.h>
#include <stdlib.h>

#include "chip/profiler/replay.h"

#define NEAR_ENOUGH 0.999

enum {
    MAX_ROWS = 8192,
    MAX_SPANS = 40000,
    MAX_TALLIES = 1 << 18,
    MAX_REPLAYS = 16,
};

struct profiler {
    struct timed_launch launch;
    struct program program;
    struct profile_header header;
    struct replay replay;
    struct profile_tally *tallies;
    struct buffer lists;
    double share; /* of the launch's time on the cores, that which the recording covers */
};

static const struct timing *timing_of(const struct profiler *profiler)
{
    return &profiler->program.header.timing;
}

static size_t core_count_of(const struct profiler *profiler)
{
    return (size_t)profiler->replay.places * profiler->replay.cores_of_place;
}

/* ---- Making the cores agree with the launch ---- */

/* The time for which blocks wait for their turn becomes a part of each one's start. */
static void spread_queueing(struct profiler *profiler)
{
    struct load *load = &profiler->launch.load;
    const struct timing *timing = timing_of(profiler);
    uint64_t programs = profiler->launch.program_count, places = profiler->program.header.places;
    uint64_t later_waves = (programs - 1) / places;

    if (load->later_blocks == 0)
        return;

    uint32_t wait = (uint32_t)(cost_queueing_us(&profiler->program.header, load) * timing->mhz /
                               (double)later_waves);
    profiler->program.cycles.block += wait;
    load->cycles += wait * later_waves;
    load->total_cycles += wait * (programs - places);
    load->later_blocks = 0;
}

/* How near the pace comes to its limits: 1 if it reaches one of them. */
static double fill_of(struct pace pace, struct pace limit)
{
    return fmax((double)pace.cycles / (double)MAX_OF(limit.cycles, 1),
                (double)pace.transfer_cycles / (double)MAX_OF(limit.transfer_cycles, 1));
}

/* The longest that shared memory can make a transfer last, by bandwidth or by misses. */
static struct pace limit_of(const struct profiler *profiler, struct pace unstretched)
{
    const struct timed_launch *launch = &profiler->launch;
    const struct timing *timing = timing_of(profiler);
    struct load only_memory = launch->load, no_memory = load_when_idle(&launch->load);
    double per_us = timing->mhz * profiler->share, fixed_us = profiler->header.launch_us;

    only_memory.cycles = only_memory.flag_sets = 0;
    no_memory.cycles = launch->load.cycles;
    no_memory.flag_sets = launch->load.flag_sets;
    double memory_us = cost_launch_us(&profiler->program.header, &only_memory) - fixed_us;
    double added_us = launch->device_us - cost_launch_us(&profiler->program.header, &no_memory);
    return (struct pace){
        .cycles = (uint64_t)((launch->device_us - fixed_us) * per_us),
        .transfer_cycles = (uint64_t)fmax(memory_us * per_us, (double)unstretched.transfer_cycles +
                                                                  fmax(added_us, 0) * per_us)};
}

/*
 * A launch times each core alone, and then applies the bandwidth of the memory that they share. To
 * match it, the profile slows transfers until the cores take as long as the launch did. It stops at
 * what the memory can account for, so that the wrong pipe is not named as the bottleneck.
 */
static double find_stretch(struct profiler *profiler, struct pace unstretched)
{
    struct pace limit = limit_of(profiler, unstretched);
    double low = 1, high = INFINITY, fill = fill_of(unstretched, limit);

    for (unsigned i = 0; i < MAX_REPLAYS && unstretched.transfer_cycles && fill < NEAR_ENOUGH;
         i++) {
        double trial = isinf(high) ? 2 * low : (low + high) / 2;
        double trial_fill = fill_of(replay_time(&profiler->replay, trial), limit);

        if (trial_fill > 1) {
            high = trial;
        } else {
            low = trial;
            fill = trial_fill;
        }
    }
    return low;
}

static void describe_launch(struct profiler *profiler)
{
    const struct timed_launch *launch = &profiler->launch;
    const struct timing *timing = timing_of(profiler);
    struct load idle = load_when_idle(&launch->load);

    profiler->header = (struct profile_header){
        .version = PROFILE_VERSION,
        .block_count = launch->program_count,
        .bytes = launch->load.bytes,
        .missed_bytes = launch->load.missed_bytes,
        .device_us = launch->device_us,
        .launch_us = fmin(cost_launch_us(&profiler->program.header, &idle), launch->device_us),
        .kernel_cycles = (uint64_t)cost_kernel_cycles(&profiler->program.header, &idle),
        .mhz = timing->mhz,
        .hbm_gbps = timing->hbm_gbps,
        .l2_gbps = timing->l2_gbps,
        .path_gbps =
            {[HALF_CUBE] =
                 {[PIPE_MTE2] = timing->gm_to_l1_gbps, [PIPE_FIX] = timing->l0c_to_gm_gbps},
             [HALF_VECTOR] =
                 {[PIPE_MTE2] = timing->gm_to_ub_gbps, [PIPE_MTE3] = timing->ub_to_gm_gbps}},
    };

    struct pace unstretched = replay_time(&profiler->replay, 1);
    profiler->share = 1;
    if (profiler->replay.recording->is_full || launch->program_count > MAX_RECORDED_PROGRAMS)
        profiler->share =
            fmin(1, (double)unstretched.cycles / fmax((double)launch->load.cycles, 1));
    profiler->header.stretch = find_stretch(profiler, unstretched);
}

/* ---- What to keep ---- */

static bool is_chosen(const struct profiler *profiler, const struct profile_core *core,
                      uint64_t cores)
{
    return profile_core_is_among(core, profiler->replay.watches->totals.half, cores);
}

/* Cores mostly behave alike, so the first gets half of the spans and covers more of the launch. */
static void share_spans(struct profiler *profiler, uint64_t cores)
{
    struct replay *replay = &profiler->replay;
    size_t chosen = 0, seen = 0;

    for (size_t i = 0; i < core_count_of(profiler); i++)
        chosen += is_chosen(profiler, &replay->watches[i].totals, cores);
    for (size_t i = 0; chosen && i < core_count_of(profiler); i++) {
        if (!is_chosen(profiler, &replay->watches[i].totals, cores))
            continue;
        replay->watches[i].spans_left = MAX_SPANS / 2 / chosen;
        if (seen++ < replay->cores_of_place)
            replay->watches[i].spans_left += MAX_SPANS / 2 / replay->cores_of_place;
    }
}

static bool share_tallies(struct profiler *profiler)
{
    struct replay *replay = &profiler->replay;
    size_t each = profiler->program.header.action_count + 1;
    size_t places = MAX_OF(MAX_TALLIES / each / replay->cores_of_place, 1);
    size_t cores = MIN_OF(places, replay->places) * replay->cores_of_place;

    profiler->tallies = calloc(cores * each, sizeof *profiler->tallies);
    for (size_t i = 0; profiler->tallies && i < cores; i++) {
        replay->watches[i].tallies = profiler->tallies + i * each;
        replay->watches[i].totals.has_tallies = true;
    }
    return profiler->tallies != NULL;
}

/* ---- The lists ---- */

static uint64_t list_instructions(struct profiler *profiler)
{
    const struct program *program = &profiler->program;
    uint32_t count = profiler->tallies ? program->header.action_count : 0;

    for (uint32_t i = 0; i < count; i++) {
        const struct action *action = &program->operations[i].action;
        struct profile_instruction instruction = {
            .elements = action->elements,
            .name = action->name,
            .file = action->place.file,
            .line = action->place.line,
            .dtype = action->dtype,
            .id = action->control.id,
            .kind = action->control.kind,
            .half = action->control.half,
            .pipe = action->control.pipe,
            .other_pipe = action->control.other_pipe,
            .is_discrete = (action->control.traits & IS_DISCRETE) != 0,
        };
        buffer_append(&profiler->lists, &instruction, sizeof instruction);
    }
    return count;
}

static uint64_t list_cores(struct profiler *profiler)
{
    for (size_t i = 0; i < core_count_of(profiler); i++) {
        const struct profile_core *core = &profiler->replay.watches[i].totals;

        buffer_append(&profiler->lists, core, sizeof *core);
        if (i % profiler->replay.cores_of_place == 0)
            profiler->header.measured_blocks += core->blocks;
    }
    return core_count_of(profiler);
}

static int compare_blocks(const void *one, const void *other)
{
    const struct profile_block *a = one, *b = other;

    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : (a->core > b->core) - (a->core < b->core);
}

static uint64_t list_blocks(struct profiler *profiler)
{
    struct buffer *blocks = &profiler->replay.observer.blocks;
    size_t count = blocks->size / sizeof(struct profile_block);

    if (count == 0)
        return 0;
    qsort(blocks->data, count, sizeof(struct profile_block), compare_blocks);
    buffer_append(&profiler->lists, blocks->data, blocks->size);
    return count;
}

static uint64_t list_tallies(struct profiler *profiler)
{
    uint64_t count = 0;

    for (uint32_t core = 0; core < core_count_of(profiler); core++) {
        struct profile_tally *tallies = profiler->replay.watches[core].tallies;

        for (uint32_t i = 0; tallies && i < profiler->program.header.action_count; i++) {
            if (tallies[i].calls == 0)
                continue;
            tallies[i].core = core;
            tallies[i].instruction = i;
            buffer_append(&profiler->lists, &tallies[i], sizeof *tallies);
            count++;
        }
    }
    return count;
}

static uint64_t list_spans(struct profiler *profiler)
{
    const struct buffer *spans = &profiler->replay.observer.spans;

    buffer_append(&profiler->lists, buffer_text(spans), spans->size);
    return spans->size / sizeof(struct profile_span);
}

static uint64_t list_text(struct profiler *profiler)
{
    const struct program *program = &profiler->program;

    buffer_append(&profiler->lists, program->text, program->header.text_size + 1);
    return program->header.text_size + 1;
}

static bool measure(struct profiler *profiler, const struct profile_request *request)
{
    struct profile_header *header = &profiler->header;
    struct replay *replay = &profiler->replay;
    const struct recording *recording = replay->recording;

    if (!replay_start(replay, &profiler->program))
        return false;
    spread_queueing(profiler);
    describe_launch(profiler);
    replay_reset(replay, header->stretch);
    if (request->wants_detail) {
        replay->observer.row_blocks = MAX_ROWS / replay->cores_of_place;
        share_spans(profiler, request->cores);
        if (!share_tallies(profiler))
            return false;
    }

    double cores_us = (double)replay_run(replay).cycles / header->mhz / fmax(profiler->share, 1e-9);
    header->unplaced_us = fmax(header->device_us - header->launch_us - cores_us, 0);
    header->is_cut_short =
        recording->is_full && (recording->is_resident || !replay->watches->dispatch);
#define X(type, name) header->counts.name = list_##name(profiler);
    PROFILE_LIST_TABLE(X)
#undef X
    return !replay->is_out_of_memory && !replay->observer.blocks.failed &&
           !replay->observer.spans.failed && !profiler->lists.failed;
}

enum status profile_make(const struct timed_launch *launch, const struct recording *recording,
                         const struct profile_request *request, struct buffer *out,
                         struct error *error)
{
    struct profiler *profiler = calloc(1, sizeof *profiler);

    if (!profiler)
        return error_out_of_memory(error);
    profiler->launch = *launch;
    profiler->program = *launch->program;
    profiler->replay.recording = recording;
    profiler->replay.program_count = launch->program_count;

    enum status status = measure(profiler, request) ? STATUS_OK : error_out_of_memory(error);
    if (status == STATUS_OK && profiler->lists.size > PROFILE_MAX_BYTES)
        status = error_set(error, STATUS_REFUSED,
                           "the kernel ran, but has too many instructions for a profile");
    if (status == STATUS_OK) {
        buffer_append(out, &profiler->header, sizeof profiler->header);
        buffer_append(out, profiler->lists.data, profiler->lists.size);
    }
    replay_release(&profiler->replay);
    buffer_release(&profiler->lists);
    free(profiler->tallies);
    free(profiler);
    return out->failed ? error_out_of_memory(error) : status;
}
