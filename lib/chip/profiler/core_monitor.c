#include "chip/profiler/core_monitor.h"

#include "base/dtype.h"
#include "chip/costs.h"

enum {
    SHORT_ISSUE_CYCLES = 32 /* longer work of the scalar pipe gets a span of its own */
};

static uint32_t index_of(const struct core_monitor *monitor, const struct order *order)
{
    return (uint32_t)(order->operation - monitor->observer->program->operations);
}

static struct profile_span *span_at(const struct core_monitor *monitor, uint32_t number)
{
    return (struct profile_span *)monitor->observer->spans.data + number - 1;
}

/* ---- The timeline ---- */

/* Returns the span's number, or 0 if the core has reached its limit of spans. */
static uint32_t add_span(struct core_monitor *monitor, const struct order *order,
                         struct profile_span span)
{
    struct buffer *spans = &monitor->observer->spans;

    if (monitor->spans_left == 0) {
        monitor->totals.is_traced_in_full = false;
        return 0;
    }
    monitor->spans_left--;
    span.start += monitor->origin;
    span.end += monitor->origin;
    span.core = monitor->index;
    span.instruction = index_of(monitor, order);
    buffer_append(spans, &span, sizeof span);
    return spans->failed ? 0 : (uint32_t)(spans->size / sizeof span);
}

static void begin_block(struct core_monitor *monitor, const struct order *order)
{
    monitor->is_in_block = true;
    monitor->block = order->program;
    if (monitor->dispatch)
        add_span(monitor, order,
                 (struct profile_span){.start = monitor->started - monitor->dispatch,
                                       .end = monitor->started,
                                       .kind = SPAN_DISPATCH,
                                       .pipe = PIPE_S});
}

/* Transfers overlap while they wait for memory. Each cycle goes to the first that was there. */
static struct profile_span claim(struct core_monitor *monitor, enum pipe pipe, uint64_t start,
                                 uint64_t end)
{
    advance(&start, MAX_OF(monitor->covered[pipe], monitor->started));
    advance(&end, start);
    monitor->covered[pipe] = end;
    return (struct profile_span){.start = start, .end = end, .pipe = pipe};
}

static void tally(struct core_monitor *monitor, const struct order *order,
                  struct profile_tally news)
{
    if (!monitor->tallies)
        return;

    struct profile_tally *sum = &monitor->tallies[index_of(monitor, order)];
    uint64_t weight = monitor->observer->weight;
    sum->calls += news.calls * weight;
    sum->bytes += news.bytes * weight;
    sum->cycles += news.cycles * weight;
    sum->issue_cycles += news.issue_cycles * weight;
}

/* ---- Work ---- */

static bool reaches_memory(const struct action *action)
{
    return action->work == WORK_TRANSFER || action->work == WORK_SCALAR_ACCESS;
}

static double tile_bytes(const struct action *action)
{
    return (double)action->elements * action->passes * (double)dtype_size(action->dtype);
}

void core_monitor_take(const struct core *core, struct order *order)
{
    const struct action *action = &order->operation->action;
    struct trace_record access = core->block->model->sites[action->site];
    double bytes = tile_bytes(action);

    if (action->control.kind != ACTION_WORK)
        return;
    if (access.is_access && !(action->control.traits & IGNORES_MASK))
        bytes = action->control.traits & IS_HALVED ? (access.bytes + 1) / 2 : access.bytes;
    order->bytes = (uint32_t)MIN_OF(bytes, UINT32_MAX);
    if (action->work == WORK_TRANSFER)
        order->cycles =
            (uint32_t)MIN_OF(order->cycles * core->monitor->observer->stretch, UINT32_MAX);
}

static enum counter vector_counter(enum dtype dtype)
{
    switch (dtype) {
    case DTYPE_F32:
        return COUNT_VECTOR_F32;
    case DTYPE_F16:
        return COUNT_VECTOR_F16;
    case DTYPE_I32:
        return COUNT_VECTOR_I32;
    case DTYPE_I16:
        return COUNT_VECTOR_I16;
    default:
        return COUNT_VECTOR_OTHER;
    }
}

static bool is_arithmetic(enum work_kind work)
{
    return work != WORK_FILL && work != WORK_BROADCAST && work != WORK_TRANSPOSE &&
           work != WORK_GATHER && work != WORK_MOVE;
}

