/*
 * The rules about a mix kernel whose cores stand idle. Either cure changes the whole plan, so no
 * gain is quoted; the cycles that could overlap decide whether to speak.
 */
#include <math.h>

#include "advice/adviser.h"

/* The cycles of each half's busiest pipe. */
struct busiest {
    double cube, vector;
};

static bool is_repeated(const struct adviser *adviser, uint32_t id)
{
    const uint64_t *passes = adviser->usage->tally->passes[id];

    return MAX_OF(passes[HALF_CUBE], passes[HALF_VECTOR]) > adviser->usage->program_count;
}

static bool is_in_unpipelined_loop(const struct adviser *adviser, uint32_t id)
{
    const struct program *program = adviser->program;
    const struct operation *operation = program->operations + program->segments[id].first;

    for (uint32_t left = program->segments[id].count; left--; operation++) {
        if (operation->action.control.kind == ACTION_WAIT_FLAG && operation->action.control.lag)
            return false;
    }
    return is_repeated(adviser, id);
}

static struct busiest find_busiest(const struct adviser *adviser, bool only_unpipelined)
{
    const struct program *program = adviser->program;
    double busy[HALF_COUNT][PIPE_COUNT] = {0};
    struct busiest busiest = {0};

    for (uint32_t id = 0; id < program->header.segment_count; id++) {
        const struct operation *operation = program->operations + program->segments[id].first;
        const uint64_t *passes = adviser->usage->tally->passes[id];

        if (only_unpipelined && !is_in_unpipelined_loop(adviser, id))
            continue;
        for (uint32_t left = program->segments[id].count; left--; operation++) {
            const struct control *control = &operation->action.control;

            if (control->kind == ACTION_WORK)
                busy[control->half][control->pipe] +=
                    (double)passes[control->half] * operation->cycles;
        }
    }
    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
        busiest.cube = fmax(busiest.cube, busy[HALF_CUBE][pipe]);
        busiest.vector = fmax(busiest.vector, busy[HALF_VECTOR][pipe]);
    }
    return busiest;
}

/* Those that free a loop's buffers before its first trip. A pipeline has a set for each copy. */
static uint64_t count_first_flags(const struct adviser *adviser)
{
    const struct program *program = adviser->program;
    uint64_t count = 0;

    for (uint32_t id = 0; id < program->header.segment_count; id++) {
        const uint64_t *passes = adviser->usage->tally->passes[id];

        if (!is_repeated(adviser, id))
            count += flags_of_segment(program, &program->segments[id], passes);
    }
    return count;
}

/* At best, the loop takes no longer than its busiest pipe. */
void advise_unpipelined_loop(struct adviser *adviser)
{
    const struct schedule_header *header = &adviser->program->header;

    if (!header->pipeline_obstacle.line)
        return;

    struct busiest loop = find_busiest(adviser, true), all = find_busiest(adviser, false);
    double idle = (double)adviser->usage->load.total_cycles - fmax(all.cube, all.vector);
    double share = (loop.cube + loop.vector) / fmax(all.cube + all.vector, 1);
    struct load pipelined = load_without(adviser, idle * share);

    pipelined.flag_sets += count_first_flags(adviser) * (MAX_OF(header->pipeline_depth, 1) - 1);
    if (is_worth_saying(adviser, saving_with_load(adviser, &pipelined)))
        advise_without_gain(adviser, header->pipeline_obstacle,
                            "the cube and vector cores take turns, because this line keeps the "
                            "loop from being pipelined: %s",
                            adviser->program->text + header->pipeline_reason);
}

void advise_unshared_vector_work(struct adviser *adviser)
{
    const struct schedule_header *header = &adviser->program->header;

    if (!header->sharing_obstacle.line)
        return;

    struct busiest busiest = find_busiest(adviser, false);
    double spared = busiest.vector - fmax(busiest.vector / 2, busiest.cube);

    if (spared > 0 && is_worth_saying(adviser, saving_of_cycles(adviser, spared)))
        advise_without_gain(adviser, header->sharing_obstacle,
                            "one of each block's two vector cores does all the vector work, "
                            "because of this line: %s",
                            adviser->program->text + header->sharing_reason);
}
