"""Kernels with dots, on tiles of M x N and a depth of K."""

import triton
import triton.language as tl


@triton.jit
def block(base, n, row, M: tl.constexpr, N: tl.constexpr):
    return tl.make_block_ptr(base, (n, n), (n, 1), (row, 0), (M, N), (1, 0))


@triton.jit
def read(base, n, row, M: tl.constexpr, N: tl.constexpr):
    return tl.load(block(base, n, row, M, N), boundary_check=(0, 1))


@triton.jit
def write(base, n, row, value):
    target = block(base, n, row, value.shape[0], value.shape[1])
    tl.store(target, value.to(base.dtype.element_ty), boundary_check=(0, 1))


@triton.jit
def product(x, y, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    total = tl.zeros((M, N), tl.int32 if x.dtype.element_ty.is_int() else tl.float32)
    for k in range(0, n, K):
        total += tl.dot(read(x + k, n, 0, M, K), read(y, n, k, K, N))
    return total


@triton.jit
def one_dot(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    write(z, n, 0, tl.dot(read(x, n, 0, M, K), read(y, n, 0, K, N)))


@triton.jit
def matmul(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    write(z, n, 0, product(x, y, n, M, N, K))


@triton.jit
def persistent_matmul(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    for row in range(tl.program_id(0), n, 20):
        write(z, n, row * M, product(x + row * n, y, n, M, N, K))


@triton.jit
def matmul_bias_silu(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    total = product(x, y, n, M, N, K) + tl.load(y + tl.arange(0, N)).to(tl.float32)[None, :]
    write(z, n, 0, total * tl.sigmoid(total))


@triton.jit
def gated_matmul(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    gate, up = tl.zeros((M, N), tl.float32), tl.zeros((M, N), tl.float32)
    for k in range(0, n, K):
        a = read(x + k, n, 0, M, K)
        gate = tl.dot(a, read(y, n, k, K, N), gate)
        up = tl.dot(a, read(y + N, n, k, K, N), up)
    write(z, n, 0, gate * tl.sigmoid(gate) * up)


@triton.jit
def scaled_matmul(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    total = tl.zeros((M, N), tl.float32)
    for k in range(0, n, K):
        scale = tl.load(z + k + tl.arange(0, M)).to(tl.float32)
        total += tl.dot(read(x + k, n, 0, M, K), read(y, n, k, K, N)) * scale[:, None]
    write(z, n, 0, total)


@triton.jit
def expert_matmul(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    tokens = tl.load(index + tl.arange(0, M))
    total = tl.zeros((M, N), tl.float32)
    for k in range(0, n, K):
        a = tl.load(x + tokens[:, None] * n + k + tl.arange(0, K)[None, :])
        total += tl.dot(a, read(y, n, k, K, N))
    total *= tl.load(y + tl.arange(0, M)).to(tl.float32)[:, None]
    tl.store(z + tokens[:, None] * n + tl.arange(0, N)[None, :], total)


@triton.jit
def online_softmax(scores, top, total):
    new_top = tl.maximum(top, tl.max(scores, 1))
    p, decay = tl.exp(scores - new_top[:, None]), tl.exp(top - new_top)
    return p, decay, new_top, total * decay + tl.sum(p, 1)


@triton.jit
def attention(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    q = read(x, n, tl.program_id(0) * M, M, K)
    top, total = tl.full((M,), float("-inf"), tl.float32), tl.zeros((M,), tl.float32)
    out = tl.zeros((M, K), tl.float32)
    for start in range(0, n, N):
        scores = tl.dot(q, tl.trans(read(y, n, start, N, K))) * 0.125
        p, decay, top, total = online_softmax(scores, top, total)
        out = out * decay[:, None] + tl.dot(p.to(q.dtype), read(y + K, n, start, N, K))
    write(z, n, 0, out / total[:, None])


@triton.jit
def causal_attention(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows, depth = tl.program_id(0) * M + tl.arange(0, M), tl.arange(0, K)[None, :]
    q = tl.load(x + rows[:, None] * K + depth, rows[:, None] < n, other=0)
    top, total = tl.full((M,), float("-inf"), tl.float32), tl.zeros((M,), tl.float32)
    out = tl.zeros((M, K), tl.float32)
    for start in range(0, n, N):
        columns = start + tl.arange(0, N)
        at, inside = columns[:, None] * K + depth, columns[:, None] < n
        scores = tl.dot(q, tl.trans(tl.load(y + at, inside, other=0))) * 0.125
        scores = tl.where(rows[:, None] >= columns[None, :], scores, -1e6)
        p, decay, top, total = online_softmax(scores, top, total)
        out = tl.dot(p.to(q.dtype), tl.load(z + at, inside, other=0), out * decay[:, None])
    tl.store(z + rows[:, None] * K + depth, out / total[:, None], rows[:, None] < n)


@triton.jit
def attention_backward(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    k, v = read(y, n, 0, N, K), read(y + K, n, 0, N, K)
    dk, dv = tl.zeros((N, K), tl.float32), tl.zeros((N, K), tl.float32)
    for start in range(0, n, M):
        q, d_out = read(x, n, start, M, K), read(x + K, n, start, M, K)
        norm = tl.load(z + start + tl.arange(0, M)).to(tl.float32)
        p = tl.exp(tl.dot(q, tl.trans(k)) - norm[:, None])
        dv += tl.dot(tl.trans(p.to(q.dtype)), d_out)
        ds = p * (tl.dot(d_out, tl.trans(v)) - norm[:, None])
        dk += tl.dot(tl.trans(ds.to(q.dtype)), q)
    write(z, n, 0, dk)
    write(z + K, n, 0, dv)


@triton.jit
def chunk_state(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    state = tl.zeros((K, N), tl.float32)
    for start in range(0, n, M):
        write(z, n, start, state)
        w = read(x, n, start, M, K)
        v = read(y, n, start, M, N) - tl.dot(w, state.to(w.dtype))
        gate = tl.load(y + start + tl.arange(0, M)).to(tl.float32)
        v *= tl.exp(gate)[:, None]
        state *= tl.exp(tl.load(y + start).to(tl.float32))
        keys = tl.make_block_ptr(x, (n, n), (1, n), (0, start), (K, M), (0, 1))
        state += tl.dot(tl.load(keys, boundary_check=(0, 1)), v.to(w.dtype))
    write(z, n, n, state)


@triton.jit
def chunk_output(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    out, scores = tl.zeros((M, N), tl.float32), tl.zeros((M, M), tl.float32)
    for k in range(0, n, K):
        q = read(x + k, n, 0, M, K)
        out += tl.dot(q, read(y, n, k, K, N))
        scores += tl.dot(q, read(z, n, k, K, M))
    rows = tl.arange(0, M)
    gate = tl.load(y + rows).to(tl.float32)
    scores *= tl.exp(gate[:, None] - gate[None, :])
    inside = rows < n
    scores = tl.where((rows[:, None] >= rows[None, :]) & inside[:, None] & inside, scores, 0)
    v = read(y, n, 0, M, N)
    write(z, n, 0, out * tl.exp(gate)[:, None] + tl.dot(scores.to(v.dtype), v) * 0.5)


@triton.jit
def weighted_gram(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows = tl.arange(0, M)
    weight = tl.load(y + rows)
    gram = tl.zeros((M, M), tl.float32)
    for k in range(0, n, K):
        keys = read(x + k, n, 0, M, K)
        gram += tl.dot((keys * weight[:, None]).to(keys.dtype), tl.trans(keys))
    write(z, n, 0, tl.where(rows[:, None] > rows[None, :], gram, 0))
