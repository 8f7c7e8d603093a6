/* Instructions that move or combine the elements of dense tiles. */
#include <math.h>
#include <stdlib.h>

#include "exec/checks/extremes.h"
#include "exec/checks/tiles.h"
#include "exec/machine/copy.h"
#include "exec/machine/views.h"

static const struct instruction *run_copy(struct machine *machine,
                                          const struct instruction *instruction)
{
    prefetcher_work(&machine->prefetcher, instruction->count);
    copy_run(instruction->plan, bytes_of(machine, &instruction->result),
             bytes_of(machine, &instruction->operands[0]));
    return instruction + 1;
}

static const struct instruction *run_move_scalar(struct machine *machine,
                                                 const struct instruction *instruction)
{
    enum dtype dtype = instruction->result.dtype;

    dtype_store(dtype, bytes_of(machine, &instruction->result),
                dtype_load(dtype, bytes_of(machine, &instruction->operands[0])));
    return instruction + 1;
}

static const struct instruction *run_change_storage(struct machine *machine,
                                                    const struct instruction *instruction)
{
    const struct code_operand *result = &instruction->result, *source = &instruction->operands[0];
    const struct shape *domain = &instruction->domain;

    if (result->storage == STORAGE_INDEX) {
        convert_to_index(machine, instruction);
    } else if (result->storage == STORAGE_MASK) {
        convert_to_mask(machine, instruction);
    } else if (source->storage == STORAGE_INDEX) {
        struct index_view view;
        view_index(machine, domain, source, &view);
        spread_index(machine, &view, domain, dtype_size(result->dtype), bytes_of(machine, result));
    } else {
        struct mask_view view;
        view_mask(machine, domain, source, &view);
        spread_mask(&view, domain, bytes_of(machine, result));
    }
    return instruction + 1;
}

/* Gives the instruction a copy as its plan, or returns NULL. */
static struct copy *new_copy(struct executable *executable, struct instruction *instruction)
{
    struct copy *copy = arena_alloc(&executable->arena, sizeof *copy);

    if (copy)
        copy_start(copy, dtype_size(instruction->result.dtype));
    instruction->plan = copy;
    return copy;
}

bool prepare_convert(struct executable *executable, struct instruction *instruction)
{
    const struct code_operand *source = &instruction->operands[0];

    if (source->storage != STORAGE_DENSE || instruction->result.storage != STORAGE_DENSE) {
        instruction->run = run_change_storage;
    } else if (instruction->count == 1) {
        instruction->run = run_move_scalar;
    } else {
        struct copy *copy = new_copy(executable, instruction);
        if (!copy)
            return false;
        copy_plan_spread(copy, executable->kernels, &instruction->domain, source->axes,
                         copy->element_size);
        instruction->run = run_copy;
    }
    return true;
}

static bool plan_transpose(struct executable *executable, struct instruction *instruction)
{
    const uint8_t *order = (const uint8_t *)data_of(executable, instruction->code->data);
    const struct shape *domain = &instruction->domain;
    struct copy *copy = new_copy(executable, instruction);

    if (!copy)
        return false;
    size_t stride = instruction->count * copy->element_size;
    for (size_t i = 0; i < instruction->code->data.size; i++) {
        stride /= domain->extent[order[i]];
        copy_add_axis(copy, domain->extent[order[i]], (ptrdiff_t)stride,
                      dense_stride(domain, shape_axes(domain), order[i], copy->element_size));
    }
    copy_finish(copy, executable->kernels, false);
    return true;
}

