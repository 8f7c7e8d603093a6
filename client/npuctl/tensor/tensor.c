#include "client/npuctl/tensor/tensor.h"

#include <float.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

#include "base/checked.h"

bool shape_equal(const struct shape *a, const struct shape *b)
{
    return a->rank == b->rank && memcmp(a->sizes, b->sizes, a->rank * sizeof a->sizes[0]) == 0;
}

enum status shape_read(const struct yaml_node *node, struct shape *out_shape, struct error *error)
{
    bool is_list = node->kind == YAML_LIST;

    if (node->count > SHAPE_MAX_RANK)
        return yaml_fail(node, error, "a shape has at most %d sizes", SHAPE_MAX_RANK);
    out_shape->rank = is_list ? node->count : 1;
    for (unsigned axis = 0; axis < out_shape->rank; axis++) {
        int64_t size;
        TRY(yaml_as_integer(is_list ? &node->items[axis] : node, 0, INT64_MAX, &size, error));
        out_shape->sizes[axis] = size;
    }
    return STATUS_OK;
}

struct shape shape_strides(const struct shape *shape)
{
    struct shape strides = {.rank = shape->rank};
    size_t stride = 1;

    for (unsigned axis = shape->rank; axis-- > 0; stride *= shape->sizes[axis])
        strides.sizes[axis] = stride;
    return strides;
}

void shape_print(const struct shape *shape, struct buffer *text)
{
    buffer_puts(text, "[");
    for (unsigned axis = 0; axis < shape->rank; axis++)
        buffer_printf(text, "%s%zu", axis ? ", " : "", shape->sizes[axis]);
    buffer_puts(text, "]");
}

static uint64_t host_memory(void)
{
    struct sysinfo host;

    if (sysinfo(&host) != 0)
        return PTRDIFF_MAX;
    return ((uint64_t)host.totalram + host.totalswap) * host.mem_unit;
}

static enum status error_too_large(struct error *error)
{
    return error_set(error, STATUS_BAD_INPUT, "the tensor is larger than this host's memory");
}

enum status tensor_describe_absent(enum dtype dtype, const struct shape *shape,
                                   struct tensor *out_tensor, struct error *error)
{
    size_t bytes = dtype_size(dtype);
    bool fits = true;

    for (unsigned axis = 0; fits && axis < shape->rank; axis++)
        fits = checked_mul(bytes, shape->sizes[axis], &bytes);
    if (!fits)
        return error_too_large(error);

    *out_tensor = (struct tensor){
        .dtype = dtype,
        .shape = *shape,
        .count = bytes / dtype_size(dtype),
    };
    return STATUS_OK;
}

enum status tensor_describe(enum dtype dtype, const struct shape *shape, struct tensor *out_tensor,
                            struct error *error)
{
    TRY(tensor_describe_absent(dtype, shape, out_tensor, error));
    return tensor_bytes(out_tensor) > host_memory() ? error_too_large(error) : STATUS_OK;
}

enum status tensor_allocate(struct tensor *tensor, struct arena *arena, struct error *error)
{
    tensor->data = arena_alloc(arena, tensor_bytes(tensor));
    return tensor->data ? STATUS_OK : error_out_of_memory(error);
}

/* Of a pipe, that is not known. */
static size_t bytes_left_in(FILE *file)
{
    struct stat facts;

    if (fstat(fileno(file), &facts) != 0 || !S_ISREG(facts.st_mode))
        return SIZE_MAX;
    return (size_t)MAX_OF(facts.st_size - ftello(file), 0);
}

enum status tensor_read(FILE *file, enum dtype dtype, const struct shape *shape,
                        struct arena *arena, struct tensor *out_tensor, struct error *error)
{
    size_t size = bytes_left_in(file);

    if (tensor_describe(dtype, shape, out_tensor, error) != STATUS_OK)
        return error_prefix(error, "cannot be loaded: ");
    /* A damaged header gets no memory for data that is not there. */
    if (size >= tensor_bytes(out_tensor)) {
        if (tensor_allocate(out_tensor, arena, error) != STATUS_OK)
            return error_prefix(error, "cannot be loaded: ");
        size = fread(out_tensor->data, 1, tensor_bytes(out_tensor), file);
    }
    if (size != tensor_bytes(out_tensor))
        return error_set(error, STATUS_BAD_INPUT, "ends after %zu of its %zu bytes of data", size,
                         tensor_bytes(out_tensor));
    return STATUS_OK;
}

wide_int integer_min(enum dtype dtype)
{
    return dtype == DTYPE_I1 ? 0 : -((wide_int)1 << (dtype_bits(dtype) - 1));
}

wide_int integer_max(enum dtype dtype)
{
    return dtype_wrap(dtype, UINT64_MAX);
}

double float_max(enum dtype dtype)
{
    return dtype_to_double(dtype, dtype_round(dtype, DBL_MAX, ROUND_TOWARD_ZERO));
}
