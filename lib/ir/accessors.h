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
bool value_is_zero(const struct value *value);

/* Whether it is a matrix whose rows are all one row, with or without zeros added to it. */
bool value_repeats_a_row(const struct value *value);

/* If the op casts to f32 or bf16 what was cast from a float to 8 bits, that float; else NULL. */
struct value *float_behind_bytes(const struct op *op);

static inline bool is_made_by(const struct value *value, enum opcode opcode)
{
    return value->op && value->op->opcode == opcode;
}

/* The axes in a list attribute, such as boundaryCheck. */
axis_set op_axis_list(const struct op *op, const char *name);

/* Result axis i of a tt.trans is axis out_order[i] of its operand. */
void transpose_order(const struct op *op, uint8_t out_order[MAX_RANK]);
/* For an op that has its result. */
void set_transpose_order(struct context *context, struct op *op, const uint8_t order[MAX_RANK]);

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

/* The "dim" of an extension, which counts from the end if it is negative. */
unsigned op_dimension(const struct op *op, unsigned rank);

/* The lists of tensor.extract_slice and tensor.insert_slice. */
enum slice_list {
    SLICE_OFFSETS,
    SLICE_SIZES,
    SLICE_STRIDES,
    SLICE_LIST_COUNT
};

extern const char *const slice_list_names[SLICE_LIST_COUNT];

/* Stands in a list for the op's next operand. */
#define SLICE_DYNAMIC INT64_MIN

struct slice_number {
    struct value *value; /* NULL if the number is known */
    int64_t constant;
};

struct slice_number slice_number(const struct op *op, enum slice_list which, unsigned axis);

/* The operands of ascend.gather_out_to_ub, scatter_ub_to_out and index_put. */
struct indexed_access {
    struct value *data, *index, *bound, *axis;
    size_t strides, ends, starts; /* where each list begins among the operands */
    size_t end;                   /* of the lists */
};

/* The op need only match its signature. */
struct indexed_access indexed_access_of(const struct op *op);