/* For `count` elements along the axis that is sliced. */
static void plan_slice(const struct instruction *instruction, const struct kernels *kernels,
                       size_t count, struct copy *copy)
{
    static const unsigned axes[] = {OUTER, PART, INNER};
    const struct shape *domain = &instruction->domain;
    bool is_insert = instruction->code->kind == CODE_INSERT;

    copy_start(copy, dtype_size(instruction->result.dtype));
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        unsigned axis = axes[i];
        ptrdiff_t part =
            dense_stride(domain, axes_below(4) & ~AXIS(WHOLE), axis, copy->element_size);
        ptrdiff_t whole = dense_stride(domain, axes_below(4) & ~AXIS(PART),
                                       axis == PART ? WHOLE : axis, copy->element_size);
        whole *= axis == PART ? instruction->variant : 1;
        copy_add_axis(copy, axis == PART ? count : domain->extent[axis], is_insert ? whole : part,
                      is_insert ? part : whole);
    }
    copy_finish(copy, kernels, is_insert && instruction->variant == 0);
}

/* Elements outside the tile read as poison, and are not written. */
static const struct instruction *run_slice(struct machine *machine,
                                           const struct instruction *instruction)
{
    const uint32_t *extent = instruction->domain.extent;
    bool is_insert = instruction->code->kind == CODE_INSERT;
    int64_t start = *(const int32_t *)bytes_of(machine, &instruction->operands[1]);
    int64_t step = instruction->variant, first = 0, end = extent[PART];
    size_t size = dtype_size(instruction->result.dtype), row_size = extent[INNER] * size;
    char *to = bytes_of(machine, &instruction->result);
    const char *from = bytes_of(machine, &instruction->operands[0]);
    const struct copy *copy = instruction->plan;
    struct copy clipped;

    while (first < end && (uint64_t)(start + first * step) >= extent[WHOLE])
        first++;
    while (first < end && (uint64_t)(start + (end - 1) * step) >= extent[WHOLE])
        end--;
    if (end - first < extent[PART]) {
        plan_slice(instruction, machine->kernels, (size_t)MAX_OF(end - first, 1), &clipped);
        copy = &clipped;
    }

    size_t in_whole = (size_t)(start + first * step) * row_size, in_part = (size_t)first * row_size;
    prefetcher_work(&machine->prefetcher, instruction->count);
    if (first < end)
        copy_run(copy, to + (is_insert ? in_whole : in_part),
                 from + (is_insert ? in_part : in_whole));
    return copy == &clipped ? check_outside_tile(machine, instruction) : instruction + 1;
}

static bool prepare_slice(struct executable *executable, struct instruction *instruction)
{
    struct copy *copy = new_copy(executable, instruction);

    if (copy)
        plan_slice(instruction, executable->kernels, instruction->domain.extent[PART], copy);
    instruction->run = run_slice;
    return copy != NULL;
}

static const struct instruction *run_join(struct machine *machine,
                                          const struct instruction *instruction)
{
    prefetcher_work(&machine->prefetcher, instruction->count);
    moves_for(machine->kernels, dtype_size(instruction->result.dtype))
        ->interleave(bytes_of(machine, &instruction->result),
                     bytes_of(machine, &instruction->operands[0]),
                     bytes_of(machine, &instruction->operands[1]), instruction->domain.extent[0]);
    return instruction + 1;
}

/* Element i, without a sign. A constant DTYPE_I32 leaves no test of the type in a loop. */
ALWAYS_INLINE uint64_t element_at(enum dtype dtype, const void *elements, size_t i)
{
    return dtype == DTYPE_I32 ? ((const uint32_t *)elements)[i]
                              : dtype_load(dtype, (const char *)elements + i * dtype_size(dtype));
}

/* Returns whether an index was out of range. */
ALWAYS_INLINE bool gather_sized(const struct machine *machine,
                                const struct instruction *instruction, size_t size,
                                enum dtype index_dtype, size_t inner)
{
    const struct shape domain = instruction->domain;
    const size_t row_size = inner * size, count = domain.extent[PART] * inner;
    const char *plane = bytes_of(machine, &instruction->operands[0]);
    const void *indexes = bytes_of(machine, &instruction->operands[1]);
    char *out = bytes_of(machine, &instruction->result);
    bool has_strayed = false;

