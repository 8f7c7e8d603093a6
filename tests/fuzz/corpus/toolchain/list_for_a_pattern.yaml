
name: cann-9.1
back_end: ascendnpu-ir 1.2.0
front_end: triton-ascend 3.2.2

chips: the A2, A3 and 950 families
lacks_chips: [[]]

constructs:
  refused:
    [f64, fp8, unsigned-cast, unsigned-arithmetic, unsigned-order, small-integer-to-bf16,
     bool-arithmetic, integer-sort, mask-rank, dot-chain-in-while, reduce-by-choice, cuda-libdevice,
     emulated-precision]
  doubtful:
    [bool-extreme, integer-gather, atomic-type, pointer-choice, mask-from-loop, pointer-width,
     pointer-tile-op, tile-as-other, mask-of-bytes, noinline, helper-return, dot-in-while,
     reduce-of-tiles, chained-boolean, later-triton, later-libdevice, allow-tf32, odd-sort]
  differs:
    [sum-of-bools, sum-dtype, saturation, remainder-by-zero, unsigned-extreme, wide-quotient,
     unsigned-shift, irregular-load, irregular-store, fixpipe-slope]
  defective:
    [barrier-without-cube, atomic-on-one-address, half-argument, bool-compare, scan-of-splat]

traits:
  sorts_on_chip: false
  saturates_casts: false
  retries_overflow: true
  permutes_accesses: true
  slices_any_box: false
  splits_masks: true
  widens_compares: false
  selects_scalars: true
  replaces_nans_first: false
  guards_remainder: true
  drops_roundings: false
  exchanges_through_ub: true
  scalar_reduce_has_scratch: false
  splits_loads: true
  splits_masked_selects: true
  splits_cautiously: true
  merges_arms_in_loops: false
  redraws_plan: true
  checks_strides_in_place: true
  keeps_transfers_apart: true

defaults: {}
