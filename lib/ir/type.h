/* Types. They are interned, so two types are equal when their pointers are. */
#pragma once

#include "base/dtype.h"
#include "ir/context.h"
#include "ir/shape.h"

enum element_kind {
    ELEMENT_NUMBER,
    ELEMENT_POINTER, /* a block pointer, if its pointee is a tile */
    ELEMENT_DESCRIPTOR,
};

/* A scalar is a tile of rank 0. */
struct type {
    const struct type *pointee; /* of a pointer or a descriptor */
    enum element_kind kind;
    enum dtype dtype;     /* of a number; i64, the type of an address, otherwise */
    uint32_t is_unsigned; /* only descriptors tell signed from unsigned contents */
    struct shape shape;
};

struct types {
    VECTOR_OF(const struct type *);
};

const struct type *type_scalar(struct context *context, enum dtype dtype);
const struct type *type_tile(struct context *context, enum dtype dtype, const struct shape *shape);
const struct type *type_pointer(struct context *context, const struct type *pointee);
const struct type *type_descriptor(struct context *context, const struct type *block,
                                   bool is_unsigned);

/* The same elements in another shape. */
const struct type *type_reshaped(struct context *context, const struct type *type,
                                 const struct shape *shape);
const struct type *type_element(struct context *context, const struct type *type);

/* What a load through `pointer`, of any kind, gives. */
const struct type *type_loaded(struct context *context, const struct type *pointer);

/* In MLIR's syntax. */
const char *type_text(struct context *context, const struct type *type);

static inline bool type_is_number(const struct type *type)
{
    return type->kind == ELEMENT_NUMBER;
}

static inline bool type_is_float(const struct type *type)
{
    return type_is_number(type) && dtype_is_float(type->dtype);
}

static inline bool type_is_integer(const struct type *type)
{
    return type_is_number(type) && !dtype_is_float(type->dtype);
}

/* A pointer to one element, or a tile of them. */
static inline bool type_is_pointer(const struct type *type)
{
    return type->kind == ELEMENT_POINTER && type->pointee->shape.rank == 0;
}

static inline bool type_is_block_pointer(const struct type *type)
{
    return type->kind == ELEMENT_POINTER && type->pointee->shape.rank > 0;
}