    for (size_t outer = 0; outer < domain.extent[OUTER]; outer++) {
        for (size_t i = outer * count, column = 0; i < (outer + 1) * count; i++, out += size) {
            const uint64_t row = element_at(index_dtype, indexes, i);

            if (row < domain.extent[WHOLE]) {
                memcpy(out, plane + row * row_size + column, size);
            } else {
                memset(out, 0, size);
                has_strayed = true;
            }
            column = column + size < row_size ? column + size : 0;
        }
        plane += domain.extent[WHOLE] * row_size;
    }
    return has_strayed;
}

/* An index that is out of range gives poison. */
static const struct instruction *run_gather(struct machine *machine,
                                            const struct instruction *instruction)
{
    const size_t size = dtype_size(instruction->result.dtype);
    const enum dtype index_dtype = instruction->operands[1].dtype;
    const size_t inner = instruction->domain.extent[INNER];
    bool has_strayed;

    prefetcher_work(&machine->prefetcher, instruction->count);
    if (index_dtype == DTYPE_I32 && size == sizeof(uint32_t) && inner == 1)
        has_strayed = gather_sized(machine, instruction, sizeof(uint32_t), DTYPE_I32, 1);
    else if (index_dtype == DTYPE_I32 && size == sizeof(uint32_t))
        has_strayed = gather_sized(machine, instruction, sizeof(uint32_t), DTYPE_I32, inner);
    else if (index_dtype == DTYPE_I32 && size == sizeof(uint16_t))
        has_strayed = gather_sized(machine, instruction, sizeof(uint16_t), DTYPE_I32, inner);
    else
        has_strayed = gather_sized(machine, instruction, size, index_dtype, inner);
    return has_strayed ? check_outside_tile(machine, instruction) : instruction + 1;
}

/* A value that has no bin is not counted. */
ALWAYS_INLINE void count_values(const struct machine *machine,
                                const struct instruction *instruction, enum dtype dtype,
                                enum dtype bin_dtype)
{
    const size_t count = instruction->domain.extent[0], bin_count = instruction->count;
    const size_t bin_size = dtype_size(bin_dtype);
    const void *values = bytes_of(machine, &instruction->operands[0]);
    const uint8_t *mask =
        instruction->operands[1].storage ? bytes_of(machine, &instruction->operands[1]) : NULL;
    char *bins = bytes_of(machine, &instruction->result);

    memset(bins, 0, bin_count * bin_size);
    for (size_t i = 0; i < count; i++) {
        const uint64_t bin = element_at(dtype, values, i);

        if (bin >= bin_count || (mask && !mask[i]))
            continue;
        if (bin_dtype == DTYPE_I32)
            ((uint32_t *)bins)[bin]++;
        else
            dtype_store(bin_dtype, bins + bin * bin_size,
                        dtype_wrap(bin_dtype, element_at(bin_dtype, bins, bin) + 1));
    }
}

static const struct instruction *run_histogram(struct machine *machine,
                                               const struct instruction *instruction)
{
    const enum dtype dtype = instruction->operands[0].dtype, bin_dtype = instruction->result.dtype;

    if (dtype == DTYPE_I32 && bin_dtype == DTYPE_I32)
        count_values(machine, instruction, DTYPE_I32, DTYPE_I32);
    else
        count_values(machine, instruction, dtype, bin_dtype);
    return instruction + 1;
}

/* As in PyTorch, NaN is the largest. */
static int compare_elements(const void *first, const void *second, void *sort)
{
    const struct instruction *instruction = sort;
    enum dtype dtype = instruction->result.dtype;
    uint64_t a = dtype_load(dtype, instruction->variant ? second : first);
    uint64_t b = dtype_load(dtype, instruction->variant ? first : second);

    if (!dtype_is_float(dtype))
        return a == b ? 0
               : (dtype == DTYPE_I1 ? a < b : dtype_to_signed(dtype, a) < dtype_to_signed(dtype, b))
                   ? -1
                   : 1;

    double x = dtype_to_double(dtype, a), y = dtype_to_double(dtype, b);
    return isunordered(x, y) ? (isnan(x) != 0) - (isnan(y) != 0) : (x > y) - (x < y);
}

