/*
 * Independent programs are timed one at a time, on the thread that ran them, and block b counts
 * towards place b % places. Resident programs share one model of the whole chip.
 */
#include "chip/trace_consumer.h"

#include <stdlib.h>

#include "base/list.h"
#include "chip/deadlock.h"

enum {
    MAX_PENDING_SIZE = 512 << 10,
    MAX_HISTORY_SIZE = 2 << 20,
};

static unsigned version_count_of(const struct trace_consumer *consumer)
{
    return consumer->program->header.version_count;
}

static bool start_models(struct trace_consumer *consumer)
{
    for (unsigned version = 0; version < version_count_of(consumer); version++) {
        free(consumer->cycles[version]);
        consumer->cycles[version] =
            calloc_unshared(consumer->program->header.places, sizeof(uint64_t));
        if (!consumer->cycles[version] ||
            !model_start(&consumer->models[version], consumer->program, version,
                         consumer->trace.is_resident, consumer->waves.programs))
            return false;
    }
    consumer->has_started = tally_start(&consumer->tally, &consumer->program->header);
    return consumer->has_started;
}

static enum status follow(struct trace_consumer *consumer, size_t place, struct error *error)
{
    const struct trace *trace = &consumer->trace;

    tally_records(&consumer->tally, &consumer->program->header, trace->records, trace->count,
                  trace->is_resident ? trace->cores : ~0U, 1);
    for (unsigned version = 0; version < version_count_of(consumer); version++) {
        struct model *model = &consumer->models[version];

        model_follow(model, &model->blocks[place % model->block_count], &consumer->trace);
        if (model->is_out_of_memory)
            return error_out_of_memory(error);
    }

    const struct model *model = &consumer->models[0];
    const struct block_state *block = &model->blocks[place % model->block_count];
    return block_is_deadlocked(block) ? report_deadlock(model, consumer->launch, error) : STATUS_OK;
}

static void count_program(struct trace_consumer *consumer,
                          const struct block_time times[MAX_VERSIONS])
{
    const struct waves *waves = &consumer->waves;

    for (uint32_t left = consumer->trace.same_programs | 1; left; left &= left - 1) {
        const uint64_t block =
            block_of(waves, consumer->trace.program + (unsigned)__builtin_ctz(left));
        const uint64_t place = block % waves->places;
        const bool has_next = block + waves->places < waves->programs;

        for (unsigned version = 0; version < version_count_of(consumer); version++)
            consumer->cycles[version][place] +=
                times[version].cycles - (has_next ? times[version].overlap : 0);
    }
}

