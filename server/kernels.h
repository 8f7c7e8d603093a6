/* The kernels that one client holds, by handle. A zeroed table is an empty one. */
#pragma once

#include "server/cache/cache.h"
#include "soc/soc.h"

struct kernel {
    struct cache_entry *entry; /* NULL if the handle is free */
    const struct soc *soc;
    char *ir_name;
};

struct kernel_table {
    struct kernel *kernels; /* a handle is an index plus one */
    size_t capacity;
    size_t first_free; /* none below this is free */
};

/* Takes the reference to `entry`, on failure too. */
MUST_USE enum status kernel_table_add(struct kernel_table *table, struct cache_entry *entry,
                                      const struct soc *soc, const char *ir_name,
                                      uint32_t *out_handle, struct error *error);

/* A handle that the client does not hold is STATUS_BAD_INPUT. */
MUST_USE enum status kernel_table_find(const struct kernel_table *table, uint32_t handle,
                                       const struct kernel **out_kernel, struct error *error);
MUST_USE enum status kernel_table_remove(struct kernel_table *table, uint32_t handle,
                                         struct error *error);

void kernel_table_release(struct kernel_table *table);
