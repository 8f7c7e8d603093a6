/*
 * The clean-up passes. Each takes a verified function and leaves one. What they leave is still
 * TTIR, with the ops that the chip's own compiler would see.
 */
#pragma once

#include "ir/ir.h"
#include "soc/soc.h"

/* Replaces each call in the kernel by its callee, and drops the module's other functions. */
void inline_calls(struct context *context, struct op *kernel);

/*
 * Drops unreachable blocks, puts each block after those that dominate it, joins blocks that always
 * follow each other, and dissolves plain scopes of one block. The other passes rely on that order.
 */
void tidy_blocks(struct context *context, struct op *function);

/* Scopes of a core become facts about their ops, which scope_core() reads. */
void dissolve_scopes(struct context *context, struct op *kernel);

void apply_hints(struct context *context, struct op *function);
void fold_constants(struct context *context, struct op *function);
void hoist_invariants(struct context *context, struct op *function);
void merge_common_ops(struct context *context, struct op *function);
void remove_dead_code(struct context *context, struct op *function);

/* Puts chip.lock and chip.unlock round each atomic that the chip lacks. Run it once, at the end. */
void insert_locks(struct context *context, struct op *kernel);

/* A tensor that is made from a buffer is another name for it, so it is read where it is first used.
 */
void sink_buffer_reads(struct context *context, struct op *kernel);

/*
 * Refuses a copy or a fixpipe that the chip cannot do. On a 950 whose cube core names a flag from
 * 16 on, it makes all flags within a block one to one.
 */
void check_transfers(struct context *context, struct op *kernel, const struct soc *soc);