static unsigned count_other_programs(const struct trace *trace)
{
    return (unsigned)__builtin_popcount(trace->same_programs >> 1);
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

/* Counts the program that has ended, if it has a memo entry. */
static bool recall(struct trace_consumer *consumer, const void *records, size_t size)
{
    for (unsigned left = consumer->memo_entry_count; left--;) {
        struct memo_entry *memo_entry = &consumer->memo_entries[consumer->latest];

        if (memo_entry->size == size &&
            are_same_records(consumer->history.data + memo_entry->start, records, size)) {
            memo_entry->recalls += 1 + count_other_programs(&consumer->trace);
            count_program(consumer, memo_entry->times);
            return true;
        }
        consumer->latest = (consumer->latest + 1) % consumer->memo_entry_count;
    }
    return false;
}

static void forget_memo_entries(struct trace_consumer *consumer)
{
    for (unsigned i = 0; i < consumer->memo_entry_count; i++) {
        const struct memo_entry *memo_entry = &consumer->memo_entries[i];

        if (memo_entry->recalls)
            tally_records(&consumer->tally, &consumer->program->header,
                          (const void *)(consumer->history.data + memo_entry->start),
                          memo_entry->size / sizeof(struct trace_record), ~0U, memo_entry->recalls);
        consumer->tally.round_trips += memo_entry->recalls * memo_entry->round_trips;
    }
    consumer->memo_entry_count = consumer->latest = 0;
    consumer->history.size = consumer->pending = 0;
}

/* The models have come to a program's end. */
static void close_program(struct trace_consumer *consumer,
                          struct block_time out_times[MAX_VERSIONS])
{
    for (unsigned version = 0; version < version_count_of(consumer); version++) {
        struct block_state *block = consumer->models[version].blocks;

        out_times[version] = (struct block_time){block->time, block->overlap};
        block_rewind(block);
    }
    count_program(consumer, out_times);
    consumer->is_mid_program = false;
}

/* Leaves the trace's own records overwritten. */
static enum status follow_pending(struct trace_consumer *consumer, struct error *error)
{
    struct trace *trace = &consumer->trace;

    for (size_t at = consumer->pending, size; at < consumer->history.size; at += size) {
        size = MIN_OF(consumer->history.size - at, sizeof trace->records);
        memcpy(trace->records, consumer->history.data + at, size);
        trace->count = (uint32_t)(size / sizeof *trace->records);
        TRY(follow(consumer, 0, error));
    }
    return STATUS_OK;
}

/* The program that has ended matches no memo entry. */
static enum status set_memo_entry(struct trace_consumer *consumer, struct error *error)
{
    struct memo_entry *memo_entry = &consumer->memo_entries[consumer->memo_entry_count];
    uint64_t earlier_round_trips = consumer->models[0].round_trips;

    TRY(follow_pending(consumer, error));
    *memo_entry =
        (struct memo_entry){.start = consumer->pending,
                            .size = consumer->history.size - consumer->pending,
                            .recalls = count_other_programs(&consumer->trace),
                            .round_trips = consumer->models[0].round_trips - earlier_round_trips};
    close_program(consumer, memo_entry->times);
    consumer->latest = consumer->memo_entry_count++;
    consumer->pending = consumer->history.size;
    if (consumer->memo_entry_count == MAX_MEMO_ENTRIES || consumer->pending > MAX_HISTORY_SIZE)
        forget_memo_entries(consumer);
    return STATUS_OK;
}

/* Records wait until their program has ended, when it may turn out to have a memo entry. */
static enum status follow_alone(struct trace_consumer *consumer, struct error *error)
{
    const struct trace *trace = &consumer->trace;
    struct buffer *history = &consumer->history;
    size_t fresh = trace->count * sizeof *trace->records;
    bool is_whole =
        trace->has_ended && !consumer->is_mid_program && history->size == consumer->pending;

    if (is_whole && recall(consumer, trace->records, fresh))
        return STATUS_OK;
    buffer_append(history, trace->records, fresh);
    if (history->failed)
        return error_out_of_memory(error);

    size_t size = history->size - consumer->pending;
    if (consumer->is_mid_program || size > MAX_PENDING_SIZE) {
        consumer->is_mid_program = true;
        TRY(follow_pending(consumer, error));
        if (trace->has_ended)
            close_program(consumer, (struct block_time[MAX_VERSIONS]){0});
    } else if (trace->has_ended) {
        if (is_whole || !recall(consumer, history->data + consumer->pending, size))
            return set_memo_entry(consumer, error);
    } else {
        return STATUS_OK;
    }
    history->size = consumer->pending;
    return STATUS_OK;
}

static enum status consume(struct trace *trace, struct error *error)
{
    struct trace_consumer *consumer = CONTAINER_OF(trace, struct trace_consumer, trace);

    if (!consumer->has_started && !start_models(consumer))
        return error_out_of_memory(error);
    if (consumer->recording)
        recording_add(consumer->recording, trace);
    return trace->is_resident ? follow(consumer, trace->core, error)
                              : follow_alone(consumer, error);
}

bool trace_consumer_start(struct trace_consumer *consumer, const struct program *program,
                          const struct launch *launch)
{
    struct trace *trace = &consumer->trace;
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
    trace->takes_groups = !consumer->recording;
    trace->consume = consume;

    consumer->program = program;
    consumer->launch = launch;
    consumer->waves = waves_of(&program->header, launch->grid);
    consumer->has_started = consumer->is_mid_program = false;
    consumer->memo_entry_count = consumer->latest = 0;
    consumer->history.size = consumer->pending = 0;
    return true;
}

void trace_consumer_finish(struct trace_consumer *consumer)
{
    forget_memo_entries(consumer);
    consumer->tally.round_trips += consumer->models[0].round_trips;
}

void trace_consumer_release(struct trace_consumer *consumer)
{
    tally_release(&consumer->tally);
    buffer_release(&consumer->history);
    for (unsigned version = 0; version < MAX_VERSIONS; version++) {
        model_release(&consumer->models[version]);
        free(consumer->cycles[version]);
        consumer->cycles[version] = NULL;
    }
    free(consumer->trace.footprints);
    consumer->trace.footprints = NULL;
}
