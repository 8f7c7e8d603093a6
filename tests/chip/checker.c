/*
 * Abstract interpretation. For each pipe, the state holds the accesses that may not have ended as
 * far as that pipe can tell. A set takes a copy of its pipe's, and the wait keeps only what is in
 * that copy too. Where paths meet, the states are united, and loops run until nothing is new. A
 * loop has one state for each trip of its period, so the copy that a buffer uses is always known.
 */
#include "tests/chip/checker.h"

#include <stdio.h>
#include <stdlib.h>

#include "ir/cores.h"

enum {
    LANES = HALF_COUNT * PIPE_COUNT,
    EVENTS = LANES * PIPE_COUNT * EVENT_IDS,
    MAX_PENDING = 160,
    MAX_PERIOD = 64,
};

struct access {
    const struct step *step;
    const struct plan_buffer *buffer; /* NULL for the tensors of step->work.parameters */
    unsigned copy;
    bool writes;
};

struct checker {
    const struct synced_plan *plan;
    struct access *accesses;
    size_t access_count, words;
    const struct step *loops[MAX_LOOP_DEPTH];
    unsigned trips[MAX_LOOP_DEPTH];
    struct verdict verdict;
};

/* Rows of bits: one for each lane, then one for each set that has not been waited for. */
struct state {
    bool is_reached;
    unsigned pending_count;
    unsigned channels[MAX_PENDING]; /* sorted, and the oldest of a channel first */
    uint64_t *rows;
};

static void complain(struct checker *checker, struct origin origin, const char *what)
{
    if (!checker->verdict.problem[0])
        snprintf(checker->verdict.problem, sizeof checker->verdict.problem, "IR line %u: %s",
                 origin.ir_line, what);
}

static uint64_t *row(const struct checker *checker, const struct state *state, size_t index)
{
    return state->rows + index * checker->words;
}

static size_t rows_size(const struct checker *checker, size_t rows)
{
    return rows * checker->words * sizeof(uint64_t);
}

static struct state new_state(const struct checker *checker)
{
    struct state state = {.rows = calloc(1, rows_size(checker, LANES + MAX_PENDING))};

    if (!state.rows)
        abort();
    return state;
}

/* Returns whether that added anything to `to`. */
static bool unite(struct checker *checker, struct state *to, const struct state *from,
                  struct origin origin)
{
    bool has_grown = !to->is_reached;

    if (!from->is_reached)
        return false;
    if (!to->is_reached) {
        to->is_reached = true;
        to->pending_count = from->pending_count;
        memcpy(to->channels, from->channels, sizeof to->channels);
        memset(to->rows, 0, rows_size(checker, LANES + from->pending_count));
    }
    if (to->pending_count != from->pending_count ||
        memcmp(to->channels, from->channels, to->pending_count * sizeof *to->channels) != 0) {
        complain(checker, origin, "two paths meet with different sets outstanding");
        return false;
    }
    for (size_t i = 0; i < (LANES + to->pending_count) * checker->words; i++) {
        has_grown |= (from->rows[i] & ~to->rows[i]) != 0;
        to->rows[i] |= from->rows[i];
    }
    return has_grown;
}

static void assign(struct checker *checker, struct state *to, const struct state *from)
{
    to->is_reached = false;
    unite(checker, to, from, (struct origin){0});
}

static unsigned lane_of_step(const struct step *step)
{
    return step->half * PIPE_COUNT + step->pipe;
}

/* Strikes out the accesses of a pipe, or of all those of its half. */
static void strike(const struct checker *checker, uint64_t *bits, unsigned half, unsigned pipe)
{
    for (size_t i = 0; i < checker->access_count; i++) {
        const struct step *step = checker->accesses[i].step;
        if (step->half == half && (pipe == PIPE_ALL || step->pipe == pipe))
            bits[i / 64] &= ~(UINT64_C(1) << i % 64);
    }
}

static void keep_common(const struct checker *checker, uint64_t *bits, const uint64_t *other)
{
    for (size_t i = 0; i < checker->words; i++)
        bits[i] &= other[i];
}

static void barrier(struct checker *checker, struct state *state, unsigned half, unsigned pipe)
{
    for (unsigned each = 0; each < PIPE_COUNT; each++) {
        if (pipe == PIPE_ALL || pipe == each)
            strike(checker, row(checker, state, half * PIPE_COUNT + each), half, pipe);
    }
}

static unsigned channel_of(const struct checker *checker, const struct control *control)
{
    bool is_set = control->kind == ACTION_SET_EVENT || control->kind == ACTION_SET_FLAG;
    unsigned from = is_set ? control->pipe : control->other_pipe;
    unsigned to = is_set ? control->other_pipe : control->pipe;

    if (control->kind == ACTION_SET_FLAG || control->kind == ACTION_WAIT_FLAG)
        return EVENTS + (is_set ? control->half : 1 - control->half) * FLAG_COUNT + control->id;
    return ((control->half * PIPE_COUNT + from) * PIPE_COUNT + to) * EVENT_IDS + control->id +
           checker->trips[control->depth] % control->slots;
}

