/* Two stores, to the even and to the odd elements of the same rows, that become one. */
#include "device/select/addressing.h"
#include "ir/accessors.h"

/* The stores of every other element to one tensor, either all with a mask or all without. */
struct candidates {
    struct op *first, *last;
    unsigned count;
};

static bool writes_every_other(const struct access *access)
{
    return access->op->opcode == OP_STORE && access->shape.rank &&
           access->stride[access->shape.rank - 1] == 2 && !access->irregular &&
           !access->has_irregular_mask && !access->is_hinted;
}

static struct candidates *candidates_with(struct selector *selector, const struct access *access)
{
    struct context *context = selector->graph->context;
    uint64_t key[] = {access->parameters, access->is_masked};
    void **known = map_slot(context, &selector->interleavable, key, sizeof key);

    if (!*known)
        *known = NEW(context, struct candidates);
    return *known;
}

void note_interleavable(struct selector *selector, struct op *store)
{
    struct access access = access_describe(selector, access_operands(store));

    if (!writes_every_other(&access))
        return;

    struct candidates *candidates = candidates_with(selector, &access);
    if (!candidates->count++)
        candidates->first = store;
    candidates->last = store;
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
    const struct candidates *both =
        writes_every_other(access) ? candidates_with(selector, access) : NULL;

    if (!both || both->count != 2)
        return false;

    struct op *partner = access->op == both->first ? both->last : both->first;
    struct access other = access_describe(selector, access_operands(partner));
    if (!fill_each_other(selector, access, &other))
        return false;

    axis_set late = access->mask ? fact_of(selector, access->mask)->pattern.bounded_late : 0;
    if (MAX_OF(access->last_term, other.last_term) > 1)
        access->construct = CONSTRUCT_OFFSET_PAIRS;
    else if (late & AXIS(access->data->type->shape.rank - 1))
        access->construct = CONSTRUCT_BOUNDED_PAIRS;
    else if (access->op == both->last)
        emit_interleaved(selector, &other, access);
    return access->construct == CONSTRUCT_COUNT;
}