static const struct instruction *run_sort(struct machine *machine,
                                          const struct instruction *instruction)
{
    size_t size = dtype_size(instruction->result.dtype), length = instruction->domain.extent[1];
    char *rows = bytes_of(machine, &instruction->result);

    memmove(rows, bytes_of(machine, &instruction->operands[0]), instruction->count * size);
    for (size_t row = 0; row < instruction->domain.extent[0]; row++)
        qsort_r(rows + row * length * size, length, size, compare_elements, (void *)instruction);
    return instruction + 1;
}

static const struct instruction *run_lines(struct machine *machine,
                                           const struct instruction *instruction)
{
    const struct line_row *kernels = instruction->plan;
    const uint32_t *extent = instruction->domain.extent;
    struct line_shape shape = {extent[0], extent[1], extent[2]};
    void *out = bytes_of(machine, &instruction->result);
    const void *in = bytes_of(machine, &instruction->operands[0]);

    prefetcher_work(&machine->prefetcher, shape.outer * shape.length * shape.inner);
    if (instruction->code->kind == CODE_SCAN)
        kernels->scan(out, in, shape, instruction->variant);
    else
        kernels->reduce(out, in, shape);
    return instruction + 1;
}

static const struct instruction *run_dot(struct machine *machine,
                                         const struct instruction *instruction)
{
    const uint32_t *extent = instruction->domain.extent;
    size_t m = extent[1], k = extent[2], n = extent[3];
    size_t factor_size = dtype_size(instruction->operands[0].dtype);
    size_t sum_size = dtype_size(instruction->result.dtype);
    const char *a = bytes_of(machine, &instruction->operands[0]);
    const char *b = bytes_of(machine, &instruction->operands[1]);
    const char *c = bytes_of(machine, &instruction->operands[2]);
    char *out = bytes_of(machine, &instruction->result);
    dot_kernel *dot = factor_size == sum_size ? machine->kernels->dots[instruction->result.dtype]
                                              : machine->kernels->dot_of_i8;

    prefetcher_count(&machine->prefetcher, instruction->count * k / PRODUCTS_PER_LANE);
    for (size_t batch = 0; batch < extent[0]; batch++)
        dot(out + batch * m * n * sum_size, a + batch * m * k * factor_size,
            b + batch * k * n * factor_size, c + batch * m * n * sum_size, m, k, n,
            &machine->prefetcher.lookahead);
    return instruction + 1;
}

bool prepare_tile(struct executable *executable, struct instruction *instruction)
{
    enum dtype dtype = instruction->result.dtype;

    switch (instruction->code->kind) {
    case CODE_TRANSPOSE:
        instruction->run = run_copy;
        return plan_transpose(executable, instruction);
    case CODE_SLICE:
    case CODE_INSERT:
        return prepare_slice(executable, instruction);
    case CODE_JOIN:
        instruction->run = run_join;
        return true;
    case CODE_GATHER:
        instruction->run = run_gather;
        return true;
    case CODE_HISTOGRAM:
        instruction->run = run_histogram;
        return true;
    case CODE_SORT:
        instruction->run = run_sort;
        return true;
    case CODE_DOT:
        instruction->run = run_dot;
        return executable->kernels->dots[dtype] != NULL;
    default:
        if (instruction->code->kind == CODE_REDUCE && prepare_extreme(executable, instruction))
            return true;
        instruction->run = run_lines;
        instruction->plan =
            find_line_kernels(executable->kernels, instruction->code->opcode, dtype);
        return instruction->plan != NULL;
    }
}
