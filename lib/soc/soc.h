/* The chips that can be simulated. Their descriptions are the YAML files in conf/socs. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "soc/timing.h"

#define DEFAULT_SOC "Ascend910B3"

/* Which of the compiler's back ends serves a chip. */
enum soc_family {
    SOC_A2,   /* and A3: vector ops work from UB to UB, and the halves meet in global memory */
    SOC_310B, /* one core does both halves */
    SOC_950,  /* vector ops are fused over registers, and the halves reach each other's memory */
};

struct soc {
    const char *name;
    const char *description; /* the YAML of its family, from which it can be read again */
    enum soc_family family;
    unsigned cube_cores, vector_cores;
    uint64_t ub_bytes, l1_bytes, l0c_bytes; /* for each core */
    struct timing timing;
    const struct soc *next; /* in its catalog */
};

/* A zeroed catalog is an empty one. */
struct soc_catalog {
    struct arena arena;
    const struct soc *first;
};

/* Add the families that were compiled in, or one more. A bad one is STATUS_BAD_INPUT. */
MUST_USE enum status soc_catalog_add_builtin(struct soc_catalog *catalog, struct error *error);
MUST_USE enum status soc_catalog_add_family(struct soc_catalog *catalog, const char *file_name,
                                            const char *yaml, struct error *error);
MUST_USE enum status soc_catalog_add_folder(struct soc_catalog *catalog, const char *folder,
                                            struct error *error); /* its *.yaml */
void soc_catalog_release(struct soc_catalog *catalog);

/* Letter case makes no difference, nor does "-" for "_". An unknown name is STATUS_BAD_INPUT. */
MUST_USE enum status soc_find(const struct soc_catalog *catalog, const char *name,
                              const struct soc **out_soc, struct error *error);

/* Appends everything about the chip that could change a compile, for cache keys. */
void soc_describe(const struct soc *soc, struct buffer *text);
