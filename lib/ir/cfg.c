#include "ir/cfg.h"

static unsigned successor_count(const struct block *block)
{
    return block->last ? block->last->successor_count : 0;
}

struct blocks region_order(struct context *context, struct region *region)
{
    struct blocks order = {0}, path = {0};

    FOR_EACH_BLOCK(block, region)
        block->index = UNREACHABLE;

    /* During the search, `index` counts the successors that have been followed. */
    region->first->index = 0;
    PUSH(context, path, region->first);
    while (path.count) {
        struct block *block = path.items[path.count - 1];
        if (block->index == successor_count(block)) {
            PUSH(context, order, block);
            path.count--;
            continue;
        }
        struct block *next = block->last->successors[successor_count(block) - ++block->index];
        if (next->index == UNREACHABLE) {
            next->index = 0;
            PUSH(context, path, next);
        }
    }

    for (size_t i = 0; i < order.count / 2; i++) {
        struct block *swapped = order.items[i];
        order.items[i] = order.items[order.count - 1 - i];
        order.items[order.count - 1 - i] = swapped;
    }
    for (size_t i = 0; i < order.count; i++)
        order.items[i]->index = (uint32_t)i;
    return order;
}

static uint32_t common_dominator(const uint32_t *dominators, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a > b)
            a = dominators[a];
        else
            b = dominators[b];
    }
    return a;
}

/* Each block's immediate dominator, by the iterative algorithm of Cooper, Harvey and Kennedy. */
static uint32_t *find_dominators(struct context *context, const struct blocks *order)
{
    uint32_t *dominators = NEW_ARRAY(context, uint32_t, order->count);

    for (size_t i = 1; i < order->count; i++)
        dominators[i] = UNREACHABLE;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t from = 0; from < order->count; from++) {
            for (unsigned i = 0; i < successor_count(order->items[from]); i++) {
                uint32_t *known = &dominators[order->items[from]->last->successors[i]->index];
                uint32_t found =
                    *known == UNREACHABLE ? from : common_dominator(dominators, *known, from);
                changed |= found != *known;
                *known = found;
            }
        }
    }
    return dominators;
}

/* Numbers the tree of dominators in pre-order. A block comes after its dominator in `order`. */
struct dominion *find_dominions(struct context *context, const struct blocks *order)
{
    const uint32_t *dominators = find_dominators(context, order);
    struct dominion *dominions = NEW_ARRAY(context, struct dominion, order->count);
    uint32_t *numbered = NEW_ARRAY(context, uint32_t, order->count);

    for (size_t i = order->count; i-- > 0;) {
        dominions[i].count++;
        if (i > 0)
            dominions[dominators[i]].count += dominions[i].count;
    }
    for (size_t i = 1; i < order->count; i++) {
        dominions[i].first = dominions[dominators[i]].first + 1 + numbered[dominators[i]];
        numbered[dominators[i]] += dominions[i].count;
    }
    return dominions;
}
