#include "exec/machine/copy.h"

enum {
    SHORT_AXIS = 8 /* below this, a row costs more to start than to copy */
};

static void swap_axes(struct copy *copy, unsigned a, unsigned b)
{
    struct copy_axis kept = copy->axes[a];

    copy->axes[a] = copy->axes[b];
    copy->axes[b] = kept;
}

/* Brings the two axes that make the best plane to the end. */
static void reorder_axes(struct copy *copy)
{
    unsigned last = copy->rank - 1;

    for (unsigned axis = 0; axis < last; axis++) {
        if (copy->axes[last].extent < SHORT_AXIS &&
            copy->axes[axis].extent > copy->axes[last].extent)
            swap_axes(copy, axis, last);
    }
    for (unsigned axis = 0; axis + 1 < last; axis++) {
        bool is_packed = copy->axes[axis].from == (ptrdiff_t)copy->element_size;
        if (is_packed && copy->axes[axis].extent >= SHORT_AXIS)
            swap_axes(copy, axis, last - 1);
    }
}

static bool is_transposed(struct copy_axis rows, struct copy_axis columns, ptrdiff_t size)
{
    return rows.from == size && columns.to == size && columns.from != size && columns.from != 0;
}

/* A last axis of a few packed elements makes one larger element. */
static void merge_elements(struct copy *copy)
{
    const struct copy_axis *last = &copy->axes[copy->rank - 1];
    size_t size = last->extent * copy->element_size;

    if (last->to == last->from && last->to == (ptrdiff_t)copy->element_size &&
        size <= sizeof(uint64_t) && !(size & (size - 1))) {
        copy->element_size = size;
        copy->rank--;
    }
}

void copy_finish(struct copy *copy, const struct kernels *kernels, bool may_overlap)
{
    if (copy->rank > 1)
        merge_elements(copy);

    const struct move_kernels *moves = moves_for(kernels, copy->element_size);
    ptrdiff_t size = (ptrdiff_t)copy->element_size;
    struct copy_axis rows = {1, 0, 0}, columns = {1, 0, 0};

    if (copy->rank > 1 && !may_overlap)
        reorder_axes(copy);
    if (copy->rank)
        columns = copy->axes[--copy->rank];
    if (copy->rank)
        rows = copy->axes[--copy->rank];

    /* A store down the columns of a matrix cannot overlap itself if they are far enough apart. */
    if (is_transposed(columns, rows, size) && columns.to >= (ptrdiff_t)rows.extent * size) {
        struct copy_axis kept = rows;
        rows = columns;
        columns = kept;
        may_overlap = false;
    }
    copy->kernel =
        is_transposed(rows, columns, size) && !may_overlap ? moves->transpose : moves->copy;
    copy->plane =
        (struct plane){rows.extent, columns.extent, rows.to, columns.to, rows.from, columns.from};
}

static void run_from(const struct copy *copy, unsigned axis, char *to, const char *from)
{
    if (axis == copy->rank) {
        copy->kernel(to, from, &copy->plane);
        return;
    }
    for (ptrdiff_t i = 0; i < (ptrdiff_t)copy->axes[axis].extent; i++)
        run_from(copy, axis + 1, to + i * copy->axes[axis].to, from + i * copy->axes[axis].from);
}

void copy_run(const struct copy *copy, void *to, const void *from)
{
    run_from(copy, 0, to, from);
}

void copy_plan_spread(struct copy *copy, const struct kernels *kernels, const struct shape *domain,
                      axis_set axes, size_t element_size)
{
    copy_start(copy, element_size);
    for (unsigned axis = 0; axis < domain->rank; axis++)
        copy_add_axis(copy, domain->extent[axis],
                      dense_stride(domain, shape_axes(domain), axis, element_size),
                      dense_stride(domain, axes, axis, element_size));
    copy_finish(copy, kernels, false);
}
