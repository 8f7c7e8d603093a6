#include "client/npuctl/tensor/tensor.h"

#include <float.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "base/checked.h"

bool shape_equal(const struct shape *a, const struct shape *b)
{
    return a->rank == b->rank && memcmp(a->sizes, b->sizes, a->rank * sizeof a->sizes[0]) == 0;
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

enum status tensor_describe(enum dtype dtype, const struct shape *shape, struct tensor *out_tensor,
                            struct error *error)
{
    size_t bytes = dtype_size(dtype);
    bool fits = true;

    for (unsigned axis = 0; fits && axis < shape->rank; axis++)
        fits = checked_mul(bytes, shape->sizes[axis], &bytes);
    if (!fits || bytes > host_memory())
        return error_set(error, STATUS_BAD_INPUT, "the tensor is larger than this host's memory");

    *out_tensor = (struct tensor){
        .dtype = dtype,
        .shape = *shape,
        .count = bytes / dtype_size(dtype),
    };
    return STATUS_OK;
}

enum status tensor_allocate(struct tensor *tensor, struct arena *arena, struct error *error)
{
    tensor->data = arena_alloc(arena, tensor_bytes(tensor));
    return tensor->data ? STATUS_OK : error_out_of_memory(error);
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
