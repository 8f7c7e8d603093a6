#include "chip/profile/watch.h"

#include "base/dtype.h"
#include "chip/costs.h"

enum {
    SHORT_ISSUE_CYCLES = 32 /* longer work of the scalar pipe gets a span of its own */
};

static uint32_t index_of(const struct watch *watch, const struct order *order)
{
    return (uint32_t)(order->operation - watch->observer->program->operations);
}

static struct profile_span *span_at(const struct watch *watch, uint32_t number)
{
    return (struct profile_span *)watch->observer->spans.data + number - 1;
}

/* ---- The timeline ---- */

/* Returns the span's number, or 0 if the core has had its share. */
static uint32_t add_span(struct watch *watch, const struct order *order, struct profile_span span)
{
    struct buffer *spans = &watch->observer->spans;

    if (watch->spans_left == 0) {
        watch->totals.is_traced_in_full = false;
        return 0;
    }
    watch->spans_left--;
    span.start += watch->origin;
    span.end += watch->origin;
    span.core = watch->index;
    span.instruction = index_of(watch, order);
    buffer_append(spans, &span, sizeof span);
    return spans->failed ? 0 : (uint32_t)(spans->size / sizeof span);
}

static void begin_block(struct watch *watch, const struct order *order)
{
    watch->is_in_block = true;
    watch->block = order->program;
    if (watch->dispatch)
        add_span(watch, order,
                 (struct profile_span){.start = watch->started - watch->dispatch,
                                       .end = watch->started,
                                       .kind = SPAN_DISPATCH,
                                       .pipe = PIPE_S});
}

/* Transfers overlap while they wait for memory. Each cycle goes to the first that was there. */
static struct profile_span claim(struct watch *watch, enum pipe pipe, uint64_t start, uint64_t end)
{
    advance(&start, MAX_OF(watch->covered[pipe], watch->started));
    advance(&end, start);
    watch->covered[pipe] = end;
    return (struct profile_span){.start = start, .end = end, .pipe = pipe};
}