static void count_product(uint64_t *counters, const struct action *action, uint64_t cycles)
{
    bool is_float = dtype_is_float(action->dtype);

    if (dtype_bits(action->dtype) == (is_float ? 16 : 8))
        counters[is_float ? COUNT_CUBE_F16 : COUNT_CUBE_I8] += cycles;
    counters[is_float ? COUNT_CUBE_FLOAT_INSTRUCTIONS : COUNT_CUBE_INTEGER_INSTRUCTIONS] +=
        (uint64_t)action->instructions * action->passes;
    counters[COUNT_CUBE_FLOPS] += 2 * action->elements * action->passes;
    counters[COUNT_CUBE_STEPS] += (uint64_t)cube_steps(action) * action->passes;
}

static void count_work(struct core_monitor *monitor, const struct order *order, uint64_t cycles)
{
    const struct action *action = &order->operation->action;
    enum pipe pipe = action->control.pipe;
    uint64_t *counters = monitor->counters;

    counters[COUNT_BUSY + pipe] += cycles;
    counters[COUNT_INSTRUCTIONS + pipe] += (uint64_t)action->instructions * action->passes;
    if (reaches_memory(action)) {
        bool writes = pipe == PIPE_S ? action->control.traits & WRITES_MEMORY : pipe != PIPE_MTE2;

        counters[COUNT_BYTES + pipe] += order->bytes;
        counters[writes ? COUNT_WRITTEN : COUNT_READ] += order->bytes;
        tally(monitor, order, (struct profile_tally){.bytes = order->bytes});
    } else if (action->work == WORK_MOVE) {
        counters[COUNT_MOVED + pipe] += order->bytes;
    } else if (action->work == WORK_MATRIX) {
        count_product(counters, action, cycles);
    }
    if (pipe == PIPE_V) {
        counters[vector_counter(action->dtype)] += cycles;
        counters[COUNT_VECTOR_BYTES] += order->bytes;
        if (dtype_is_float(action->dtype) && is_arithmetic(action->work))
            counters[COUNT_VECTOR_FLOPS] += action->elements * action->passes;
    }
}

/* ---- Sets and waits ---- */

static void note_flag_set(const struct core *core, uint32_t span)
{
    struct observer *observer = core->monitor->observer;

    if (span)
        observer->flag_sets[observer->flag_set_count++ % REMEMBERED_FLAG_SETS] = (struct flag_set){
            core->monitor->origin + core->set_answered - observer->program->cycles.flag, span};
}

/* Of the sets that a wait has just taken, the one that came last. */
static uint32_t find_flag_set(const struct core *core, const struct order *order)
{
    const struct core_monitor *monitor = core->monitor;
    const struct observer *observer = monitor->observer;
    uint32_t cores_of_place = (uint32_t)__builtin_popcount(core->block->core_mask);
    uint64_t arrival = 0;

    FOR_EACH_AXIS(position, flags_awaited(core, order)) {
        const struct flag *flag = &core->flags[position];
        uint64_t taken = flag->taken_count - 1;

        advance(&arrival, flag->history[(taken - MIN_OF(order->lag, taken)) % FLAG_HISTORY].set);
    }
    for (unsigned age = 1; age <= MIN_OF(observer->flag_set_count, REMEMBERED_FLAG_SETS); age++) {
        struct flag_set set =
            observer->flag_sets[(observer->flag_set_count - age) % REMEMBERED_FLAG_SETS];
        const struct profile_span *span = span_at(monitor, set.span);

        if (set.arrival == monitor->origin + arrival &&
            span->id % FLAG_COUNT == order->id % FLAG_COUNT &&
            (control_of(order)->mode == FLAG_ALL_BLOCKS ||
             span->core / cores_of_place == monitor->index / cores_of_place))
            return set.span;
    }
    return 0;
}

static void record_signal(const struct core *core, const struct order *order,
                          struct profile_span span)
{
    struct core_monitor *monitor = core->monitor;
    const struct control *control = control_of(order);

    span.id = order->id;
    monitor->counters[COUNT_WAITING + span.pipe] += span.end - span.start;
    tally(monitor, order, (struct profile_tally){.cycles = span.end - span.start});
    if (control->kind == ACTION_BARRIER && span.start == span.end)
        return;
    if (control->kind == ACTION_WAIT_EVENT)
        span.answers = monitor->event_sets[control->other_pipe][control->pipe][order->id];
    else if (control->kind == ACTION_WAIT_FLAG && monitor->spans_left)
        span.answers = find_flag_set(core, order);

    uint32_t number = add_span(monitor, order, span);
    if (control->kind == ACTION_SET_EVENT)
        monitor->event_sets[control->pipe][control->other_pipe][order->id] = number;
    else if (control->kind == ACTION_SET_FLAG)
        note_flag_set(core, number);
}

