#include "bench/timing/recording.h"

#include <string.h>

#include "base/list.h"
#include "bench/inputs.h"
#include "compile/compile.h"

struct recorder {
    struct trace trace;
    struct buffer *programs; /* the records of each */
};

static enum status keep_records(struct trace *trace, struct error *error)
{
    struct buffer *records = &CONTAINER_OF(trace, struct recorder, trace)->programs[trace->program];

    buffer_append(records, trace->records, trace->count * sizeof *trace->records);
    return records->failed ? error_out_of_memory(error) : STATUS_OK;
}

/* Takes `records` over if they are of a new kind. */
static struct kind *find_kind(struct recording *recording, struct buffer *records, unsigned places)
{
    struct kind *kind = recording->kinds;

    while (kind && (kind->records.size != records->size ||
                    memcmp(kind->records.data, records->data, records->size) != 0))
        kind = kind->next;
    if (kind)
        return kind;

    uint64_t *programs = arena_array(&recording->arena, places, sizeof *programs);
    kind = programs ? arena_alloc(&recording->arena, sizeof *kind) : NULL;
    if (kind) {
        *kind = (struct kind){*records, programs, recording->kinds};
        *records = (struct buffer){0};
        recording->kinds = kind;
    }
    return kind;
}

static enum status condense(struct recorder *recorder, const struct schedule_header *header,
                            struct recording *recording, struct error *error)
{
    struct l2_contents l2 = {0};

    renumber_visits(&recording->waves, recording->footprints, header->site_count);
    for (size_t i = 0; i < COUNT_OF(recording->missed_bytes); i++)
        recording->missed_bytes[i] =
            l2_admit(&l2, (uint64_t)(header->timing.l2_mib * (1 << 20)), recorder->trace.footprints,
                     header->site_count, recording->waves);
    for (uint64_t program = 0; program < recording->waves.programs; program++) {
        struct kind *kind = find_kind(recording, &recorder->programs[program], header->places);

        if (!kind)
            return error_out_of_memory(error);
        kind->programs[block_of(&recording->waves, program) % header->places]++;
    }
    return STATUS_OK;
}

static enum status execute(struct executor *executor, const struct executable *executable,
                           struct launch launch, struct recording *recording, struct error *error)
{
    struct schedule_header header;
    struct recorder recorder = {.trace.consume = keep_records};
    struct trace *trace = &recorder.trace;
    struct launch_report report;

    memcpy(&header, recording->schedule.data, sizeof header);
    recording->waves = waves_of(&header, launch.grid);
    recorder.programs =
        arena_array(&recording->arena, recording->waves.programs, sizeof *recorder.programs);
    trace->site_count = header.site_count;
    trace->footprints = arena_array(&recording->arena, header.site_count, sizeof(struct footprint));
    if (!recorder.programs || !trace->footprints)
        return error_out_of_memory(error);
    for (uint32_t site = 0; site < header.site_count; site++)
        trace->footprints[site] = EMPTY_FOOTPRINT;
    recording->footprints = trace->footprints;
    launch.cores = header.places;
    launch.traces = &trace;

    enum status status = executor_run(executor, executable, &launch, &report, error);
    if (status == STATUS_OK)
        status = condense(&recorder, &header, recording, error);
    for (uint64_t program = 0; program < recording->waves.programs; program++)
        buffer_release(&recorder.programs[program]);
    return status;
}

/* Only the tensors that a job gives values have any, so a launch computes next to nothing. */
static void place_values(struct inputs *inputs)
{
    struct allocation *allocations = (struct allocation *)inputs->launch.allocations;

    for (size_t i = 0; i < inputs->launch.allocation_count; i++) {
        allocations[i].is_absent = !inputs->contents[i]->data;
        inputs->launch.has_absent |= allocations[i].is_absent;
        if (!allocations[i].is_absent)
            memcpy(allocations[i].host, inputs->contents[i]->data, allocations[i].size);
    }
}

enum status record_job(struct executor *executor, const char *path, struct recording *recording,
                       struct error *error)
{
    struct inputs inputs = {0};
    struct executable *executable = NULL;

    enum status status = inputs_read(&inputs, path, error);
    if (status == STATUS_OK) {
        buffer_append(&recording->schedule, inputs.kernel.schedule, inputs.kernel.schedule_size);
        status = recording->schedule.failed
                     ? error_out_of_memory(error)
                     : executable_load(executor, inputs.kernel.blob, inputs.kernel.blob_size,
                                       &executable, error);
    }
    if (status == STATUS_OK) {
        place_values(&inputs);
        status = execute(executor, executable, inputs.launch, recording, error);
    }
    executable_free(executable);
    inputs_release(&inputs);
    return status;
}

void recording_release(struct recording *recording)
{
    for (struct kind *kind = recording->kinds; kind; kind = kind->next)
        buffer_release(&kind->records);
    buffer_release(&recording->schedule);
    arena_release(&recording->arena);
}
