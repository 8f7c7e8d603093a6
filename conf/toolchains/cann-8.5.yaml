# The compiler of CANN 8.5. lib/soc/toolchain.h says what each trait and list means.

name: cann-8.5
back_end: ascendnpu-ir 1.0.0
front_end: triton-ascend 3.2.0

chips: the A2 and A3 families and Ascend910_95xx
lacks_chips: [Ascend310B*, Ascend910_9363, Ascend950*] # which its --target refuses

# From runs of this front end and back end; see tests/refusals.
constructs:
  refused:
    [f64, fp8, unsigned-cast, unsigned-arithmetic, small-integer-to-bf16, bool-arithmetic,
     bool-extreme, integer-sort, narrow-histogram, integer-gather, atomic-type,
     float-bitwise-atomic, pointer-choice, address-from-branch, mask-from-loop, pointer-cast,
     pointer-width, pointer-tile-op, tile-as-other, mask-of-bytes, mask-rank, noinline,
     helper-return, dot-chain-in-while, dot-under-while, dot-chain-in-for, reduce-of-tiles,
     reduce-by-choice, integer-product, chained-boolean, later-triton, tuple-index, later-libdevice,
     cuda-libdevice, early-libdevice, allow-tf32, tf32, emulated-precision, overflow-mode-in-to,
     wide-umulhi, scalar-div-rn, descriptor-to-pointers, negative-stride, zero-stride,
     bitcast-operand, bounded-pairs, shared-start, addend-from-outside,
     product-as-variable, stored-slice]
  doubtful:
    [unsigned-order, cas-beside-dot, address-from-loop, offset-pairs, dot-in-while, dot-from-branch,
     row-as-accumulator, twin-returns, product-in-condition, stored-choice,
     slice-in-recurrence, slice-over-product, mixed-branch-in-nest]
  differs:
    [sum-of-bools, sum-dtype, remainder-by-zero, unsigned-extreme, wide-quotient, unsigned-shift,
     irregular-load, irregular-store, fixpipe-slope, byte-round-trip]
  defective:
    [barrier-without-cube, atomic-on-one-address]

traits:
  sorts_on_chip: true
  saturates_casts: true
  retries_overflow: false
  permutes_accesses: false
  slices_any_box: true
  splits_masks: false
  splits_ranges: false
  widens_compares: true
  selects_scalars: false
  selects_by_bytes: false
  replaces_nans_first: true
  guards_remainder: false
  drops_roundings: true
  exchanges_through_ub: false
  scalar_reduce_has_scratch: true
  reduces_three_axes: false
  counts_rows_by_first_axis: true
  splits_loads: false
  splits_regrouped_loads: false
  splits_masked_selects: false
  links_masked_rows: false
  splits_choices: false
  splits_stores_alone: false
  splits_cautiously: false
  orders_inner_reads: false
  merges_arms_in_loops: true
  checks_strides_in_place: false
  pads_unit_axes: false
  redraws_plan: false
  keeps_transfers_apart: false

defaults:
  limit_auto_multi_buffer_only_for_local_buffer: true
  set_workspace_multibuffer: 2
  tile_mix_cube_loop: 1
  tile_mix_vector_loop: 1
  enable_select_analysis: false
