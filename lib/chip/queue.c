#include "chip/queue.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 16 /* and always a power of two */
};

static bool grow(struct queue *queue)
{
    size_t capacity = MAX_OF(2 * queue->capacity, FIRST_CAPACITY);
    struct order *orders = reallocarray(NULL, capacity, sizeof *orders);

    if (!orders)
        return false;
    for (size_t i = 0; i < queue->count; i++)
        orders[i] = *queue_at(queue, i);
    free(queue->orders);
    *queue = (struct queue){orders, 0, queue->count, capacity};
    return true;
}

bool queue_push(struct queue *queue, const struct order *order)
{
    if (queue->count == queue->capacity && !grow(queue))
        return false;
    *queue_at(queue, queue->count++) = *order;
    return true;
}

void queue_release(struct queue *queue)
{
    free(queue->orders);
    *queue = (struct queue){0};
}
