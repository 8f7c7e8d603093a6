/* What the selection of elementwise ops shares. */
#pragma once

#include "device/select/select.h"

enum operands {
    ONLY_TILES,
    FOLDS_BROADCASTS,
    TAKES_SCALARS, /* and folds broadcasts */
};

/* An op on the axes along which its operands vary. */
struct lanes {
    struct selector *selector;
    const struct op *op;
    axis_set axes;
    struct shape shape;
    enum dtype dtype; /* that it computes in */
};

static const struct view scalar = {0};

static inline bool is_a2(const struct lanes *lanes)
{
    return !is_register_based(lanes->selector->graph);
}

/* For an instruction of an expansion whose time is counted with another. */
static inline struct view untimed(struct view result)
{
    writer_of(result)->step.work.passes = 0;
    return result;
}

/* ---- lanewise.c ---- */

struct view lanes_full_operand(const struct lanes *lanes, size_t index);
struct view lanes_operand(const struct lanes *lanes, size_t index, enum operands takes);
struct view lanes_apply(const struct lanes *lanes, const char *name, enum work_kind kind,
                        struct view a, struct view b);
struct view lanes_apply_bits(const struct lanes *lanes, const char *name, struct view a,
                             struct view b);
struct view lanes_exclusive_or(const struct lanes *lanes, struct view a, struct view b);

/* ---- compares.c and selects.c ---- */

struct view lanes_extreme(const struct lanes *lanes, const char *name, struct view a,
                          struct view full_a, size_t other);
struct view lanes_extreme_by_bits(const struct lanes *lanes, const char *name, struct view a,
                                  struct view b);
struct view compare_on_scalar_unit(const struct lanes *lanes, struct view a, struct view b);
struct view lanes_clamp(const struct lanes *lanes);
struct view lanes_compare(const struct lanes *lanes);
struct view lanes_choose(const struct lanes *lanes);

/* ---- routines.c ---- */

struct view lanes_call_routine(const struct lanes *lanes);
