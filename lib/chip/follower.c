/*
 * Programs that cannot see each other are timed one at a time, on the thread that ran them, and
 * block b counts towards place b % places. Resident programs share one model of the whole chip.
 */
#include "chip/follower.h"

#include <stdlib.h>

#include "base/list.h"
#include "chip/deadlock.h"

static unsigned version_count_of(const struct follower *follower)
{
    return follower->program->header.version_count;
}

static bool start_models(struct follower *follower)
{
    for (unsigned version = 0; version < version_count_of(follower); version++) {
        free(follower->cycles[version]);
        follower->cycles[version] = calloc(follower->program->header.places, sizeof(uint64_t));
        if (!follower->cycles[version] ||
            !model_start(&follower->models[version], follower->program, version,
                         follower->trace.is_resident, follower->program_count))
            return false;
    }
    follower->has_started = tally_start(&follower->tally, &follower->program->header);
    return follower->has_started;
}

static enum status follow(struct follower *follower, size_t place, struct error *error)
{
    const struct trace *trace = &follower->trace;

    tally_records(&follower->tally, &follower->program->header, trace->records, trace->count,
                  trace->is_resident ? trace->cores : ~0U, 1);
    for (unsigned version = 0; version < version_count_of(follower); version++) {
        struct model *model = &follower->models[version];

        model_follow(model, &model->blocks[place % model->block_count], &follower->trace);
        if (model->is_out_of_memory)
            return error_out_of_memory(error);
    }

    const struct model *model = &follower->models[0];
    const struct block_state *block = &model->blocks[place % model->block_count];
    return block_is_deadlocked(block) ? report_deadlock(model, follower->launch, error) : STATUS_OK;
}

static struct memory_of_program *recall(struct follower *follower)
{
    const struct trace *trace = &follower->trace;

    for (unsigned i = 0; i < follower->remembered_count; i++) {
        unsigned at = (follower->latest + i) % follower->remembered_count;
        struct memory_of_program *memory = &follower->remembered[at];

        if (memory->count == trace->count &&
            memcmp(memory->records, trace->records, trace->count * sizeof *trace->records) == 0) {
            follower->latest = at;
            return memory;
        }
    }
    return NULL;
}

static void tally_recalls(struct follower *follower, const struct memory_of_program *memory)
{
    if (memory->recalls)
        tally_records(&follower->tally, &follower->program->header, memory->records, memory->count,
                      ~0U, memory->recalls);
    follower->tally.round_trips += memory->recalls * memory->round_trips;
}

static void remember(struct follower *follower, const uint64_t cycles[MAX_VERSIONS],
                     uint64_t round_trips)
{
    const struct trace *trace = &follower->trace;

    if (follower->remembered_count == REMEMBERED_PROGRAMS)
        tally_recalls(follower,
                      &follower->remembered[(follower->latest + 1) % REMEMBERED_PROGRAMS]);
    follower->latest = follower->remembered_count < REMEMBERED_PROGRAMS
                           ? follower->remembered_count++
                           : (follower->latest + 1) % REMEMBERED_PROGRAMS;

    struct memory_of_program *memory = &follower->remembered[follower->latest];
    memory->count = trace->count;
    memory->round_trips = round_trips;
    memory->recalls = 0;
    memcpy(memory->cycles, cycles, sizeof memory->cycles);
    memcpy(memory->records, trace->records, trace->count * sizeof *trace->records);
}

static void count_program(struct follower *follower, const uint64_t cycles[MAX_VERSIONS])
{
    size_t place = follower->trace.program % follower->program->header.places;

    for (unsigned version = 0; version < version_count_of(follower); version++)
        follower->cycles[version][place] += cycles[version];
}

static enum status follow_alone(struct follower *follower, struct error *error)
{
    bool is_from_start = !follower->is_mid_program;
    struct memory_of_program *memory = is_from_start ? recall(follower) : NULL;
    uint64_t cycles[MAX_VERSIONS] = {0};
    uint64_t earlier_round_trips = follower->models[0].round_trips;

    if (memory) {
        memory->recalls++;
        count_program(follower, memory->cycles);
        return STATUS_OK;
    }
    TRY(follow(follower, 0, error));
    follower->is_mid_program = !follower->models[0].blocks->has_ended_one;
    if (follower->is_mid_program)
        return STATUS_OK;

    for (unsigned version = 0; version < version_count_of(follower); version++) {
        cycles[version] = follower->models[version].blocks->time;
        block_rewind(follower->models[version].blocks);
    }
    count_program(follower, cycles);
    if (is_from_start)
        remember(follower, cycles, follower->models[0].round_trips - earlier_round_trips);
    return STATUS_OK;
}

static enum status consume(struct trace *trace, struct error *error)
{
    struct follower *follower = CONTAINER_OF(trace, struct follower, trace);

    if (!follower->has_started && !start_models(follower))
        return error_out_of_memory(error);
    if (follower->recording)
        recording_add(follower->recording, trace);
    return trace->is_resident ? follow(follower, trace->core, error)
                              : follow_alone(follower, error);
}

bool follower_start(struct follower *follower, const struct program *program,
                    const struct launch *launch, uint64_t program_count)
{
    struct trace *trace = &follower->trace;
    uint32_t site_count = program->header.site_count;
    struct footprint *footprints = reallocarray(trace->footprints, site_count, sizeof *footprints);

    if (!footprints)
        return false;
    for (uint32_t site = 0; site < site_count; site++)
        footprints[site] = EMPTY_FOOTPRINT;
    for (uint32_t i = 0; i < program->header.action_count; i++) {
        const struct action *action = &program->operations[i].action;

        footprints[action->site].moves_pairs |= action->fills_gaps != 0;
    }
    trace->footprints = footprints;
    trace->site_count = site_count;
    trace->count = 0;
    trace->is_resident = false;
    trace->consume = consume;

    follower->program = program;
    follower->launch = launch;
    follower->program_count = program_count;
    follower->has_started = follower->is_mid_program = false;
    follower->remembered_count = 0;
    return true;
}

void follower_finish(struct follower *follower)
{
    for (unsigned i = 0; i < follower->remembered_count; i++)
        tally_recalls(follower, &follower->remembered[i]);
    follower->tally.round_trips += follower->models[0].round_trips;
}

void follower_release(struct follower *follower)
{
    tally_release(&follower->tally);
    for (unsigned version = 0; version < MAX_VERSIONS; version++) {
        model_release(&follower->models[version]);
        free(follower->cycles[version]);
        follower->cycles[version] = NULL;
    }
    free(follower->trace.footprints);
    follower->trace.footprints = NULL;
}
