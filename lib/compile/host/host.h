/* Turns a lowered kernel into a blob of host code. */
#pragma once

#include "compile/compile.h"
#include "ir/ir.h"

/* Reads the kernel's summary from `compiled`, and puts the blob there. */
void generate_host_code(struct context *context, struct op *kernel, bool general_only,
                        struct compiled_kernel *compiled);
