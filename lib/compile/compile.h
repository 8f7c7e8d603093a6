/* The compiler: TTIR text in, a blob for the executor and a summary for everyone else out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/dtype.h"
#include "base/error.h"
#include "compile/device/hardware.h"
#include "compile/options.h"
#include "soc/soc.h"

enum core_type {
    CORE_AIV, /* vector cores only */
    CORE_AIC, /* cube cores only */
    CORE_MIX,
};

struct kernel_param {
    const char *name; /* as in the Python source, else as in the IR, such as "arg0" */
    enum dtype dtype; /* of the scalar, or of what the pointer points to */
    bool is_pointer;
};

struct compile_finding {
    const char *rule, *source, *message; /* `source` may be NULL */
};

struct kernel_summary {
    const char *name;
    enum core_type core_type;
    const struct kernel_param *params;
    size_t param_count;
    const struct compile_finding *findings;
    size_t finding_count;
    bool takes_any_grid; /* each core loops over programs */

    bool can_deadlock;               /* it has flags or barriers of its own, or a defect */
    bool sync_options[OPTION_COUNT]; /* those that would change its synchronisation */

    /* These are filled in after an overflow as well. */
    uint64_t needed[ON_CHIP_MEMORY_COUNT]; /* in bytes */
    const char *memory_report;             /* lines of text */

    const char *dump; /* if dump_plan asks for it; else NULL */
    const char *buffer_list;
    bool displays_memory; /* memory_display asks for that list to be shown */
    bool finds_pointers;  /* it may touch allocations that no argument points into */
};

struct compile_request {
    const char *ir_name; /* names the text in diagnostics; has no effect on the result */
    const char *ir;      /* needs no terminator */
    size_t ir_size;
    bool general_paths_only; /* skip the address and mask analysis; results do not change */
    struct buffer *dump;     /* if set, receives the IR after each pass */
    unsigned most_budget_ms; /* if set, caps the budgets, which options give only in seconds */
    const struct soc *soc;
    const struct options *options;
};

struct compiled_kernel {
    struct kernel_summary summary;
    const void *blob; /* pointer-free, for executable_load() */
    size_t blob_size;
    const void *schedule; /* the part of the blob that the model of the chip runs */
    size_t schedule_size;
    const struct synced_plan *synced_plan; /* what the schedule was made from */
};

/*
 * Compiles the module's public function. Everything, the result included, comes from `arena`.
 * Fails with STATUS_COMPILE_ERROR, an overflow, or STATUS_REFUSED when memory runs out.
 */
MUST_USE enum status compile_kernel(const struct compile_request *request, struct arena *arena,
                                    struct compiled_kernel *out_kernel, struct error *error);
