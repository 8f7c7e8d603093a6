#include "server/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "wire/protocol.h"

static void clear(struct kernel *kernel)
{
    if (kernel->entry)
        cache_entry_unref(kernel->entry);
    free(kernel->ir_name);
    *kernel = (struct kernel){0};
}

/* Leaves `first_free` at a free place. */
static enum status find_free_place(struct kernel_table *table, struct error *error)
{
    while (table->first_free < table->capacity && table->kernels[table->first_free].entry)
        table->first_free++;
    if (table->first_free < table->capacity)
        return STATUS_OK;
    if (table->capacity == MAX_KERNELS)
        return error_set(error, STATUS_REFUSED, "a client may hold at most %d kernels",
                         MAX_KERNELS);

    size_t capacity = MIN_OF(2 * table->capacity + 8, (size_t)MAX_KERNELS);
    struct kernel *kernels = reallocarray(table->kernels, capacity, sizeof *kernels);
    if (!kernels)
        return error_out_of_memory(error);
    memset(kernels + table->capacity, 0, (capacity - table->capacity) * sizeof *kernels);
    table->kernels = kernels;
    table->capacity = capacity;
    return STATUS_OK;
}

enum status kernel_table_add(struct kernel_table *table, struct cache_entry *entry,
                             const struct soc *soc, const char *ir_name, uint32_t *out_handle,
                             struct error *error)
{
    struct kernel kernel = {.entry = entry, .soc = soc, .ir_name = strdup(ir_name)};
    enum status status =
        kernel.ir_name ? find_free_place(table, error) : error_out_of_memory(error);

    if (status != STATUS_OK) {
        clear(&kernel);
        return status;
    }
    table->kernels[table->first_free++] = kernel;
    *out_handle = table->first_free;
    return STATUS_OK;
}

enum status kernel_table_find(const struct kernel_table *table, uint32_t handle,
                              const struct kernel **out_kernel, struct error *error)
{
    if (handle == 0 || handle > table->capacity || !table->kernels[handle - 1].entry)
        return error_set(error, STATUS_BAD_INPUT, "this connection has no kernel %u", handle);
    *out_kernel = &table->kernels[handle - 1];
    return STATUS_OK;
}

enum status kernel_table_remove(struct kernel_table *table, uint32_t handle, struct error *error)
{
    const struct kernel *kernel;

    TRY(kernel_table_find(table, handle, &kernel, error));
    clear(&table->kernels[handle - 1]);
    table->first_free = MIN_OF(table->first_free, handle - 1);
    return STATUS_OK;
}

void kernel_table_release(struct kernel_table *table)
{
    for (size_t i = 0; i < table->capacity; i++)
        clear(&table->kernels[i]);
    free(table->kernels);
    *table = (struct kernel_table){0};
}
