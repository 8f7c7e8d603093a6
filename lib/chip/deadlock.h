/* Tells when the cores of a block can never go on, and who waits for what. */
#pragma once

#include "chip/model.h"
#include "exec/exec.h"

/*
 * Leaves to the executor a deadlock among the kernel's own flags, barriers and locks, which stops
 * its tasks as well.
 */
bool block_is_deadlocked(const struct block_state *block);

/* Whether any core has instructions left. */
bool model_is_stalled(const struct model *model);

/* Gives STATUS_HANG. */
enum status report_deadlock(const struct model *model, const struct launch *launch,
                            struct error *error);
