/* Turns a lowered kernel into a blob of host code. */
#pragma once

#include "compile/compile.h"
#include "compile/host/code.h"
#include "ir/ir.h"

/* Reads the kernel's summary from `compiled`, and puts the blob there. */
void generate_host_code(struct context *context, struct op *kernel, bool general_only,
                        const struct code_rules *rules, struct compiled_kernel *compiled);
