/*
 * Forms the chains of exec/machine/chain.h. Loads stay where they are, so accesses keep their
 * order; elementwise ops and stores sink to the chain's end, past the steps that do not depend on
 * them.
 */
#include "host/emit/listing.h"

enum {
    MIN_CHAIN_LANES = 128,
    MIN_BROADCAST_ROW = 16,
    MAX_HELD_LANES = 1 << 22, /* as what the members read stays in the frame until they run */
};

struct step_list {
    struct host_step *first, **end;
};

/* The chain in the making. */
struct open_chain {
    struct host_step *first; /* of its members, in their old order; NULL while there is none */
    struct host_step *members[MAX_CHAIN_LENGTH];
    size_t count;
    struct step_list done, maps, stores;
};

static void empty(struct step_list *list)
{
    *list = (struct step_list){NULL, &list->first};
}

static void append(struct step_list *list, struct host_step *step)
{
    step->next = NULL;
    *list->end = step;
    list->end = &step->next;
}

static void move_all(struct step_list *to, struct step_list *from)
{
    if (from->first) {
        *to->end = from->first;
        to->end = from->end;
    }
    empty(from);
}

static const struct shape *domain_of(const struct host_step *step)
{
    return step->kind == CODE_SLICE ? &step->chain_domain : &step->domain;
}

static bool is_chainable(const struct host_step *step)
{
    const struct shape *domain = domain_of(step);

    if (step->is_label || shape_count(domain) < MIN_CHAIN_LANES)
        return false;
    if (step->kind == CODE_SLICE)
        return true;
    if (step->kind == CODE_LOAD)
        return step->variant == 0;
    if (step->kind == CODE_STORE)
        return step->operands[3].axes == shape_axes(domain);
    if (step->kind != CODE_MAP ||
        (step->traits & CHECKS_DIVISOR && step->operands[1].axes == shape_axes(domain)))
        return false;
    if (step->traits & DIVIDES_IN_F32 &&
        (step->operands[1].axes || domain->extent[domain->rank - 1] % MIN_CHAIN_LANES))
        return false;
    for (size_t i = 0; i < MAX_OPERANDS; i++) {
        axis_set axes = step->operands[i].axes;
        if (!chain_takes_axes(domain, axes) ||
            (axes && axes != shape_axes(domain) &&
             domain->extent[domain->rank - 1] < MIN_BROADCAST_ROW))
            return false;
    }
    return true;
}

/* Whether one of the step's first `count` operands is a result of the chain. */
static bool reads_chain(const struct open_chain *chain, const struct host_step *step, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (step->operands[i].reg && step->operands[i].reg->made_in == chain->first)
            return true;
    }
    return false;
}

/* A result is there only strip by strip, so it cannot be broadcast, nor say where to go. */
static bool can_join(const struct open_chain *chain, const struct host_step *step)
{
    if (chain->count == MAX_CHAIN_LENGTH ||
        !shape_equal(domain_of(step), domain_of(chain->first)) ||
        chain->count * shape_count(domain_of(step)) >= MAX_HELD_LANES)
        return false;
    if (step->kind == CODE_LOAD)
        return !chain->stores.first && !reads_chain(chain, step, MAX_OPERANDS);
    return step->kind == CODE_MAP || !reads_chain(chain, step, 3);
}

/* Whether the step can run ahead of the maps and stores so far. */
static bool can_pass(const struct open_chain *chain, const struct host_step *step)
{
    if (step->is_label || reads_chain(chain, step, MAX_OPERANDS) ||
        (step->result.reg && step->result.reg->mentioned_in == chain->first))
        return false;
    return step->kind < CODE_LOAD || (chain_may_pass(step->kind) && !chain->stores.first);
}

static void join(struct open_chain *chain, struct host_step *step)
{
    if (!chain->first)
        chain->first = step;
    chain->members[chain->count++] = step;
    for (size_t i = 0; i < MAX_OPERANDS; i++) {
        if (step->operands[i].reg)
            step->operands[i].reg->mentioned_in = chain->first;
    }
    if (step->result.reg)
        step->result.reg->mentioned_in = step->result.reg->made_in = chain->first;
    append(step->kind == CODE_LOAD    ? &chain->done
           : step->kind == CODE_STORE ? &chain->stores
                                      : &chain->maps,
           step);
}

/* Loads alone make no chain. */
static void mark(const struct open_chain *chain)
{
    struct host_step *start = chain->maps.first ? chain->maps.first : chain->stores.first;
    struct host_step *end = chain->stores.first ? chain->stores.first : chain->maps.first;

    if (!end)
        return;
    while (end->next)
        end = end->next;
    for (size_t i = chain->count; i-- > 0;) {
        struct host_step *member = chain->members[i];
        member->traits |= IN_CHAIN;
        member->chain_end = end;
        start = member->kind == CODE_LOAD ? member : start;
    }
    start->traits |= STARTS_CHAIN;
    end->traits |= ENDS_CHAIN;
}

static void finish(struct open_chain *chain)
{
    mark(chain);
    move_all(&chain->done, &chain->maps);
    move_all(&chain->done, &chain->stores);
    chain->first = NULL;
    chain->count = 0;
}

static void take(struct open_chain *chain, struct host_step *step)
{
    if (!is_chainable(step)) {
        if (chain->first && !can_pass(chain, step))
            finish(chain);
        append(&chain->done, step);
    } else if (!chain->first || can_join(chain, step)) {
        join(chain, step);
    } else if (shape_count(domain_of(step)) < shape_count(domain_of(chain->first)) &&
               can_pass(chain, step)) {
        append(&chain->done, step);
    } else {
        finish(chain);
        join(chain, step);
    }
}

void form_chains(struct listing *listing)
{
    struct open_chain chain = {0};

    empty(&chain.done);
    empty(&chain.maps);
    empty(&chain.stores);
    for (struct host_step *step = listing->first, *next; step; step = next) {
        next = step->next;
        take(&chain, step);
    }
    finish(&chain);
    listing->first = chain.done.first;
}
