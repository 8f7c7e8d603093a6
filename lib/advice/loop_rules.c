/* The rules about loops whose trips do too little. */
#include <inttypes.h>

#include "advice/adviser.h"

enum {
    LEAST_ELEMENT_TRIPS = 16, /* of each program */
    LEAST_DOT_TRIPS = 4,
    SMALL_PRODUCT = 64 * 128, /* elements that the cube core hands to the vector cores */
};

/* What one pass of a segment does. */
struct trip {
    double passes, cycles;
    const struct action *scalar_access; /* the first */
    const struct action *first_dot, *last_dot;
    bool has_tiles, awaits_vector;
    bool is_recurrence; /* then a tile of several trips would be scanned by the scalar unit too */
};

static struct trip trip_of(const struct adviser *adviser, uint32_t id)
{
    const struct program *program = adviser->program;
    const struct operation *operation = program->operations + program->segments[id].first;
    const uint64_t *passes = adviser->usage->tally->passes[id];
    struct trip trip = {.passes = (double)MAX_OF(passes[HALF_CUBE], passes[HALF_VECTOR])};

    for (uint32_t left = program->segments[id].count; left--; operation++) {
        const struct action *action = &operation->action;

        trip.awaits_vector |= action->control.kind == ACTION_WAIT_FLAG && trip.first_dot &&
                              action->control.half == HALF_CUBE;
        if (action->control.kind != ACTION_WORK)
            continue;
        trip.cycles += operation->cycles;
        trip.is_recurrence |= action->cause == CAUSE_RECURRENCE;
        trip.has_tiles |= action->elements > 1 && action->work != WORK_SCALAR;
        if (action->work == WORK_SCALAR_ACCESS && !trip.scalar_access)
            trip.scalar_access = action;
        if (action->work == WORK_MATRIX)
            *(trip.first_dot ? &trip.last_dot : &trip.first_dot) = action;
    }
    return trip;
}

static double trips_of_each_program(const struct adviser *adviser, const struct trip *trip)
{
    return trip->passes / (double)adviser->usage->program_count;
}

void advise_element_loop(struct adviser *adviser)
{
    for (uint32_t id = 0; id < adviser->program->header.segment_count; id++) {
        struct trip trip = trip_of(adviser, id);
        double trips = trips_of_each_program(adviser, &trip);

        if (trip.scalar_access && !trip.has_tiles && !trip.is_recurrence &&
            trips >= LEAST_ELEMENT_TRIPS)
            advise(adviser, trip.scalar_access->place,
                   saving_of_cycles(adviser, trip.passes * trip.cycles),
                   "each program goes through %.0f trips of a loop that moves single elements on "
                   "the scalar unit; take a tile in each trip, with tl.arange",
                   trips);
    }
}

/* Larger tiles change the whole plan, so no gain is quoted; the flags alone decide whether to
 * speak. */
void advise_small_dot_tiles(struct adviser *adviser)
{
    const struct program *program = adviser->program;

    for (uint32_t id = 0; id < program->header.segment_count; id++) {
        struct trip trip = trip_of(adviser, id);
        uint64_t product = trip.last_dot ? trip.first_dot->extent : 0;
        struct load unflagged = load_without(adviser, trip.passes * 2 * program->cycles.flag);

        unflagged.flag_sets = 0;
        if (product && product < SMALL_PRODUCT && trip.awaits_vector &&
            trips_of_each_program(adviser, &trip) >= LEAST_DOT_TRIPS &&
            is_worth_saying(adviser, saving_with_load(adviser, &unflagged)))
            advise_without_gain(
                adviser, trip.first_dot->place,
                "each trip hands a product of only %" PRIu64 " elements to the vector cores, and "
                "the next dot waits for their result; use larger tiles, such as 128 by 128",
                product);
    }
}
