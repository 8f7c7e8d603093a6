#include "exec/order/update.h"

enum {
    STRIP = 256
};

static map_kernel *find_cast(const struct kernels *kernels, enum opcode opcode, enum dtype from,
                             enum dtype to)
{
    return find_map_kernel(kernels, &(struct lane_op){opcode, 0, {from}, to}, 1);
}

struct update update_prepare(const struct kernels *kernels, enum atomic_kind kind, enum dtype dtype)
{
    struct update update = {kind, dtype, NULL, NULL, NULL};
    enum dtype wide = dtype;

    if (dtype == DTYPE_F16 || dtype == DTYPE_BF16) {
        wide = DTYPE_F32;
        update.widen = find_cast(kernels, OP_EXTF, dtype, wide);
        update.narrow = find_cast(kernels, OP_TRUNCF, wide, dtype);
    }

    struct lane_op op = {atomic_opcode(kind, dtype), 0, {wide, wide}, wide};
    if (op.opcode != OP_COUNT)
        update.combine = find_map_kernel(kernels, &op, 2);
    return update;
}

static void combine_widened(const struct update *update, unsigned char *memory,
                            const unsigned char *values, size_t count)
{
    float old[STRIP], given[STRIP];

    for (size_t done = 0; done < count; done += STRIP) {
        size_t strip = MIN_OF(count - done, STRIP), at = done * dtype_size(update->dtype);
        update->widen(old, memory + at, NULL, NULL, strip, 0);
        update->widen(given, values + at, NULL, NULL, strip, 0);
        update->combine(old, old, given, NULL, strip, 0);
        update->narrow(memory + at, old, NULL, NULL, strip, 0);
    }
}

void update_apply(const struct update *update, unsigned char *memory, const unsigned char *values,
                  const unsigned char *compared, size_t count)
{
    enum dtype dtype = update->dtype;
    size_t size = dtype_size(dtype);

    if (update->combine && ((uintptr_t)memory & (size - 1)) == 0) {
        if (update->widen)
            combine_widened(update, memory, values, count);
        else
            update->combine(memory, memory, values, NULL, count, 0);
        return;
    }
    for (size_t at = 0; at < count * size; at += size)
        dtype_store(dtype, memory + at,
                    eval_atomic(update->kind, dtype, dtype_load(dtype, memory + at),
                                dtype_load(dtype, values + at),
                                compared ? dtype_load(dtype, compared + at) : 0));
}

#define ADD_LANES(Type, lanes, count)                   \
    for (size_t i = 0; i < (count); i++) {              \
        Type sum, value;                                \
        memcpy(&sum, (lanes)[i].memory, sizeof sum);    \
        memcpy(&value, (lanes)[i].value, sizeof value); \
        sum += value;                                   \
        memcpy((lanes)[i].memory, &sum, sizeof sum);    \
    }

/* Counting and scatter-adding are most of these. */
void update_apply_lanes(const struct update *update, const struct lane_update *lanes, size_t count)
{
    enum opcode opcode = atomic_opcode(update->kind, update->dtype);

    if (opcode == OP_ADDI && update->dtype == DTYPE_I32) {
        ADD_LANES(uint32_t, lanes, count)
    } else if (opcode == OP_ADDF && update->dtype == DTYPE_F32) {
        ADD_LANES(float, lanes, count)
    } else {
        for (size_t i = 0; i < count; i++)
            update_apply(update, lanes[i].memory, lanes[i].value, NULL, 1);
    }
}
