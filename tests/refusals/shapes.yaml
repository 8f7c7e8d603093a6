# Each body has the f32 pointers x, y and out, the i32 pointer flags, the integer n, a row of 64
# offsets i, and a 16x16 tile of offsets square. The helpers are in shapes.py.

# Returns and calls.
early_return: |
  if n < 3: return
  tl.store(out, 1.0)
two_early_returns: |
  if n < 3: return
  if tl.load(flags) < 3: return
  tl.store(out, 1.0)
nested_early_return: |
  if n < 3:
    tl.store(y, 1.0)
    if tl.load(flags) < 2: return
  tl.store(out, 1.0)
store_then_return: |
  if n < 3:
    tl.store(y, 1.0)
    return
  tl.store(out, 1.0)
return_in_else: |
  if n < 3:
    v = tl.load(x + i)
  else:
    return
  tl.store(out + i, v)
return_then_dot: |
  if n < 3: return
  a = tl.load(x + square); b = tl.load(y + square)
  tl.store(out + square, tl.dot(a, b))
return_then_loop: |
  if n < 3: return
  for t in range(n): tl.store(out + t * 64 + i, 1.0)
pointer_across_return: |
  p = x + n
  if n < 3: return
  tl.store(out + i, tl.load(p + i))
tile_of_pointers_across_return: |
  p = x + i
  if n < 3: return
  tl.store(out + i, tl.load(p))
pointer_chosen_with_return: |
  p = x
  if n < 3:
    if n < 2: return
    p = x + 64
  tl.store(out + i, tl.load(p + i))
helper_returns_from_branch: |
  tl.store(out, first_or_second(x, y, n))
helper_returns_from_both_branches: |
  tl.store(out + i, row_of_either(x, y, n))
helper_returns_tiles: |
  tl.store(out + i, scaled_by_branch(tl.load(x + i), n))
helper_returns_tiles_in_loop: |
  for t in range(n): tl.store(out + i, scaled_by_branch(tl.load(x + i), t))
helper_returns_in_loop: |
  for t in range(n): tl.store(out + t, first_or_second(x, y, t))
helper_returns_in_if: |
  if tl.load(flags) > 0: tl.store(out, first_or_second(x, y, n))
helper_returns_nothing: |
  store_unless_late(out, n)
helper_returns_nothing_in_loop: |
  for t in range(n): store_unless_late(out, t)
helper_returns_pointer: |
  p = pointer_to_row(x, n)
  tl.store(out + i, tl.load(p + i))
noinline_with_pointer: |
  called_with_pointer(out, n)
noinline_with_number: |
  tl.store(flags, called_with_number(n))

# Pointers that control flow chooses.
pointer_by_if: |
  if n < 3: p = x
  else: p = y
  tl.store(out + i, tl.load(p + i))
pointer_by_if_same_base: |
  if n < 3: p = x + 64
  else: p = x + n
  tl.store(out + i, tl.load(p + i))
pointer_advanced_in_if: |
  p = x
  if n < 3: p += 64
  tl.store(out + i, tl.load(p + i))
pointer_by_if_with_store: |
  if n < 3:
    tl.store(flags, 1); p = x
  else: p = y
  tl.store(out + i, tl.load(p + i))
pointer_by_if_with_load: |
  p = x
  if n < 3: p += tl.load(flags)
  tl.store(out + i, tl.load(p + i))
pointer_by_conditional: |
  p = x if n < 3 else y
  tl.store(out + i, tl.load(p + i))
pointer_by_where: |
  p = tl.where(n < 3, x, y)
  tl.store(out + i, tl.load(p + i))
pointer_by_where_same_base: |
  p = tl.where(n < 3, x + 1, x + n)
  tl.store(out + i, tl.load(p + i))
scalar_load_by_if: |
  if n < 3: p = x
  else: p = y
  tl.store(out, tl.load(p))
store_pointer_by_if: |
  if n < 3: p = out
  else: p = y
  tl.store(p + i, 1.0)
tile_of_pointers_by_if: |
  if n < 3: p = x + i
  else: p = y + i
  tl.store(out + i, tl.load(p))
tile_of_pointers_by_if_same_base: |
  if n < 3: p = x + i
  else: p = x + 2 * i
  tl.store(out + i, tl.load(p))
tile_of_pointers_advanced_in_if: |
  p = x + i
  if n < 3: p += 64
  tl.store(out + i, tl.load(p))
tile_of_pointers_by_where: |
  tl.store(out + i, tl.load(tl.where(i < n, x + i, y + i)))
tile_of_pointers_by_where_same_base: |
  tl.store(out + i, tl.load(tl.where(i < n, x + i, x + 2 * i)))
offsets_by_if: |
  if n < 3: j = i
  else: j = 2 * i
  tl.store(out + i, tl.load(x + j))
loaded_offsets_by_if: |
  if n < 3: j = i
  else: j = tl.load(flags + i)
  tl.store(out + i, tl.load(x + j))
scalar_offset_by_if: |
  if n < 3: j = n
  else: j = tl.load(flags)
  tl.store(out + i, tl.load(x + j + i))
mask_by_if: |
  if n < 3: m = i < n
  else: m = i < 2 * n
  tl.store(out + i, 1.0, m)
