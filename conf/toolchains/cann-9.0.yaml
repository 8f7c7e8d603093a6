# The compiler of CANN 9.0. lib/soc/toolchain.h says what each trait and list means.

name: cann-9.0
back_end: ascendnpu-ir 1.1.0
front_end: triton-ascend 3.2.1

chips: the A2, A3 and 950 families
lacks_chips: [Ascend310B*, Ascend910_9363] # which its --target refuses

# From runs of the back end, and from the source of triton-ascend 3.2.1. This back end is also paired
# with a front end of the 3.5 line, so what only 3.2.1 refuses is doubtful.
constructs:
  refused:
    [f64, fp8, unsigned-cast, unsigned-arithmetic, unsigned-order, small-integer-to-bf16,
     bool-arithmetic, integer-sort, integer-gather, atomic-type, tile-as-other, mask-of-bytes,
     mask-rank, dot-chain-in-while, dot-chain-in-for, reduce-by-choice, cuda-libdevice, allow-tf32,
     emulated-precision, odd-sort, float-bitwise-atomic, cas-beside-dot, bitcast-operand,
     addend-from-outside, stored-slice]
  doubtful:
    [bool-extreme, pointer-choice, mask-from-loop, pointer-cast, pointer-width, pointer-tile-op,
     noinline, helper-return, dot-in-while, reduce-of-tiles, chained-boolean, later-triton,
     later-libdevice, row-as-accumulator, shared-with-atomic, product-in-condition,
     atomic-in-condition, twin-returns, zero-stride, slice-of-product, shared-start,
     shared-accumulator, stored-choice, product-over-tile, branch-on-outer-product, mixed-branch-in-nest]
  differs:
    [sum-of-bools, sum-dtype, saturation, remainder-by-zero, unsigned-extreme, wide-quotient,
     unsigned-shift, irregular-load, irregular-store, fixpipe-slope, byte-round-trip]
  defective:
    [barrier-without-cube, atomic-on-one-address]

traits:
  sorts_on_chip: false
  saturates_casts: false
  retries_overflow: false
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
  reduces_three_axes: false
  counts_rows_by_first_axis: false
  splits_loads: true
  splits_regrouped_loads: false
  splits_masked_selects: false
  links_masked_rows: false
  splits_choices: false
  splits_stores_alone: true
  splits_cautiously: false
  orders_inner_reads: true
  merges_arms_in_loops: false
  checks_strides_in_place: true
  pads_unit_axes: true
  redraws_plan: true
  keeps_transfers_apart: false

defaults:
  limit_auto_multi_buffer_only_for_local_buffer: true
  set_workspace_multibuffer: 2
  tile_mix_cube_loop: 1
  tile_mix_vector_loop: 1
