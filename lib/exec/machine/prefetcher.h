/* Guesses from where each access has been where it will go next, and which stores to stream. */
#pragma once

#include "exec/exec.h"
#include "exec/kernels/lookahead.h"

enum {
    HABITS = 32,
    /* Smaller tensors are taken to be in the caches, and from the second size on not to fit. */
    MIN_FETCHED_SIZE = 256 << 10,
    MIN_STREAMED_SIZE = 8 << 20,
    MIN_STREAMED_ROW = 4 * CACHE_LINE,
    MAX_SUDDEN_FETCH = 4096,
    /* Wrong guesses in a row that a step survives: the ends of inner loops make some. */
    PATIENCE = 3,
    /* Work is in lanes of one simple op, and a pace in lines for each PACE_WORK of it. */
    PACE_WORK = 1 << 12,
    MAX_PACE = PACE_WORK / 16,
    PACE_PERIOD = 1 << 18,
    PRODUCTS_PER_LANE = 4, /* of a dot, that take as long as one such lane */
};

struct habit {
    uintptr_t start;
    uintptr_t latest_step, usual_step;
    unsigned trust;        /* in the usual step */
    uint64_t index, scale; /* the prefetcher's index at that time, and the bytes for each 1 of it */
};

/* One for each thread. Nothing in it bears on a result. */
struct prefetcher {
    struct lookahead lookahead;
    /* The pace spreads the lines that were wanted lately over the work that was done. */
    size_t pace, wanted_lines, work;
    uint64_t read; /* bit i % 64 is set if this launch has loaded from allocation i */
    uint64_t index,
        next_index; /* the latest single integer that was loaded, and the one after it */
    struct habit habits[HABITS];
};

/* For a new launch. */
static inline void prefetcher_restart(struct prefetcher *prefetcher)
{
    prefetcher->read = prefetcher->lookahead.wanted = 0;
    prefetcher->wanted_lines = prefetcher->work = 0;
    prefetcher->pace = MAX_PACE;
}

/* It errs on the quick side, as lines that come late are worse than a short burst. */
static inline void prefetcher_keep_pace(struct prefetcher *prefetcher, struct patch patch)
{
    prefetcher->wanted_lines += patch.rows * (patch.row_size / CACHE_LINE + 1);
    if (prefetcher->work < PACE_PERIOD)
        return;
    prefetcher->pace =
        MIN_OF(prefetcher->wanted_lines * (PACE_WORK * 3 / 2) / prefetcher->work + 1, MAX_PACE);
    prefetcher->wanted_lines = prefetcher->work = 0;
}

/* A program loads the integer at `memory`, which may say where a page or a row is. */
static inline void prefetcher_note_index(struct prefetcher *prefetcher,
                                         const struct allocation *allocation,
                                         const unsigned char *memory, enum dtype dtype)
{
    const size_t size = dtype_size(dtype);
    const bool has_next = memory + 2 * size <= allocation->host + allocation->size;

    prefetcher->index = dtype_load(dtype, memory);
    prefetcher->next_index = has_next ? dtype_load(dtype, memory + size) : prefetcher->index;
}

/* If the access has kept in step with the index, this returns its next step; else 0. */
static inline uintptr_t prefetcher_follow_index(const struct prefetcher *prefetcher,
                                                struct habit *habit, uintptr_t step)
{
    const int64_t change = (int64_t)(prefetcher->index - habit->index);

    habit->index = prefetcher->index;
    if (step == change * habit->scale)
        return (prefetcher->next_index - prefetcher->index) * habit->scale;
    if (change)
        habit->scale = (uint64_t)((int64_t)step / change);
    return 0;
}

/* An access will next be at `patch`, if that is in `allocation`. */
ALWAYS_INLINE void prefetcher_expect(struct prefetcher *prefetcher, unsigned access,
                                     const struct allocation *allocation, struct patch patch)
{
    if (allocation->size >= MIN_FETCHED_SIZE &&
        patch.start - (uintptr_t)allocation->host < allocation->size) {
        lookahead_want(&prefetcher->lookahead, access % LOOKAHEAD_PATCHES, patch);
        prefetcher_keep_pace(prefetcher, patch);
    }
}

/* An access is at `patch`, which is in `allocation`. */
ALWAYS_INLINE void prefetcher_note(struct prefetcher *prefetcher, unsigned access,
                                   const struct allocation *allocation, struct patch patch)
{
    struct habit *habit = &prefetcher->habits[access % HABITS];
    uintptr_t step = patch.start - habit->start;

    if (allocation->size < MIN_FETCHED_SIZE)
        return;
    if (step == habit->usual_step || step == habit->latest_step) {
        habit->usual_step = step;
        habit->trust = PATIENCE;
    } else if (habit->trust) {
        habit->trust--;
    }
    habit->start = patch.start;
    habit->latest_step = step;

    /* What nobody saw coming is asked for all at once, so that its misses overlap. */
    if (!habit->trust && patch.rows == 1) {
        for (size_t at = 0; at < MIN_OF(patch.row_size, MAX_SUDDEN_FETCH); at += CACHE_LINE)
            fetch_line(patch.start + at);
    }
    step = habit->trust ? habit->usual_step : prefetcher_follow_index(prefetcher, habit, step);
    patch.start += step;
    if (step)
        prefetcher_expect(prefetcher, access, allocation, patch);
}

static inline void prefetcher_load(struct prefetcher *prefetcher, size_t number)
{
    prefetcher->read |= UINT64_C(1) << number % 64;
}

/* Whether a store had better go past the caches, which spares reading the lines that it fills. */
static inline bool prefetcher_streams(struct prefetcher *prefetcher, unsigned access,
                                      const struct allocation *allocation, size_t number,
                                      struct patch patch)
{
    struct habit *habit = &prefetcher->habits[access % HABITS];

    if (allocation->size < MIN_STREAMED_SIZE || patch.row_size < MIN_STREAMED_ROW ||
        prefetcher->read >> number % 64 & 1 || patch.start == habit->start)
        return false;
    habit->start = patch.start;
    return true;
}

/* For work that asks for lines at a pace of its own, and so leaves fewer to the rest. */
static inline void prefetcher_count(struct prefetcher *prefetcher, size_t work)
{
    prefetcher->work += work;
}

/* Counts `times` pieces of work, and returns how many lines to ask for during each. */
static inline size_t prefetcher_lines(struct prefetcher *prefetcher, size_t work, size_t times)
{
    prefetcher_count(prefetcher, work * times);
    return (work * prefetcher->pace + PACE_WORK / 2) / PACE_WORK;
}

static inline void prefetcher_work(struct prefetcher *prefetcher, size_t work)
{
    lookahead_fetch(&prefetcher->lookahead, prefetcher_lines(prefetcher, work, 1));
}
