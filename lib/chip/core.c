/* One core: its scalar pipe walks the program, and hands each instruction to the pipe for it. */
#include "chip/model.h"

#include "chip/profiler/core_monitor.h"

enum {
    /* A dot starts on the first slice of its operands, and a unit flag frees the first block. */
    SLICES = 4
};

void core_push(struct core *core, struct queue *queue, const struct order *order)
{
    core->block->model->is_out_of_memory |= !queue_push(queue, order);
}

static uint64_t first_slice_of(const struct pipe_state *pipe)
{
    return pipe->started + (pipe->done - pipe->started) / SLICES;
}

static void work(struct core *core, enum pipe which, const struct order *order)
{
    struct pipe_state *pipe = &core->pipes[which];
    const struct pipe_state *feeder = &core->pipes[PIPE_MTE1];

    if (which == PIPE_MTE1)
        advance(&pipe->free, core->l0_free[core->l0_half]);
    if (which == PIPE_M)
        advance(&pipe->free, first_slice_of(feeder));

    pipe->was_idle |= which == PIPE_MTE2 && pipe->free >= pipe->done && order->operation->latency;
    pipe->started = pipe->free;
    pipe->free += order->cycles;
    advance(&pipe->done, pipe->free + order->operation->latency);

    if (which == PIPE_M) {
        advance(&pipe->done, feeder->done);
        core->l0_free[core->l0_half] = pipe->done;
        core->l0_half ^= 1;
    }
}

static void set_event(struct core *core, const struct order *order)
{
    const struct control *control = control_of(order);
    struct pipe_state *pipe = &core->pipes[control->pipe];
    struct event *event = &core->events[control->pipe][control->other_pipe][order->id];
    uint64_t time = control->traits & IS_UNIT_FLAG ? MAX_OF(first_slice_of(pipe), order->time)
                                                   : MAX_OF(pipe->done, pipe->free);

    *event =
        (struct event){true, pipe->was_idle, time + program_of(core)->cycles.event, pipe->done};
    pipe->was_idle = false;
}

static bool wait_event(struct core *core, const struct order *order)
{
    const struct control *control = control_of(order);
    struct pipe_state *pipe = &core->pipes[control->pipe];
    struct event *event = &core->events[control->other_pipe][control->pipe][order->id];

    if (!event->is_set)
        return false;
    event->is_set = false;
    core->block->model->round_trips += event->ends_round_trip && event->time > pipe->free;
    advance(&pipe->free, event->time);
    advance(&pipe->done, event->end);
    return true;
}

static inline bool carry_out(struct core *core, enum pipe which, const struct order *order)
{
    struct pipe_state *pipe = &core->pipes[which];

    advance(&pipe->free, order->time);
    switch (control_of(order)->kind) {
    case ACTION_WORK:
        work(core, which, order);
        return true;
    case ACTION_SET_EVENT:
        set_event(core, order);
        return true;
    case ACTION_WAIT_EVENT:
        return wait_event(core, order);
    case ACTION_SET_FLAG:
        signal_set_flag(core, order, MAX_OF(pipe->done, pipe->free));
        return true;
    default: /* a barrier */
        advance(&pipe->free, pipe->done);
        return true;
    }
}

/* The instruction has reached the head of its pipe. Returns false if it has to stay there. */
static inline bool perform(struct core *core, enum pipe which, const struct order *order)
{
    uint64_t since = MAX_OF(core->pipes[which].free, order->time);
    bool is_done = carry_out(core, which, order);

    if (core->monitor && is_done)
        core_monitor_perform(core, order, since);
    return is_done;
}

static void release_pipes(struct core *core)
{
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        FOR_EACH_AXIS(which, core->held_pipes) {
            struct queue *held = &core->pipes[which].held;
            for (; held->count && perform(core, which, queue_head(held)); has_moved = true)
                queue_pop(held);
            core->held_pipes &= ~(held->count ? 0 : 1U << which);
        }
    }
}

static bool hand_over(struct core *core, enum pipe which, struct order *order)
{
    struct pipe_state *scalar = &core->pipes[PIPE_S];
    struct queue *held = &core->pipes[which].held;

    if (order->operation->follows_vector)
        advance(&scalar->free, core->pipes[PIPE_V].free);
    order->time = scalar->free;
    if (which == PIPE_S) {
        if (!perform(core, PIPE_S, order))
            return false;
    } else {
        if (held->count == PIPE_DEPTH)
            return false;
        scalar->free += order->operation->scalar_cycles;
        if (held->count || !perform(core, which, order)) {
            core_push(core, held, order);
            core->held_pipes |= 1U << which;
        }
    }
    if (core->held_pipes)
        release_pipes(core);
    return true;
}

static bool drain(struct core *core)
{
    struct pipe_state *scalar = &core->pipes[PIPE_S];

    if (core->held_pipes)
        return false;
    for (enum pipe which = 0; which < PIPE_COUNT; which++)
        advance(&scalar->free, MAX_OF(core->pipes[which].done, core->pipes[which].free));
    return true;
}

static bool issue_to_all(struct core *core, struct order *order)
{
    if (!drain(core))
        return false;
    core->pipes[PIPE_S].free += program_of(core)->cycles.barrier;
    return hand_over(core, PIPE_S, order);
}

static bool dispatch(struct core *core, struct order *order)
{
    const struct control *control = control_of(order);
    struct model *model = core->block->model;

    switch (control->kind) {
    case ACTION_WAIT_FLAG:
        return signal_wait_flag(core, order);
    case ACTION_LOCK:
        return signal_lock(core, order);
    case ACTION_UNLOCK:
    case ACTION_FREE_LOCK:
        if (!drain(core) || (control->kind == ACTION_FREE_LOCK && !signal_lock(core, order)))
            return false;
        signal_unlock(core, order);
        return true;
    case ACTION_END:
        return drain(core) && signal_end(core);
    case ACTION_UNORDERED:
        if (order->lag == control->lag &&
            (!model->unordered || order->operation < model->unordered))
            model->unordered = order->operation;
        return true;
    case ACTION_ENTER_LOOP:
    case ACTION_NEXT_TRIP:
        core->pipes[PIPE_S].free += order->operation->scalar_cycles;
        return true;
    default:
        return control->pipe == PIPE_ALL ? issue_to_all(core, order)
                                         : hand_over(core, control->pipe, order);
    }
}

/* Returns false if the scalar pipe has to stay at the instruction. */
static inline bool issue(struct core *core, struct order *order)
{
    uint64_t since = core->pipes[PIPE_S].free;
    bool is_done = dispatch(core, order);

    if (core->monitor && is_done)
        core_monitor_issue(core, order, since);
    return is_done;
}

void core_take(struct core *core, struct order *order)
{
    if (core->monitor)
        core_monitor_take(core, order);
    if (backlog_of(core)->count || !issue(core, order))
        core_push(core, backlog_of(core), order);
}

void core_resume(struct core *core)
{
    struct queue *backlog = backlog_of(core);

    while (backlog->count && issue(core, queue_head(backlog)))
        queue_pop(backlog);
}
