/*
 * On 950 and 310B, vector ops become loops over registers, and the loops become vector functions.
 * Only what leaves a loop has a buffer, and a function needs all of its buffers at once.
 */
#pragma once

#include "device/graph.h"

/* Takes the space from tiles that stay in registers, and puts each body in its new order. */
void vectorize(struct graph *graph);

/* A vector function, or nodes that are in none. */
struct unit {
    struct nodes nodes;
    bool is_function;
};

struct units {
    VECTOR_OF(struct unit);
};

/* ---- The steps, in order. ---- */

void fuse_fills(struct graph *graph);
void fuse_producers(struct graph *graph);

/* Each loop is a function of its own. */
struct units form_loops(struct graph *graph, const struct nodes *nodes);
void form_functions(struct graph *graph, struct units *units);

/* ---- vectorize.c ---- */

/* Whether the node can be part of a loop over registers. */
bool is_vectorizable(const struct node *node);

/* Whether it can also compute its operands on the way. */
bool takes_producers(const struct node *node);

/* The halves wait for each other there. A pipelined loop does that only between its stages. */
bool exchanges_flags(const struct node *node);

/* The producer's result then stays in registers, and the consumer reads what the producer did. */
void fuse_into(struct graph *graph, struct node *producer, struct node *consumer);

/* The node that does the work of this one: itself, unless it has been fused. */
static inline struct node *host_of(struct node *node)
{
    while (node->fused_into)
        node = node->fused_into;
    return node;
}

/* Whether it leaves no op of its own in the compiler's IR. */
static inline bool is_absent(const struct node *node)
{
    return node->is_inlined ||
           (node->step.pipe == PIPE_V && result_of(node) && !result_of(node)->takes_space);
}

static inline bool is_fill(const struct node *node)
{
    return node->layout == LAYOUT_LANEWISE && node->step.work.kind == WORK_FILL;
}

/* The fill before a masked load, which stands in a branch of its own. */
static inline bool is_conditional_fill(const struct node *node)
{
    return is_fill(node) && result_of(node)->writers.count > 1;
}
