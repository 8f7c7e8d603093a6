/*
 * Keeps a launch's traces, so that they can be run again under core monitor. Programs that do the
 * same work share one copy. If there is too much, the programs that are kept are the first ones.
 */
#pragma once

#include "base/buffer.h"
#include "chip/waves.h"
#include "format/trace.h"

enum {
    MAX_RECORDED_PROGRAMS = 1 << 16, /* unless they are resident */
    RECORDING_BUCKETS = 4096,
};

/* What one flush of a trace held. Pieces are numbered from 1. */
struct piece {
    uint32_t first, count; /* of the records */
    uint32_t previous;     /* of the same program, so that its last piece stands for them all */
    uint32_t next_in_bucket;
    uint64_t program;     /* the first that had it */
    unsigned core, cores; /* as in the trace */
};

/* A zeroed recording is an empty one. */
struct recording {
    bool is_resident; /* the pieces are then in the order of running, and none is shared */
    bool is_full;     /* so that the last program may lack its end */
    struct buffer records, pieces, programs;
    uint32_t buckets[RECORDING_BUCKETS];
};

void recording_add(struct recording *recording, const struct trace *trace);

/*
 * Fills an empty recording from those of the threads, which it may empty. The result does not
 * depend on which thread ran what. If it has all the programs, they are in the order of their
 * blocks. Fails for want of memory, now or while recording.
 */
MUST_USE bool recording_merge(struct recording *whole, struct recording *parts, size_t count,
                              const struct waves *waves);
void recording_release(struct recording *recording);

size_t recording_piece_count(const struct recording *recording);

/* Fills `trace` as it was when it was flushed. */
void recording_read(const struct recording *recording, uint32_t piece, struct trace *trace);

/* These are for a merged recording that is not resident. */
size_t recording_program_count(const struct recording *recording);
uint32_t recording_last_piece(const struct recording *recording, size_t program);

/* Replaces `chain` by the numbers of the pieces that end in `last`, from the last to the first. */
size_t recording_chain(const struct recording *recording, uint32_t last, struct buffer *chain);
