import triton
import triton.language as tl


@triton.jit
def sweep(total, weight, top, q, keys, values, rows, low, high, DIAGONAL: tl.constexpr):
    B: tl.constexpr = q.shape[0]
    keys, values = tl.advance(keys, (0, low)), tl.advance(values, (low, 0))
    for start in range(low, high, B):
        k = tl.load(keys, boundary_check=(1,), padding_option="zero")
        score = tl.dot(q, k, input_precision="ieee") * 0.36
        if DIAGONAL:
            score += tl.where(rows[:, None] >= start + tl.arange(0, B)[None, :], 0, -1.0e6)
        higher = tl.maximum(top, tl.max(score, 1))
        p, fade = tl.exp2(score - higher[:, None]), tl.exp2(top - higher)
        v = tl.load(values, boundary_check=(0,), padding_option="zero")
        total = tl.dot(p.to(v.dtype), v, total * fade[:, None], input_precision="ieee")
        weight, top = weight * fade + tl.sum(p, 1), higher
        keys, values = tl.advance(keys, (0, B)), tl.advance(values, (B, 0))
    return total, weight, top


@triton.jit
def block_attention(q_ptr, k_ptr, v_ptr, out_ptr, T, D: tl.constexpr, B: tl.constexpr):
    at, head = tl.program_id(0) * B, tl.program_id(1).to(tl.int64) * T * D
    queries = tl.make_block_ptr(q_ptr + head, (T, D), (D, 1), (at, 0), (B, D), (1, 0))
    keys = tl.make_block_ptr(k_ptr + head, (D, T), (1, D), (0, 0), (D, B), (0, 1))
    values = tl.make_block_ptr(v_ptr + head, (T, D), (D, 1), (0, 0), (B, D), (1, 0))
    q = tl.load(queries, boundary_check=(0,), padding_option="zero")
    rows = at + tl.arange(0, B)
    total, weight = tl.zeros([B, D], tl.float32), tl.zeros([B], tl.float32)
    top = weight - float("inf")
    total, weight, top = sweep(total, weight, top, q, keys, values, rows, 0, at, False)
    total, weight, top = sweep(total, weight, top, q, keys, values, rows, at, at + B, True)
    out = tl.make_block_ptr(out_ptr + head, (T, D), (D, 1), (at, 0), (B, D), (1, 0))
    tl.store(out, (total / weight[:, None]).to(q.dtype), boundary_check=(0,))