static void set(struct checker *checker, struct state *state, const struct sync_op *op)
{
    const struct control *control = &op->control;
    unsigned channel = channel_of(checker, control), at = 0, count = 0;

    for (; at < state->pending_count && state->channels[at] <= channel; at++)
        count += state->channels[at] == channel;
    if (count == (channel < EVENTS ? 1 : FLAG_CAPACITY) || state->pending_count == MAX_PENDING) {
        complain(checker, op->origin, "a set would be lost");
        return;
    }

    unsigned later = state->pending_count++ - at;
    uint64_t *bits = row(checker, state, LANES + at);
    unsigned pipe = control->pipe == PIPE_ALL ? PIPE_S : control->pipe;
    memmove(&state->channels[at + 1], &state->channels[at], later * sizeof channel);
    memmove(bits + checker->words, bits, rows_size(checker, later));
    state->channels[at] = channel;
    memcpy(bits, row(checker, state, control->half * PIPE_COUNT + pipe), rows_size(checker, 1));
    strike(checker, bits, control->half, control->pipe);
}

static void await(struct checker *checker, struct state *state, const struct sync_op *op)
{
    const struct control *control = &op->control;
    unsigned channel = channel_of(checker, control), at = 0;

    while (at < state->pending_count && state->channels[at] != channel)
        at++;
    if (at == state->pending_count) {
        complain(checker, op->origin, "a wait has no set before it");
        return;
    }

    unsigned later = --state->pending_count - at;
    uint64_t *bits = row(checker, state, LANES + at);
    for (unsigned pipe = 0; pipe < PIPE_COUNT; pipe++) {
        if (control->kind == ACTION_WAIT_FLAG || pipe == control->pipe)
            keep_common(checker, row(checker, state, control->half * PIPE_COUNT + pipe), bits);
    }
    memmove(&state->channels[at], &state->channels[at + 1], later * sizeof channel);
    memmove(bits, bits + checker->words, rows_size(checker, later));
}

static void run_sync(struct checker *checker, struct state *state, const struct sync_ops *ops)
{
    for (size_t i = 0; i < ops->count && state->is_reached; i++) {
        const struct sync_op *op = &ops->items[i];
        enum action_kind kind = op->control.traits & BY_USER ? ACTION_WORK : op->control.kind;

        if (kind == ACTION_SET_EVENT || kind == ACTION_SET_FLAG)
            set(checker, state, op);
        else if (kind == ACTION_WAIT_EVENT || kind == ACTION_WAIT_FLAG)
            await(checker, state, op);
        else if (kind == ACTION_BARRIER)
            barrier(checker, state, op->control.half, op->control.pipe);
        else if (kind == ACTION_END && state->pending_count)
            complain(checker, op->origin, "a set is left over");
    }
}

/* The copy that this trip uses; outside its loop, a buffer is all of them. */
static bool is_in_use(const struct checker *checker, const struct access *access, unsigned depth)
{
    for (unsigned i = 0; access->buffer && i < depth; i++) {
        if (checker->loops[i] == access->buffer->loop)
            return checker->trips[i] % access->buffer->copies == access->copy;
    }
    return true;
}

static bool collide(const struct checker *checker, const struct access *a, const struct access *b)
{
    bool is_users = !a->buffer || !b->buffer || a->buffer->is_explicit || b->buffer->is_explicit;

    if (!(a->writes || b->writes) || !a->buffer != !b->buffer ||
        (a->step->half != b->step->half && is_users && checker->plan->has_signals) ||
        (lane_of_step(a->step) == lane_of_step(b->step) && a->step->pipe == PIPE_S))
        return false;
    if (!a->buffer)
        return a->step->work.parameters & b->step->work.parameters;

    uint64_t a_start = a->buffer->offset + a->copy * a->buffer->size;
    uint64_t b_start = b->buffer->offset + b->copy * b->buffer->size;
    return a->buffer->space == b->buffer->space && a_start < b_start + b->buffer->size &&
           b_start < a_start + a->buffer->size;
}

static void run_work(struct checker *checker, struct state *state, const struct item *item)
{
    const uint64_t *unfinished = row(checker, state, lane_of_step(item->step));
    size_t first = 0, end;

    while (first < checker->access_count && checker->accesses[first].step != item->step)
        first++;
    for (end = first; end < checker->access_count && checker->accesses[end].step == item->step;)
        end++;

    for (size_t own = first; own < end; own++) {
        for (size_t i = 0; i < checker->access_count; i++) {
            if (!is_in_use(checker, &checker->accesses[own], item->depth) ||
                !collide(checker, &checker->accesses[own], &checker->accesses[i]))
                continue;
            checker->verdict.conflicts += i < first;
            if (unfinished[i / 64] >> i % 64 & 1)
                complain(checker, item->origin, "a dependence is not covered");
        }
    }
    for (size_t own = first; own < end; own++) {
        for (size_t r = 0; r < LANES + state->pending_count; r++) {
            if (is_in_use(checker, &checker->accesses[own], item->depth))
                row(checker, state, r)[own / 64] |= UINT64_C(1) << own % 64;
        }
    }
}

