#include "exec/machine/memory.h"

#include <inttypes.h>
#include <stdio.h>

/* A board maps memory in pages this large, so it usually gets away with reading that far. */
#define STRAY_READ_LIMIT (UINT64_C(2) << 20)

int32_t find_owner(const struct launch *launch, uint64_t address)
{
    size_t low = 0, high = launch->allocation_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (launch->allocations[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 ||
        address - launch->allocations[low - 1].address > launch->allocations[low - 1].size)
        return NO_OWNER;
    return (int32_t)(low - 1);
}

/* The first pointer parameter that leads into the allocation, or NULL. */
static const char *name_of(const struct machine *machine, const struct allocation *allocation)
{
    const struct blob *blob = &machine->executable->blob;
    const struct launch *launch = machine->launch;

    for (size_t i = 0; i < launch->arg_count; i++) {
        if (blob->params[i].is_pointer &&
            allocation_of(launch, NO_OWNER, launch->args[i]) == allocation)
            return data_of(machine->executable, blob->params[i].name);
    }
    return NULL;
}

static void describe(const struct machine *machine, const struct instruction *instruction,
                     const struct allocation *allocation, uint64_t address, size_t size,
                     const char *ending, char text[ERROR_MESSAGE_SIZE])
{
    enum instruction_kind kind = instruction->code->kind;
    const char *name = allocation ? name_of(machine, allocation) : NULL;
    char place[ERROR_MESSAGE_SIZE / 2];

    if (allocation)
        snprintf(place, sizeof place,
                 "byte offset %" PRId64 " of %.200s, which has %" PRIu64 " bytes",
                 (int64_t)(address - allocation->address), name ? name : "an allocation",
                 allocation->size);
    else
        snprintf(place, sizeof place,
                 "address 0x%" PRIx64 ", which is in no allocation on this device", address);
    snprintf(text, ERROR_MESSAGE_SIZE, "program (%u, %u, %u) %s %zu byte%s at %s%s",
             program_id(machine, 0), program_id(machine, 1), program_id(machine, 2),
             kind == CODE_LOAD    ? "reads"
             : kind == CODE_STORE ? "writes"
                                  : "updates",
             size, size == 1 ? "" : "s", place, ending);
}

bool excuse_stray_access(struct machine *machine, const struct instruction *instruction,
                         const struct allocation *allocation, uint64_t address, size_t size)
{
    bool is_near = allocation && address - allocation->address + STRAY_READ_LIMIT <=
                                     allocation->size + 2 * STRAY_READ_LIMIT - size;
    char text[ERROR_MESSAGE_SIZE];

    if (instruction->code->kind != CODE_LOAD || !is_near || machine->launch->strict) {
        describe(machine, instruction, allocation, address, size, "", text);
        machine_fault(machine, instruction, STATUS_BAD_ADDRESS, "%s", text);
        return false;
    }
    if (machine_should_warn(machine, instruction)) {
        describe(machine, instruction, allocation, address, size,
                 "; that gives zero here, and anything or a fault on a board", text);
        machine_warn(machine, instruction, "read-out-of-bounds", text);
    }
    return true;
}