block_pointer_by_if: |
  if n < 3: p = tl.make_block_ptr(x, (n, n), (n, 1), (0, 0), (16, 16), (1, 0))
  else: p = tl.make_block_ptr(y, (n, n), (n, 1), (0, 0), (16, 16), (1, 0))
  tl.store(out + square, tl.load(p))
block_pointer_advanced_in_if: |
  p = tl.make_block_ptr(x, (n, n), (n, 1), (0, 0), (16, 16), (1, 0))
  if n < 3: p = tl.advance(p, (16, 0))
  tl.store(out + square, tl.load(p))

# Pointers in loops.
pointer_advanced_in_for: |
  p = x
  for t in range(n):
    tl.store(out + i, tl.load(p + i)); p += 64
pointer_used_after_for: |
  p = x
  for t in range(n): p += 64
  tl.store(out + i, tl.load(p + i))
pointer_advanced_in_while: |
  p = x; t = 0
  while t < n:
    tl.store(out + i, tl.load(p + i)); p += 64; t += 1
pointer_advanced_in_if_in_for: |
  p = x
  for t in range(n):
    tl.store(out + i, tl.load(p + i))
    if t > 2: p += 64
pointers_swapped_in_for: |
  p = x; q = y
  for t in range(n):
    tl.store(q + i, tl.load(p + i)); p, q = q, p
pointer_replaced_in_for: |
  p = x
  for t in range(n):
    tl.store(out + i, tl.load(p + i)); p = y + t
tile_of_pointers_in_for: |
  p = x + i
  for t in range(n):
    tl.store(out + i, tl.load(p)); p += 64
tile_of_pointers_after_for: |
  p = x + i
  for t in range(n): p += 64
  tl.store(out + i, tl.load(p))
tile_of_pointers_in_next_for: |
  p = x + i
  for t in range(n):
    tl.store(out + i, tl.load(p)); p += 64
  for t in range(n):
    tl.store(y + i, tl.load(p)); p += 64
tile_of_pointers_in_and_after_for: |
  p = x + i
  for t in range(n):
    tl.store(out + i, tl.load(p)); p += 64
  tl.store(y + i, tl.load(p))
offsets_after_for: |
  j = i
  for t in range(n):
    tl.store(out + j, 1.0); j += 64
  tl.store(y + j, 2.0)
tile_of_pointers_in_two_fors: |
  p = x + i
  for t in range(n):
    for u in range(n):
      tl.store(out + i, tl.load(p)); p += 64
tile_of_pointers_in_while: |
  p = x + i; t = 0
  while t < n:
    tl.store(out + i, tl.load(p)); p += 64; t += 1
tile_of_pointers_in_if_in_for: |
  p = x + i
  for t in range(n):
    tl.store(out + i, tl.load(p))
    if t > 2: p += 64
tile_of_pointers_by_loaded_steps: |
  p = x + i
  for t in range(n):
    tl.store(out + i, tl.load(p)); p += tl.load(flags + i)
block_pointer_in_for: |
  p = tl.make_block_ptr(x, (n, n), (n, 1), (0, 0), (16, 16), (1, 0))
  for t in range(n):
    tl.store(out + square, tl.load(p)); p = tl.advance(p, (16, 0))
block_pointer_after_for: |
  p = tl.make_block_ptr(x, (n, n), (n, 1), (0, 0), (16, 16), (1, 0))
  for t in range(n): p = tl.advance(p, (16, 0))
  tl.store(out + square, tl.load(p))
block_pointer_in_while: |
  p = tl.make_block_ptr(x, (n, n), (n, 1), (0, 0), (16, 16), (1, 0)); t = 0
  while t < n:
    tl.store(out + square, tl.load(p)); p = tl.advance(p, (16, 0)); t += 1
block_pointer_in_two_fors: |
  p = tl.make_block_ptr(x, (n, n), (n, 1), (0, 0), (16, 16), (1, 0))
  for t in range(n):
    for u in range(n):
      tl.store(out + square, tl.load(p)); p = tl.advance(p, (16, 0))
block_pointer_by_columns: |
  tl.store(out + square, tl.load(tl.make_block_ptr(x, (n, n), (1, n), (0, 0), (16, 16), (0, 1))))

# Pointers as data.
pointer_to_wider_type: |
  tl.store(out, tl.load((x + n).to(tl.pointer_type(tl.int64))).to(tl.float32))
pointer_to_narrower_type: |
  tl.store(out + i, tl.load((x + n).to(tl.pointer_type(tl.int8)) + i).to(tl.float32))
argument_to_narrower_type: |
  tl.store(out + i, tl.load(x.to(tl.pointer_type(tl.int8)) + i).to(tl.float32))
argument_to_wider_type: |
  tl.store(out, tl.load(x.to(tl.pointer_type(tl.int64))).to(tl.float32))
pointer_to_same_width: |
  tl.store(flags + i, tl.load((x + n).to(tl.pointer_type(tl.int32)) + i))
argument_to_same_width: |
  tl.store(flags + i, tl.load(x.to(tl.pointer_type(tl.int32)) + i))
tile_of_pointers_to_same_width: |
  tl.store(flags + i, tl.load((x + i).to(tl.pointer_type(tl.int32))))