static void tally(struct watch *watch, const struct order *order, struct profile_tally news)
{
    if (!watch->tallies)
        return;

    struct profile_tally *sum = &watch->tallies[index_of(watch, order)];
    uint64_t weight = watch->observer->weight;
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

void watch_take(const struct core *core, struct order *order)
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
            (uint32_t)MIN_OF(order->cycles * core->watch->observer->stretch, UINT32_MAX);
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

static void count_work(struct watch *watch, const struct order *order, uint64_t cycles)
{
    const struct action *action = &order->operation->action;
    enum pipe pipe = action->control.pipe;
    uint64_t *counters = watch->counters;

    counters[COUNT_BUSY + pipe] += cycles;
    counters[COUNT_INSTRUCTIONS + pipe] += (uint64_t)action->instructions * action->passes;
    if (reaches_memory(action)) {
        bool writes = pipe == PIPE_S ? action->control.traits & WRITES_MEMORY : pipe != PIPE_MTE2;

        counters[COUNT_BYTES + pipe] += order->bytes;
        counters[writes ? COUNT_WRITTEN : COUNT_READ] += order->bytes;
        tally(watch, order, (struct profile_tally){.bytes = order->bytes});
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

static void note_flag_set(const struct core *core, enum pipe which, uint32_t span)
{
    struct observer *observer = core->watch->observer;
    const struct pipe_state *pipe = &core->pipes[which];

    if (span)
        observer->flag_sets[observer->flag_set_count++ % REMEMBERED_FLAG_SETS] = (struct flag_set){
            core->watch->origin + MAX_OF(pipe->done, pipe->free) + observer->program->cycles.flag,
            span};
}

/* Of the sets that a wait has just taken, the one that came last. */
static uint32_t find_flag_set(const struct core *core, const struct order *order)
{
    const struct watch *watch = core->watch;
    const struct observer *observer = watch->observer;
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
        const struct profile_span *span = span_at(watch, set.span);

        if (set.arrival == watch->origin + arrival &&
            span->id % FLAG_COUNT == order->id % FLAG_COUNT &&
            (control_of(order)->mode == FLAG_ALL_BLOCKS ||
             span->core / cores_of_place == watch->index / cores_of_place))
            return set.span;
    }
    return 0;
}

static void record_signal(const struct core *core, const struct order *order,
                          struct profile_span span)
{
    struct watch *watch = core->watch;
    const struct control *control = control_of(order);

    span.id = order->id;
    watch->counters[COUNT_WAITING + span.pipe] += span.end - span.start;
    tally(watch, order, (struct profile_tally){.cycles = span.end - span.start});
    if (control->kind == ACTION_BARRIER && span.start == span.end)
        return;
    if (control->kind == ACTION_WAIT_EVENT)
        span.answers = watch->event_sets[control->other_pipe][control->pipe][order->id];
    else if (control->kind == ACTION_WAIT_FLAG && watch->spans_left)
        span.answers = find_flag_set(core, order);

    uint32_t number = add_span(watch, order, span);
    if (control->kind == ACTION_SET_EVENT)
        watch->event_sets[control->pipe][control->other_pipe][order->id] = number;
    else if (control->kind == ACTION_SET_FLAG)
        note_flag_set(core, span.pipe, number);
}

void watch_perform(const struct core *core, const struct order *order, uint64_t since)
{
    struct watch *watch = core->watch;
    const struct control *control = control_of(order);

    if (!watch->is_in_block)
        begin_block(watch, order);
    if (control->pipe == PIPE_ALL)
        return;

    const struct pipe_state *pipe = &core->pipes[control->pipe];
    if (control->kind != ACTION_WORK) {
        record_signal(core, order, claim(watch, control->pipe, since, pipe->free));
        return;
    }

    struct profile_span span = claim(watch, control->pipe, pipe->started, pipe->done);
    count_work(watch, order, span.end - span.start);
    tally(watch, order, (struct profile_tally){.cycles = span.end - span.start});
    add_span(watch, order, span);
}

/* ---- The scalar pipe ---- */

static void record_issue(struct watch *watch, const struct order *order, struct profile_span span)
{
    struct profile_span *latest = watch->latest_issue ? span_at(watch, watch->latest_issue) : NULL;
    uint64_t cycles = span.end - span.start;

    watch->counters[COUNT_BUSY + PIPE_S] += cycles;
    tally(watch, order, (struct profile_tally){.issue_cycles = cycles});
    if (latest && latest->end == watch->origin + span.start && cycles < SHORT_ISSUE_CYCLES &&
        watch->spans_left) {
        latest->end += cycles;
    } else if (cycles) {
        span.kind = SPAN_ISSUE;
        watch->latest_issue = add_span(watch, order, span);
    }
}

void watch_issue(const struct core *core, const struct order *order, uint64_t since)
{
    struct watch *watch = core->watch;
    const struct control *control = control_of(order);
    uint64_t now = core->pipes[PIPE_S].free;

    if (control->kind == ACTION_UNORDERED)
        return;
    if (!watch->is_in_block)
        begin_block(watch, order);
    if (control->kind == ACTION_END) {
        watch_end_block(watch);
        watch->started = core->block->time;
        watch->dispatch = program_of(core)->cycles.block;
        return;
    }

    bool is_loop = control->kind == ACTION_ENTER_LOOP || control->kind == ACTION_NEXT_TRIP;
    bool stalls = control->kind == ACTION_WAIT_FLAG || control->kind == ACTION_LOCK ||
                  control->kind == ACTION_UNLOCK || control->kind == ACTION_FREE_LOCK ||
                  (control->pipe == PIPE_ALL && !is_loop);
    tally(watch, order, (struct profile_tally){.calls = 1});
    if (stalls)
        record_signal(core, order, claim(watch, PIPE_S, since, now));
    else if (is_loop || control->pipe != PIPE_S)
        record_issue(watch, order, claim(watch, PIPE_S, since, now));
    if (stalls || (control->pipe == PIPE_S && !is_loop))
        watch->latest_issue = 0;
}

/* ---- Blocks ---- */

void watch_end_block(struct watch *watch)
{
    struct observer *observer = watch->observer;
    uint64_t end = watch->started;

    if (!watch->is_in_block)
        return;
    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        advance(&end, watch->covered[pipe]);
    watch->counters[COUNT_DISPATCH] = watch->dispatch;
    watch->counters[COUNT_CYCLES] = watch->dispatch + end - watch->started;

    if (watch->block < observer->row_blocks) {
        struct profile_block row = {.number = (uint32_t)watch->block,
                                    .core = watch->index,
                                    .start = watch->origin + watch->started - watch->dispatch};

        memcpy(row.counters, watch->counters, sizeof row.counters);
        buffer_append(&observer->blocks, &row, sizeof row);
    }
    watch->totals.blocks += observer->weight;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        watch->totals.counters[counter] += watch->counters[counter] * observer->weight;
    memset(watch->counters, 0, sizeof watch->counters);
    watch->is_in_block = false;
    watch->latest_issue = 0;
}

void watch_rewind(struct watch *watch, uint64_t cycles)
{
    watch->origin += cycles;
    watch->started = 0;
    memset(watch->covered, 0, sizeof watch->covered);
}
