/*
 * A fill has a buffer only for the users that cannot take a scalar instead. A constant is selected
 * at each use, but the compiler makes it once, at the top. Only if it has a single user, and that
 * is in a loop, does its SinkOpToConsumerInLoop move it there.
 */
#include "device/vectorize/vectorize.h"

/* The same constant at the top of the kernel, or NULL. */
static struct tile *shared_constant(const struct node *fill)
{
    const struct operand *top = node_operand(fill, ROLE_NOTIONAL);

    return top && shape_equal(&top->tile->buffer.shape, &fill->shape) ? top->tile : NULL;
}

static void replace_input(struct node *node, const struct tile *old, struct tile *new,
                          enum role role)
{
    FOR_EACH_OPERAND(operand, node)
    {
        if (operand->tile == old) {
            operand->tile = new;
            operand->role = role;
        }
    }
}

static void fuse_fill(struct graph *graph, const struct node *fill)
{
    struct tile *tile = result_of(fill), *shared = shared_constant(fill);
    size_t left = 0;

    for (size_t i = 0; i < tile->users.count; i++) {
        struct node *user = tile->users.items[i];

        if (takes_producers(user)) {
            replace_input(user, tile, tile, ROLE_NOTIONAL);
            continue;
        }
        tile->users.items[left++] = user;
        if (shared)
            PUSH(graph->context, shared->users, user);
    }
    tile->users.count = left;
    tile->takes_space = left;
}

/* The two vector cores are the trips of a loop. */
static void share_constant(const struct graph *graph, const struct node *fill)
{
    struct tile *tile = result_of(fill), *shared = shared_constant(fill);

    if (!shared || (shared->users.count == 1 && (fill->body->loop || graph->shares_vector_work)))
        return;
    for (size_t i = 0; i < tile->users.count; i++)
        replace_input(tile->users.items[i], tile, shared, ROLE_READ);
    tile->takes_space = false;
    shared->takes_space = true;
}

static bool is_plain_fill(const struct node *node)
{
    return is_fill(node) && !is_absent(node) && !is_conditional_fill(node) &&
           !result_of(node)->is_operand_fill;
}

void fuse_fills(struct graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (is_plain_fill(graph->nodes.items[i]))
            fuse_fill(graph, graph->nodes.items[i]);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (is_plain_fill(graph->nodes.items[i]))
            share_constant(graph, graph->nodes.items[i]);
    }
}
