/*
 * Programs that cannot see each other are timed one at a time, on the thread that ran them, and
 * block b counts towards place b % places. Resident programs share one model of the whole chip.
 */
#include "chip/follower.h"

#include <stdlib.h>

#include "base/list.h"
#include "chip/deadlock.h"

enum {
    MAX_PENDING_SIZE = 512 << 10,
    MAX_HISTORY_SIZE = 2 << 20,
};

static unsigned version_count_of(const struct follower *follower)
{
    return follower->program->header.version_count;
}

static bool start_models(struct follower *follower)
{
    for (unsigned version = 0; version < version_count_of(follower); version++) {
        free(follower->cycles[version]);
        follower->cycles[version] =
            calloc_unshared(follower->program->header.places, sizeof(uint64_t));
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

static void count_program(struct follower *follower, const uint64_t cycles[MAX_VERSIONS])
{
    size_t place = follower->trace.program % follower->program->header.places;

    for (unsigned version = 0; version < version_count_of(follower); version++)
        follower->cycles[version][place] += cycles[version];
}

/* Word by word: a wider read of fresh records waits for every store before them to reach memory. */
static bool are_same_records(const void *a, const void *b, size_t size)
{
    const volatile uint32_t *a_words = a, *b_words = b;
    size_t left = size / sizeof *a_words;

    while (left && *a_words++ == *b_words++)
        left--;
    return left == 0;
}

/* Counts the program that has ended, if it has a precedent. */
static bool recall(struct follower *follower, const void *records, size_t size)
{
    for (unsigned left = follower->precedent_count; left--;) {
        struct precedent *precedent = &follower->precedents[follower->latest];

        if (precedent->size == size &&
            are_same_records(follower->history.data + precedent->start, records, size)) {
            precedent->recalls++;
            count_program(follower, precedent->cycles);
            return true;
        }
        follower->latest = (follower->latest + 1) % follower->precedent_count;
    }
    return false;
}

static void forget_precedents(struct follower *follower)
{
    for (unsigned i = 0; i < follower->precedent_count; i++) {
        const struct precedent *precedent = &follower->precedents[i];

        if (precedent->recalls)
            tally_records(&follower->tally, &follower->program->header,
                          (const void *)(follower->history.data + precedent->start),
                          precedent->size / sizeof(struct trace_record), ~0U, precedent->recalls);
        follower->tally.round_trips += precedent->recalls * precedent->round_trips;
    }
    follower->precedent_count = follower->latest = 0;
    follower->history.size = follower->pending = 0;
}

/* The models have come to a program's end. */
static void close_program(struct follower *follower, uint64_t out_cycles[MAX_VERSIONS])
{
    for (unsigned version = 0; version < version_count_of(follower); version++) {
        out_cycles[version] = follower->models[version].blocks->time;
        block_rewind(follower->models[version].blocks);
    }
    count_program(follower, out_cycles);
    follower->is_mid_program = false;
}

/* Leaves the trace's own records overwritten. */
static enum status follow_pending(struct follower *follower, struct error *error)
{
    struct trace *trace = &follower->trace;

    for (size_t at = follower->pending, size; at < follower->history.size; at += size) {
        size = MIN_OF(follower->history.size - at, sizeof trace->records);
        memcpy(trace->records, follower->history.data + at, size);
        trace->count = (uint32_t)(size / sizeof *trace->records);
        TRY(follow(follower, 0, error));
    }
    return STATUS_OK;
}

/* The program that has ended is like none before it. */
static enum status set_precedent(struct follower *follower, struct error *error)
{
    struct precedent *precedent = &follower->precedents[follower->precedent_count];
    uint64_t earlier_round_trips = follower->models[0].round_trips;

    TRY(follow_pending(follower, error));
    *precedent =
        (struct precedent){.start = follower->pending,
                           .size = follower->history.size - follower->pending,
                           .round_trips = follower->models[0].round_trips - earlier_round_trips};
    close_program(follower, precedent->cycles);
    follower->latest = follower->precedent_count++;
    follower->pending = follower->history.size;
    if (follower->precedent_count == MAX_PRECEDENTS || follower->pending > MAX_HISTORY_SIZE)
        forget_precedents(follower);
    return STATUS_OK;
}

/* Records wait until their program has ended, when it may turn out to have a precedent. */
static enum status follow_alone(struct follower *follower, struct error *error)
{
    const struct trace *trace = &follower->trace;
    struct buffer *history = &follower->history;
    size_t fresh = trace->count * sizeof *trace->records;
    bool is_whole =
        trace->has_ended && !follower->is_mid_program && history->size == follower->pending;

    if (is_whole && recall(follower, trace->records, fresh))
        return STATUS_OK;
    buffer_append(history, trace->records, fresh);
    if (history->failed)
        return error_out_of_memory(error);

    size_t size = history->size - follower->pending;
    if (follower->is_mid_program || size > MAX_PENDING_SIZE) {
        follower->is_mid_program = true;
        TRY(follow_pending(follower, error));
        if (trace->has_ended)
            close_program(follower, (uint64_t[MAX_VERSIONS]){0});
    } else if (trace->has_ended) {
        if (is_whole || !recall(follower, history->data + follower->pending, size))
            return set_precedent(follower, error);
    } else {
        return STATUS_OK;
    }
    history->size = follower->pending;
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
    struct footprint *footprints = calloc_unshared(site_count, sizeof *footprints);

    if (!footprints)
        return false;
    for (uint32_t site = 0; site < site_count; site++)
        footprints[site] = EMPTY_FOOTPRINT;
    for (uint32_t i = 0; i < program->header.action_count; i++) {
        const struct action *action = &program->operations[i].action;

        footprints[action->site].moves_pairs |= action->fills_gaps != 0;
    }
    free(trace->footprints);
    trace->footprints = footprints;
    trace->site_count = site_count;
    trace->count = 0;
    trace->is_resident = false;
    trace->consume = consume;

    follower->program = program;
    follower->launch = launch;
    follower->program_count = program_count;
    follower->has_started = follower->is_mid_program = false;
    follower->precedent_count = follower->latest = 0;
    follower->history.size = follower->pending = 0;
    return true;
}

void follower_finish(struct follower *follower)
{
    forget_precedents(follower);
    follower->tally.round_trips += follower->models[0].round_trips;
}

void follower_release(struct follower *follower)
{
    tally_release(&follower->tally);
    buffer_release(&follower->history);
    for (unsigned version = 0; version < MAX_VERSIONS; version++) {
        model_release(&follower->models[version]);
        free(follower->cycles[version]);
        follower->cycles[version] = NULL;
    }
    free(follower->trace.footprints);
    follower->trace.footprints = NULL;
}
