#include "chip/chip.h"

#include <stdio.h>
#include <stdlib.h>

#include "chip/deadlock.h"
#include "chip/trace_consumer.h"

struct chip {
    struct executor *executor;
    unsigned thread_count;
    struct trace_consumer *consumers;
    struct trace **traces;
    struct finding findings[LAUNCH_MAX_FINDINGS];
};

struct chip_kernel {
    struct arena arena;
    struct executable *executable;
    struct program program;
};

enum status chip_create(struct executor *executor, struct chip **out_chip, struct error *error)
{
    unsigned threads = executor_threads(executor);
    struct chip *chip = calloc(1, sizeof *chip);

    if (!chip)
        return error_out_of_memory(error);
    chip->executor = executor;
    chip->consumers = calloc_unshared(threads, sizeof *chip->consumers);
    chip->traces = calloc(threads, sizeof(struct trace *));
    if (!chip->consumers || !chip->traces) {
        chip_destroy(chip);
        return error_out_of_memory(error);
    }
    chip->thread_count = threads;
    for (unsigned i = 0; i < threads; i++)
        chip->traces[i] = &chip->consumers[i].trace;
    *out_chip = chip;
    return STATUS_OK;
}

static void release_trace_consumers(struct chip *chip)
{
    for (unsigned i = 0; i < chip->thread_count; i++)
        trace_consumer_release(&chip->consumers[i]);
}

void chip_destroy(struct chip *chip)
{
    if (!chip)
        return;
    release_trace_consumers(chip);
    free(chip->consumers);
    free(chip->traces);
    free(chip);
}

static enum status load(const struct chip *chip, const void *blob, size_t size,
                        struct chip_kernel *kernel, struct error *error)
{
    TRY(executable_load(chip->executor, blob, size, &kernel->executable, error));

    const void *schedule = executable_schedule(kernel->executable, &size);
    return program_load(&kernel->arena, schedule, size, &kernel->program, error);
}

enum status chip_kernel_load(const struct chip *chip, const void *blob, size_t size,
                             struct chip_kernel **out_kernel, struct error *error)
{
    struct chip_kernel *kernel = calloc(1, sizeof *kernel);

    if (!kernel)
        return error_out_of_memory(error);

    enum status status = load(chip, blob, size, kernel, error);
    if (status == STATUS_OK)
        *out_kernel = kernel;
    else
        chip_kernel_free(kernel);
    return status;
}

const struct executable *chip_kernel_executable(const struct chip_kernel *kernel)
{
    return kernel->executable;
}

void chip_kernel_free(struct chip_kernel *kernel)
{
    if (!kernel)
        return;
    executable_free(kernel->executable);
    arena_release(&kernel->arena);
    free(kernel);
}

static void add_places(const struct chip *chip, const struct program *program, unsigned version,
                       unsigned places, struct load *load)
{
    load->cycles = load->total_cycles = 0;
    for (unsigned place = 0; place < places; place++) {
        uint64_t cycles = 0;

        for (unsigned i = 0; i < chip->thread_count; i++) {
            const struct trace_consumer *consumer = &chip->consumers[i];
            if (consumer->has_started)
                cycles += consumer->trace.is_resident ? consumer->models[version].blocks[place].time
                                                      : consumer->cycles[version][place];
        }
        load_add_place(load, program, cycles);
    }
}

/* Gathers every thread's tally in that of the first which had something to do. */
static const struct tally *gather_tallies(struct chip *chip, const struct schedule_header *header)
{
    struct tally *all = NULL;

    for (unsigned i = 0; i < chip->thread_count; i++) {
        struct trace_consumer *consumer = &chip->consumers[i];

        if (!consumer->has_started)
            continue;
        trace_consumer_finish(consumer);
        if (all)
            tally_merge(all, &consumer->tally, header);
        else
            all = &consumer->tally;
    }
    return all;
}

/* Gathers every thread's footprints in the first one's. */
static struct footprint *gather_footprints(struct chip *chip)
{
    const struct trace *first = chip->traces[0];

    for (uint32_t site = 0; site < first->site_count; site++) {
        for (unsigned i = 1; i < chip->thread_count; i++)
            footprint_add(&first->footprints[site], &chip->traces[i]->footprints[site]);
    }
    return first->footprints;
}

static void tell_time(struct chip *chip, const struct program *program, struct waves waves,
                      struct l2_contents *l2, struct chip_report *report)
{
    const struct schedule_header *header = &program->header;
    unsigned places = (unsigned)MIN_OF(waves.programs, waves.places);
    const struct tally *tally = gather_tallies(chip, header);

    if (!tally)
        return;

