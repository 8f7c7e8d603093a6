/* Two stores, to the even and to the odd elements of the same rows, that become one. */
#include "device/select/addressing.h"
#include "ir/accessors.h"

struct pairing {
    struct context *context;
    struct fact *facts;
    struct map pairs; /* by tensor, and by whether the stores have a mask */
};

static struct value *mask_of(const struct fact *facts, struct op *store)
{
    return cutting_mask(facts, access_operands(store).mask);
}

static bool writes_every_other(const struct fact *facts, struct op *store)
{
    const struct value *pointer = op_operand(store, 0), *mask = mask_of(facts, store);
    const struct pattern *pattern = &facts[pointer->id].pattern;
    axis_set axes = shape_long_axes(value_shape(pointer));

    return axes && pattern_stride(pattern, highest_axis(axes)) == 2 && !pattern->irregular &&
           !(mask && facts[mask->id].pattern.irregular) &&
           !(facts[op_operand(store, 1)->id].hints & HINT_DISCRETE);
}

static void note_store(void *data, struct op *op)
{
    struct pairing *pairing = data;

    if (op->opcode != OP_STORE || !writes_every_other(pairing->facts, op))
        return;

    struct fact *pointer = &pairing->facts[op_operand(op, 0)->id];
    uint64_t key[] = {pointer->pattern.parameters,
                      mask_of(pairing->facts, op) || op_axis_list(op, "boundaryCheck")};
    void **known = map_slot(pairing->context, &pairing->pairs, key, sizeof key);
    struct store_pair *pair = *known ? *known : NEW(pairing->context, struct store_pair);

    if (!pair->count++)
        pair->first = op;
    pair->last = op;
    pointer->pair = *known = pair;
}

void find_store_pairs(struct context *context, struct op *kernel, struct fact *facts)
{
    op_walk(kernel, note_store, &(struct pairing){.context = context, .facts = facts});
}

/* The only other store of every other element to the same tensor, or NULL. */
static struct op *partner_of(const struct selector *selector, const struct op *store)
{
    const struct store_pair *pair = fact_of(selector, op_operand(store, 0))->pair;

    if (!pair || pair->count != 2 || (store != pair->first && store != pair->last))
        return NULL;

    struct op *partner = store == pair->first ? pair->last : pair->first;
    return fact_of(selector, op_operand(partner, 0))->pair == pair ? partner : NULL;
}

static bool fill_each_other(const struct selector *selector, const struct access *one,
                            const struct access *other)
{
    uint64_t distance = fact_of(selector, one->address)->first.constant -
                        fact_of(selector, other->address)->first.constant;

    return (distance == 1 || distance == UINT64_MAX) &&
           one->last_term - other->last_term == distance && one->mask == other->mask &&
           one->op->block == other->op->block && shape_equal(&one->shape, &other->shape) &&
           memcmp(one->stride, other->stride, sizeof one->stride) == 0;
}

static void emit_interleaved(struct selector *selector, const struct access *earlier,
                             const struct access *later)
{
    enum dtype dtype = later->data->type->dtype;
    struct access both = *later;

    both.shape.extent[both.shape.rank - 1] *= 2;
    both.stride[both.shape.rank - 1] = 1;

    struct view first = whole(selector, earlier->data), second = whole(selector, later->data);
    struct node *weave = emit(selector, "vinterleave", PIPE_V, WORK_GATHER, dtype, &later->shape);
    weave->step.op = earlier->op;
    weave->layout = LAYOUT_INTERLEAVE;
    add_input(selector, weave, first);
    add_input(selector, weave, second);

    struct view data = add_output(selector, weave, dtype, &both.shape);
    struct arrangement memory = access_arrange(&both, shape_axes(&both.shape));
    struct node *store = emit_transfer(selector, &both, &memory, true);
    store->step.work.fills_gaps = true;
    add_input(selector, store, data);
    data.tile->is_stored = true;
}

bool select_interleaved_store(struct selector *selector, struct access *access)
{
    struct op *partner = partner_of(selector, access->op);

    if (!partner)
        return false;

    struct access other = access_describe(selector, access_operands(partner));
    if (!fill_each_other(selector, access, &other))
        return false;

    const struct pattern *mask = access->mask ? &fact_of(selector, access->mask)->pattern : NULL;
    if (MAX_OF(access->last_term, other.last_term) > 1)
        access->construct = CONSTRUCT_OFFSET_PAIRS;
    else if (mask &&
             (mask->starts_late | mask->ends_late) & AXIS(access->data->type->shape.rank - 1))
        access->construct = CONSTRUCT_BOUNDED_PAIRS;
    else if (access->op == fact_of(selector, access->address)->pair->last)
        emit_interleaved(selector, &other, access);
    return access->construct == NO_CONSTRUCT;
}
