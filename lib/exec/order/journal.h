/*
 * The effects of programs whose order shows: atomics, prints, findings and faults. A thread that
 * does not have the turn writes them down and replays them when it has. So a launch ends as if its
 * programs had run one after another, with any number of threads.
 */
#pragma once

#include "exec/exec.h"
#include "exec/order/turns.h"
#include "exec/order/update.h"

/* What a launch comes to. Only the thread that has the turn touches it. */
struct outcome {
    struct buffer output;
    atomic_bool is_output_full;
    struct finding findings[LAUNCH_MAX_FINDINGS];
    size_t finding_count;
    struct error fault; /* STATUS_OK if there is none */
    uint64_t faulty_program;
    enum hang_kind hang; /* if the fault is STATUS_HANG */
};

/* One for each thread. */
struct journal {
    struct turns *turns;
    unsigned thread;
    struct outcome *outcome;
    bool has_turn;
    uint64_t program;      /* the one that is running */
    struct buffer entries; /* not yet replayed */
    uint64_t touched;      /* bit i % 64 is set if an entry updates allocation i */
};

void outcome_reset(struct outcome *outcome);

void journal_update(struct journal *journal, const struct update *update, size_t allocation,
                    unsigned char *memory, const unsigned char *values,
                    const unsigned char *compared, size_t count);
void journal_update_lanes(struct journal *journal, const struct update *update, size_t allocation,
                          const struct lane_update *lanes, size_t count);
void journal_print(struct journal *journal, const char *line, size_t size);
void journal_finding(struct journal *journal, const struct finding *finding);
void journal_fault(struct journal *journal, const struct error *fault);
void journal_hang(struct journal *journal, const struct hang_report *report);

/* Waits for the turn and replays the entries. Later effects of this run take place at once. */
void journal_settle(struct journal *journal);

/* Call this at the end of each run of programs. */
void journal_close(struct journal *journal);

/* A program must see its own atomics, so call this before it loads from an allocation or stores. */
static inline void journal_expose(struct journal *journal, size_t allocation)
{
    if (journal->touched >> allocation % 64 & 1)
        journal_settle(journal);
}
