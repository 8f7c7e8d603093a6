#include "ir/type.h"

_Static_assert(offsetof(struct type, shape) == 2 * sizeof(void *) + 4 * sizeof(uint32_t),
               "a type's bytes are its key, so they must hold no padding");

const char *const address_space_names[SPACE_COUNT] = {"", "ub", "cbuf", "ca", "cb", "cc"};

static const struct type *intern(struct context *context, struct type type)
{
    size_t size = offsetof(struct type, shape.extent) + type.shape.rank * sizeof(uint32_t);
    void **slot = map_slot(context, &context->types, &type, size);

    if (!*slot)
        *slot = memcpy(NEW(context, struct type), &type, size);
    return *slot;
}

const struct type *type_scalar(struct context *context, enum dtype dtype)
{
    return intern(context, (struct type){.dtype = dtype});
}

const struct type *type_tile(struct context *context, enum dtype dtype, const struct shape *shape)
{
    return intern(context, (struct type){.dtype = dtype, .shape = *shape});
}

const struct type *type_pointer(struct context *context, const struct type *pointee)
{
    return intern(context,
                  (struct type){.pointee = pointee, .kind = ELEMENT_POINTER, .dtype = DTYPE_I64});
}

const struct type *type_descriptor(struct context *context, const struct type *block,
                                   bool is_unsigned)
{
    return intern(context, (struct type){.pointee = block,
                                         .kind = ELEMENT_DESCRIPTOR,
                                         .dtype = DTYPE_I64,
                                         .is_unsigned = is_unsigned});
}

const struct type *type_buffer(struct context *context, const struct type *tile,
                               const struct shape *strides, enum address_space space)
{
    struct shape row_major = tile->shape;

    for (unsigned axis = 0; axis < row_major.rank; axis++)
        row_major.extent[axis] = (uint32_t)shape_count_along(
            &tile->shape, shape_axes(&tile->shape) & ~axes_below(axis + 1));
    return intern(context, (struct type){.pointee = tile,
                                         .strides = type_tile(context, tile->dtype,
                                                              strides ? strides : &row_major),
                                         .space = space,
                                         .kind = ELEMENT_BUFFER,
                                         .dtype = DTYPE_I64});
}

const struct type *type_reshaped(struct context *context, const struct type *type,
                                 const struct shape *shape)
{
    struct type reshaped = *type;

    reshaped.shape = *shape;
    return intern(context, reshaped);
}

const struct type *type_element(struct context *context, const struct type *type)
{
    return type_reshaped(context, type, &(struct shape){0});
}

const struct type *type_loaded(struct context *context, const struct type *pointer)
{
    if (type_is_pointer(pointer))
        return type_reshaped(context, pointer->pointee, &pointer->shape);
    return pointer->pointee;
}

static const char *signed_text(struct context *context, const struct type *type, bool is_unsigned)
{
    const char *text =
        type_is_number(type)
            ? ir_format(context, "%s%s", is_unsigned ? "u" : "", dtype_name(type->dtype))
            : ir_format(context, "!tt.%s<%s>", type->kind == ELEMENT_POINTER ? "ptr" : "tensordesc",
                        signed_text(context, type->pointee, type->is_unsigned));

    for (unsigned axis = type->shape.rank; axis-- > 0;)
        text = ir_format(context, "%ux%s", type->shape.extent[axis], text);
    return type->shape.rank ? ir_format(context, "tensor<%s>", text) : text;
}

static const char *buffer_type_text(struct context *context, const struct type *type)
{
    const struct shape *shape = &type->pointee->shape;
    const char *text = dtype_name(type->pointee->dtype), *strides = "";

    for (unsigned axis = shape->rank; axis-- > 0;) {
        text = ir_format(context, "%ux%s", shape->extent[axis], text);
        strides = ir_format(context, "%s%u%s", axis ? ", " : "", type->strides->shape.extent[axis],
                            strides);
    }
    if (type != type_buffer(context, type->pointee, NULL, type->space))
        text = ir_format(context, "%s, strided<[%s], offset: ?>", text, strides);
    if (type->space)
        text = ir_format(context, "%s, #hivm.address_space<%s>", text,
                         address_space_names[type->space]);
    return ir_format(context, "memref<%s>", text);
}

const char *type_text(struct context *context, const struct type *type)
{
    return type_is_buffer(type) ? buffer_type_text(context, type)
                                : signed_text(context, type, false);
}
