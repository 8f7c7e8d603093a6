/*
 * What a kernel can hold that some toolchain refuses, or does not compute as Triton defines it:
 * X(id, name, chips, description, cure).
 *
 * Each file in conf/toolchains says which of these it has trouble with, and what kind of trouble.
 * lib/device/constructs finds them in the IR, and the Python front end notes those that only the
 * source shows. `make update-interface` writes docs/reference/constructs.md from the table and
 * those files.
 */
#pragma once

/* clang-format off */
#define CONSTRUCT_TABLE(X) \
    /* Element types. */ \
    X(F64, "f64", ALL_CHIPS, \
      "a tile of f64, and arithmetic in f64", \
      "use f32, or move the bits as int64") \
    X(FP8, "fp8", BEFORE_950, \
      "the fp8 types on this chip", \
      "they came with the 950 family; use f16 or bf16, or move the bits as int8") \
    X(UNSIGNED_CAST, "unsigned-cast", BEFORE_950, \
      "a cast between a tile of floats and one of uint16, uint32 or uint64", \
      "cast to int32 or int64 first, as in `x.to(tl.int64).to(tl.float32)`") \
    X(UNSIGNED_ARITHMETIC, "unsigned-arithmetic", BEFORE_950, \
      "`//`, `%`, `tl.max` and `tl.min` on a tile of uint16, uint32 or uint64", \
      "cast it to int32 or int64 first") \
    X(UNSIGNED_ORDER, "unsigned-order", BEFORE_950, \
      "`<`, `tl.argmax` and their kin on a tile of bools, uint16, uint32 or uint64", \
      "cast it to int32 or int64 first") \
    X(SMALL_INTEGER_TO_BF16, "small-integer-to-bf16", BEFORE_950, \
      "a cast of one int8 or int16 to bf16", \
      "cast it to f32 first") \
    X(BOOL_ARITHMETIC, "bool-arithmetic", BEFORE_950, \
      "`+` and `tl.cumsum` on a tile of bools", \
      "cast it first, as in `(x > 0).to(tl.int32)`") \
    X(BOOL_EXTREME, "bool-extreme", ALL_CHIPS, \
      "a maximum or minimum of bools", \
      "cast them to int8 first") \
    X(INTEGER_SORT, "integer-sort", BEFORE_950, \
      "the chip's sort on int32 or int64", \
      "sort `x.to(tl.float32)`, which is exact up to 2**24") \
    X(NARROW_HISTOGRAM, "narrow-histogram", ALL_CHIPS, \
      "a histogram of 8- or 16-bit integers", \
      "cast them to int32 first") \
    X(INTEGER_GATHER, "integer-gather", ALL_CHIPS, \
      "`tl.gather` from a tile of integers other than int8", \
      "gather from `x.to(tl.float32, bitcast=True)`, and cast the result back the same way") \
    X(ATOMIC_TYPE, "atomic-type", BEFORE_950, \
      "an atomic on bools, and `tl.atomic_cas` on uint16, uint32 or uint64", \
      "use a tensor of signed integers") \
    X(FLOAT_BITWISE_ATOMIC, "float-bitwise-atomic", BEFORE_950, \
      "a bitwise atomic on floats", \
      "pass the tensor as integers of the same width, with `view`") \
    X(CAS_BESIDE_DOT, "cas-beside-dot", BEFORE_950, \
      "`tl.atomic_cas` in a kernel that has a dot", \
      "take a lock with `tl.atomic_xchg`, or add up partial results with `tl.atomic_add`") \
    \
    /* Pointers. */ \
    X(POINTER_CHOICE, "pointer-choice", ALL_CHIPS, \
      "a pointer that `tl.where` chooses, or that an `if` takes from different tensors", \
      "load or store in each branch, or choose an offset into one tensor with `tl.where`") \
    X(TWIN_RETURNS, "twin-returns", ALL_CHIPS, \
      "an early `return` after the same ops as the kernel ends with, on another tensor", \
      "write `else` in place of the `return`") \
    X(ADDRESS_FROM_BRANCH, "address-from-branch", ALL_CHIPS, \
      "a pointer or a tile of offsets that an `if` changes", \
      "change a scalar offset in the `if`, and add it to the pointer afterwards") \
    X(ADDRESS_FROM_LOOP, "address-from-loop", ALL_CHIPS, \
      "a tile of pointers or offsets that is used after the `for` that advanced it", \
      "advance a scalar offset in the loop, and build the tile from it") \
    X(MASK_FROM_LOOP, "mask-from-loop", ALL_CHIPS, \
      "a mask that a `for` carries from one trip to the next", \
      "compute the mask in each trip") \
    X(POINTER_CAST, "pointer-cast", ALL_CHIPS, \
      "a cast of a pointer to another type of the same width", \
      "load through the pointer as it is, and use `x.to(dtype, bitcast=True)`") \
    X(POINTER_WIDTH, "pointer-width", ALL_CHIPS, \
      "a cast of a pointer to elements of another width", \
      "pass a view of the tensor in that type, as in `x.view(torch.int64)`") \
    X(POINTER_TILE_OP, "pointer-tile-op", ALL_CHIPS, \
      "a reshape, transpose or join of a tile of pointers, or its cast to or from integers", \
      "do that to the offsets, and add the pointer last") \
    X(OFFSET_PAIRS, "offset-pairs", ALL_CHIPS, \
      "an access to every other element, from a constant offset other than 0 or 1", \
      "pass the offset as an argument that is not `tl.constexpr`") \
    X(BOUNDED_PAIRS, "bounded-pairs", ALL_CHIPS, \
      "stores to the even and the odd elements, under a mask that is not a constant", \
      "store `tl.interleave(even, odd)` once") \
    X(NEGATIVE_STRIDE, "negative-stride", ALL_CHIPS, \
      "a load whose last axis is a range times a negative constant", \
      "subtract the range, as in `x + last - tl.arange(0, n)`") \
    X(ZERO_STRIDE, "zero-stride", ALL_CHIPS, \
      "a block pointer with a constant stride of 0", \
      "leave that axis out, and broadcast what is loaded") \
    X(TILE_AS_OTHER, "tile-as-other", ALL_CHIPS, \
      "a tile as the `other` of a load with a rectangular mask", \
      "load with `other=0`, and choose with `tl.where`") \
    X(MASK_OF_BYTES, "mask-of-bytes", ALL_CHIPS, \
      "a mask of int8, which is also what a load of bools gives", \
      "write `mask != 0`") \
    X(MASK_RANK, "mask-rank", ALL_CHIPS, \
      "a mask that has fewer axes than its pointers", \
      "add the axes, as in `mask[None, :]`") \
    \
    /* Control flow and combining functions. */ \
    X(NOINLINE, "noinline", ALL_CHIPS, \
      "a call of a function that has `noinline=True`", \
      "remove `noinline=True`") \
    X(HELPER_RETURN, "helper-return", ALL_CHIPS, \
      "a helper that returns from inside an `if` that is decided at run time", \
      "assign the result in the branches, and return once at the end") \
    X(DOT_CHAIN_IN_WHILE, "dot-chain-in-while", ALL_CHIPS, \
      "a `while` that replaces one of its variables with the result of a dot", \
      "write a `for`, with a bound on its trips") \
    X(DOT_IN_WHILE, "dot-in-while", ALL_CHIPS, \
      "a `while` that carries a tile into or out of a dot", \
      "write a `for`, with a bound on its trips") \
    X(DOT_UNDER_WHILE, "dot-under-while", ALL_CHIPS, \
      "a dot directly inside a `while`", \
      "write a `for`, with a bound on its trips") \
    X(PRODUCT_IN_CONDITION, "product-in-condition", ALL_CHIPS, \
      "a `while` whose condition reduces a tile that comes from a dot", \
      "write a `for`, with a bound on its trips") \
    X(ATOMIC_IN_CONDITION, "atomic-in-condition", ALL_CHIPS, \
      "an atomic that decides whether a `while` goes on, as in a spin lock", \
      "add up partial results with `tl.atomic_add`, which needs no lock") \
    X(DOT_CHAIN_IN_FOR, "dot-chain-in-for", ALL_CHIPS, \
      "a `for` in which a dot's result is an operand of the next trip's dot, as it is", \
      "unroll the loop with `tl.static_range`") \
    X(PRODUCT_AS_VARIABLE, "product-as-variable", BEFORE_950, \
      "a `for` that replaces one of its variables with the result of a dot", \
      "scale the product, as in `h = tl.dot(a * 2, b) * 0.5`") \
    X(PRODUCT_OVER_TILE, "product-over-tile", BEFORE_950, \
      "a `for` that replaces a variable with the result of a dot, unless it starts from zeros", \
      "scale the product, as in `h = tl.dot(a * 2, b) * 0.5`") \
    X(PRODUCT_ONLY_CARRIED, "product-only-carried", ONLY_950, \
      "a `for` that replaces a variable with a dot's result, and has no other use for it", \
      "scale the product, as in `h = tl.dot(a * 2, b) * 0.5`") \
    X(BITCAST_OPERAND, "bitcast-operand", BEFORE_950, \
      "a bitcast as an operand of a dot", \
      "compute with it first, as in `tl.dot(a * 2, b) * 0.5`") \
    X(DOT_FROM_BRANCH, "dot-from-branch", ALL_CHIPS, \
      "an `if` that gives a variable the result of a dot", \
      "compute the dot outside the `if`, and choose with `tl.where`") \
    X(SLICE_OF_PRODUCT, "slice-of-product", BEFORE_950, \
      "a `tl.where` straight on a dot's result, under `columns >= start` alone", \
      "compare floats, as in `columns.to(tl.float32) >= start`") \
    X(SLICE_OF_ROW, "slice-of-row", BEFORE_950, \
      "a `tl.where` on one row of a matrix, under `columns[None, :] >= start` alone", \
      "compare floats, as in `columns.to(tl.float32) >= start`") \
    X(STORED_SLICE, "stored-slice", ALL_CHIPS, \
      "a store of a `tl.where` straight on a dot's result, under `range < scalar`", \
      "compare floats, as in `columns.to(tl.float32) < n`, or give the store the same mask") \
    X(SLICE_IN_RECURRENCE, "slice-in-recurrence", BEFORE_950, \
      "a `tl.where` straight on a dot's result, from which the next trip's operand is made", \
      "compare floats, as in `columns.to(tl.float32) < n`") \
    X(SLICE_OVER_PRODUCT, "slice-over-product", BEFORE_950, \
      "a `tl.where` in a `for` that keeps a dot's result except under `range >= start` or `==`", \
      "compare floats, as in `columns.to(tl.float32) >= start`") \
    X(SHARED_ACCUMULATOR, "shared-accumulator", BEFORE_950, \
      "a dot that adds to what a loop of dots has summed, if that sum has another use too", \
      "scale the product, as in `total + tl.dot(a * 2, b) * 0.5`") \
    X(SHARED_START, "shared-start", BEFORE_950, \
      "a loop of dots that goes on from a dot's result, if that result has another use too", \
      "start the loop from zeros, and add the two afterwards") \
    X(ADDEND_FROM_OUTSIDE, "addend-from-outside", BEFORE_950, \
      "a dot in a loop that adds, in each trip, to the same result of a dot before the loop", \
      "scale one of them, as in `first + tl.dot(a * 2, b) * 0.5`") \
    X(ACCUMULATOR_AS_OPERAND, "accumulator-as-operand", BEFORE_950, \
      "a sum of dots that starts from zeros, and from which an operand of those dots is made", \
      "load its first value, or scale the product, as in `h += tl.dot(a * 2, b) * 0.5`") \
    X(STORED_CHOICE, "stored-choice", BEFORE_950, \
      "a store of what a scalar condition chooses from a dot's result and another tile", \
      "scale the dot's result, as in `tl.dot(a * 2, b) * 0.5`") \
    X(BRANCH_ON_PRODUCT, "branch-on-product", BEFORE_950, \
      "an `if` in a `for` that changes the result of a dot in only one of its arms", \
      "choose with `tl.where`") \
    X(BRANCH_ON_OUTER_PRODUCT, "branch-on-outer-product", BEFORE_950, \
      "an `if` in a `for` that leaves the result of a dot before the loop as it is in one arm", \
      "scale the product, as in `tl.dot(a * 2, b) * 0.5`") \
    X(MIXED_BRANCH_IN_NEST, "mixed-branch-in-nest", BEFORE_950, \
      "an `if` in two nested loops that adds a dot to one variable, and changes another tile too", \
      "update the other tile outside the `if`, with `tl.where`") \
    X(SUM_IN_TWO_LOOPS, "sum-in-two-loops", BEFORE_950, \
      "a sum of dots that an inner loop adds to, beside another sum, and the outer loop does too", \
      "keep the outer loop's dots in a variable of their own, and add the two at the end") \
    X(TWIN_VARIABLES, "twin-variables", ALL_CHIPS, \
      "two variables of a `for` with a dot that end each trip as the same tile", \
      "use only one of them after the loop") \
    X(SHARED_WITH_ATOMIC, "shared-with-atomic", BEFORE_950, \
      "the result of a dot that goes as it is to an atomic, and has another use too", \
      "give the atomic a scaled result, as in `tl.dot(a * 2, b) * 0.5`") \
    X(ROW_AS_ACCUMULATOR, "row-as-accumulator", BEFORE_950, \
      "a `for` that adds dots to a tile which starts as one row repeated, such as a bias", \
      "start from `tl.zeros`, and add the row after the loop") \
    X(REDUCE_OF_TILES, "reduce-of-tiles", ALL_CHIPS, \
      "a `tl.reduce` of several tiles that is not an argmax or argmin", \
      "reduce each tile by itself") \
    X(REDUCE_BY_CHOICE, "reduce-by-choice", ALL_CHIPS, \
      "a `tl.reduce` of one tile whose function only chooses between its arguments", \
      "use `tl.max` or `tl.min`") \
    X(INTEGER_PRODUCT, "integer-product", ALL_CHIPS, \
      "a `tl.reduce` that multiplies integers", \
      "multiply floats, or take the last element of `tl.cumprod`") \
    \
    /* The source language. These front ends are forks of Triton 3.2. */ \
    X(CHAINED_BOOLEAN, "chained-boolean", ALL_CHIPS, \
      "`and` or `or` with three operands", \
      "add brackets, as in `(a and b) and c`") \
    X(LATER_TRITON, "later-triton", ALL_CHIPS, \
      "language that is newer than Triton 3.2", \
      "write it with what 3.2 has") \
    X(TUPLE_INDEX, "tuple-index", ALL_CHIPS, \
      "an index into a tuple of tensors", \
      "unpack it, as in `a, b = pair`") \
    X(EARLY_LIBDEVICE, "early-libdevice", ALL_CHIPS, \
      "`rint`, `atan2`, `div_rz`, `fmod`, and `tanh` of bf16, from Ascend's libdevice", \
      "write `nearbyint` on f32, `y.atan2(x)`, `/`, `%` or `tl.math.tanh`") \
    X(WIDE_UMULHI, "wide-umulhi", ALL_CHIPS, \
      "`tl.umulhi` of 64 bits", \
      "multiply the halves, as int32") \
    X(SCALAR_DIV_RN, "scalar-div-rn", ALL_CHIPS, \
      "`tl.div_rn` of two scalars", \
      "write `/`") \
    X(DESCRIPTOR_TO_POINTERS, "descriptor-to-pointers", ALL_CHIPS, \
      "a `tl.store` of what a descriptor has loaded, as it is", \
      "store it through a descriptor too, or load it with `tl.make_block_ptr`") \
    X(LATER_LIBDEVICE, "later-libdevice", ALL_CHIPS, \
      "a function that Ascend's libdevice lacks", \
      "build it from `tl.exp`, `tl.log` and the other functions of `tl.math`") \
    X(CUDA_LIBDEVICE, "cuda-libdevice", ALL_CHIPS, \
      "CUDA's libdevice, which triton-ascend does not ship", \
      "import `triton.language.extra.cann.libdevice` (`extra.ascend.libdevice` in 3.2.0)") \
    X(ALLOW_TF32, "allow-tf32", ALL_CHIPS, \
      "`allow_tf32=True`", \
      "leave it out, or for f32 write `input_precision=\"hf32\"`") \
    X(TF32, "tf32", ALL_CHIPS, \
      "`input_precision=\"tf32\"`, and `\"hf32\"` on operands other than f32", \
      "write `\"hf32\"` for f32, and leave it out for other types") \
    X(EMULATED_PRECISION, "emulated-precision", ALL_CHIPS, \
      "`input_precision=\"tf32x3\"` and its kin", \
      "leave it out, which gives `\"ieee\"`") \
    X(ODD_SORT, "odd-sort", ALL_CHIPS, \
      "`tl.sort` or `tl.flip` of a size that is no power of two", \
      "use `sort` or `flip` from `triton.language.extra.cann.extension`") \
    X(OVERFLOW_MODE_IN_TO, "overflow-mode-in-to", ALL_CHIPS, \
      "`overflow_mode` in `x.to`", \
      "write `tl.cast(x, dtype, overflow_mode=...)`") \
    \
    /* Values that differ steadily. Here the description says what a board does. */ \
    X(SUM_OF_BOOLS, "sum-of-bools", ALL_CHIPS, \
      "a sum of bools stays one bit wide, so it is 0 or 1", \
      "cast first, as in `tl.sum((x > 0).to(tl.int32))`") \
    X(SUM_DTYPE, "sum-dtype", ALL_CHIPS, \
      "`tl.sum` ignores `dtype`, or has no such argument, and adds in the type of its input", \
      "cast first, as in `tl.sum(x.to(dtype))`") \
    X(SATURATION, "saturation", ALL_CHIPS, \
      "`x.to` and `tl.cast` ignore `overflow_mode=\"saturate\"`, so values wrap", \
      "use `cast` from `triton.language.extra.cann.extension`") \
    X(REMAINDER_BY_ZERO, "remainder-by-zero", ALL_CHIPS, \
      "`x % 0` is -1", \
      "keep the divisor from 0") \
    X(UNSIGNED_EXTREME, "unsigned-extreme", BEFORE_950, \
      "`tl.maximum` and `tl.minimum` compare tiles of uint16, uint32 and uint64 as signed", \
      "cast to a wider signed type first") \
    X(WIDE_QUOTIENT, "wide-quotient", BEFORE_950, \
      "tiles of int32 are divided in f32, so a quotient may be wrong from 2**24 up", \
      "keep the dividend smaller, divide a scalar, or use int64") \
    X(UNSIGNED_SHIFT, "unsigned-shift", BEFORE_950, \
      "`>>` on a tile of uint16 or uint32 copies the top bit", \
      "clear the copies, as in `(x >> n) & (ALL_ONES >> n)`") \
    X(BYTE_ROUND_TRIP, "byte-round-trip", ALL_CHIPS, \
      "a tile of floats cast to 8 bits and straight back to f32 or bf16 comes back unrounded", \
      "round it with `tl.floor` or `libdevice.trunc`, and clamp it") \
    X(IRREGULAR_LOAD, "irregular-load", BEFORE_950, \
      "this mask is not a rectangle, so the whole tile is read, and masked lanes can fault", \
      "mask with `range < scalar`, where nothing is subtracted from the range, and apply the rest " \
      "with `tl.where`") \
    X(IRREGULAR_STORE, "irregular-store", BEFORE_950, \
      "this mask is not a rectangle, so masked lanes are read and written back, which can fault " \
      "or undo another program's store", \
      "mask with `range < scalar`; or AND the mask with such a bound, and after cann-8.5 pass " \
      "`enable_sync_block_lock=True`") \
    X(FIXPIPE_SLOPE, "fixpipe-slope", ALL_CHIPS, \
      "a fixpipe has no operand for a ReLU's slope, so a board's may not be npud's 0.01 or 0.25", \
      "apply the ReLU after the fixpipe") \
    \
    /* Patterns that have triggered defects on boards. npud does not imitate those. */ \
    X(BARRIER_WITHOUT_CUBE, "barrier-without-cube", ALL_CHIPS, \
      "`sync_block_all(\"all\")` in a kernel without a dot has waited for the cube cores for ever", \
      "write `\"all_vector\"`") \
    X(ATOMIC_ON_ONE_ADDRESS, "atomic-on-one-address", BEFORE_950, \
      "an atomic whose lanes share one address has returned the same old value to several of them", \
      "make one scalar atomic of the lanes' sum, and add `tl.cumsum` to its result") \
    X(HALF_ARGUMENT, "half-argument", ALL_CHIPS, \
      "a scalar argument of type f16 or bf16 has arrived corrupted", \
      "pass it as f32, and cast it in the kernel") \
    X(BOOL_COMPARE, "bool-compare", ALL_CHIPS, \
      "`==` and `!=` between a tile of bools and one bool have given wrong lanes", \
      "write `^`, or cast both to int32") \
    X(SCAN_OF_SPLAT, "scan-of-splat", ALL_CHIPS, \
      "`tl.cumsum` of one broadcast float has given wrong values once it was flipped", \
      "multiply the value by `tl.arange(0, n) + 1`")
/* clang-format on */
