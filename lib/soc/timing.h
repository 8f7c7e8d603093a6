/* How fast a chip is. conf/timing.yaml says what each constant means, and where it comes from. */
#pragma once

#include "base/yaml.h"
#include "soc/work.h"

#define TIMING_TABLE(X)        \
    X(mhz)                     \
    X(launch_us)               \
    X(wake_us)                 \
    X(core_start_us)           \
    X(line_us)                 \
    X(kernel_cycles)           \
    X(cube_kernel_cycles)      \
    X(fetch_cycles)            \
    X(unhidden_ops)            \
    X(block_cycles)            \
    X(cube_block_cycles)       \
    X(looped_block_cycles)     \
    X(issue_cycles)            \
    X(trip_cycles)             \
    X(event_cycles)            \
    X(barrier_cycles)          \
    X(flag_cycles)             \
    X(flag_us)                 \
    X(lock_cycles)             \
    X(gm_to_ub_gbps)           \
    X(ub_to_gm_gbps)           \
    X(gm_to_l1_gbps)           \
    X(l0c_to_gm_gbps)          \
    X(l1_to_l0_gbps)           \
    X(on_chip_gbps)            \
    X(load_latency_cycles)     \
    X(store_latency_cycles)    \
    X(run_cycles)              \
    X(discrete_trip_cycles)    \
    X(l1_run_cycles)           \
    X(l1_unaligned_run_cycles) \
    X(l1_miss_us)              \
    X(hbm_gbps)                \
    X(hbm_write_cost)          \
    X(hbm_core_gbps)           \
    X(hbm_cube_gbps)           \
    X(hbm_latency_us)          \
    X(l2_gbps)                 \
    X(l2_bank_kib)             \
    X(bank_ns)                 \
    X(l2_mib)                  \
    X(remainder_cycles)        \
    X(reduce_block_cycles)     \
    X(reduce_row_cycles)

struct work_cost {
    double start_up; /* cycles for each instruction */
    double each;     /* for each 256 bytes of a vector op, element of a scalar one, or cube step */
};

/* Pointer-free. Every number is finite and none is negative; rates are above zero. */
struct timing {
#define X(name) double name;
    TIMING_TABLE(X)
#undef X
    struct work_cost work[WORK_KIND_COUNT];
};

/* The constants that hold wherever a chip's file gives none. */
MUST_USE enum status timing_read_common(struct timing *timing, struct error *error);

/* Replaces those that `mapping` gives. It may be NULL. */
MUST_USE enum status timing_read(const struct yaml_node *mapping, struct timing *timing,
                                 struct error *error);

bool timing_is_valid(const struct timing *timing);
