#include "exec/machine/lane_walk.h"

#include "base/checked.h"
#include "exec/machine/bounds.h"

void lanes_open(struct lanes *lanes, const struct machine *machine,
                const struct instruction *instruction)
{
    *lanes = (struct lanes){.machine = machine,
                            .instruction = instruction,
                            .size = dtype_size(instruction->operands[VALUES].dtype)};
    view_index(machine, &instruction->domain, &instruction->operands[ADDRESS], &lanes->addresses);
    view_mask(machine, &instruction->domain, &instruction->operands[MASK], &lanes->mask);
}

bool mask_holds(const struct mask_view *mask, const struct shape *domain, const uint32_t *at)
{
    for (unsigned axis = 0; axis < domain->rank; axis++) {
        if (at[axis] < mask->bounds[axis].low || at[axis] >= mask->bounds[axis].high)
            return false;
    }
    return !mask->is_empty &&
           (!mask->lane_axes || mask->lanes[position_along(domain, mask->lane_axes, at)]);
}

/* Moves to the first lane of the mask's box, or to the first in its next row. */
static bool next_row_of_box(struct lanes *lanes)
{
    const struct shape *domain = &lanes->instruction->domain;
    const struct code_operand *owner = &lanes->instruction->operands[OWNER];
    const struct bounds *bounds = lanes->mask.bounds;
    unsigned last = last_axis(domain), axis = lanes->has_begun ? last : 0;

    while (axis > 0 && lanes->at[axis - 1] + 1 == bounds[axis - 1].high)
        axis--;
    if (lanes->mask.is_empty || (lanes->has_begun && axis == 0))
        return false;
    if (lanes->has_begun)
        lanes->at[axis - 1]++;
    for (; axis < last; axis++)
        lanes->at[axis] = bounds[axis].low;
    lanes->has_begun = true;

    lanes->at[last] = 0;
    lanes->row_address = (uint64_t)index_at(&lanes->addresses, domain, lanes->at,
                                            !(lanes->addresses.lane_axes >> last));
    lanes->row_lanes = lanes_from(&lanes->addresses, domain, lanes->at);
    lanes->row_mask = lanes->mask.lanes + position_along(domain, lanes->mask.lane_axes, lanes->at);
    lanes->row_owners = (const int32_t *)bytes_of(lanes->machine, owner) +
                        position_along(domain, owner->axes, lanes->at);
    lanes->row_position = position_along(domain, shape_axes(domain), lanes->at);
    lanes->at[last] = bounds[last].low;
    return true;
}

/* Moves along the row to a lane that is on, unless there is none from the one in hand onwards. */
static bool skip_masked_off(struct lanes *lanes, unsigned last)
{
    const uint32_t column = lanes->at[last], end = lanes->mask.bounds[last].high;

    if (column >= end || !(lanes->mask.lane_axes >> last))
        return column < end && (!lanes->mask.lane_axes || *lanes->row_mask);

    const uint8_t *on = memchr(lanes->row_mask + column, 1, end - column);
    if (on)
        lanes->at[last] = (uint32_t)(on - lanes->row_mask);
    return on != NULL;
}

bool lanes_next(struct lanes *lanes)
{
    const unsigned last = last_axis(&lanes->instruction->domain);

    lanes->at[last]++;
    while (!lanes->has_begun || !skip_masked_off(lanes, last)) {
        if (!next_row_of_box(lanes))
            return false;
    }

    const size_t column = lanes->at[last];
    lanes->position = lanes->row_position + column;
    lanes->address = lanes->row_address + column * (uint64_t)lanes->addresses.stride[last];
    if (lanes->addresses.lane_axes >> last)
        lanes->address += (uint64_t)lane_at(lanes->row_lanes, column);

    int32_t owner = lanes->row_owners[column * (lanes->instruction->operands[OWNER].axes >> last)];
    const struct allocation *found = allocation_of(lanes->machine->launch, owner, lanes->address);
    bool fits = found && range_fits(lanes->address - found->address, lanes->size, found->size);
    lanes->allocation = fits ? found : NULL;
    return true;
}

uint64_t hash_lanes(const struct machine *machine, const struct instruction *instruction)
{
    struct lanes lanes;
    uint64_t sum = 0;

    for (lanes_open(&lanes, machine, instruction); lanes_next(&lanes);) {
        uint64_t bits = 0;
        if (!lanes.allocation || lanes.allocation->is_absent)
            continue;
        memcpy(&bits, lane_memory(&lanes), lanes.size);
        sum += hash_mix(hash_mix(lanes.address) + bits);
    }
    return sum;
}

const char *access_verb(const struct instruction *instruction)
{
    enum instruction_kind kind = instruction->code->kind;

    return kind == CODE_LOAD ? "reads" : kind == CODE_STORE ? "writes" : "updates";
}
