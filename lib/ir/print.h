/* Writes IR in MLIR's generic syntax, which ir_parse() reads back. */
#pragma once

#include "base/buffer.h"
#include "ir/ir.h"

void ir_print(struct context *context, struct op *module, struct buffer *out);
