#include "exec/machine/readers.h"

/* The blank slot comes after the others. Its axes are these two. */
enum {
    NO_STRIDE,
    NO_BOUNDS,
};

static uint32_t slot_offset(uint32_t slot, size_t field)
{
    return (uint32_t)(slot * sizeof(struct slot) + field);
}

static uint32_t axis_offset(uint32_t slot, unsigned axis)
{
    return slot_offset(slot, offsetof(struct slot, axes) + axis * sizeof(int64_t));
}

void blank_slot(struct slot *slot)
{
    *slot = (struct slot){.axes[NO_BOUNDS].bounds = {0, UINT32_MAX}};
}

/* Fills `offsets` for each axis of the domain. Returns the slot that has the other fields. */
static uint32_t plan_axes(const struct executable *executable, const struct code_operand *operand,
                          unsigned absent, uint32_t *offsets)
{
    uint32_t blank = executable->blob.header.slot_count;

    for (unsigned axis = 0, own = 0; axis < MAX_RANK; axis++)
        offsets[axis] = operand->axes & AXIS(axis) ? axis_offset(operand->slot, own++)
                                                   : axis_offset(blank, absent);
    return operand->storage == STORAGE_DENSE ? blank : operand->slot;
}

static uint32_t scalar_offset(const struct executable *executable,
                              const struct code_operand *operand)
{
    return (uint32_t)frame_slots_size(executable) + operand->offset;
}

bool plan_index_reader(const struct executable *executable, const struct code_operand *operand,
                       struct index_reader *reader)
{
    uint32_t slot = plan_axes(executable, operand, NO_STRIDE, reader->strides);
    bool is_dense = operand->storage == STORAGE_DENSE;

    reader->lane_axes = slot_offset(slot, offsetof(struct slot, lane_axes));
    reader->base = is_dense ? scalar_offset(executable, operand)
                            : slot_offset(slot, offsetof(struct slot, base));
    reader->has_narrow_base = is_dense && operand->dtype == DTYPE_I32;
    return !(is_dense && operand->axes) &&
           (operand->dtype == DTYPE_I32 || operand->dtype == DTYPE_I64);
}

bool plan_mask_reader(const struct executable *executable, const struct code_operand *operand,
                      struct mask_reader *reader)
{
    uint32_t slot = plan_axes(executable, operand, NO_BOUNDS, reader->bounds);
    bool is_dense = operand->storage == STORAGE_DENSE;

    reader->lane_axes = slot_offset(slot, offsetof(struct slot, lane_axes));
    reader->flag = is_dense ? scalar_offset(executable, operand)
                            : slot_offset(slot, offsetof(struct slot, is_empty));
    reader->flag_when_empty = !is_dense;
    return !(is_dense && operand->axes);
}
