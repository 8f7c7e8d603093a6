/*
 * replay JOB.yaml...
 *
 * Executes each job once. Then, for each line such as "3 {block_cycles: 1200}" on standard input,
 * it runs only the model on that job's trace, with those constants in place of the chip's. It
 * prints six times: with a cold L2, of a second launch, the fixed part of both, the part of a
 * launch of one block in which its core does not run, the vector unit's as op_summary gives it, and
 * that of the first block if it had the chip to itself.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/timing/recording.h"
#include "chip/load.h"
#include "chip/model.h"

struct replay {
    struct arena arena;
    struct program program;
    struct model model;
    struct tally tally;
    struct trace trace;
};

static enum status load_with(struct replay *replay, const struct recording *recording,
                             const char *constants, struct error *error)
{
    size_t size = recording->schedule.size;
    struct schedule_header *header = arena_alloc(&replay->arena, size);
    const struct yaml_node *mapping;

    if (!header)
        return error_out_of_memory(error);
    memcpy(header, recording->schedule.data, size);
    TRY(yaml_read_word(&replay->arena, "input", constants, &mapping, error));
    TRY(timing_read(mapping, &header->timing, error));
    return program_load(&replay->arena, header, size, &replay->program, error);
}

/* Gives the cycles from one program of that kind to the next, and tallies all of them. */
static uint64_t follow_kind(struct replay *replay, const struct kind *kind)
{
    const struct schedule_header *header = &replay->program.header;
    const struct trace_record *records = (const void *)kind->records.data;
    size_t count = kind->records.size / sizeof *records;
    struct block_state *block = replay->model.blocks;
    uint64_t programs = 0;

    for (uint32_t place = 0; place < header->places; place++)
        programs += kind->programs[place];
    block_rewind(block);
    replay->model.round_trips = 0;
    for (size_t at = 0; at < count; at += TRACE_CAPACITY) {
        replay->trace.count = (uint32_t)MIN_OF(count - at, TRACE_CAPACITY);
        memcpy(replay->trace.records, records + at, replay->trace.count * sizeof *records);
        model_follow(&replay->model, block, &replay->trace);
    }
    tally_records(&replay->tally, header, records, count, ~0U, programs);
    replay->tally.round_trips += programs * replay->model.round_trips;
    return block->time - block->overlap;
}

static double vector_us(const struct replay *replay, uint64_t program_count)
{
    const struct program *program = &replay->program;
    uint64_t waves = (program_count - 1) / MAX_OF(program->header.places, 1) + 1, cycles = 0;

    for (uint32_t id = 0; id < program->header.segment_count; id++) {
        const struct operation *operation = program->operations + program->segments[id].first;

        for (uint32_t left = program->segments[id].count; left--; operation++) {
            if (operation->action.control.pipe == PIPE_V && !pads_load(&operation->action))
                cycles += replay->tally.passes[id][HALF_VECTOR] * operation->cycles;
        }
    }
    return (double)cycles * (double)waves / (double)program_count / program->header.timing.mhz;
}

static enum status print_times(struct replay *replay, const struct recording *recording,
                               struct error *error)
{
    const struct schedule_header *header = &replay->program.header;
    uint64_t *cycles = arena_array(&replay->arena, header->places, sizeof *cycles);

    if (!cycles || !tally_start(&replay->tally, header) ||
        !model_start(&replay->model, &replay->program, 0, false, recording->waves.programs))
        return error_out_of_memory(error);
    for (const struct kind *kind = recording->kinds; kind; kind = kind->next) {
        uint64_t each = follow_kind(replay, kind);

        for (uint32_t place = 0; place < header->places; place++)
            cycles[place] += kind->programs[place] * each;
    }

    struct load load =
        load_of(&replay->program, &replay->tally, recording->footprints, &recording->waves);
    load_count_flags(&load, &replay->program, &replay->tally, 0);
    for (uint32_t place = 0; place < MIN_OF(header->places, recording->waves.programs); place++)
        load_add_place(&load, &replay->program, cycles[place] + replay->model.blocks->overlap);
    for (size_t i = 0; i < COUNT_OF(recording->missed_bytes); i++) {
        load.missed_bytes = recording->missed_bytes[i];
        printf("%f ", cost_launch_us(header, &load));
    }
    load = load_when_idle(&load);
    printf("%f %f %f %f\n", cost_launch_us(header, &load),
           header->timing.launch_us + header->timing.wake_us + header->timing.core_start_us,
           vector_us(replay, recording->waves.programs),
           (double)replay->model.blocks->time / header->timing.mhz);
    fflush(stdout);
    return STATUS_OK;
}

static enum status answer(const struct recording *recordings, size_t count, const char *line,
                          struct error *error)
{
    struct replay replay = {0};
    char *constants;
    size_t index = strtoul(line, &constants, 10);

    if (index >= count)
        return error_set(error, STATUS_BAD_INPUT, "there is no job %zu", index);

    enum status status = load_with(&replay, &recordings[index], constants, error);
    if (status == STATUS_OK)
        status = print_times(&replay, &recordings[index], error);
    model_release(&replay.model);
    tally_release(&replay.tally);
    arena_release(&replay.arena);
    return status;
}

static enum status serve(char **paths, struct recording *recordings, size_t count,
                         struct error *error)
{
    struct executor *executor;
    enum status status = STATUS_OK;
    char *line = NULL;
    size_t capacity = 0;

    TRY(executor_create(&(struct executor_settings){.threads = 1}, &executor, error));
    for (size_t i = 0; i < count && status == STATUS_OK; i++)
        status = record_job(executor, paths[i], &recordings[i], error);
    executor_destroy(executor);
    while (status == STATUS_OK && getline(&line, &capacity, stdin) > 0)
        status = answer(recordings, count, line, error);
    free(line);
    return status;
}

int main(int argc, char **argv)
{
    size_t count = (size_t)argc - 1;
    struct recording *recordings = calloc(count + 1, sizeof *recordings);
    struct error error;

    enum status status =
        recordings ? serve(argv + 1, recordings, count, &error) : error_out_of_memory(&error);
    if (status != STATUS_OK)
        fprintf(stderr, "replay: %s: %s\n", error.source, error.message);
    for (size_t i = 0; recordings && i < count; i++)
        recording_release(&recordings[i]);
    free(recordings);
    return status_exit_code(status);
}
