"""Kernels with dots, rebuilt from the descriptions of board runs. rows.py gives their sizes."""

import triton
import triton.language as tl
from vector_kernels import refine


@triton.jit
def linear_relu(
    a_ptr, b_ptr, bias_ptr, out_ptr, side, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr
):
    """A square product with a bias and a ReLU. Each program makes one tile, row by row."""
    across = side // BN
    m = tl.program_id(0) // across * BM + tl.arange(0, BM)[:, None]
    n = tl.program_id(0) % across * BN + tl.arange(0, BN)[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, side, BK):
        k = start + tl.arange(0, BK)
        a = tl.load(a_ptr + m * side + k[None, :], (m < side) & (k[None, :] < side), other=0.0)
        b = tl.load(b_ptr + k[:, None] * side + n, (k[:, None] < side) & (n < side), other=0.0)
        total = tl.dot(a, b, total)
    total += tl.load(bias_ptr + n, n < side, other=0.0)
    tl.store(out_ptr + m * side + n, tl.maximum(total, total * 0), (m < side) & (n < side))


@triton.jit
def grouped_attention(q_ptr, k_ptr, v_ptr, out_ptr, queries, keys, heads, groups, dim):
    """Tensors are [batch, length, head, dim]. The weights meet V as two terms of bf16."""
    tiles = queries // 64
    batch, head = tl.program_id(0) // tiles // heads, tl.program_id(0) // tiles % heads
    query = tl.program_id(0) % tiles * 64 + tl.arange(0, 64)[:, None]
    d = tl.arange(0, 128)[None, :]
    query_at = ((batch * queries + query) * heads + head) * dim + d
    q = tl.load(q_ptr + query_at, (query < queries) & (d < dim), other=0.0)
    peak, total = tl.full((64,), -float("inf"), tl.float32), tl.zeros((64,), tl.float32)
    mixed = tl.zeros((64, 128), tl.float32)
    for first in range(0, keys, 64):
        key = first + tl.arange(0, 64)
        key_at = ((batch * keys + key[:, None]) * groups + head // (heads // groups)) * dim + d
        inside = (key[:, None] < keys) & (d < dim)
        score = tl.dot(q, tl.trans(tl.load(k_ptr + key_at, inside, other=0.0))) * 0.1275
        score = tl.where(key[None, :] < keys, score, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(score, 1))
        new_peak = tl.where(new_peak > -float("inf"), new_peak, 0.0)
        fade, weight = tl.exp2(peak - new_peak), tl.exp2(score - new_peak[:, None])
        peak, total = new_peak, total * fade + tl.sum(weight, 1)
        v = tl.load(v_ptr + key_at, inside, other=0.0)
        term = weight.to(tl.bfloat16)
        mixed = tl.dot(term, v, mixed * fade[:, None])
        rest = ((weight - term.to(tl.float32)) * 2048).to(tl.bfloat16)
        mixed += tl.dot(rest, v) * (1 / 2048)
    mixed = tl.where(total[:, None] > 0, mixed / tl.where(total > 0, total, 1.0)[:, None], 0.0)
    tl.store(out_ptr + query_at, mixed, (query < queries) & (d < dim))


@triton.jit
def _tile_of_product(
    a_ptr, b_ptr, m, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr, BK: tl.constexpr
):
    total = tl.zeros((m.shape[0], n.shape[1]), tl.float32)
    for start in range(0, K, BK):
        k = start + tl.arange(0, BK)
        a = tl.load(a_ptr + m * K + k[None, :], (m < M) & (k[None, :] < K), other=0.0)
        b = tl.load(b_ptr + k[:, None] * N + n, (k[:, None] < K) & (n < N), other=0.0)
        total = tl.dot(a, b, total)
    return total


@triton.jit
def product(
    a_ptr,
    b_ptr,
    out_ptr,
    SIDE: tl.constexpr,
    K: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
):
    """Has no work for the vector cores."""
    m = tl.program_id(0) * 32 + tl.arange(0, 32)[:, None]
    n = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    total = _tile_of_product(a_ptr, b_ptr, m, n, SIDE, SIDE, K, BK)
    tl.store(out_ptr + m * SIDE + n, total, (m < SIDE) & (n < SIDE))


@triton.jit
def refined_product(
    a_ptr,
    b_ptr,
    bias_ptr,
    skip_ptr,
    factors_ptr,
    out_ptr,
    SIDE: tl.constexpr,
    K: tl.constexpr,
    ROUNDS: tl.constexpr,
    BM: tl.constexpr,
    BK: tl.constexpr,
):
    """Gives the vector cores a bias, some rounds of arithmetic, a SiLU and a residual."""
    m = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    n = tl.program_id(1) * 64 + tl.arange(0, 64)[None, :]
    x = _tile_of_product(a_ptr, b_ptr, m, n, SIDE, SIDE, K, BK)
    x = refine(x + tl.load(bias_ptr + n, n < SIDE, other=0.0), factors_ptr, ROUNDS)
    inside = (m < SIDE) & (n < SIDE)
    skip = tl.load(skip_ptr + m * SIDE + n, inside, other=0.0)
    tl.store(out_ptr + m * SIDE + n, skip + x / (1.0 + tl.exp(-x)), inside)


@triton.jit
def single_dot(a_ptr, b_ptr, out_ptr, SIDE: tl.constexpr, ROWS: tl.constexpr):
    k = tl.arange(0, SIDE)
    at = (tl.program_id(0) * ROWS + tl.arange(0, ROWS))[:, None] * SIDE + k[None, :]
    a, b = tl.load(a_ptr + at), tl.load(b_ptr + k[:, None] * SIDE + k[None, :])
    tl.store(out_ptr + at, tl.dot(a, b))


@triton.jit
def scaled_codes(
    a_ptr,
    b_ptr,
    rows_ptr,
    columns_ptr,
    out_ptr,
    N: tl.constexpr,
    K: tl.constexpr,
    AS_FLOAT: tl.constexpr,
):
    """A product of int8, which is then scaled by row and by column."""
    m = tl.program_id(0) // (N // 64) * 16 + tl.arange(0, 16)[:, None]
    n = tl.program_id(0) % (N // 64) * 64 + tl.arange(0, 64)[None, :]
    total = tl.zeros((16, 64), tl.float32 if AS_FLOAT else tl.int32)
    for start in range(0, K, 128):
        k = start + tl.arange(0, 128)
        a = tl.load(a_ptr + m * K + k[None, :], k[None, :] < K, other=0)
        b = tl.load(b_ptr + k[:, None] * N + n, k[:, None] < K, other=0)
        if AS_FLOAT:
            a, b = a.to(tl.float32), b.to(tl.float32)
        total = tl.dot(a, b, total, out_dtype=total.dtype)
    scaled = total.to(tl.float32) * tl.load(rows_ptr + m) * tl.load(columns_ptr + n)
    tl.store(out_ptr + m * N + n, scaled)


@triton.jit
def decode(q_ptr, k_ptr, v_ptr, out_ptr, KEYS: tl.constexpr, D: tl.constexpr, E: tl.constexpr):
    """Attention for one token. The four heads that share their keys are padded to 16 rows."""
    group, head = tl.program_id(0), tl.arange(0, 16)[:, None]
    d, e = tl.arange(0, D), tl.arange(0, E)[None, :]
    q = tl.load(q_ptr + (group * 4 + head) * D + d[None, :], head < 4, other=0.0)
    peak, total = tl.full((16,), -float("inf"), tl.float32), tl.zeros((16,), tl.float32)
    mixed = tl.zeros((16, E), tl.float32)
    for first in range(0, KEYS, 64):
        key = first + tl.arange(0, 64)
        at, inside = group * KEYS + key, key < KEYS
        k = tl.load(k_ptr + at[None, :] * D + d[:, None], inside[None, :], other=0.0)
        v = tl.load(v_ptr + at[:, None] * E + e, inside[:, None], other=0.0)
        score = tl.where(inside[None, :], tl.dot(q, k) * 0.125, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(score, 1))
        weight, fade = tl.exp(score - new_peak[:, None]), tl.exp(peak - new_peak)
        mixed = mixed * fade[:, None] + tl.dot(weight.to(tl.float16), v)
        peak, total = new_peak, total * fade + tl.sum(weight, 1)
    mixed /= tl.where(total > 0, total, 1.0)[:, None]
    tl.store(out_ptr + (group * 4 + head) * E + e, mixed, head < 4)


@triton.jit
def attend_rows(
    q_ptr, k_ptr, v_ptr, out_ptr, QUERIES: tl.constexpr, KEYS: tl.constexpr, D: tl.constexpr
):
    """Attention for 16 queries. Tensors are [head, length, dim]."""
    head, d = tl.program_id(1), tl.arange(0, D)
    query = tl.program_id(0) * 16 + tl.arange(0, 16)[:, None]
    query_at = (head * QUERIES + query) * D + d[None, :]
    q = tl.load(q_ptr + query_at, query < QUERIES, other=0.0)
    peak, total = tl.full((16,), -float("inf"), tl.float32), tl.zeros((16,), tl.float32)
    mixed = tl.zeros((16, D), tl.float32)
    for first in range(0, KEYS, 64):
        key = first + tl.arange(0, 64)
        at, inside = (head * KEYS + key) * D, key < KEYS
        k = tl.load(k_ptr + at[None, :] + d[:, None], inside[None, :], other=0.0)
        v = tl.load(v_ptr + at[:, None] + d[None, :], inside[:, None], other=0.0)
        score = tl.where(inside[None, :], tl.dot(q, k) * 0.125, -float("inf"))
        higher = tl.maximum(peak, tl.max(score, 1))
        fade, weight = tl.exp(peak - higher), tl.exp(score - higher[:, None])
        mixed = mixed * fade[:, None] + tl.dot(weight.to(tl.float16), v)
        peak, total = higher, total * fade + tl.sum(weight, 1)
    tl.store(out_ptr + query_at, mixed / total[:, None], query < QUERIES)


@triton.jit
def shallow_product(
    a_ptr,
    b_ptr,
    skip_ptr,
    out_ptr,
    M: tl.constexpr,
    N: tl.constexpr,
    K: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    WAY: tl.constexpr,
):
    """Takes 32 of K in each trip. Tiles are dealt out row by row, unless WAY says otherwise."""
    down, across = tl.cdiv(M, BM), tl.cdiv(N, BN)
    row, column = tl.program_id(0) // across, tl.program_id(0) % across
    if WAY == "diagonal":
        column = (column + row) % across
    if WAY == "grouped":
        top, place = tl.program_id(0) // (4 * across) * 4, tl.program_id(0) % (4 * across)
        height = tl.minimum(down - top, 4)
        row, column = top + place % height, place // height
    m, n = row * BM + tl.arange(0, BM)[:, None], column * BN + tl.arange(0, BN)[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for trip in range(tl.cdiv(K, 32)):
        k = trip * 32 + tl.arange(0, 32)
        b_at = k[:, None] + n * K if WAY == "transposed" else k[:, None] * N + n
        a = tl.load(a_ptr + m * K + k[None, :], (m < M) & (k[None, :] < K), other=0.0)
        total += tl.dot(a, tl.load(b_ptr + b_at, (k[:, None] < K) & (n < N), other=0.0))
    if WAY == "residual":
        total += tl.load(skip_ptr + m * N + n, (m < M) & (n < N), other=0.0)
    tl.store(out_ptr + m * N + n, total, (m < M) & (n < N))
