/* What npud and its clients need to know about a kernel. */
#pragma once

#include "compile/compile.h"
#include "ir/ir.h"

/* The module's one public function. */
struct op *find_kernel(struct context *context, struct op *module);

/* Takes a kernel that is cleaned up, and not yet lowered. */
struct kernel_summary summarise(struct context *context, struct op *kernel);
