/* Instructions on their way through a core, first in and first out. */
#pragma once

#include "chip/program.h"

/* One run of an operation. */
struct order {
    const struct operation *operation;
    uint64_t time;    /* at which it was issued; for a set that waits in a flag, arrived */
    uint64_t program; /* that it is part of */
    uint32_t cycles;
    union {
        struct {
            uint16_t id;  /* of its event, flag or lock */
            uint16_t lag; /* as far as there have been that many trips */
        };
        uint32_t bytes; /* of work, on a core that is watched */
    };
};

/* A zeroed queue is an empty one. */
struct queue {
    struct order *orders;
    size_t first, count, capacity;
};

/* Fails for want of memory. */
MUST_USE bool queue_push(struct queue *queue, const struct order *order);
void queue_release(struct queue *queue);

static inline struct order *queue_at(const struct queue *queue, size_t index)
{
    return &queue->orders[(queue->first + index) & (queue->capacity - 1)];
}

static inline struct order *queue_head(const struct queue *queue)
{
    return &queue->orders[queue->first];
}

static inline void queue_pop(struct queue *queue)
{
    queue->first = (queue->first + 1) & (queue->capacity - 1);
    queue->count--;
}
