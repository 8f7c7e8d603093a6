"""Kernels for the vector cores. Each takes the same arguments, and a tile of M x N."""

import triton
import triton.language as tl
from triton.language.extra.cann import libdevice


@triton.jit
def tile(M: tl.constexpr, N: tl.constexpr, stride):
    return (tl.program_id(0) * M + tl.arange(0, M))[:, None] * stride + tl.arange(0, N)[None, :]


@triton.jit
def add(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.program_id(0) * M * N + tl.arange(0, M * N)
    tl.store(z + at, tl.load(x + at, at < n) + tl.load(y + at, at < n), at < n)


@triton.jit
def add_in_loop(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    for start in range(0, n, M * N):
        at = start + tl.arange(0, M * N)
        tl.store(z + at, tl.load(x + at, at < n) + tl.load(y + at, at < n), at < n)


@triton.jit
def copy_in_loop(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    for row in range(0, n, M):
        rows = row + tl.arange(0, M)[:, None]
        at = rows * n + tl.arange(0, N)[None, :]
        tl.store(z + at, tl.load(x + at, rows < n), rows < n)


@triton.jit
def polynomial(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tile(M, N, N)
    a, b = tl.load(x + at), tl.load(y + at)
    tl.store(z + at, (a * a + b) * (a - b) + a * 3)


@triton.jit
def divide(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    a, b = tl.load(x + at), tl.load(y + at)
    if a.dtype.is_int():
        tl.store(z + at, a // b + a % b)
    else:
        tl.store(z + at, a / b)


@triton.jit
def bits(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    a, b = tl.load(x + at), tl.load(y + at)
    tl.store(z + at, ((a ^ b) >> 2) | (a & 15))


@triton.jit
def choose(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tile(M, N, n)
    a, b = tl.load(x + at), tl.load(y + at)
    tl.store(z + at, tl.where(a > b, a, b * 2))


@triton.jit
def clip(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    tl.store(z + at, tl.minimum(tl.maximum(tl.load(x + at), 0), tl.abs(tl.load(y + at))))


@triton.jit
def convert(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    tl.store(z + at, tl.load(index + at).to(z.dtype.element_ty))


@triton.jit
def swiglu(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    for start in range(0, n, M * N):
        at = start + tl.arange(0, M * N)
        a = tl.load(x + at, at < n, other=0).to(tl.float32)
        b = tl.load(y + at, at < n, other=0)
        tl.store(z + at, (a * tl.sigmoid(a)).to(b.dtype) * b, at < n)


@triton.jit
def gelu_erf(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    a = tl.load(x + at, at < n).to(tl.float32)
    tl.store(z + at, 0.5 * a * (1 + tl.erf(a * 0.7071)), at < n)


@triton.jit
def gelu_tanh(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    a = tl.load(x + at, at < n).to(tl.float32)
    tl.store(z + at, 0.5 * a * (1 + libdevice.tanh(0.79788 * (a + 0.044715 * a * a * a))), at < n)


@triton.jit
def softplus(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tile(M, N, n)
    a = tl.load(x + at).to(tl.float32) + tl.load(y + tl.arange(0, N)).to(tl.float32)[None, :]
    tl.store(z + at, tl.where(a <= 20, tl.log(1 + tl.exp(a)), a))


@triton.jit
def rotate(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tile(M, N, 2 * N)
    angle = tl.load(y + tl.arange(0, N)).to(tl.float32)
    cos, sin = tl.cos(angle)[None, :], tl.sin(angle)[None, :]
    a, b = tl.load(x + at), tl.load(x + at + N)
    tl.store(z + at, a * cos - b * sin)
    tl.store(z + at + N, b * cos + a * sin)


@triton.jit
def rotate_pairs(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tile(M, 2 * N, n)
    a, b = tl.split(tl.reshape(tl.load(x + at), (M, N, 2)))
    tl.store(z + at, tl.reshape(tl.join(a - b, a + b), (M, 2 * N)))


@triton.jit
def outer(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    a, b = tl.load(x + tl.arange(0, M)), tl.load(y + tl.arange(0, N))
    tl.store(z + tile(M, N, n), a[:, None] * b[None, :])


@triton.jit
def scale_rows(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    for row in range(0, n, M):
        at = row * N + tile(M, N, N)
        tl.store(z + at, tl.load(x + at) * tl.load(y + row + tl.arange(0, M))[:, None])


@triton.jit
def repeat_rows(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    tl.store(z + tile(M, N, N), tl.broadcast_to(tl.load(x + tl.arange(0, M))[:, None], (M, N)))


@triton.jit
def triangle(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tile(M, N, n)
    below = tl.arange(0, M)[:, None] > tl.arange(0, N)[None, :]
    tl.store(z + at, tl.where(below, tl.load(x + at), 0))


@triton.jit
def irregular_mask(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    keep = tl.load(index + at) != 0
    tl.store(z + at, tl.load(x + at, keep, other=1), keep)


@triton.jit
def sum_rows(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    tl.store(z + tl.arange(0, M), tl.sum(tl.load(x + tile(M, N, N)), 1))


@triton.jit
def max_columns(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    tl.store(z + tl.arange(0, N), tl.max(tl.load(x + tile(M, N, n)), 0))


@triton.jit
def sum_middle(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, 4)[:, None, None] * M * N + tile(M, N, N)[None, :, :]
    tl.store(z + tile(4, N, N), tl.sum(tl.load(x + at), 1))


@triton.jit
def sum_in_loop(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    total = tl.zeros((M, N), tl.float32)
    for start in range(0, n, N):
        inside = (start + tl.arange(0, N) < n)[None, :]
        total += tl.load(x + start + tile(M, N, n), inside, other=0).to(tl.float32)
    tl.store(z + tl.arange(0, M), tl.sum(total, 1))


@triton.jit
def argmax_rows(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    tl.store(index + tl.arange(0, M), tl.argmax(tl.load(x + tile(M, N, N)), 1))


@triton.jit
def running_sum(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tile(M, N, n)
    tl.store(z + at, tl.cumsum(tl.load(x + at).to(tl.float32), 0))


@triton.jit
def softmax(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at, inside = tile(M, N, n), tl.arange(0, N)[None, :] < n
    a = tl.load(x + at, inside, other=float("-inf")).to(tl.float32)
    power = tl.exp(a - tl.max(a, 1)[:, None])
    tl.store(z + at, power / tl.sum(power, 1)[:, None], inside)


@triton.jit
def layer_norm(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    a = tl.load(x + at, at < n, other=0).to(tl.float32)
    centred = tl.where(at < n, a - tl.sum(a, 0) / n, 0.0)
    scale = tl.rsqrt(tl.sum(centred * centred, 0) / n + 1e-5)
    tl.store(
        z + at, centred * scale * tl.load(y + at, at < n) + tl.load(y + n + at, at < n), at < n
    )


@triton.jit
def rms_norm(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    columns = tl.arange(0, N)
    weight = tl.load(y + columns, columns < n)
    for row in range(0, n, M):
        rows = row + tl.arange(0, M)
        at = rows[:, None] * n + columns[None, :]
        inside = (rows < n)[:, None] & (columns < n)[None, :]
        a = tl.load(x + at, inside, other=0).to(tl.float32)
        scale = 1 / tl.sqrt(tl.sum(a * a, 1) / n + 1e-6)
        tl.store(z + at, a * scale[:, None] * weight[None, :], inside)


@triton.jit
def norm_backward(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    weight = tl.load(y + at, at < n).to(tl.float32)
    d_weight = tl.zeros((M * N,), tl.float32)
    for row in range(n):
        a = tl.load(x + row * n + at, at < n, other=0).to(tl.float32)
        d = tl.load(y + row * n + at, at < n, other=0).to(tl.float32)
        normal = a * tl.load(z + row).to(tl.float32)
        d_weight += d * normal
        weighted = d * weight
        tl.store(z + row * n + at, weighted - normal * (tl.sum(normal * weighted, 0) / n), at < n)
    tl.store(y + at, d_weight, at < n)


@triton.jit
def log_sum_exp(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    top, total = float("-inf"), 0.0
    for start in range(0, n, M * N):
        at = start + tl.arange(0, M * N)
        a = tl.load(x + at, at < n, other=float("-inf")).to(tl.float32)
        new_top = tl.maximum(top, tl.max(a))
        total = total * tl.exp(top - new_top) + tl.sum(tl.exp(a - new_top))
        top = new_top
    for start in range(0, n, M * N):
        at = start + tl.arange(0, M * N)
        p = tl.exp(tl.load(x + at, at < n).to(tl.float32) - top) / total
        tl.store(z + at, tl.where(at != tl.load(index), p, p - 1), at < n)


@triton.jit
def quantise(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tile(M, N, n)
    a = tl.load(x + at).to(tl.float32)
    scale = tl.max(tl.abs(a), 1) / 127
    tl.store(y + tl.arange(0, M), scale)
    tl.store(z.to(tl.pointer_type(tl.int8)) + at, (a / scale[:, None]).to(tl.int8))


@triton.jit
def recurrence(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    state = tl.zeros((M, N), tl.float32)
    for step in range(n):
        key = tl.load(x + step * M + tl.arange(0, M)).to(tl.float32)
        value = tl.load(y + step * N + tl.arange(0, N)).to(tl.float32)
        state *= tl.exp(tl.load(z + step).to(tl.float32))
        value -= tl.sum(state * key[:, None], 0)
        state += key[:, None] * value[None, :]
        tl.store(z + step * N + tl.arange(0, N), tl.sum(state * key[:, None], 0))
    tl.store(z + tile(M, N, N), state)


@triton.jit
def top_experts(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    scores = tl.load(x + tile(M, N, N)).to(tl.float32)
    for rank in range(n):
        best = tl.argmax(scores, 1)
        tl.store(index + rank * M + tl.arange(0, M), best)
        scores = tl.where(tl.arange(0, N)[None, :] == best[:, None], float("-inf"), scores)


@triton.jit
def transpose(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    tl.store(z + tile(N, M, M), tl.trans(tl.load(x + tile(M, N, N))))


@triton.jit
def transposed_load(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    block = tl.make_block_ptr(x, (n, n), (1, n), (0, 0), (M, N), (0, 1))
    tl.store(z + tile(M, N, n), tl.load(block, boundary_check=(0, 1)))


@triton.jit
def strided(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    tl.store(z + at, tl.load(x + at * n) + tl.load(y + at))


@triton.jit
def gather_elements(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    tl.store(z + at, tl.load(x + tl.load(index + at, at < n), at < n), at < n)


@triton.jit
def gather_rows(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    rows = tl.load(index + tl.arange(0, M))
    tl.store(z + tile(M, N, N), tl.load(x + rows[:, None] * n + tl.arange(0, N)[None, :]))


@triton.jit
def scatter_rows(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    rows = tl.load(index + tl.arange(0, M))
    tl.store(z + rows[:, None] * n + tl.arange(0, N)[None, :], tl.load(x + tile(M, N, N)) * 2)


@triton.jit
def gather_on_chip(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tile(M, N, N)
    tl.store(z + at, tl.gather(tl.load(x + at), tl.load(index + at), 1))


@triton.jit
def accumulate(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, M * N)
    tl.atomic_add(z + at, tl.load(x + at, at < n) * tl.load(y + at, at < n), at < n)


@triton.jit
def branches(x, y, z, index, n, M: tl.constexpr, N: tl.constexpr):
    at = tile(M, N, n)
    a = tl.load(x + at)
    if n > 100:
        a += tl.load(y + at)
    tl.store(z + at, a * a)