tile_of_pointers_to_narrower_type: |
  tl.store(flags + i, tl.load((x + i).to(tl.pointer_type(tl.int8))).to(tl.int32))
store_to_narrower_type: |
  tl.store((out + n).to(tl.pointer_type(tl.int8)) + i, 1)
pointer_from_integer: |
  p = tl.load(flags).to(tl.int64).to(tl.pointer_type(tl.float32))
  tl.store(out + i, tl.load(p + i))
scalar_load_from_integer: |
  tl.store(out, tl.load(tl.load(flags).to(tl.int64).to(tl.pointer_type(tl.float32))))
store_to_integer: |
  tl.store(tl.load(flags).to(tl.int64).to(tl.pointer_type(tl.float32)) + i, 1.0)
tile_of_pointers_from_integers: |
  tl.store(out + i, tl.load(tl.load(flags + i).to(tl.int64).to(tl.pointer_type(tl.float32))))
pointer_to_integer: |
  tl.store(flags, x.to(tl.int64).to(tl.int32))
advanced_pointer_to_integer: |
  tl.store(flags, (x + n).to(tl.int64).to(tl.int32))
tile_of_pointers_to_integers: |
  tl.store(flags + i, (x + i).to(tl.int64).to(tl.int32))
pointer_through_integer: |
  p = (x.to(tl.int64) + 4 * n).to(tl.pointer_type(tl.float32))
  tl.store(out + i, tl.load(p + i))
pointers_reshaped: |
  tl.store(out + square, tl.load(tl.reshape(x + tl.arange(0, 256), (16, 16))))
pointers_transposed: |
  tl.store(out + square, tl.load(tl.trans(x + square)))
pointers_expanded: |
  tl.store(out + square, tl.load((x + 16 * tl.arange(0, 16))[:, None] + tl.arange(0, 16)[None, :]))
pointers_joined: |
  tl.store(out + i, tl.sum(tl.load(tl.join(x + i, x + 64 + i)), 1))
pointer_broadcast: |
  tl.store(out + i, tl.load(x + 0 * i))
store_to_one_address: |
  tl.store(out + 0 * i, tl.load(x + i))
offsets_reshaped: |
  tl.store(out + square, tl.load(x + tl.reshape(tl.arange(0, 256), (16, 16))))
offsets_transposed: |
  tl.store(out + square, tl.load(x + tl.trans(square)))
offsets_reversed: |
  tl.store(out + i, tl.load(x + 63 - i))
offsets_negative_stride: |
  tl.store(out + i, tl.load(x + n + i * -1))
offsets_modulo: |
  tl.store(out + i, tl.load(x + i % n))
