/*
 * Every rule, once. Users silence rules by name, so the names are a contract.
 * docs/reference/errors.md is written from this table by `make update-interface`.
 *
 * ADVICE(id, name, function, when, least share, least microseconds, sentence): the kernel is right,
 * but slow. The function is in lib/advice. A rule keeps quiet unless following it would save both
 * that share of a launch and that much time; one with neither is not about time.
 *
 * FINDING(id, name, sentence): values may be wrong, here or on a board, or a toolchain may refuse
 * the kernel.
 */
#pragma once

/* clang-format off */
#define RULE_TABLE(ADVICE, FINDING) \
    ADVICE(SCALAR_COMPARE, "scalar-compare", advise_on_fallbacks, AT_BOTH, 0.10, 0.75, \
           "A compare of i16, i64 or unsigned integers runs on the scalar unit, and under " \
           "`cann-8.5` so does an ordered one of i32; compare as floats, as in " \
           "`i.to(tl.float32) < n`, except in the masks of loads and stores.") \
    ADVICE(SCALAR_OP, "scalar-op", advise_on_fallbacks, AT_BOTH, 0.10, 0.75, \
           "An op that the vector unit lacks, such as i64 arithmetic, an integer remainder or a " \
           "scan along the last axis, runs one element at a time; the message has a rewrite.") \
    ADVICE(DISCRETE_ACCESS, "discrete-access", advise_on_fallbacks, AT_BOTH, 0.10, 0.75, \
           "Offsets are not a base plus strides, so each row or element moves alone; load the " \
           "range and pick with `tl.gather`, or make the last axis a contiguous row.") \
    ADVICE(STRIDED_ACCESS, "strided-access", advise_strided_access, AT_BOTH, 0.15, 1, \
           "A transfer breaks into runs of at most 128 bytes; widen the tile along the axis " \
           "that is contiguous.") \
    ADVICE(PERMUTED_ACCESS, "permuted-access", advise_permuted_access, AT_LAUNCH, 0.30, 2, \
           "A tile's axes are not in the order of memory, so each access is transposed; put the " \
           "axis of stride 1 last.") \
    ADVICE(ELEMENT_LOOP, "element-loop", advise_element_loop, AT_LAUNCH, 0.30, 2, \
           "A loop loads or stores single elements, and has no tile; take a tile in each trip.") \
    ADVICE(SMALL_DOT_TILES, "small-dot-tiles", advise_small_dot_tiles, AT_LAUNCH, 0.20, 5, \
           "A loop hands products of under 8,192 elements to the vector cores between two dots; " \
           "use larger tiles.") \
    ADVICE(UNPIPELINED_LOOP, "unpipelined-loop", advise_unpipelined_loop, AT_LAUNCH, 0.20, 5, \
           "This line keeps the cube and vector cores from working on different trips of a loop; " \
           "the message gives the cause, such as a tile that is computed ahead of the first dot.") \
    ADVICE(UNSHARED_VECTOR_WORK, "unshared-vector-work", advise_unshared_vector_work, AT_LAUNCH, \
           0.20, 5, \
           "This line keeps a block's two vector cores from taking half of each tile; the " \
           "message gives the cause, such as a store to a tensor that the kernel also reads.") \
    ADVICE(SMALL_TRANSFER, "small-transfer", advise_small_transfer, AT_LAUNCH, 0.20, 2, \
           "A vector kernel repeats transfers of at most 2 KiB; use a larger block, or take " \
           "several rows at once.") \
    ADVICE(UNALIGNED_TRANSFER, "unaligned-transfer", advise_unaligned_transfer, AT_LAUNCH, 0.15, 2, \
           "Rows start off a 32-byte boundary; make widths and strides multiples of 32 bytes.") \
    ADVICE(GRID_TOO_LARGE, "grid-too-large", advise_grid_too_large, AT_LAUNCH, 0.10, 1.5, \
           "There are more programs than cores; launch one for each core, with a loop, or set " \
           "`TRITON_ALL_BLOCKS_PARALLEL=1`.") \
    ADVICE(IDLE_CORES, "idle-cores", advise_idle_cores, AT_LAUNCH, 0.30, 5, \
           "There are fewer programs than cores; split the work further.") \
    ADVICE(UNBALANCED_CORES, "unbalanced-cores", advise_unbalanced_cores, AT_LAUNCH, 0.20, 5, \
           "One core works much longer than the average; make the grid a multiple of the cores, " \
           "and the pieces equal.") \
    ADVICE(UB_UNDERUSED, "ub-underused", advise_ub_underused, AT_LAUNCH, 0.20, 3, \
           "A vector kernel repeats small tiles in under a quarter of UB; use a larger block.") \
    ADVICE(UB_PADDING, "ub-padding", advise_ub_padding, AT_COMPILE, 0, 0, \
           "UB is over half full, and alignment at least doubles a tile and wastes a sixteenth " \
           "of it; flatten the tile, or put a longer axis last.") \
    ADVICE(RECOMPILES, "recompiles", NULL, IN_PYTHON, 0, 0, \
           "A constexpr has a new value in eight compiles in a row, not counting powers of two or " \
           "an autotuner's; pass it as an ordinary argument, or round it up and mask.") \
    ADVICE(DROPPED_CONFIG, "dropped-config", NULL, IN_PYTHON, 0, 0, \
           "An autotuner left out one of your configurations, because the chip refuses it.") \
    \
    /* From npud-verify. */ \
    ADVICE(INT64_ARITHMETIC, "int64-arithmetic", NULL, IN_VERIFY, 0, 0, \
           "A tile is computed in int64, which the vector unit lacks; use int32, and add one " \
           "scalar base of int64 to the pointer if offsets need it.") \
    ADVICE(ELEMENT_BY_ELEMENT, "element-by-element", NULL, IN_VERIFY, 0, 0, \
           "The kernel loads and computes one element at a time; load a block with `tl.arange`.") \
    ADVICE(WRONG_CORE_KIND, "wrong-core-kind", NULL, IN_VERIFY, 0, 0, \
           "The grid is the number of cube cores for a kernel without a dot, or of vector cores " \
           "for one with a dot; use the other number.") \
    ADVICE(DIAGONAL_TILING, "diagonal-tiling", NULL, IN_VERIFY, 0, 0, \
           "A product's tiles are dealt to the cores along diagonals, as in `(i + i // n) % m`; " \
           "deal them row by row.") \
    ADVICE(CORE_COUNT_SOURCE, "core-count-source", NULL, IN_VERIFY, 0, 0, \
           "The candidate asks `torch.npu` for the number of cores; ask Triton's driver.") \
    ADVICE(IMPRECISE_REFERENCE, "imprecise-reference", NULL, IN_VERIFY, 0, 0, \
           "The task gives no result in float64 that agrees with the one in its own types, so " \
           "the latter is the reference; make the task work in float64.") \
    \
    /* From a compile. */ \
    FINDING(OVERFLOW, "overflow", \
            "The kernel does not fit on the chip, and runs only because of `permissive`. Turn " \
            "that off to see [the remedies](../guides/fix-an-overflow.md).") \
    FINDING(OVERFLOW_RETRY, "overflow-retry", \
            "The kernel fits only after the compiler's retry without code motion or multibuffer, " \
            "which older toolchains lack. Naming a toolchain ends this finding.") \
    FINDING(MISSING_CHIP, "missing-chip", \
            "The toolchain has no back end for the chip, so the verdict is only npud's " \
            "estimate. Confirm it on a board.") \
    FINDING(MISSING_TYPE, "missing-type", \
            "The chip cannot compute in a type that the kernel uses, and the kernel runs only " \
            "because of `permissive`. Use f32, f16 or bf16.") \
    FINDING(REFUSED, "refused", \
            "The toolchain refuses a [construct](constructs.md) on this line, and the kernel " \
            "runs only because of `permissive`. Use the spelling in the message.") \
    FINDING(MAY_BE_REFUSED, "may-be-refused", \
            "Other releases refuse a [construct](constructs.md) on this line, and yours may " \
            "too. The spelling in the message is safe.") \
    FINDING(KNOWN_DEFECT, "known-defect", \
            "A [construct](constructs.md) on this line has triggered a defect of the toolchain " \
            "on boards. npud computes what Triton defines. Use the spelling in the message.") \
    FINDING(BOARD_DIFFERS, "board-differs", \
            "A board computes this line otherwise than Triton defines it; the message says how, " \
            "and what to write instead.") \
    FINDING(LOW_PRECISION_REDUCE, "low-precision-reduce", \
            "A sum, a running sum or a loop's accumulator is kept in f16 or bf16; sum " \
            "`x.to(tl.float32)`, and narrow the result last.") \
    FINDING(FLAG_CLASH, "flag-clash", \
            "The kernel uses a flag that the compiler uses too, so a set may reach the wrong " \
            "wait; choose a flag below 8.") \
    \
    /* From a launch. */ \
    FINDING(DATA_RACE, "data-race", \
            "Two programs touch one element in no fixed order, and that can change a result. " \
            "Give each its own elements, or use an atomic. Without `allow_races`, this is the " \
            "error `data_race`.") \
    FINDING(MISSING_SYNC, "missing-sync", \
            "Automatic sync is off, and no flag orders the cube and vector halves' use of the " \
            "same data. Set a flag after the first use, and wait for it before the second. " \
            "Without `allow_races`, this is the error `data_race`.") \
    FINDING(STREAM_RACE, "stream-race", \
            "Another stream has touched the same tensor, one of the two writes it, and no wait " \
            "orders them. Add a `wait_stream` or a `wait_event`.") \
    FINDING(UNINITIALIZED_READ, "uninitialized-read", \
            "Memory or an on-chip buffer that nothing wrote reaches a store, an atomic, an " \
            "address or a branch. Start from `torch.zeros`, or mask the load.") \
    FINDING(READ_OUT_OF_BOUNDS, "read-out-of-bounds", \
            "A load reads outside its allocation; mask it.") \
    FINDING(OUTSIDE_TILE, "outside-tile", \
            "`tl.gather` or a slice reads outside its tile and the value is used, or a slice is " \
            "inserted outside its tile. Keep the indices and offsets inside it.") \
    FINDING(OUTSIDE_VIEW, "outside-view", \
            "An access stays in the storage but leaves the tensor that was passed: it goes past " \
            "a slice, or between its rows. Pass the tensor's own strides, and check the mask.") \
    FINDING(UNDEFINED_LANE, "undefined-lane", \
            "A lane that a load masked off, with no `other`, reaches a store, an atomic, an " \
            "address or a branch. Give the load an `other`.") \
    FINDING(NEGATIVE_LOOP_INDEX, "negative-loop-index", \
            "A block pointer's offset is built from a loop variable that goes negative, which the " \
            "chip's compiler can get wrong; count from 0, and subtract afterwards.") \
    FINDING(RACES_UNCHECKED, "races-unchecked", \
            "The launch touches too much memory for all of it to be checked for races. Run a " \
            "smaller case as well.") \
    FINDING(EMPTY_GRID, "empty-grid", \
            "A size of the grid is 0. All but the newest triton-ascend abort the process; skip the " \
            "launch.") \
    FINDING(HANG_CURED, "hang-cured", \
            "The launch deadlocked, and ran once npud had added the options in the message. Add " \
            "them to the launch, or [cure the " \
            "cause](../guides/faults-and-hangs.md#cure-a-deadlock).")
/* clang-format on */
