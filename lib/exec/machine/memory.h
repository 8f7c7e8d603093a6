/* Which allocation an address is in, and what becomes of an access that leaves its own. */
#pragma once

#include "exec/machine/machine.h"

/* The number of the allocation that holds `address` or ends at it, or NO_OWNER. */
int32_t find_owner(const struct launch *launch, uint64_t address);

/* The allocation of `owner`; or, if it has none, the one at `address`; or NULL. */
static inline const struct allocation *allocation_of(const struct launch *launch, int32_t owner,
                                                     uint64_t address)
{
    if ((uint32_t)owner >= launch->allocation_count)
        owner = find_owner(launch, address);
    return owner == NO_OWNER ? NULL : &launch->allocations[owner];
}

/*
 * For one lane that is not wholly inside `allocation`, which may be NULL. Returns true, after a
 * warning, for a read that is near enough to give zero; otherwise ends the program with a fault.
 */
bool excuse_stray_access(struct machine *machine, const struct instruction *instruction,
                         const struct allocation *allocation, uint64_t address, size_t size);
