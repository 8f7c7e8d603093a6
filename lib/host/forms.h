/*
 * The address and mask analysis. For each value of a lowered kernel it finds the axes along which
 * the value can vary, and whether it is regular: a base and strides, or a box. The numbers in such
 * a form are computed when the kernel runs, so strides may come from arguments or go round loops.
 */
#pragma once

#include "format/code.h"
#include "host/reshapes.h"

struct form {
    axis_set axes; /* only axes longer than 1 */
    enum storage storage;
    bool is_irregular;
    bool steers_access; /* is an address or a mask, or a term of one */
    bool is_used;
    /*
     * An irregular value is kept as in exec/machine/runs.h, unless its group needs lanes. The
     * member that has no `leader` says that for the group.
     */
    struct form *leader;
    bool needs_lanes;
    bool is_sloped; /* it may differ from lane to lane within a run */
};

enum form_mode {
    FORMS_SINGLE,
    FORMS_BATCHED, /* as in host/batched.h; any values at all along the programs are regular */
    FORMS_GENERAL, /* every tile is dense along all of its axes */
};

/* What the operand of a reduction spans as it is reduced, if it varies along `axes`. */
axis_set axes_when_reduced(const struct op *op, axis_set axes);

/* By value id. */
struct form *analyse_forms(struct context *context, struct op *kernel, enum form_mode mode);