static void run_item(struct checker *checker, struct state *state, const struct item *item);

static void run_body(struct checker *checker, struct state *state, const struct sequence *body)
{
    for (size_t i = 0; i < body->count; i++)
        run_item(checker, state, &body->items[i]);
}

static unsigned period_of(const struct checker *checker, const struct step *loop)
{
    unsigned period = 2;

    for (size_t i = 0; i < checker->access_count; i++) {
        const struct plan_buffer *buffer = checker->accesses[i].buffer;
        for (unsigned step = period; buffer && buffer->loop == loop && period % buffer->copies;)
            period += step;
    }
    return period;
}

/* A for ends before its body, and a while between its two. */
static void run_loop(struct checker *checker, struct state *state, const struct item *item)
{
    unsigned period = period_of(checker, item->step);
    struct state heads[MAX_PERIOD], left = new_state(checker);
    size_t last = body_count_of(item) - 1;

    if (period > MAX_PERIOD)
        abort();
    for (unsigned trip = 0; trip < period; trip++)
        heads[trip] = new_state(checker);
    checker->loops[item->depth] = item->step;
    for (unsigned trip = 0; unite(checker, &heads[trip], state, item->origin);
         trip = (trip + 1) % period) {
        assign(checker, state, &heads[trip]);
        checker->trips[item->depth] = trip;
        if (last)
            run_body(checker, state, &item->bodies[0]);
        unite(checker, &left, state, item->origin);
        run_body(checker, state, &item->bodies[last]);
    }
    assign(checker, state, &left);
    for (unsigned trip = 0; trip < period; trip++)
        free(heads[trip].rows);
    free(left.rows);
}

static size_t body_of(const struct item *item, const struct block *block)
{
    size_t body = 0;

    while (item->bodies[body].block != block)
        body++;
    return body;
}

static void run_branch(struct checker *checker, struct state *state, const struct item *item)
{
    size_t count = body_count_of(item);
    struct state *entries = calloc(count + 1, sizeof *entries);

    if (!entries)
        abort();
    for (size_t b = 0; b <= count; b++)
        entries[b] = new_state(checker);
    for (size_t b = 0; b < count; b++) {
        if (item->bodies[b].block == item->bodies[b].block->region->first)
            assign(checker, &entries[b], state);
    }

    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t b = 0; b < count; b++) {
            const struct op *exit = item->bodies[b].block->last;

            assign(checker, state, &entries[b]);
            run_body(checker, state, &item->bodies[b]);
            if (exit->successor_count == 0)
                unite(checker, &entries[count], state, exit->origin);
            for (unsigned i = 0; i < exit->successor_count; i++) {
                size_t next = body_of(item, exit->successors[i]);
                has_grown |= unite(checker, &entries[next], state, exit->origin) && next <= b;
            }
        }
    }
    assign(checker, state, &entries[count]);
    for (size_t b = 0; b <= count; b++)
        free(entries[b].rows);
    free(entries);
}

static void run_item(struct checker *checker, struct state *state, const struct item *item)
{
    run_sync(checker, state, &item->before);
    if (!item->step || !state->is_reached)
        return;
    if (item->step->kind == STEP_WORK)
        run_work(checker, state, item);
    else if (item->step->kind == STEP_LOOP)
        run_loop(checker, state, item);
    else if (item->step->kind == STEP_BRANCH)
        run_branch(checker, state, item);
    run_sync(checker, state, &item->after);
}

static void add_access(struct checker *checker, struct access access)
{
    for (; access.copy < (access.buffer ? access.buffer->copies : 1); access.copy++) {
        if (checker->accesses)
            checker->accesses[checker->access_count] = access;
        checker->access_count++;
    }
}

static void list_accesses(struct checker *checker, const struct step *step)
{
    for (size_t i = 0; i < step->reads.count; i++)
        add_access(checker, (struct access){step, step->reads.items[i], 0, false});
    for (size_t i = 0; i < step->writes.count; i++)
        add_access(checker, (struct access){step, step->writes.items[i], 0, true});
    if (step->work.parameters)
        add_access(checker, (struct access){step, NULL, 0, step->work.writes_memory});
    for (size_t b = 0; b < step->body_count; b++) {
        for (size_t i = 0; i < step->bodies[b].steps.count; i++)
            list_accesses(checker, step->bodies[b].steps.items[i]);
    }
}

struct verdict check_sync(const struct synced_plan *plan)
{
    struct checker checker = {.plan = plan};

    list_accesses(&checker, plan->root.step);
    checker.words = checker.access_count / 64 + 1;
    checker.accesses = calloc(checker.access_count + 1, sizeof *checker.accesses);
    if (!checker.accesses)
        abort();
    checker.access_count = 0;
    list_accesses(&checker, plan->root.step);

    struct state state = new_state(&checker);
    state.is_reached = true;
    run_item(&checker, &state, &plan->root);
    free(state.rows);
    free(checker.accesses);
    return checker.verdict;
}