offsets_divided: |
  tl.store(out + i, tl.load(x + i // 4 * n + i % 4))
offsets_by_where: |
  tl.store(out + i, tl.load(x + tl.where(i < n, i, 0)))
offsets_of_bytes: |
  tl.store(out + i, tl.load(x + tl.load(flags + i).to(tl.int8)))
offsets_from_floats: |
  tl.store(out + i, tl.load(x + tl.load(y + i).to(tl.int32)))
offsets_from_cumsum: |
  tl.store(out + tl.cumsum(tl.load(flags + i), 0), 1.0)
offsets_squared: |
  tl.store(out + i, tl.load(x + i * i))
scalar_mask: |
  tl.store(out + i, tl.load(x + i, n > 3, other=1.0), n > 4)
scalar_access_masked: |
  tl.store(out, tl.load(x, n > 3, other=1.0), n > 4)
other_is_a_tile: |
  tl.store(out + i, tl.load(x + i, i < n, other=tl.load(y + i)))
other_is_a_tile_of_discrete_mask: |
  tl.store(out + i, tl.load(x + i, tl.load(flags + i) > 0, other=tl.load(y + i)))
other_is_a_scalar: |
  tl.store(out + i, tl.load(x + i, i < n, other=tl.load(y)))
mask_of_loaded_bools: |
  tl.store(out + i, tl.load(x + i, tl.load(flags.to(tl.pointer_type(tl.int1)) + i)))
mask_by_difference: |
  j = i - n
  tl.store(out + i, tl.load(x + j, j >= 0))
mask_of_bytes: |
  tl.store(out + i, tl.load(x + i, tl.load(flags + i).to(tl.int8)))
mask_of_lower_rank: |
  tl.store(out + square, tl.load(x + square, tl.arange(0, 16) < n))
store_mask_of_lower_rank: |
  tl.store(out + square, 1.0, tl.arange(0, 16) < n)
atomic_to_one_address: |
  tl.store(flags + 1 + i, tl.atomic_add(flags + 0 * i, 1))
atomic_discrete: |
  tl.atomic_add(out + tl.load(flags + i), 1.0, i < n)
atomic_discrete_mask: |
  tl.atomic_add(out + i, 1.0, tl.load(flags + i) > 0)
atomic_masked_used: |
  tl.store(y + i, tl.atomic_add(out + i, 1.0, i < n))
volatile_load: |
  while tl.load(flags, volatile=True) == 0: pass
spin_lock: |
  while tl.atomic_cas(flags, 0, 1) == 1: pass
  tl.store(out, 1.0)
  tl.atomic_xchg(flags, 0)

# Loops and dots.
while_with_tile: |
  a = tl.load(x + i)
  while tl.max(a) < 20.0: a = a * 2
  tl.store(out + i, a)
while_in_for: |
  for t in range(n):
    u = t
    while u < n:
      tl.store(out + u * 64 + i, 1.0); u += 2
for_backwards: |
  for t in range(n, 0, -1): tl.store(out + t * 64 + i, 1.0)
for_with_i64: |
  for t in range(n.to(tl.int64)): tl.store(out + t * 64 + i, 1.0)
for_with_loaded_step: |
  for t in range(0, n, tl.load(flags)): tl.store(out + t * 64 + i, 1.0)
for_unrolled: |
  for t in tl.range(0, n, loop_unroll_factor=2): tl.store(out + t * 64 + i, 1.0)
for_carries_mask: |
  m = i < n
  for t in range(n):
    tl.store(out + i, 1.0, m); m = m & (i > t)
bitcast_into_dot: |
  a = tl.load(flags + square).to(tl.float32, bitcast=True)
  tl.store(out + square, tl.dot(a, tl.load(y + square)))
scaled_bitcast_into_dot: |
  a = tl.load(flags + square).to(tl.float32, bitcast=True)
  tl.store(out + square, tl.dot(a * 2, tl.load(y + square)) * 0.5)
dot_in_while: |
  a = tl.load(x + square); b = tl.load(y + square)
  while tl.max(a) < 20.0: a = tl.dot(a, b)
  tl.store(out + square, a)
dot_in_counted_while: |
  c = tl.zeros((16, 16), tl.float32); t = 0
  while t < n:
    c += tl.dot(tl.load(x + t + square), tl.load(y + square)); t += 256
  tl.store(out + square, c)
dot_stored_in_while: |
  t = 0
  while t < n:
    tl.store(out + t + square, tl.dot(tl.load(x + t + square), tl.load(y + square))); t += 256
dot_and_vector_in_while: |
  t = 0
  while t < n:
    tl.store(out + t + square, tl.exp(tl.dot(tl.load(x + t + square), tl.load(y + square)))); t += 256
dot_chain_in_counted_while: |
  a = tl.load(x + square); b = tl.load(y + square); t = 0
  while t < n:
    a = tl.dot(a, b); t += 1
  tl.store(out + square, a)
dot_of_carried_in_while: |
  a = tl.load(x + square); b = tl.load(y + square); t = 0
  while t < n:
    tl.store(out + t + square, tl.dot(a, b)); a = a * 2; t += 256
dot_of_carried_right_in_while: |
  a = tl.load(x + square); b = tl.load(y + square); t = 0
  while t < n:
    b = tl.dot(a, b); t += 1
  tl.store(out + square, b)
dot_chain_through_vector_in_while: |
  a = tl.load(x + square); b = tl.load(y + square); t = 0
  while t < n:
    a = tl.exp(tl.dot(a * 2, b)); t += 1
  tl.store(out + square, a)
dot_chain_scaled_in_while: |
  a = tl.load(x + square); b = tl.load(y + square); t = 0
  while t < n:
    a = tl.dot(a * 2, b); t += 1
  tl.store(out + square, a)
dot_replaces_carried_in_while: |
  a = tl.load(x + square); b = tl.load(y + square); c = a; t = 0
  while t < n:
    c = tl.dot(tl.load(x + t + square), b); t += 1
  tl.store(out + square, c)
dot_into_scaled_sum_in_while: |
  c = tl.zeros((16, 16), tl.float32); t = 0
  while t < n:
    c = tl.dot(tl.load(x + t + square), tl.load(y + square), c * 0.5); t += 256
  tl.store(out + square, c)
dot_into_sum_then_vector_in_while: |
  c = tl.zeros((16, 16), tl.float32); t = 0
  while t < n:
    c += tl.dot(tl.exp(tl.load(x + t + square)), tl.load(y + square)); t += 256
  tl.store(out + square, c * 2)
dot_of_scaled_carried_in_while: |
  a = tl.load(x + square); b = tl.load(y + square); t = 0
  while t < n:
    a = a * 2; tl.store(out + t + square, tl.dot(a, b)); t += 256
dot_in_for_in_while: |
  t = 0
  while t < n:
    c = tl.zeros((16, 16), tl.float32)
    for u in range(n): c += tl.dot(tl.load(x + u + square), tl.load(y + square))
    tl.store(out + t + square, c); t += 256
dot_after_while: |
  a = tl.load(x + square); b = tl.load(y + square)
  while tl.max(a) < 20.0: a = a * 2
  tl.store(out + square, tl.dot(a, b))
dot_before_while: |
  a = tl.load(x + square); b = tl.load(y + square); a = tl.dot(a, b)
  while tl.max(a) < 20.0: a = a * 2
  tl.store(out + square, a)
dot_chain_in_for: |
  a = tl.load(x + square); b = tl.load(y + square)
  for t in range(n): a = tl.dot(a, b)
  tl.store(out + square, a)
dot_in_if: |
  a = tl.load(x + square); b = tl.load(y + square)
  if n < 3: a = tl.dot(a, b)
  tl.store(out + square, a)
dot_in_both_branches: |
  a = tl.load(x + square); b = tl.load(y + square)
  if n < 3: c = tl.dot(a, b)
  else: c = tl.dot(b, a)
  tl.store(out + square, c)
dot_in_if_in_for: |
  a = tl.load(x + square); b = tl.load(y + square); c = tl.zeros((16, 16), tl.float32)
  for t in range(n):
    if t > 2: c += tl.dot(a, tl.load(y + t + square))
  tl.store(out + square, c)
dot_of_operand_by_if: |
  a = tl.load(x + square); b = tl.load(y + square)
  if n < 3: a = tl.load(y + n + square)
  tl.store(out + square, tl.dot(a, b))
dot_of_constants: |
  tl.store(out + square, tl.dot(tl.full((16, 16), 2.0, tl.float32), tl.load(x + square)))
dot_of_discrete_load: |
  tl.store(out + square, tl.dot(tl.load(x + tl.load(flags + square)), tl.load(y + square)))
dot_into_atomic: |
  a = tl.load(x + square); b = tl.load(y + square)
  tl.atomic_add(out + square, tl.dot(a, b))
dot_into_branch: |
  a = tl.load(x + square); b = tl.load(y + square)
  if tl.sum(tl.dot(a, b)) > 0: tl.store(out, 1.0)
dot_batched: |
  j = tl.arange(0, 2)[:, None, None] * 256 + square[None, :, :]
  tl.store(out + j, tl.dot(tl.load(x + j), tl.load(y + j)))
dot_of_one_row: |
  r = tl.arange(0, 16)[None, :]
  tl.store(out + r, tl.dot(tl.load(x + r), tl.load(y + square)))
dot_allow_tf32: |
  a = tl.load(x + square); b = tl.load(y + square)
  tl.store(out + square, tl.dot(a, b, allow_tf32=True))
dot_forbid_tf32: |
  a = tl.load(x + square); b = tl.load(y + square)
  tl.store(out + square, tl.dot(a, b, allow_tf32=False))
dot_tf32: |
  a = tl.load(x + square); b = tl.load(y + square)
  tl.store(out + square, tl.dot(a, b, input_precision='tf32'))
dot_tf32x3: |
  a = tl.load(x + square); b = tl.load(y + square)
  tl.store(out + square, tl.dot(a, b, input_precision='tf32x3'))

# Reductions and scans.
reduce_two_tiles: |
  a, b = tl.reduce((tl.load(x + i), tl.load(y + i)), 0, linear_step)
  tl.store(out, a + b)
reduce_two_sums: |
  a, b = tl.reduce((tl.load(x + i), tl.load(y + i)), 0, two_sums)
  tl.store(out, a + b)
reduce_three_sums: |
  v = tl.load(x + i); a, b, c = tl.reduce((v, v * v, tl.load(y + i)), 0, three_sums)
  tl.store(out, a + b * c)
reduce_two_squares: |
  a = tl.load(x + square); b = tl.load(y + square)
  a, b = tl.reduce((a, b), 1, linear_step)
  tl.store(out + tl.arange(0, 16), a + b)
reduce_with_where: |
  tl.store(out, tl.reduce(tl.load(x + i), 0, larger_by_where))
scan_two_tiles: |
  a, b = tl.associative_scan((tl.load(x + i), tl.load(y + i)), 0, linear_step)
  tl.store(out + i, b)
scan_two_tiles_reversed: |
  a, b = tl.associative_scan((tl.load(x + i), tl.load(y + i)), 0, linear_step, reverse=True)
  tl.store(out + i, b)
scan_two_squares: |
  a = tl.load(x + square); b = tl.load(y + square)
  a, b = tl.associative_scan((a, b), 1, linear_step)
  tl.store(out + square, b)
reduce_with_if: |
  tl.store(out, tl.reduce(tl.load(x + i), 0, larger_by_if))
reduce_without_op: |
  tl.store(out, tl.reduce(tl.load(x + i), 0, second))
scan_without_op: |
  tl.store(out + i, tl.associative_scan(tl.load(x + i), 0, second))
sum_of_comparison: |
  tl.store(flags, tl.sum(tl.load(x + i) > 0).to(tl.int32))
max_of_comparison: |
  tl.store(flags, tl.max(tl.load(x + i) > 0).to(tl.int32))
cumsum_of_comparison: |
  tl.store(flags + i, tl.cumsum(tl.load(x + i) > 0, 0).to(tl.int32))
argmax_of_comparison: |
  tl.store(flags, tl.argmax(tl.load(x + i) > 0, 0))
add_comparisons: |
  tl.store(flags + i, ((tl.load(x + i) > 0) + (tl.load(y + i) > 0)).to(tl.int32))
multiply_comparisons: |
  tl.store(flags + i, ((tl.load(x + i) > 0) * (tl.load(y + i) > 0)).to(tl.int32))
compare_comparisons: |
  tl.store(flags + i, ((tl.load(x + i) > 0) != (tl.load(y + i) > 0)).to(tl.int32))
maximum_of_comparisons: |
  tl.store(flags + i, tl.maximum(tl.load(x + i) > 0, tl.load(y + i) > 0).to(tl.int32))
transpose_comparison: |
  tl.store(out + square, tl.where(tl.trans(tl.load(x + square) > 0), 1.0, 2.0))
argmax_any_tie: |
  tl.store(flags, tl.argmax(tl.load(x + i), 0, tie_break_left=False))
sort_odd_size: |
  j = tl.arange(0, 24)
  tl.store(out + j, tl.sort(tl.load(x + j)))
flip_odd_size: |
  j = tl.arange(0, 24)
  tl.store(out + j, tl.flip(tl.load(x + j), 0))
topk: |
  tl.store(out + tl.arange(0, 4), tl.topk(tl.load(x + i), 4))
random_numbers: |
  tl.store(flags + i, tl.randint(n, i, 1))
round_toward_zero: |
  tl.store(out + i, tl.load(x + i).to(tl.float16, fp_downcast_rounding='rtz').to(tl.float32))
assertion: |
  tl.device_assert(tl.load(x + i) > 0, 'positive')
assumption: |
  tl.assume(n > 0)
  tl.store(out + n, 1.0)
rank_six: |
  a = tl.reshape(tl.load(x + i), (2, 2, 2, 2, 2, 2))
  tl.store(out + i, tl.reshape(tl.permute(a, (5, 4, 3, 2, 1, 0)), (64,)))
rank_nine: |
  j = tl.arange(0, 512); a = tl.reshape(tl.load(x + j), (2, 2, 2, 2, 2, 2, 2, 2, 2))
  tl.store(out + j, tl.reshape(a + tl.sum(a, 4, keep_dims=True), (512,)))

# The language of later Tritons, and npud's own.
three_operands_of_and: |
  if n < 9 and n < 8 and n > 2: tl.store(out, 1.0)
three_operands_in_brackets: |
  if (n < 9 and n < 8) and n > 2: tl.store(out, 1.0)
three_constants_of_or: |
  if False or False or True: tl.store(out, 1.0)
tuple_from_helper: |
  pair = sum_and_difference(n, 3)
  tl.store(flags, pair[0] * pair[1])
tuple_to_helper: |
  tl.store(flags, sum_of_pair((n, n + 1)))
tuple_in_variable: |
  pair = (n, n + 1)
  tl.store(flags, pair[0] * pair[1])
tuple_in_loop: |
  pair = (n, n + 1)
  for t in range(n): pair = (pair[1], pair[0] + t)
  tl.store(flags, pair[0])
starred_arguments: |
  a, b = sum_and_difference(*(n, n + 1))
  tl.store(flags, a * b)
list_comprehension: |
  parts = [n + k for k in (1, 2)]
  tl.store(flags, parts[0] * parts[1])
sum_with_dtype: |
  tl.store(out, tl.sum(tl.load(x + i), 0, dtype=tl.float32))
cumsum_with_dtype: |
  tl.store(out + i, tl.cumsum(tl.load(x + i), 0, dtype=tl.float32))
range_flattened: |
  for t in tl.range(0, n, flatten=True): tl.store(out + t, 1.0)
range_with_stages: |
  for t in tl.range(0, n, num_stages=2): tl.store(out + t, 1.0)
histogram_masked: |
  tl.store(flags + i, tl.histogram(tl.load(flags + i), 64, mask=i < n))
softmax_along_axis: |
  tl.store(out + square, tl.softmax(tl.load(x + square), dim=1, keep_dims=True))
reduce_or: |
  tl.store(flags, tl.reduce_or(tl.load(flags + i), 0))
item: |
  tl.store(out, tl.load(x + tl.arange(0, 1)).item())
transpose_by_default: |
  tl.store(out + square, tl.load(x + square).T)
saturating_to: |
  tl.store(flags + i, tl.load(flags + i).to(tl.int8, overflow_mode='saturate').to(tl.int32))
number_for_a_float: |
  tl.store(out + i, libdevice.pow(tl.load(x + i), 2.0))
integer_power: |
  tl.store(out + i, libdevice.pow(tl.load(x + i), tl.load(flags + i)))
builtin_max: |
  tl.store(flags, max(n, 3) + min(n, 5))
descriptor: |
  d = tl.make_tensor_descriptor(x, [n, 16], [16, 1], [16, 16])
  tl.store(out + square, d.load([0, 0]))
block_with_zero_stride: |
  tl.store(out + square, tl.load(tl.make_block_ptr(x, (16, 16), (0, 1), (0, 0), (16, 16), (1, 0))))

# Pairs, slices, and products with several uses. Each "cured" shape follows the refusal's advice.
pairs_from_an_offset: |
  tl.store(out + i, tl.load(x + n + 64 + 2 * i))
pairs_under_a_bound: |
  tl.store(out + 2 * i, tl.load(x + i), i < n); tl.store(out + 2 * i + 1, tl.load(y + i), i < n)
pairs_under_a_constant: |
  tl.store(out + 2 * i, tl.load(x + i), i < 9); tl.store(out + 2 * i + 1, tl.load(y + i), i < 9)
pairs_cured: |
  both = tl.arange(0, 128)
  tl.store(out + both, tl.interleave(tl.load(x + i), tl.load(y + i)), both < 2 * n)
slice_of_product: |
  c = tl.dot(tl.load(x + square), tl.load(y + square))
  tl.store(out + square, tl.exp(tl.where(tl.arange(0, 16)[None, :] >= n, c, 0.0)))
slice_of_product_cured: |
  c = tl.dot(tl.load(x + square), tl.load(y + square))
  tl.store(out + square, tl.exp(tl.where(tl.arange(0, 16).to(tl.float32)[None, :] >= n, c, 0.0)))
slice_of_row: |
  term = tl.where(tl.arange(0, 16)[None, :] >= n, 0.0, -1e9)
  tl.store(out + square, tl.load(x + square) + term)
slice_of_row_cured: |
  term = tl.where(tl.arange(0, 16).to(tl.float32)[None, :] >= n, 0.0, -1e9)
  tl.store(out + square, tl.load(x + square) + term)
shared_accumulator: |
  b = tl.load(y + square); c = tl.zeros((16, 16), tl.float32)
  for t in range(n): c += tl.dot(tl.load(x + t + square), b)
  tl.store(out + square, c); tl.store(out + n + square, c + tl.dot(tl.load(x + square), b))
shared_accumulator_cured: |
  b = tl.load(y + square); c = tl.zeros((16, 16), tl.float32)
  for t in range(n): c += tl.dot(tl.load(x + t + square), b)
  tl.store(out + square, c)
  tl.store(out + n + square, c + tl.dot(tl.load(x + square) * 2, b) * 0.5)
shared_start: |
  b = tl.load(y + square); c = tl.dot(tl.load(x + square), b); tl.store(out + square, c)
  for t in range(n): c += tl.dot(tl.load(x + t + square), b)
  tl.store(out + n + square, c)
shared_start_cured: |
  b = tl.load(y + square); c = tl.dot(tl.load(x + square), b); tl.store(out + square, c)
  d = tl.zeros((16, 16), tl.float32)
  for t in range(n): d += tl.dot(tl.load(x + t + square), b)
  tl.store(out + n + square, c + d)
addend_from_outside: |
  b = tl.load(y + square); c = tl.dot(tl.load(x + square), b)
  for t in range(n): tl.store(out + t + square, c + tl.dot(tl.load(x + t + square), b))
addend_from_outside_cured: |
  b = tl.load(y + square); c = tl.dot(tl.load(x + square), b)
  for t in range(n): tl.store(out + t + square, c + tl.dot(tl.load(x + t + square) * 2, b) * 0.5)
shared_with_atomic: |
  c = tl.dot(tl.load(x + square), tl.load(y + square))
  tl.atomic_add(out + square, c); tl.store(out + n + square, c * 2)
shared_with_atomic_cured: |
  c = tl.dot(tl.load(x + square) * 2, tl.load(y + square)) * 0.5
  tl.atomic_add(out + square, c); tl.store(out + n + square, c * 2)
accumulator_as_operand: |
  c = tl.zeros((16, 16), tl.float32)
  for t in range(n): c += tl.dot(tl.load(x + t + square), c * 2)
  tl.store(out + square, c)
accumulator_as_operand_cured: |
  c = tl.zeros((16, 16), tl.float32)
  for t in range(n): c += tl.dot(tl.load(x + t + square) * 2, c * 2) * 0.5
  tl.store(out + square, c)
accumulator_as_operand_itself: |
  c = tl.zeros((16, 16), tl.float32)
  for t in range(n): c += tl.dot(tl.load(x + t + square), c)
  tl.store(out + square, c)
stored_choice: |
  a = tl.load(x + square); c = tl.dot(tl.load(x + n + square), tl.load(y + square))
  tl.store(out + square, tl.where(n > 4, a, c))
stored_choice_cured: |
  a = tl.load(x + square); c = tl.dot(tl.load(x + n + square) * 2, tl.load(y + square)) * 0.5
  tl.store(out + square, tl.where(n > 4, a, c))

# Loops that replace a variable with a product.
product_over_zeros: |
  c = tl.zeros((16, 16), tl.float32)
  for t in range(n): c = tl.dot(tl.load(x + t + square), tl.load(y + t + square))
  tl.store(out + square, c)
product_over_tile: |
  c = tl.load(y + square)
  for t in range(n): c = tl.dot(tl.load(x + t + square), c * 2)
  tl.store(out + square, c)
product_over_tile_cured: |
  c = tl.load(y + square)
  for t in range(n): c = tl.dot(tl.load(x + t + square) * 2, c * 2) * 0.5
  tl.store(out + square, c)
narrowed_product_over_tile: |
  c = tl.load(y + square).to(tl.float16)
  for t in range(n): c = tl.dot(tl.load(x + t + square).to(tl.float16), c).to(tl.float16)
  tl.store(out + square, c)
two_products_over_zeros: |
  c = tl.zeros((16, 16), tl.float32)
  for t in range(n):
    a = tl.load(x + t + square); b = tl.load(y + t + square); c = tl.dot(a, b) + tl.dot(b, a)
  tl.store(out + square, c)
chain_over_operand: |
  c = tl.load(y + square)
  for t in range(n): c = tl.dot(tl.dot(c, tl.load(x + t + square)), tl.load(y + t + square))
  tl.store(out + square, c)

# Rectangular masks on products.
stored_slice: |
  c = tl.dot(tl.load(x + square), tl.load(y + square))
  tl.store(out + square, tl.where(tl.arange(0, 16)[None, :] < n, c, 0.0))
stored_slice_over_product: |
  c = tl.dot(tl.load(x + square), tl.load(y + square))
  tl.store(out + square, tl.where(tl.arange(0, 16)[None, :] < n, 0.0, c))
stored_slice_cured: |
  c = tl.dot(tl.load(x + square), tl.load(y + square))
  tl.store(out + square, tl.where(tl.arange(0, 16)[None, :].to(tl.float32) < n, c, 0.0))
stored_slice_under_its_mask: |
  c = tl.dot(tl.load(x + square), tl.load(y + square)); m = tl.arange(0, 16)[None, :] < n
  tl.store(out + square, tl.where(m, c, 0.0), m)
slice_in_recurrence: |
  c = tl.load(y + square); m = tl.arange(0, 16)[None, :] < n
  for t in range(n): c += tl.where(m, tl.dot(c * 2, tl.load(x + t + square)), 0.0)
  tl.store(out + square, c)
slice_in_recurrence_cured: |
  c = tl.load(y + square); m = tl.arange(0, 16)[None, :].to(tl.float32) < n
  for t in range(n): c += tl.where(m, tl.dot(c * 2, tl.load(x + t + square)), 0.0)
  tl.store(out + square, c)
slice_over_product: |
  c = tl.zeros((16, 16), tl.float32); m = tl.arange(0, 16)[None, :] >= n
  for t in range(n): c += tl.where(m, 0.0, tl.dot(tl.load(x + t + square), tl.load(y + t + square)))
  tl.store(out + square, c)
slice_over_product_cured: |
  c = tl.zeros((16, 16), tl.float32); m = tl.arange(0, 16)[None, :].to(tl.float32) >= n
  for t in range(n): c += tl.where(m, 0.0, tl.dot(tl.load(x + t + square), tl.load(y + t + square)))
  tl.store(out + square, c)
branch_on_outer_product: |
  c = tl.dot(tl.load(x + square), tl.load(y + square))
  for t in range(n):
    v = c
    if n > 2: v += tl.load(x + t + square)
    tl.store(out + t + square, v)
branch_on_outer_product_cured: |
  c = tl.dot(tl.load(x + square) * 2, tl.load(y + square)) * 0.5
  for t in range(n):
    v = c
    if n > 2: v += tl.load(x + t + square)
    tl.store(out + t + square, v)

# Sums of dots in nested loops.
mixed_branch_in_nest: |
  c = tl.zeros((16, 16), tl.float32); v = tl.zeros((16,), tl.float32)
  for u in range(n):
    for t in range(n):
      if u + t < 3:
        a = tl.load(x + t + square) * 2; c += tl.dot(a, tl.load(y + u + square)); v += tl.sum(a, 1)
  tl.store(out + square, c / v[:, None])
mixed_branch_in_nest_cured: |
  c = tl.zeros((16, 16), tl.float32); v = tl.zeros((16,), tl.float32)
  for u in range(n):
    for t in range(n):
      a = tl.load(x + t + square) * 2; v += tl.where(u + t < 3, tl.sum(a, 1), 0.0)
      if u + t < 3: c += tl.dot(a, tl.load(y + u + square))
  tl.store(out + square, c / v[:, None])
twin_variables: |
  old = tl.full((16,), -1e9, tl.float32); new = old; c = tl.zeros((16, 16), tl.float32)
  for t in range(n):
    s = tl.dot(tl.load(x + square), tl.load(y + t + square))
    old = tl.maximum(old, tl.max(s, 1)); new = old; c += tl.exp(s - new[:, None])
  tl.store(out + square, c); tl.store(out + n + tl.arange(0, 16), new)
twin_variables_cured: |
  old = tl.full((16,), -1e9, tl.float32); new = old; c = tl.zeros((16, 16), tl.float32)
  for t in range(n):
    s = tl.dot(tl.load(x + square), tl.load(y + t + square))
    old = tl.maximum(old, tl.max(s, 1)); new = old; c += tl.exp(s - new[:, None])
  tl.store(out + square, c); tl.store(out + n + tl.arange(0, 16), old)
sum_in_two_loops: |
  c = tl.zeros((16, 16), tl.float32)
  for u in range(n):
    s = tl.zeros((16, 16), tl.float32)
    for t in range(n):
      a = tl.load(x + t + square); s += tl.dot(a, tl.load(y + t + square))
      c += tl.dot(a * 2, tl.load(y + u + square))
    c += tl.dot(s * 2, tl.load(y + u + n + square))
  tl.store(out + square, c)
sum_in_two_loops_cured: |
  c = tl.zeros((16, 16), tl.float32); d = tl.zeros((16, 16), tl.float32)
  for u in range(n):
    s = tl.zeros((16, 16), tl.float32)
    for t in range(n):
      a = tl.load(x + t + square); s += tl.dot(a, tl.load(y + t + square))
      c += tl.dot(a * 2, tl.load(y + u + square))
    d += tl.dot(s * 2, tl.load(y + u + n + square))
  tl.store(out + square, c + d)
