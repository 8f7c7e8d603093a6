/* Reads TTIR in MLIR's custom and generic syntax. */
#pragma once

#include "ir/ir.h"

/* Returns a module op, also for text that has none around its functions. It is not yet verified. */
struct op *ir_parse(struct context *context, const char *text, size_t size);
