/* Explains a bad address that comes from an i32 offset which has wrapped round. */
#pragma once

#include "exec/machine/machine.h"

/*
 * Runs the program again, without its effects, until `access` reaches `address`. Returns the last
 * instruction on the way at which a term of an address wrapped, or NULL. So only a fault pays.
 */
const struct instruction *find_wrap(struct machine *machine, const struct instruction *access,
                                    uint64_t address);