    struct footprint *footprints = gather_footprints(chip);
    renumber_visits(&waves, footprints, header->site_count);
    struct load load = load_of(program, tally, footprints, &waves);
    add_places(chip, program, 0, places, &load);
    load_count_flags(&load, program, tally, 0);
    load.missed_bytes = l2_admit(l2, (uint64_t)(header->timing.l2_mib * (1 << 20)), footprints,
                                 header->site_count, waves);
    report->usage = (struct usage){program, tally, load, waves.programs};
    report->device_us = cost_launch_us(header, &load);
    if (header->version_count > 1) {
        add_places(chip, program, 1, places, &load);
        load_count_flags(&load, program, tally, 1);
        report->usual_us = cost_launch_us(header, &load);
    }
}

static enum status report_unordered(struct chip *chip, const struct chip_kernel *kernel,
                                    const struct launch *launch, struct launch_report *report,
                                    struct error *error)
{
    const struct program *program = &kernel->program;
    const struct operation *first = NULL;

    for (unsigned i = 0; i < chip->thread_count; i++) {
        const struct operation *own = chip->consumers[i].models[0].unordered;
        if (chip->consumers[i].has_started && own && (!first || own < first))
            first = own;
    }
    if (!first)
        return STATUS_OK;

    struct finding finding = {.rule = RULE_MISSING_SYNC};
    char producer[ERROR_SOURCE_SIZE];
    program_describe_place(program, first->action.place, launch->ir_name, finding.source);
    program_describe_place(program, first->action.signaller, launch->ir_name, producer);
    snprintf(finding.message, sizeof finding.message,
             "the %s core %s at %s, and with automatic sync "
             "off no flag orders the two, so a board gives wrong data; add a sync_block_set and a "
             "sync_block_wait, or drop disable_auto_inject_block_sync",
             half_name(first->action.control.half),
             first->action.control.lag ? "refills a slot of the workspace that the other half reads"
                                       : "takes a value that the other half makes",
             producer);

    bool is_wanted;
    enum status status = executable_judge(kernel->executable, launch, &finding, &is_wanted);
    if (!is_wanted)
        return STATUS_OK;
    if (status != STATUS_OK) {
        error_set(error, status, "%s", finding.message);
        memcpy(error->source, finding.source, sizeof error->source);
        return status;
    }
    size_t count = MIN_OF(report->finding_count, LAUNCH_MAX_FINDINGS - 1);
    memcpy(chip->findings, report->findings, count * sizeof finding);
    chip->findings[count] = finding;
    report->findings = chip->findings;
    report->finding_count = count + 1;
    return STATUS_OK;
}

static enum status run(struct chip *chip, const struct chip_kernel *kernel, struct launch *launch,
                       struct l2_contents *l2, struct chip_report *report, struct error *error)
{
    const struct program *program = &kernel->program;

    for (unsigned i = 0; i < chip->thread_count; i++) {
        if (!trace_consumer_start(&chip->consumers[i], program, launch))
            return error_out_of_memory(error);
    }
    launch->traces = chip->traces;
    TRY(executor_run(chip->executor, kernel->executable, launch, &report->launch, error));

    const struct trace_consumer *first = &chip->consumers[0];
    if (first->waves.programs == 0)
        return STATUS_OK;
    if (first->has_started && model_is_stalled(&first->models[0])) {
        executor_undo(chip->executor);
        report->launch.hang = HANG_DEADLOCK;
        return report_deadlock(&first->models[0], launch, error);
    }
    TRY(report_unordered(chip, kernel, launch, &report->launch, error));
    tell_time(chip, program, first->waves, l2, report);
    return STATUS_OK;
}

enum status chip_run(struct chip *chip, const struct chip_kernel *kernel,
                     const struct launch *launch, struct l2_contents *l2,
                     struct chip_report *out_report, struct error *error)
{
    struct launch traced = *launch;

    *out_report = (struct chip_report){0};
    enum status status = run(chip, kernel, &traced, l2, out_report, error);
    if (status != STATUS_OK)
        release_trace_consumers(chip);
    return status;
}

enum status chip_profile(struct chip *chip, const struct chip_kernel *kernel,
                         const struct launch *launch, struct l2_contents *l2,
                         const struct profile_request *request, struct buffer *profile,
                         struct chip_report *out_report, struct error *error)
{
    struct recording *whole = calloc(1 + chip->thread_count, sizeof *whole);

    *out_report = (struct chip_report){0};
    if (!whole)
        return error_out_of_memory(error);
    for (unsigned i = 0; i < chip->thread_count; i++)
        chip->consumers[i].recording = &whole[1 + i];

    enum status status = chip_run(chip, kernel, launch, l2, out_report, error);
    const struct usage *usage = &out_report->usage;
    struct timed_launch timed = {usage->program, usage->program_count, usage->load,
                                 out_report->device_us};
    if (status == STATUS_OK && usage->program)
        status = recording_merge(whole, whole + 1, chip->thread_count, &chip->consumers[0].waves)
                     ? profile_make(&timed, whole, request, profile, error)
                     : error_out_of_memory(error);

    for (unsigned i = 0; i < chip->thread_count; i++) {
        chip->consumers[i].recording = NULL;
        recording_release(&whole[1 + i]);
    }
    recording_release(whole);
    free(whole);
    return status;
}
