# The compiler of CANN 9.1. lib/soc/toolchain.h says what each trait and list means.

name: cann-9.1
back_end: ascendnpu-ir 1.2.0
front_end: triton-ascend 3.2.2

chips: the A2, A3 and 950 families
lacks_chips: [Ascend310B*, Ascend910_9363] # which its --target refuses

# From runs of the back end, and from users' reports. The source of triton-ascend 3.2.2 was not
# available, so what 3.2.1 refuses is doubtful, unless the release after it refuses that too.
constructs:
  refused:
    [f64, fp8, unsigned-cast, unsigned-arithmetic, unsigned-order, small-integer-to-bf16,
     bool-arithmetic, integer-sort, mask-rank, dot-chain-in-while, reduce-by-choice, cuda-libdevice,
     emulated-precision, float-bitwise-atomic, cas-beside-dot, shared-accumulator,
     shared-start, addend-from-outside, product-over-tile, product-only-carried, stored-slice]
  doubtful:
    [bool-extreme, integer-gather, atomic-type, pointer-choice, mask-from-loop, pointer-width,
     pointer-tile-op, tile-as-other, mask-of-bytes, noinline, helper-return, dot-in-while,
     reduce-of-tiles, chained-boolean, later-triton, later-libdevice, allow-tf32, odd-sort,
     branch-on-product, row-as-accumulator, shared-with-atomic, twin-returns,
     zero-stride, slice-of-product, slice-of-row, accumulator-as-operand,
     stored-choice, slice-in-recurrence, slice-over-product, branch-on-outer-product,
     mixed-branch-in-nest, sum-in-two-loops, twin-variables]
  differs:
    [sum-of-bools, sum-dtype, saturation, remainder-by-zero, unsigned-extreme, wide-quotient,
     unsigned-shift, irregular-load, irregular-store, fixpipe-slope, byte-round-trip]
  defective:
    [barrier-without-cube, atomic-on-one-address, half-argument, bool-compare, scan-of-splat]

traits:
  sorts_on_chip: false
  saturates_casts: false
  retries_overflow: true
  permutes_accesses: true
  slices_any_box: false
  splits_masks: true
  splits_ranges: true
  widens_compares: false
  selects_scalars: true
  selects_by_bytes: true
  replaces_nans_first: false
  guards_remainder: true
  drops_roundings: false
  exchanges_through_ub: true
  scalar_reduce_has_scratch: false
  reduces_three_axes: true
  counts_rows_by_first_axis: false
  splits_loads: true
  splits_regrouped_loads: true
  splits_masked_selects: true
  links_masked_rows: true
  splits_choices: true
  splits_stores_alone: false
  splits_cautiously: true
  orders_inner_reads: true
  merges_arms_in_loops: false
  checks_strides_in_place: true
  pads_unit_axes: true
  redraws_plan: true
  keeps_transfers_apart: true

defaults: {} # docs/reference/options.md gives this toolchain's
