/* What passes between cores: flags, barriers, the ordered lock, and the end of a block. */
#include "chip/model.h"

static void deliver(struct core *core, unsigned position, const struct order *order, uint64_t time)
{
    struct order set = *order;

    set.time = time;
    core_push(core, &core->flags[position].sets, &set);
    core->used_flags |= 1U << position;
    core->block->has_news = true;
}

static void deliver_in_block(struct block_state *block, struct flag_route route,
                             const struct order *order, uint64_t time)
{
    FOR_EACH_AXIS(number, route.receivers & block->core_mask)
        deliver(&block->cores[number], route.counter, order, time);
}

/* Returns true for the last of `expected` cores, and gives the time at which all are there. */
static bool arrive(struct meeting *meeting, uint64_t expected, uint64_t *time)
{
    advance(&meeting->time, *time);
    if (++meeting->arrived < expected)
        return false;
    *time = meeting->time;
    *meeting = (struct meeting){0};
    return true;
}

void signal_set_flag(struct core *core, const struct order *order, uint64_t time)
{
    const struct control *control = control_of(order);
    struct block_state *block = core->block;
    struct model *model = block->model;
    struct flag_route route = flag_route(control->mode, core->number, order->id, block->core_mask);
    uint64_t peers = (unsigned)__builtin_popcount(route.receivers);

    time = MAX_OF(time, core->set_answered) + model->program->cycles.flag;
    core->set_answered = time + model->program->cycles.flag;
    if (control->mode == FLAG_ALL_BLOCKS) {
        /* A core that loops over its programs is one block to the chip. */
        uint64_t blocks = model->program->header.loops_on_core
                              ? MIN_OF(model->block_count, model->program_count)
                              : model->program_count;
        if (!arrive(&model->meetings[control->half][route.counter],
                    peers * (model->is_whole_chip ? blocks : 1), &time))
            return;
        for (size_t i = 0; i < model->block_count; i++)
            deliver_in_block(&model->blocks[i], route, order, time);
        model->has_news = true;
    } else if (control->mode != FLAG_VECTOR_PAIR ||
               arrive(&block->pairs[route.counter], peers, &time)) {
        deliver_in_block(block, route, order, time);
    }
}

uint32_t flags_awaited(const struct core *core, const struct order *order)
{
    return flag_counters_awaited(control_of(order)->mode, core->number, order->id,
                                 core->block->core_mask);
}

/*
 * A set is lost if the counter was full when it came: if the wait that took the 15th set before it
 * ended later. The compiler's own flags are taken to stay within the limit.
 */
static bool has_set(struct flag *flag, bool forgives)
{
    for (; flag->sets.count; queue_pop(&flag->sets)) {
        const struct order *set = queue_head(&flag->sets);

        if (forgives || !(control_of(set)->traits & BY_USER) || flag->taken_count < FLAG_CAPACITY ||
            flag->history[(flag->taken_count - FLAG_CAPACITY) % FLAG_HISTORY].taken <= set->time)
            return true;
        flag->lost = set->operation;
    }
    return false;
}

static uint64_t latest_clock(const struct core *core)
{
    uint64_t time = 0;

    for (enum pipe which = 0; which < PIPE_COUNT; which++)
        advance(&time, core->pipes[which].free);
    return time;
}

bool signal_wait_flag(struct core *core, const struct order *order)
{
    uint64_t *now = &core->pipes[PIPE_S].free;
    uint32_t awaited = flags_awaited(core, order);

    FOR_EACH_AXIS(position, awaited) {
        if (!has_set(&core->flags[position], core->block->model->forgives))
            return false;
    }

    uint64_t busy_until = latest_clock(core);
    FOR_EACH_AXIS(position, awaited) {
        struct flag *flag = &core->flags[position];
        uint64_t lag = MIN_OF(order->lag, flag->taken_count);

        flag->history[flag->taken_count % FLAG_HISTORY].set = queue_head(&flag->sets)->time;
        queue_pop(&flag->sets);
        advance(now, flag->history[(flag->taken_count - lag) % FLAG_HISTORY].set);
    }
    if (!core->first_flag) {
        core->first_flag = MAX_OF(*now, 1);
        core->slack = *now - MIN_OF(*now, busy_until);
    }
    *now += order->operation->scalar_cycles;

    /* The scalar pipe's clock may be far ahead of the work, which short queues would not allow. */
    uint64_t taken = latest_clock(core);
    FOR_EACH_AXIS(position, awaited) {
        struct flag *flag = &core->flags[position];
        flag->history[flag->taken_count++ % FLAG_HISTORY].taken = taken;
    }
    return true;
}

bool signal_lock(struct core *core, const struct order *order)
{
    const struct model *model = core->block->model;
    const struct lock *lock = &model->locks[order->id];
    uint64_t *now = &core->pipes[PIPE_S].free;

    if (model->is_whole_chip && lock->next_program != order->program)
        return lock->next_program > order->program;
    *now = MAX_OF(*now, lock->time) + model->program->cycles.lock / 2;
    return true;
}

void signal_unlock(struct core *core, const struct order *order)
{
    struct model *model = core->block->model;
    struct lock *lock = &model->locks[order->id];

    if (!model->is_whole_chip || lock->next_program != order->program)
        return;
    core->pipes[PIPE_S].free += model->program->cycles.lock / 2;
    *lock = (struct lock){order->program + 1, core->pipes[PIPE_S].free};
    model->has_news = true;
}

static void clear_flags(struct core *core)
{
    FOR_EACH_AXIS(position, core->used_flags) {
        struct flag *flag = &core->flags[position];
        flag->sets.count = flag->taken_count = 0;
        flag->lost = NULL;
    }
    core->used_flags = 0;
}

/*
 * Each half of a mix kernel goes on to its next block alone. The one that ends later delays nothing
 * as long as it would only have waited there for the other's first result.
 */
static void find_overlap(struct block_state *block)
{
    const struct core *cube = &block->cores[CUBE_CORE], *vector = &block->cores[VECTOR_CORE0];
    bool is_cube_late = cube->pipes[PIPE_S].free > vector->pipes[PIPE_S].free;
    const struct core *late = is_cube_late ? cube : vector, *early = is_cube_late ? vector : cube;

    block->late_half = is_cube_late ? HALF_CUBE : HALF_VECTOR;
    if (!early->first_flag || early->first_flag > late->first_flag)
        block->overlap = MIN_OF(late->slack, late->pipes[PIPE_S].free - early->pipes[PIPE_S].free);
}

/* A block ends once all its cores have. */
static void end_block(struct block_state *block)
{
    FOR_EACH_AXIS(number, block->core_mask) {
        if (!block->cores[number].has_ended)
            return;
    }
    FOR_EACH_AXIS(number, block->core_mask)
        advance(&block->time, block->cores[number].pipes[PIPE_S].free);
    if (!block->model->is_whole_chip && block->model->program->header.core_type == CORE_MIX)
        find_overlap(block);
    block->time += block->model->program->cycles.block;
    block->has_ended_one = block->has_news = true;

    for (unsigned number = 0; number < CORES_OF_BLOCK; number++) {
        struct core *core = &block->cores[number];
        core->may_go_on = core->has_ended;
        core->has_ended = false;
        core->pipes[PIPE_S].free = block->time;
        clear_flags(core);
    }
}

bool signal_end(struct core *core)
{
    if (!core->has_ended && !core->may_go_on) {
        core->has_ended = true;
        end_block(core->block);
    }
    if (!core->may_go_on)
        return false;
    core->may_go_on = false;
    return true;
}
