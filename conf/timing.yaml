# The constants of the clock, for an Ascend910B3. A file in socs/ replaces any of them under the key
# `timing`, for its family or for one group of chips. A rate is in 10^9 bytes a second.
#
# Sources: "msopprof" is Ascend/msopprof, "mskpp" Ascend/mskpp, "GE" the cost model of hicann/ge,
# "devkit" the board figures in the Ascend C samples, and "vTriton" that project's board runs.
# "Fitted" ones come from `make calibrate`: see docs/accuracy/times.md.

mhz: 1800                     # msopprof

# A launch, and each block of it.
launch_us: 0.597              # fitted: task duration less the longest core's time
wake_us: 0                    # for each AI core that a launch uses; only A3 shows any
core_start_us: 0.0284         # fitted: from one core's start to the next one's
kernel_cycles: 1230           # fitted: a core's start on a kernel, with nothing in its caches
cube_kernel_cycles: 1570      # fitted: the same, in a kernel with dots
fetch_cycles: 38.4            # fitted: more for each op that it runs, whose code is not cached yet
unhidden_ops: 64              # a guess: after that many, queued work hides the fetching
block_cycles: 575             # fitted: the start of each later block
cube_block_cycles: 493        # fitted: the same, in a kernel with dots
looped_block_cycles: 35.2     # fitted: the same, under TRITON_ALL_BLOCKS_PARALLEL

# Control.
issue_cycles: 3               # mskpp: the least time between two instructions
trip_cycles: 2                # a guess
event_cycles: 10              # a guess: from a set to its wait
barrier_cycles: 20            # a guess
flag_cycles: 216              # fitted: from a set to a wait on another core, and as long back
flag_us: 0.0192               # fitted: the least time between two sets, on the whole chip
lock_cycles: 500              # a guess: two scalar accesses to global memory

# Transfers by one core. msopprof counts in 2^30 bytes a second, so its figures are 7% lower.
gm_to_ub_gbps: 229.90         # msopprof, as are the next four
ub_to_gm_gbps: 195.15
gm_to_l1_gbps: 275.80
l0c_to_gm_gbps: 218.68
l1_to_l0_gbps: 296.95         # the harmonic mean of L0A's and L0B's
on_chip_gbps: 226.56          # L0C to L1
load_latency_cycles: 176      # fitted
store_latency_cycles: 151     # fitted
run_cycles: 3.95              # fitted: the least for each run of neighbouring bytes
discrete_trip_cycles: 30      # a guess: the scalar work round one transfer of a discrete access
l1_run_cycles: 3.05           # fitted: the least for each run into L1, which is rearranged
l1_unaligned_run_cycles: 19.5 # fitted: and for one that starts off a boundary

# Memory, which all cores share.
hbm_gbps: 1540                # vTriton: 77 for each of 20 cube cores; the nominal rate is 1750
hbm_write_cost: 0.625         # fitted: what a byte that is written back costs more than one read
hbm_core_gbps: 86.5           # vTriton: what one vector core streams from HBM
hbm_cube_gbps: 141            # vTriton: and one cube core
hbm_latency_us: 0.0625        # fitted: a load that misses L2, less one that hits
l1_miss_us: 0.147             # fitted: for which such a load into L1 holds its pipe
line_us: 0.0371               # fitted: the least time between two requests to one line of L2
bank_ns: 0.846                # fitted: and to one bank
l2_bank_kib: 25.1             # fitted: the neighbouring addresses that one bank has
l2_gbps: 5000                 # devkit: its quoted peak
l2_mib: 192                   # vTriton

# Work: cycles to start an instruction, and for each 256 bytes (GE, for f32). Scalar work counts
# elements, and a matrix product steps of the cube unit.
scalar_each: 1.7              # fitted
scalar_access_each: 24.8      # fitted: an element that is in the scalar unit's cache
scalar_loop_each: 25          # fitted
remainder_cycles: 12          # more for each element: 20 in msopprof's simulator, and 5 by a constant
transfer_start_up: 21         # devkit: a stream of 128-byte loads
move_start_up: 20             # a guess
matrix_start_up: 20           # devkit: 62 alone, and 9 in a tuned pipeline
matrix_each: 1
fill_start_up: 17
fill_each: 1
unary_start_up: 21
unary_each: 1
binary_start_up: 21
binary_each: 2.18             # fitted: 2 with bank conflicts, by mskpp
divide_start_up: 29
divide_each: 4.2              # fitted
exponential_start_up: 28
exponential_each: 2
routine_start_up: 22          # each instruction of a library function: a seventh of tanh, which has seven
routine_each: 1.43
compare_start_up: 21
compare_each: 1.5
select_start_up: 44
select_each: 1.5
cast_start_up: 20
cast_each: 1
broadcast_start_up: 21        # as a fill
broadcast_each: 1
transpose_start_up: 44        # a guess
transpose_each: 4
reduce_last_start_up: 32
reduce_block_cycles: 1.27     # GE: a repeat of f32, to an element for each 32 bytes
reduce_row_cycles: 7          # mskpp: the last repeat of each row
reduce_last_each: 2           # mskpp: as a binary op, which folds rows of integers
reduce_start_up: 21           # as a binary op
reduce_each: 2
reduce_index_start_up: 32
reduce_index_each: 7          # mskpp: a maximum
gather_start_up: 15
gather_each: 12
sort_start_up: 100            # a guess, as is the next: each row, in each pass of a merge sort
sort_each: 32
