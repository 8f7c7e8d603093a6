/* Turns a trace's records into instructions for the cores. */
#include "chip/model.h"

#include <stdlib.h>
#include <string.h>

#include "chip/costs.h"

static void release_block(struct block_state *block)
{
    for (unsigned number = 0; number < CORES_OF_BLOCK; number++) {
        struct core *core = &block->cores[number];

        for (enum pipe which = 0; which < PIPE_COUNT; which++)
            queue_release(&core->pipes[which].held);
        for (size_t i = 0; i < COUNT_OF(core->flags); i++)
            queue_release(&core->flags[i].sets);
    }
}

static void release_blocks(const struct model *model)
{
    for (size_t i = 0; i < model->block_capacity; i++)
        release_block(&model->blocks[i]);
    free(model->blocks);
}

void model_release(struct model *model)
{
    release_blocks(model);
    free(model->sites);
    free(model->costs);
    free(model->locks);
    *model = (struct model){0};
}

void block_rewind(struct block_state *block)
{
    block->time = block->overlap = 0;
    block->has_ended_one = false;
    FOR_EACH_AXIS(number, block->core_mask) {
        struct core *core = &block->cores[number];

        for (enum pipe which = 0; which < PIPE_COUNT; which++)
            core->pipes[which].started = core->pipes[which].free = core->pipes[which].done = 0;
        core->pipes[PIPE_MTE2].was_idle = false;
        core->l0_free[0] = core->l0_free[1] = core->first_flag = core->slack = 0;
        core->set_answered = 0;
    }
}

/* If programs are independent, the second vector core never takes longer than the first. */
static unsigned simulated_cores(const struct schedule_header *header, bool is_whole_chip)
{
    unsigned vectors = MIN_OF(header->vector_cores, is_whole_chip ? 2 : 1);

    return (header->core_type != CORE_AIV) << CUBE_CORE | axes_below(vectors) << VECTOR_CORE0;
}

static bool reserve_blocks(struct model *model, size_t count)
{
    if (count > model->block_capacity) {
        release_blocks(model);
        model->blocks = calloc(count, sizeof *model->blocks);
        model->block_capacity = model->blocks ? count : 0;
    }
    model->block_count = count;
    return model->blocks != NULL;
}

bool model_start(struct model *model, const struct program *program, unsigned version,
                 bool is_whole_chip, uint64_t program_count)
{
    const struct schedule_header *header = &program->header;

    if (!reserve_blocks(model, is_whole_chip ? MIN_OF(program_count, header->places) : 1))
        return false;
    free(model->sites);
    free(model->costs);
    free(model->locks);
    model->sites = calloc(header->site_count, sizeof *model->sites);
    model->costs = calloc(header->action_count + 1, sizeof *model->costs);
    model->locks = calloc(header->lock_count + 1, sizeof *model->locks);

    model->program = program;
    model->segments = program->segments + (size_t)version * header->segment_count;
    model->is_whole_chip = is_whole_chip;
    model->forgives = version > 0;
    model->program_count = program_count;
    model->round_trips = 0;
    model->unordered = NULL;
    for (size_t i = 0; i < model->block_count; i++) {
        struct block_state *block = &model->blocks[i];

        /* An earlier launch may have left instructions queued, which point into its kernel. */
        release_block(block);
        memset(block, 0, sizeof *block);
        block->model = model;
        block->core_mask = simulated_cores(header, is_whole_chip);
        for (unsigned number = 0; number < CORES_OF_BLOCK; number++) {
            block->cores[number].block = block;
            block->cores[number].number = number;
        }
    }
    return model->sites && model->costs && model->locks;
}

static uint32_t cycles_of(const struct model *model, const struct operation *operation)
{
    const struct trace_record *access = &model->sites[operation->action.site];
    struct known_cost *known = &model->costs[operation - model->program->operations];

    if (!access->is_access)
        return operation->cycles;
    if (memcmp(&known->access, access, sizeof *access) != 0)
        *known = (struct known_cost){
            *access, cost_access(&model->program->header.timing, operation, *access)};
    return known->cycles;
}

static void give(struct core *core, const struct operation *operation, uint64_t program,
                 uint32_t cycles, uint32_t flag)
{
    const struct control *control = &operation->action.control;
    uint64_t *trips = &core->trips[control->depth];
    uint16_t id = control->traits & HAS_DYNAMIC_ID ? flag % (2 * FLAG_COUNT) : control->id;

    if (control->kind == ACTION_ENTER_LOOP)
        *trips = 0;
    else if (control->kind == ACTION_NEXT_TRIP)
        ++*trips;
    else if (control->slots > 1)
        id += control->slots == 2 ? *trips % 2 : *trips % control->slots; /* spares a division */
    core_take(core, &(struct order){.operation = operation,
                                    .program = program,
                                    .cycles = cycles,
                                    .id = id,
                                    .lag = (uint16_t)MIN_OF(control->lag, *trips)});
}

static void settle_block(struct block_state *block)
{
    while (block->has_news) {
        block->has_news = false;
        FOR_EACH_AXIS(number, block->core_mask)
            core_resume(&block->cores[number]);
    }
}

static void run_segment(struct block_state *block, unsigned cores, uint64_t program,
                        struct trace_record end)
{
    const struct model *model = block->model;
    struct segment segment = model->segments[end.id];
    const struct operation *operation = model->program->operations + segment.first;
    bool skipped_fill = false;

    for (uint32_t left = segment.count; left--; operation++) {
        const struct control *control = &operation->action.control;
        unsigned takers = control->half == HALF_CUBE          ? 1U << CUBE_CORE
                          : control->traits & FIRST_CORE_ONLY ? 1U << VECTOR_CORE0
                                                              : ~(1U << CUBE_CORE);
        uint32_t cycles = cycles_of(model, operation);

        /* The barrier between a fill of L1 and its load is in the fill's branch. */
        if (skipped_fill && control->kind == ACTION_BARRIER && control->pipe == PIPE_MTE2)
            continue;
        if (control->kind == ACTION_WORK)
            skipped_fill = control->half == HALF_CUBE && pads_load(&operation->action) && !cycles;
        FOR_EACH_AXIS(number, takers & cores)
            give(&block->cores[number], operation, program, cycles, end.bytes);
    }
    settle_block(block);
}

void model_follow(struct model *model, struct block_state *block, const struct trace *trace)
{
    unsigned cores = block->core_mask & (trace->is_resident ? trace->cores : ~0U);

    for (uint32_t i = 0; i < trace->count; i++) {
        struct trace_record record = trace->records[i];

        if (record.is_access && record.id)
            model->sites[record.id] = record;
        else if (!record.is_access && record.id < model->program->header.segment_count)
            run_segment(block, cores, trace->program, record);
    }
    while (model->has_news) {
        model->has_news = false;
        for (size_t i = 0; i < model->block_count; i++) {
            model->blocks[i].has_news = true;
            settle_block(&model->blocks[i]);
        }
    }
}