void core_monitor_perform(const struct core *core, const struct order *order, uint64_t since)
{
    struct core_monitor *monitor = core->monitor;
    const struct control *control = control_of(order);

    if (!monitor->is_in_block)
        begin_block(monitor, order);
    if (control->pipe == PIPE_ALL)
        return;

    const struct pipe_state *pipe = &core->pipes[control->pipe];
    if (control->kind != ACTION_WORK) {
        record_signal(core, order, claim(monitor, control->pipe, since, pipe->free));
        return;
    }

    struct profile_span span = claim(monitor, control->pipe, pipe->started, pipe->done);
    count_work(monitor, order, span.end - span.start);
    tally(monitor, order, (struct profile_tally){.cycles = span.end - span.start});
    add_span(monitor, order, span);
}

/* ---- The scalar pipe ---- */

static void record_issue(struct core_monitor *monitor, const struct order *order,
                         struct profile_span span)
{
    struct profile_span *latest =
        monitor->latest_issue ? span_at(monitor, monitor->latest_issue) : NULL;
    uint64_t cycles = span.end - span.start;

    monitor->counters[COUNT_BUSY + PIPE_S] += cycles;
    tally(monitor, order, (struct profile_tally){.issue_cycles = cycles});
    if (latest && latest->end == monitor->origin + span.start && cycles < SHORT_ISSUE_CYCLES &&
        monitor->spans_left) {
        latest->end += cycles;
    } else if (cycles) {
        span.kind = SPAN_ISSUE;
        monitor->latest_issue = add_span(monitor, order, span);
    }
}

void core_monitor_issue(const struct core *core, const struct order *order, uint64_t since)
{
    struct core_monitor *monitor = core->monitor;
    const struct control *control = control_of(order);
    uint64_t now = core->pipes[PIPE_S].free;

    if (control->kind == ACTION_UNORDERED)
        return;
    if (!monitor->is_in_block)
        begin_block(monitor, order);
    if (control->kind == ACTION_END) {
        core_monitor_end_block(monitor);
        monitor->started = core->block->time;
        monitor->dispatch = program_of(core)->cycles.block;
        return;
    }

    bool is_loop = control->kind == ACTION_ENTER_LOOP || control->kind == ACTION_NEXT_TRIP;
    bool stalls = control->kind == ACTION_WAIT_FLAG || control->kind == ACTION_LOCK ||
                  control->kind == ACTION_UNLOCK || control->kind == ACTION_FREE_LOCK ||
                  (control->pipe == PIPE_ALL && !is_loop);
    tally(monitor, order, (struct profile_tally){.calls = 1});
    if (order->operation->follows_vector)
        since = order->time; /* until when the scalar unit was idle */
    if (stalls)
        record_signal(core, order, claim(monitor, PIPE_S, since, now));
    else if (is_loop || control->pipe != PIPE_S)
        record_issue(monitor, order, claim(monitor, PIPE_S, since, now));
    if (stalls || (control->pipe == PIPE_S && !is_loop))
        monitor->latest_issue = 0;
}

/* ---- Blocks ---- */

void core_monitor_end_block(struct core_monitor *monitor)
{
    struct observer *observer = monitor->observer;
    uint64_t end = monitor->started;

    if (!monitor->is_in_block)
        return;
    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        advance(&end, monitor->covered[pipe]);
    monitor->counters[COUNT_DISPATCH] = monitor->dispatch;
    monitor->counters[COUNT_CYCLES] = monitor->dispatch + end - monitor->started;

    if (monitor->block < observer->row_blocks) {
        struct profile_block row = {.number = (uint32_t)monitor->block,
                                    .core = monitor->index,
                                    .start =
                                        monitor->origin + monitor->started - monitor->dispatch};

        memcpy(row.counters, monitor->counters, sizeof row.counters);
        buffer_append(&observer->blocks, &row, sizeof row);
    }
    monitor->totals.blocks += observer->weight;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        monitor->totals.counters[counter] += monitor->counters[counter] * observer->weight;
    memset(monitor->counters, 0, sizeof monitor->counters);
    monitor->is_in_block = false;
    monitor->latest_issue = 0;
}

void core_monitor_rewind(struct core_monitor *monitor, uint64_t cycles, uint64_t start)
{
    monitor->origin += cycles;
    monitor->started = start;
    memset(monitor->covered, 0, sizeof monitor->covered);
}
