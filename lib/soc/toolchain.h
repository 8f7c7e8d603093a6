/* The compilers whose verdicts npud gives. Their traits are the YAML files in conf/toolchains. */
#pragma once

#include <stdbool.h>

#include "soc/construct_table.h"
#include "soc/soc.h"

#define DEFAULT_TOOLCHAIN "cann-9.1"

/*
 * X(name, type): each way in which toolchains differ, as a bool or an unsigned. Every file gives
 * every trait. Code tests these, and never a toolchain's name or version.
 */
/* clang-format off */
#define TRAIT_TABLE(X) \
    /* tl.sort and tl.flip are the chip's own ops, and not Triton's networks of reductions. */ \
    X(sorts_on_chip, bool) \
    /* tl.cast honours overflow_mode="saturate", as the extension's cast always does. */ \
    X(saturates_casts, bool) \
    /* After an overflow, it plans again without code motion, and then without multibuffer. */ \
    X(retries_overflow, bool) \
    /* Pointers whose contiguous axis is not last are a transfer and a transpose, without padding. */ \
    X(permutes_accesses, bool) \
    /* tl.where is a copy even if its mask has a lower bound and cuts another axis too. */ \
    X(slices_any_box, bool) \
    /* A mask that is a rectangle ANDed with something else still keeps to that rectangle. */ \
    X(splits_masks, bool) \
    /* So does one that bounds `range // c` or `range % c`, if the offsets are made of those too. */ \
    X(splits_ranges, bool) \
    /* An ordered compare of i32 is a scalar loop over i64, and not a maximum and a test. */ \
    X(widens_compares, bool) \
    /* A select takes a uniform side as a scalar, and not as a filled tile. */ \
    X(selects_scalars, bool) \
    /* A select of i64 takes the bytes of a scalar compare, and not the bits made from them. */ \
    X(selects_by_bytes, bool) \
    /* tl.maximum and tl.minimum replace a NaN in each side first, and not in the result. */ \
    X(replaces_nans_first, bool) \
    /* An integer remainder tests its divisor for zero. */ \
    X(guards_remainder, bool) \
    /* An f32 that is cast to 16 bits and back is used as it was. */ \
    X(drops_roundings, bool) \
    /* An atomic exchange loads the old values, even if the kernel has no use for them. */ \
    X(exchanges_through_ub, bool) \
    /* A reduction of i64 gets scratch space, though it is a scalar loop. */ \
    X(scalar_reduce_has_scratch, bool) \
    /* A reduction takes three axes at once, and not one matrix after another. */ \
    X(reduces_three_axes, bool) \
    /* Where it does not, its scratch space goes by the first of the three, and not the second. */ \
    X(counts_rows_by_first_axis, bool) \
    /* The vector cores can share loads, ranges, transposes and masked stores, and not only what \
       leads from products to plain stores along one axis. */ \
    X(splits_loads, bool) \
    /* They can share a load without a mask, or a product, if a reshape splits one of its axes. */ \
    X(splits_regrouped_loads, bool) \
    /* Where tl.where is a copy, they can share the work that it copies from. */ \
    X(splits_masked_selects, bool) \
    /* They see that a masked load which serves as a row and as a column links the two axes. */ \
    X(links_masked_rows, bool) \
    /* They can share a select by a scalar. */ \
    X(splits_choices, bool) \
    /* Each store is halved along its first axis that nothing reduces, whatever others take. */ \
    X(splits_stores_alone, bool) \
    /* They share nothing if a tensor is both read and written, or a dot has a batch; and beside a \
       discrete access, only work that can be halved all the way back. */ \
    X(splits_cautiously, bool) \
    /* A loop's next value may take over a tile that an inner loop or branch has finished with. */ \
    X(orders_inner_reads, bool) \
    /* The arms of a branch share one buffer with the loop variable that their result becomes. */ \
    X(merges_arms_in_loops, bool) \
    /* The planner has a fixed order: it takes memories as they come into use, and tries again \
       with other choices of the operands that results take over. */ \
    X(redraws_plan, bool) \
    /* Nothing is computed in place beside an operand whose strides are unknown. */ \
    X(checks_strides_in_place, bool) \
    /* The padding of a column that a strided load gives spreads to the matrices that it meets. */ \
    X(pads_unit_axes, bool) \
    /* A result that is stored does not take over a loaded operand, if both have two copies. */ \
    X(keeps_transfers_apart, bool)
/* clang-format on */

enum construct {
    NO_CONSTRUCT,
#define X(id, ...) CONSTRUCT_##id,
    CONSTRUCT_TABLE(X)
#undef X
    CONSTRUCT_COUNT
};

enum construct_chips {
    ALL_CHIPS,
    BEFORE_950,
    ONLY_950,
};

struct construct_info {
    const char *name;
    enum construct_chips chips;
    const char *description, *cure;
};

extern const struct construct_info construct_table[CONSTRUCT_COUNT];

/* Returns false if no construct has that name. */
bool construct_from_name(const char *name, enum construct *out_construct);

/* What a toolchain does with a construct. Its file has a list for each but the first. */
enum support {
    SUPPORTED,
    SUPPORT_REFUSED,   /* known from running the toolchain, or from its source */
    SUPPORT_DOUBTFUL,  /* other releases refuse it, or this one refuses some forms of it */
    SUPPORT_DIFFERS,   /* it compiles, and steadily gives other values than Triton's */
    SUPPORT_DEFECTIVE, /* users have reported wrong values or hangs */
    SUPPORT_COUNT
};

struct toolchain {
    const char *name;
    const char *back_end, *front_end, *chips; /* for people */
    const struct yaml_node *lacks_chips;      /* a list of patterns */
    enum support support[CONSTRUCT_COUNT];
    const struct yaml_node *defaults; /* of the options whose rows allow it */
#define X(name, type) type name;
    TRAIT_TABLE(X)
#undef X
};

/* Reads one description. What the toolchain points to lives in `arena`. */
MUST_USE enum status toolchain_read(struct arena *arena, const char *file_name, const char *yaml,
                                    struct toolchain *toolchain, struct error *error);

/* All of them, oldest first. They are read on first use, and last as long as the process. */
MUST_USE enum status toolchain_list(const struct toolchain **out_toolchains, size_t *out_count,
                                    struct error *error);

/* Letter case makes no difference. An unknown name is STATUS_BAD_INPUT. */
MUST_USE enum status toolchain_find(const char *name, const struct toolchain **out_toolchain,
                                    struct error *error);

bool toolchain_has_chip(const struct toolchain *toolchain, const struct soc *soc);

/* If it lacks the chip: STATUS_BAD_INPUT, with its chips and the toolchains that have this one. */
MUST_USE enum status toolchain_require_chip(const struct toolchain *toolchain,
                                            const struct soc *soc, struct error *error);
