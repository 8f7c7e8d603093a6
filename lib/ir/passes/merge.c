/*
 * Common subexpression elimination: a pure op that repeats one in an enclosing block goes. So does
 * a load that repeats one in its own block, if nothing between them has an effect.
 */
#include <stdlib.h>

#include "ir/passes/passes.h"

struct merger {
    struct context *context;
    struct map seen;
    uint64_t effects; /* so far */
    struct {
        VECTOR_OF(uint64_t);
    } key;
    struct {
        VECTOR_OF(const struct attr *);
    } attrs;
};

static void add_word(struct merger *merger, uint64_t word)
{
    PUSH(merger->context, merger->key, word);
}

static void add_bytes(struct merger *merger, const char *bytes, size_t length)
{
    add_word(merger, length);
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, MIN_OF(sizeof word, length - at));
        add_word(merger, word);
    }
}

static void add_attr(struct merger *merger, const struct attr *attr)
{
    add_word(merger, attr->kind);
    add_word(merger, attr->bits);
    add_bytes(merger, attr->text, attr->text ? attr->length : 0);
    for (const struct attr *item = attr->items; item; item = item->next)
        add_attr(merger, item);
    add_word(merger, UINT64_MAX);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct attr *const *)a)->name, (*(const struct attr *const *)b)->name);
}

/* The order in which they were written does not count. */
static void add_attrs(struct merger *merger, const struct op *op)
{
    merger->attrs.count = 0;
    for (const struct attr *attr = op->attrs; attr; attr = attr->next) {
        if (attr_find(op->attrs, attr->name) == attr)
            PUSH(merger->context, merger->attrs, attr);
    }
    if (merger->attrs.count > 1)
        qsort(merger->attrs.items, merger->attrs.count, sizeof *merger->attrs.items, compare_names);
    for (size_t i = 0; i < merger->attrs.count; i++) {
        add_bytes(merger, merger->attrs.items[i]->name, strlen(merger->attrs.items[i]->name));
        add_attr(merger, merger->attrs.items[i]);
    }
}

static void merge_op(struct merger *merger, struct op *op)
{
    bool is_swapped = op_is(op, COMMUTES) && op_operand(op, 0)->id > op_operand(op, 1)->id;

    merger->key.count = 0;
    add_word(merger, op->opcode);
    add_word(merger, (uintptr_t)op_result(op)->type);
    add_word(merger, op->operands.count);
    for (size_t i = 0; i < op->operands.count; i++)
        add_word(merger, op_operand(op, is_swapped ? 1 - i : i)->id);
    add_attrs(merger, op);
    if (!op_is(op, PURE)) {
        add_word(merger, (uintptr_t)op->block);
        add_word(merger, merger->effects);
    }

    void **slot = map_slot(merger->context, &merger->seen, merger->key.items,
                           merger->key.count * sizeof *merger->key.items);
    const struct op *earlier = *slot;
    if (earlier && earlier->block->is_open)
        op_replace_all(op, earlier->results.items);
    else
        *slot = op;
}

static bool is_plain_load(const struct op *op)
{
    return op->opcode == OP_LOAD && !op_integer(op, "isVolatile", false);
}

/* A block is open while the walk is within it; a region's first block dominates all the others. */
static void merge_within(struct merger *merger, struct op *parent)
{
    for (unsigned i = 0; i < parent->region_count; i++) {
        struct region *region = &parent->regions[i];
        FOR_EACH_BLOCK(block, region) {
            block->is_open = true;
            FOR_EACH_OP(op, block) {
                merge_within(merger, op);
                if ((op_is(op, PURE) && op->results.count) || is_plain_load(op))
                    merge_op(merger, op);
                else if (!op->region_count && !op_is(op, TERMINATOR))
                    merger->effects++;
            }
            block->is_open = block == region->first;
        }
        region->first->is_open = false;
    }
}

void merge_common_ops(struct context *context, struct op *function)
{
    merge_within(&(struct merger){.context = context}, function);
}
