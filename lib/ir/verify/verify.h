/* Proves that IR is well formed and well typed. Everything after it relies on that. */
#pragma once

#include "ir/ir.h"

/* Blocks that control cannot reach are left unchecked: Triton's front end leaves many behind. */
void ir_verify(struct context *context, struct op *module);
