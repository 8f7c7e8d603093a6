/*
 * The usual cases of the instructions of index.c and mask.c: no lanes, no wrap-around, and a bound
 * that cuts off all of a tile or none of it. For anything else each calls the general handler.
 */
#include "exec/machine/readers.h"
#include "exec/machine/views.h"

struct shortcut {
    handler *general;
    union {
        struct index_reader indexes[2];
        struct mask_reader masks[2];
    };
    bool extends; /* its last index is an i32, and its result an i64 */
};

/* A base and strides, as true numbers. */
struct affine {
    int64_t base, strides[MAX_RANK];
};

ALWAYS_INLINE void read_affine(const struct machine *machine, const struct index_reader *reader,
                               struct affine *affine, unsigned rank)
{
    affine->base = read_base(machine, reader);
    for (unsigned axis = 0; axis < rank; axis++)
        affine->strides[axis] = read_stride(machine, reader, axis);
}

/* Whether all its parts and all its lanes fit in an i32 as they stand. */
ALWAYS_INLINE bool is_small(const struct affine *affine, const struct shape *domain, unsigned rank)
{
    int64_t lowest = (int32_t)affine->base, highest = lowest;
    bool fits = lowest == affine->base;

    for (unsigned axis = 0; axis < rank; axis++) {
        int64_t stride = (int32_t)affine->strides[axis];
        fits &= stride == affine->strides[axis];
        lowest += MIN_OF(stride, 0) * (domain->extent[axis] - 1);
        highest += MAX_OF(stride, 0) * (domain->extent[axis] - 1);
    }
    return fits && lowest >= INT32_MIN && highest <= INT32_MAX;
}

/* The result becomes a + b * scale, where a may be absent. */
ALWAYS_INLINE const struct instruction *combine(struct machine *machine,
                                                const struct instruction *instruction, bool has_a,
                                                int64_t scale, unsigned rank)
{
    const struct shortcut *shortcut = instruction->plan;
    const struct index_reader *a = &shortcut->indexes[0], *b = &shortcut->indexes[has_a];
    struct slot *slot = slot_of(machine, &instruction->result);
    struct affine term;

    read_affine(machine, b, &term, rank);
    if (read_lane_axes(machine, a->lane_axes) | read_lane_axes(machine, b->lane_axes) ||
        (shortcut->extends && !is_small(&term, &instruction->domain, rank)))
        return shortcut->general(machine, instruction);

    slot->base = wrapping_multiply_add(term.base, scale, has_a ? read_base(machine, a) : 0);
    for (unsigned axis = 0; axis < rank; axis++)
        slot->axes[axis].stride = wrapping_multiply_add(term.strides[axis], scale,
                                                        has_a ? read_stride(machine, a, axis) : 0);
    slot->lane_axes = 0;
    return instruction + 1;
}

static const struct instruction *run_add(struct machine *machine,
                                         const struct instruction *instruction)
{
    return BY_RANK(instruction->domain.rank, combine, machine, instruction, true,
                   instruction->variant);
}

static const struct instruction *run_scale(struct machine *machine,
                                           const struct instruction *instruction)
{
    const struct shortcut *shortcut = instruction->plan;
    int64_t factor = read_base(machine, &shortcut->indexes[1]);

    return BY_RANK(instruction->domain.rank, combine, machine, instruction, false, factor);
}

static const struct instruction *run_cast(struct machine *machine,
                                          const struct instruction *instruction)
{
    return BY_RANK(instruction->domain.rank, combine, machine, instruction, false, 1);
}

static const struct instruction *run_compare(struct machine *machine,
                                             const struct instruction *instruction)
{
    const struct shortcut *shortcut = instruction->plan;
    const struct shape *domain = &instruction->domain;
    struct slot *slot = slot_of(machine, &instruction->result);
    struct affine a, b;

    read_affine(machine, &shortcut->indexes[0], &a, 1);
    read_affine(machine, &shortcut->indexes[1], &b, 1);
    if (read_lane_axes(machine, shortcut->indexes[0].lane_axes) |
            read_lane_axes(machine, shortcut->indexes[1].lane_axes) ||
        !is_small(&a, domain, 1) || !is_small(&b, domain, 1))
        return shortcut->general(machine, instruction);

    int64_t first = a.base - b.base - (instruction->variant == CMP_SLE);
    int64_t last = first + (a.strides[0] - b.strides[0]) * (domain->extent[0] - 1);
    if ((first < 0) != (last < 0))
        return shortcut->general(machine, instruction);
    slot->is_empty = false;
    slot->lane_axes = 0;
    slot->axes[0].bounds = (struct bounds){0, first < 0 ? domain->extent[0] : 0};
    return instruction + 1;
}

ALWAYS_INLINE const struct instruction *
intersect(struct machine *machine, const struct instruction *instruction, unsigned rank)
{
    const struct shortcut *shortcut = instruction->plan;
    const struct mask_reader *a = &shortcut->masks[0], *b = &shortcut->masks[1];
    struct slot *slot = slot_of(machine, &instruction->result);

    if (read_lane_axes(machine, a->lane_axes) | read_lane_axes(machine, b->lane_axes))
        return shortcut->general(machine, instruction);
    slot->is_empty = read_is_empty(machine, a) || read_is_empty(machine, b);
    slot->lane_axes = 0;
    for (unsigned axis = 0; axis < rank; axis++) {
        struct bounds x = read_bounds(machine, a, axis), y = read_bounds(machine, b, axis);
        slot->axes[axis].bounds = (struct bounds){MAX_OF(x.low, y.low), MIN_OF(x.high, y.high)};
    }
    return instruction + 1;
}

static const struct instruction *run_and(struct machine *machine,
                                         const struct instruction *instruction)
{
    return BY_RANK(instruction->domain.rank, intersect, machine, instruction);
}

static handler *choose(const struct instruction *instruction)
{
    enum opcode opcode = instruction->code->opcode;

    switch (instruction->code->kind) {
    case CODE_INDEX_ADD:
        return run_add;
    case CODE_INDEX_SCALE:
        return opcode == OP_MULI ? run_scale : NULL;
    case CODE_INDEX_CAST:
        return opcode == OP_EXTUI ? NULL : run_cast;
    case CODE_INDEX_COMPARE:
        return instruction->variant == CMP_SLT || instruction->variant == CMP_SLE ? run_compare
                                                                                  : NULL;
    case CODE_MASK_AND:
        return run_and;
    default:
        return NULL;
    }
}

bool prepare_shortcut(struct executable *executable, struct instruction *instruction)
{
    struct shortcut shortcut = {.general = instruction->run};
    handler *quick = choose(instruction);

    for (size_t i = 0; quick && i < 2 && instruction->operands[i].storage; i++) {
        const struct code_operand *operand = &instruction->operands[i];
        if (quick == run_and ? !plan_mask_reader(executable, operand, &shortcut.masks[i])
                             : !plan_index_reader(executable, operand, &shortcut.indexes[i]))
            return true;
        shortcut.extends = dtype_size(operand->dtype) < dtype_size(instruction->result.dtype);
    }
    if (!quick)
        return true;

    struct shortcut *plan = arena_alloc(&executable->arena, sizeof *plan);
    if (!plan)
        return false;
    *plan = shortcut;
    instruction->plan = plan;
    instruction->run = quick;
    return true;
}
