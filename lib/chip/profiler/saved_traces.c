#include "chip/profiler/saved_traces.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_RECORDED_BYTES = 8 << 20 /* of records and pieces */
};

struct recorded_program {
    uint32_t number, last_piece;
};

static const struct piece *piece_at(const struct recording *recording, uint32_t number)
{
    return (const struct piece *)recording->pieces.data + number - 1;
}

static const struct trace_record *records_of(const struct recording *recording,
                                             const struct piece *piece)
{
    return (const struct trace_record *)recording->records.data + piece->first;
}

static struct recorded_program *program_at(const struct recording *recording, size_t index)
{
    return (struct recorded_program *)recording->programs.data + index;
}

size_t recording_piece_count(const struct recording *recording)
{
    return recording->pieces.size / sizeof(struct piece);
}

size_t recording_program_count(const struct recording *recording)
{
    return recording->programs.size / sizeof(struct recorded_program);
}

uint32_t recording_last_piece(const struct recording *recording, size_t program)
{
    return program_at(recording, program)->last_piece;
}

static bool has_failed(const struct recording *recording)
{
    return recording->records.failed || recording->pieces.failed || recording->programs.failed;
}

/* Returns the piece's number, or 0 if there is no room. */
static uint32_t append(struct recording *recording, const struct trace *trace, struct piece piece)
{
    size_t size = trace->count * sizeof *trace->records;

    piece.first = (uint32_t)(recording->records.size / sizeof *trace->records);
    piece.count = trace->count;
    piece.program = trace->program;
    recording->is_full =
        recording->records.size + size + recording->pieces.size + sizeof piece > MAX_RECORDED_BYTES;
    if (recording->is_full)
        return 0;
    buffer_append(&recording->records, trace->records, size);
    buffer_append(&recording->pieces, &piece, sizeof piece);
    recording->is_full = has_failed(recording);
    return recording->is_full ? 0 : (uint32_t)recording_piece_count(recording);
}

static uint32_t *bucket_of(struct recording *recording, const struct trace *trace,
                           uint32_t previous)
{
    uint64_t hash = previous;

    for (const struct trace_record *at = trace->records; at < trace->records + trace->count; at++)
        hash = (hash + at->id + ((uint64_t)at->bytes << 8) + at->run) * 0x9e3779b97f4a7c15U;
    return &recording->buckets[(hash >> 32) % RECORDING_BUCKETS];
}

static uint32_t intern(struct recording *recording, const struct trace *trace, uint32_t previous)
{
    uint32_t *bucket = bucket_of(recording, trace, previous);

    for (uint32_t at = *bucket; at; at = piece_at(recording, at)->next_in_bucket) {
        const struct piece *piece = piece_at(recording, at);

        if (piece->previous == previous && piece->count == trace->count &&
            memcmp(records_of(recording, piece), trace->records,
                   trace->count * sizeof *trace->records) == 0)
            return at;
    }

    uint32_t added =
        append(recording, trace, (struct piece){.previous = previous, .next_in_bucket = *bucket});
    if (added)
        *bucket = added;
    return added;
}

static void add_to_program(struct recording *recording, const struct trace *trace)
{
    size_t count = recording_program_count(recording);

    if (count == 0 || program_at(recording, count - 1)->number != trace->program) {
        struct recorded_program fresh = {.number = (uint32_t)trace->program};

        buffer_append(&recording->programs, &fresh, sizeof fresh);
        if (recording->programs.failed)
            return;
        count++;
    }

    struct recorded_program *program = program_at(recording, count - 1);
    uint32_t piece = intern(recording, trace, program->last_piece);
    if (piece)
        program->last_piece = piece;
}

void recording_add(struct recording *recording, const struct trace *trace)
{
    if (recording->is_full || trace->count == 0)
        return;
    recording->is_resident = trace->is_resident;
    if (trace->is_resident)
        append(recording, trace, (struct piece){.core = trace->core, .cores = trace->cores});
    else if (trace->program < MAX_RECORDED_PROGRAMS)
        add_to_program(recording, trace);
}

void recording_read(const struct recording *recording, uint32_t piece, struct trace *trace)
{
    const struct piece *kept = piece_at(recording, piece);

    memcpy(trace->records, records_of(recording, kept), kept->count * sizeof *trace->records);
    trace->count = kept->count;
    trace->program = kept->program;
    trace->is_resident = recording->is_resident;
    trace->core = kept->core;
    trace->cores = kept->cores;
}

size_t recording_chain(const struct recording *recording, uint32_t last, struct buffer *chain)
{
    buffer_clear(chain);
    for (uint32_t at = last; at; at = piece_at(recording, at)->previous)
        buffer_append(chain, &at, sizeof at);
    return chain->size / sizeof last;
}

/* ---- Merging ---- */

struct merger {
    struct recording *whole;
    struct buffer chain;
    struct trace trace;
    size_t taken[]; /* programs of each part */
};

/* Returns false if the part's next program is not the one that the whole needs next. */
static bool take_program(struct merger *merger, const struct recording *part, size_t *taken)
{
    size_t number = recording_program_count(merger->whole);

    if (merger->whole->is_full || *taken == recording_program_count(part) ||
        program_at(part, *taken)->number != number)
        return false;

    uint32_t last = program_at(part, (*taken)++)->last_piece;
    for (size_t left = recording_chain(part, last, &merger->chain); left--;) {
        recording_read(part, ((const uint32_t *)merger->chain.data)[left], &merger->trace);
        merger->trace.program = number;
        recording_add(merger->whole, &merger->trace);
    }

    /* Only the first program is worth keeping without its end. */
    merger->whole->is_full |= part->is_full && *taken == recording_program_count(part);
    if (merger->whole->is_full && number > 0)
        merger->whole->programs.size = number * sizeof(struct recorded_program);
    return true;
}

static void sort_by_block(struct recording *recording, const struct waves *waves)
{
    for (size_t at = 0; at < waves->programs; at++) {
        struct recorded_program *here = program_at(recording, at);

        for (size_t block; (block = block_of(waves, here->number)) != at;) {
            struct recorded_program displaced = *program_at(recording, block);

            *program_at(recording, block) = *here;
            *here = displaced;
        }
    }
}

bool recording_merge(struct recording *whole, struct recording *parts, size_t count,
                     const struct waves *waves)
{
    for (size_t i = 0; i < count; i++) {
        if (has_failed(&parts[i]))
            return false;
        if (parts[i].is_resident) {
            *whole = parts[i];
            parts[i] = (struct recording){0};
            return true;
        }
    }

    struct merger *merger = calloc(1, sizeof *merger + count * sizeof *merger->taken);
    if (!merger)
        return false;
    merger->whole = whole;
    for (bool has_moved = true; has_moved && !merger->chain.failed && !has_failed(whole);) {
        has_moved = false;
        for (size_t i = 0; i < count; i++)
            has_moved |= take_program(merger, &parts[i], &merger->taken[i]);
    }

    bool is_whole = !merger->chain.failed && !has_failed(whole);
    if (is_whole && recording_program_count(whole) == waves->programs)
        sort_by_block(whole, waves);
    buffer_release(&merger->chain);
    free(merger);
    return is_whole;
}

void recording_release(struct recording *recording)
{
    buffer_release(&recording->records);
    buffer_release(&recording->pieces);
    buffer_release(&recording->programs);
}
