/* What the attributes and operands of particular ops mean. Each takes a verified op. */
#pragma once

#include "ir/ir.h"

const char *function_name(const struct op *function);
const struct attr *function_signature(const struct op *function);

/* The module's functions by name. */
struct map module_functions(struct context *context, struct op *module);

/* The function that `call` names, or NULL. */
struct op *find_callee(struct context *context, struct map *functions, const struct op *call);

/* Whether `value` is a constant with the same bits in every lane. */
bool value_is_uniform_constant(const struct value *value, uint64_t *out_bits);

/* The axes in a list attribute, such as boundaryCheck. */
axis_set op_axis_list(const struct op *op, const char *name);

/* Result axis i of a tt.trans is axis out_order[i] of its operand. */
void transpose_order(const struct op *op, uint8_t out_order[MAX_RANK]);

/* One side of a tt.dot_scaled. */
struct scaled_operand {
    struct value *data, *scale; /* `scale` may be NULL */
    enum dtype format;          /* DTYPE_COUNT for one that Triton does not implement */
    unsigned k_axis, free_axis;
    unsigned packed_axis; /* holds two elements in each byte, if the format is of 4 bits */
    struct shape shape;   /* of the data, unpacked */
};

/* `side` is 0 for the left. The op's data operands must have rank 2 or more. */
struct scaled_operand dot_scaled_operand(const struct op *op, unsigned side);
