/* The first step of lowering: from a kernel of cores, flags and buffers to tasks of the executor.
 */
#pragma once

#include "compile/device/plan.h"
#include "compile/host/code.h"

/* Returns how the executor is to run the result. */
struct code_rules lower_to_tasks(struct context *context, struct op *kernel,
                                 const struct compile_request *request, const struct plan *plan);
