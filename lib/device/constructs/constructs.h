/*
 * Finds the constructs of soc/construct_table.h in a kernel, and does with each what the toolchain
 * does. None of this changes the kernel.
 */
#pragma once

#include "device/plan.h"
#include "soc/toolchain.h"

/* What the toolchain does with the construct on this chip. */
enum support support_of(const struct context *context, enum construct construct);

/* Ends the compile, adds a finding or does nothing. `detail` says which case it is, or is NULL. */
void report_construct(struct context *context, enum construct construct, struct origin origin,
                      const char *detail);

/* Before inlining. */
void check_calls(struct context *context, struct op *kernel);

/* Before clean-up, which drops the notes that the Python front end has left. */
void check_source_notes(struct context *context, struct op *kernel);

/* These take a kernel that has been cleaned up. */
void check_types(struct context *context, struct op *kernel);
void check_addresses(struct context *context, struct op *kernel);
void check_control_flow(struct context *context, struct op *kernel);
void check_products(struct context *context, struct op *kernel);
void check_values(struct context *context, struct op *kernel);

/* What depends on the instructions that were chosen. */
void check_steps(struct context *context, struct op *kernel, const struct plan *plan);
