"""Vector kernels, rebuilt from the descriptions of board runs. rows.py gives their sizes."""

import triton
import triton.language as tl
from triton.language.extra.cann import libdevice


@triton.jit
def multiply_add(a_ptr, a_out, b_ptr, b_out, a_count, b_count, BARRIER: tl.constexpr):
    i = tl.program_id(0) * 2048 + tl.arange(0, 2048)
    tl.store(a_out + i, tl.load(a_ptr + i, i < a_count), i < a_count)
    if BARRIER:
        tl.debug_barrier()
    b = tl.load(b_ptr + i, i < b_count, other=0.0)
    for _ in range(512):
        b = b * 1.0001 + 0.0001
    tl.store(b_out + i, b, i < b_count)


@triton.jit
def copy(x_ptr, out_ptr, slab, TILE: tl.constexpr):
    for start in range(0, slab, TILE):
        i = tl.program_id(0) * slab + start + tl.arange(0, TILE)
        tl.store(out_ptr + i, tl.load(x_ptr + i))


@triton.jit
def three_pass_norm(x_ptr, out_ptr, w_ptr, b_ptr, mean_ptr, scale_ptr, columns):
    row = tl.program_id(0)
    x_ptr += row * columns
    total = tl.zeros([128], tl.float32)
    for start in range(0, columns, 128):
        c = start + tl.arange(0, 128)
        total += tl.load(x_ptr + c, c < columns, other=0.0).to(tl.float32)
    mean = tl.sum(total, 0) / columns
    squares = tl.zeros([128], tl.float32)
    for start in range(0, columns, 128):
        c = start + tl.arange(0, 128)
        x = tl.load(x_ptr + c, c < columns, other=0.0).to(tl.float32)
        x = tl.where(c < columns, x - mean, 0.0)
        squares += x * x
    scale = 1 / tl.sqrt(tl.sum(squares, 0) / columns + 1e-5)
    tl.store(mean_ptr + row, mean)
    tl.store(scale_ptr + row, scale)
    for start in range(0, columns, 128):
        c = start + tl.arange(0, 128)
        w, b = tl.load(w_ptr + c, c < columns), tl.load(b_ptr + c, c < columns)
        x = tl.load(x_ptr + c, c < columns, other=0.0).to(tl.float32)
        tl.store(out_ptr + row * columns + c, (x - mean) * scale * w + b, c < columns)


@triton.jit
def one_pass_norm(x_ptr, out_ptr, mean_ptr, scale_ptr, columns, AS_FLOAT: tl.constexpr):
    row, c = tl.program_id(0), tl.arange(0, 512)
    x = tl.load(x_ptr + row * columns + c, c < columns, other=0.0)
    mean = tl.sum(x, 0) / columns
    tl.store(mean_ptr + row, mean)
    centred = tl.where((c.to(tl.float32) if AS_FLOAT else c) < columns, x - mean, 0.0)
    scale = 1 / tl.sqrt(tl.sum(centred * centred, 0) / columns + 1e-5)
    tl.store(scale_ptr + row, scale)
    tl.store(out_ptr + row * columns + c, (x - mean) * scale, c < columns)


@triton.jit
def layer_norm(x_ptr, out_ptr, w_ptr, b_ptr, pitch, columns):
    c = tl.arange(0, 2048)
    at, inside = tl.program_id(0) * pitch + c, c < columns
    x = tl.load(x_ptr + at, inside, other=0.0)
    centred = tl.where(inside, x - tl.sum(x, 0) / columns, 0.0)
    scale = 1 / tl.sqrt(tl.sum(centred * centred, 0) / columns + 1e-5)
    w, b = tl.load(w_ptr + c, inside, other=0.0), tl.load(b_ptr + c, inside, other=0.0)
    tl.store(out_ptr + at, centred * scale * w + b, inside)


@triton.jit
def rms_norm(x_ptr, out_ptr, w_ptr, pitch, columns):
    c = tl.arange(0, 2048)
    at, inside = tl.program_id(0) * pitch + c, c < columns
    x = tl.load(x_ptr + at, inside, other=0.0)
    scale = 1 / tl.sqrt(tl.sum(x * x, 0) / columns + 1e-6)
    tl.store(out_ptr + at, x * scale * tl.load(w_ptr + c, inside, other=0.0), inside)


@triton.jit
def looped_minimum(x_ptr, out_ptr, count, SHARE: tl.constexpr, TILE: tl.constexpr):
    """The board ran no NaN tests in the loop, since its tiles would not have fitted with them."""
    least = tl.full((TILE,), float("inf"), tl.float32)
    for start in range(0, SHARE, TILE):
        i = tl.program_id(0) * SHARE + start + tl.arange(0, TILE)
        x = tl.load(x_ptr + i, i < count, other=float("inf"))
        least = tl.minimum(least, x, propagate_nan=tl.PropagateNan.ALL)
    tl.atomic_min(out_ptr, tl.min(least))


@triton.jit
def _times(a, b):
    return a * b


@triton.jit
def column_product(x_ptr, out_ptr, rows, columns, BM: tl.constexpr, BN: tl.constexpr):
    c = tl.program_id(0) * BN + tl.arange(0, BN)
    product = tl.full((BM, BN), 1.0, tl.float32)
    for top in range(0, rows, BM):
        r = top + tl.arange(0, BM)[:, None]
        inside = (r < rows) & (c[None, :] < columns)
        product *= tl.load(x_ptr + r * columns + c[None, :], inside, other=1.0)
    tl.store(out_ptr + c, tl.reduce(product, 0, _times), c < columns)


@triton.jit
def row_sum(x_ptr, out_ptr, rows, columns, BM: tl.constexpr, BN: tl.constexpr):
    r = tl.program_id(0) * BM + tl.arange(0, BM)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, columns, BN):
        c = start + tl.arange(0, BN)[None, :]
        inside = (r[:, None] < rows) & (c < columns)
        total += tl.load(x_ptr + r[:, None] * columns + c, inside, other=0.0)
    tl.store(out_ptr + r, tl.sum(total, 1), r < rows)


@triton.jit
def row_mean(
    x_ptr, out_ptr, rows, columns, SHARE: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr
):
    """Unlike row_sum, it reduces in every trip."""
    for top in range(0, SHARE, BM):
        r = tl.program_id(0) * SHARE + top + tl.arange(0, BM)
        total = tl.zeros((BM,), tl.float32)
        for start in range(0, columns, BN):
            c = start + tl.arange(0, BN)[None, :]
            inside = (r[:, None] < rows) & (c < columns)
            total += tl.sum(tl.load(x_ptr + r[:, None] * columns + c, inside, other=0.0), 1)
        tl.store(out_ptr + r, total / columns, r < rows)


@triton.jit
def sigmoid_sum(
    x_ptr, bias_ptr, out_ptr, rows, columns, SHARE: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr
):
    for top in range(0, SHARE, BM):
        r = tl.program_id(0) * SHARE + top + tl.arange(0, BM)
        total = tl.zeros((BM, BN), tl.float32)
        for start in range(0, columns, BN):
            c = start + tl.arange(0, BN)
            inside = (r[:, None] < rows) & (c[None, :] < columns)
            x = tl.load(x_ptr + r[:, None] * columns + c[None, :], inside, other=0.0)
            bias = tl.load(bias_ptr + c, c < columns, other=0.0)
            total += tl.where(inside, tl.sigmoid(x * 2.0 + bias), 0.0)
        tl.store(out_ptr + r, tl.sum(total, 1), r < rows)


@triton.jit
def three_products(
    x_ptr,
    w_ptr,
    g_ptr,
    xw_ptr,
    wg_ptr,
    sum_ptr,
    rows,
    columns,
    SHARE: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
):
    """Stores two products of three tensors, and sums the third along its rows."""
    for top in range(0, SHARE, BM):
        r = tl.program_id(0) * SHARE + top + tl.arange(0, BM)
        total = tl.zeros((BM,), tl.float32)
        for start in range(0, columns, BN):
            c = start + tl.arange(0, BN)[None, :]
            at, inside = r[:, None] * columns + c, (r[:, None] < rows) & (c < columns)
            x, w = tl.load(x_ptr + at, inside, other=0.0), tl.load(w_ptr + at, inside, other=0.0)
            g = tl.load(g_ptr + at, inside, other=0.0)
            tl.store(xw_ptr + at, x * w, inside)
            tl.store(wg_ptr + at, w * g, inside)
            total += tl.sum(x * g, 1)
        tl.store(sum_ptr + r, total, r < rows)


@triton.jit
def divide_by_long_row(x_ptr, row_ptr, out_ptr, rows, columns):
    share = tl.cdiv(rows, tl.num_programs(0))
    end = tl.minimum((tl.program_id(0) + 1) * share, rows)
    for top in range(tl.program_id(0) * share, end, 12):
        r = top + tl.arange(0, 12)[:, None]
        for start in range(0, columns, 1024):
            c = start + tl.arange(0, 1024)[None, :]
            divisor, inside = (
                tl.load(row_ptr + c, c < columns, other=1.0),
                (r < end) & (c < columns),
            )
            x = tl.load(x_ptr + r * columns + c, inside, other=0.0)
            tl.store(out_ptr + r * columns + c, x / divisor, inside)


@triton.jit
def subtract_column(x_ptr, column_ptr, out_ptr, rows, columns, BM: tl.constexpr, BN: tl.constexpr):
    share = tl.cdiv(rows, tl.num_programs(0))
    end = tl.minimum((tl.program_id(0) + 1) * share, rows)
    for top in range(tl.program_id(0) * share, end, BM):
        r = top + tl.arange(0, BM)[:, None]
        for start in range(0, columns, BN):
            c = start + tl.arange(0, BN)[None, :]
            inside = (r < end) & (c < columns)
            x = tl.load(x_ptr + r * columns + c, inside, other=0.0)
            offset = tl.load(column_ptr + r, r < end, other=0.0)
            tl.store(out_ptr + r * columns + c, x - offset, inside)


@triton.jit
def strided_copy(x_ptr, out_ptr, COUNT: tl.constexpr, STRIDE: tl.constexpr):
    i = tl.program_id(0) * 256 + tl.arange(0, 256)
    tl.store(out_ptr + i, tl.load(x_ptr + i * STRIDE, i < COUNT, other=0.0), i < COUNT)


@triton.jit
def gather(x_ptr, index_ptr, out_ptr, COUNT: tl.constexpr):
    i = tl.program_id(0) * 256 + tl.arange(0, 256)
    at = tl.load(index_ptr + i, i < COUNT, other=0)
    tl.store(out_ptr + i, tl.load(x_ptr + at, i < COUNT, other=0.0), i < COUNT)


@triton.jit
def every_fourth(x_ptr, out_ptr, COUNT: tl.constexpr, IN_LOAD: tl.constexpr):
    i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    if IN_LOAD:
        x = tl.load(x_ptr + i, (i < COUNT) & (i % 4 == 0), other=0.0)
    else:
        x = tl.where(i % 4 == 0, tl.load(x_ptr + i, i < COUNT, other=0.0), 0.0)
    tl.store(out_ptr + i, x, i < COUNT)


@triton.jit
def product_by_columns(a_ptr, b_ptr, out_ptr, SIDE: tl.constexpr):
    k = tl.arange(0, SIDE)
    row = tl.load(a_ptr + tl.program_id(0) * SIDE + k)
    for column in range(SIDE):
        total = tl.sum(row * tl.load(b_ptr + k * SIDE + column))
        tl.store(out_ptr + tl.program_id(0) * SIDE + column, total)


@triton.jit
def add_total(x_ptr, out_ptr, COUNT: tl.constexpr, TILE: tl.constexpr):
    """Every program sums the whole vector."""
    total = 0.0
    for start in range(0, COUNT, TILE):
        k = start + tl.arange(0, TILE)
        total += tl.sum(tl.load(x_ptr + k, k < COUNT, other=0.0))
    i = tl.program_id(0) * 128 + tl.arange(0, 128)
    x = tl.load(x_ptr + i, i < COUNT, other=0.0)
    tl.store(out_ptr + i, x * 1.5 + 2.0 + total * 1e-6, i < COUNT)


@triton.jit
def soft_sign(x):
    return 2.0 / (1.0 + tl.exp(-x)) - 1.0


@triton.jit
def refine(x, factors_ptr, ROUNDS: tl.constexpr):
    for done in range(ROUNDS):
        outer, inner = tl.load(factors_ptr + 2 * done), tl.load(factors_ptr + 2 * done + 1)
        x += outer * soft_sign(x * inner)
    return x


@triton.jit
def gathered_moments(x_ptr, index_ptr, w_ptr, factors_ptr, out_ptr, ROUNDS: tl.constexpr):
    i = tl.program_id(0) * 256 + tl.arange(0, 256)
    x, w = tl.load(x_ptr + tl.load(index_ptr + i)), tl.load(w_ptr + i)
    x = refine(x, factors_ptr, ROUNDS)
    tl.store(out_ptr + 2 * tl.program_id(0), tl.sum(x * w, 0) / 256)
    tl.store(out_ptr + 2 * tl.program_id(0) + 1, tl.sum(x * x * w, 0) / 256)


@triton.jit
def masked_softmax(x_ptr, keep_ptr, gain_ptr, out_ptr, WIDTH: tl.constexpr):
    c = tl.arange(0, WIDTH)
    at = tl.program_id(0) * WIDTH + c
    keep, x = tl.load(keep_ptr + at).to(tl.int1), tl.load(x_ptr + at)
    score = tl.where(keep, x * soft_sign(x * tl.load(gain_ptr + c)), -float("inf"))
    peak = tl.max(score, 0)
    weight = tl.exp(score - tl.where(peak == -float("inf"), 0.0, peak))
    tl.store(out_ptr + at, weight / tl.maximum(tl.sum(weight, 0), 1e-20))


@triton.jit
def gelu(x_ptr, out_ptr, count, BY_TANH: tl.constexpr):
    i = tl.program_id(0) * 256 + tl.arange(0, 256)
    x = tl.load(x_ptr + i, i < count, other=0.0)
    curve = libdevice.tanh(0.7979 * (x + 0.0447 * x * x * x)) if BY_TANH else tl.erf(x * 0.7071)
    tl.store(out_ptr + i, 0.5 * x * (1 + curve), i < count)


@triton.jit
def mean_of_row(x_ptr, out_ptr, WIDTH: tl.constexpr):
    total = 0.0
    for start in range(0, WIDTH, 1024):
        c = start + tl.arange(0, 1024)
        total += tl.sum(tl.load(x_ptr + tl.program_id(0) * WIDTH + c, c < WIDTH, other=0.0))
    tl.store(out_ptr + tl.program_id(0), total / WIDTH)


@triton.jit
def log_softmax(x_ptr, out_ptr, rows, columns, ONLINE: tl.constexpr):
    """Reads a row twice if it finds the peak and the total together, and else three times."""
    share, lane = tl.cdiv(rows, tl.num_programs(0)), tl.arange(0, 2048)
    for row in range(tl.program_id(0) * share, tl.minimum((tl.program_id(0) + 1) * share, rows)):
        peak, total, at = -float("inf"), 0.0, row * columns + lane
        for start in range(0, columns, 2048):
            inside = start + lane < columns
            x = tl.load(x_ptr + at + start, inside, other=-float("inf"))
            if ONLINE:
                higher = tl.maximum(peak, tl.max(x))
                part = tl.sum(tl.where(inside, tl.exp(x - higher), 0.0))
                peak, total = higher, total * tl.exp(peak - higher) + part
            else:
                peak = tl.max(tl.maximum(x, peak))
        if not ONLINE:
            for start in range(0, columns, 2048):
                inside = start + lane < columns
                x = tl.load(x_ptr + at + start, inside, other=0.0)
                total += tl.sum(tl.where(inside, tl.exp(x - peak), 0.0))
        scale = tl.log(total)
        for start in range(0, columns, 2048):
            inside = start + lane < columns
            x = tl.load(x_ptr + at + start, inside, other=0.0)
            tl.store(out_ptr + at + start, x - peak - scale, inside)


@triton.jit
def attend_row(
    q_ptr, k_ptr, v_ptr, out_ptr, QUERIES: tl.constexpr, KEYS: tl.constexpr, D: tl.constexpr
):
    """Attention for one query, with sums in place of dots."""
    head, d = tl.program_id(1), tl.arange(0, D)
    query_at = (head * QUERIES + tl.program_id(0)) * D + d
    q = tl.load(q_ptr + query_at).to(tl.float32)
    peak, total, mixed = -float("inf"), 0.0, tl.zeros((D,), tl.float32)
    for first in range(0, KEYS, 64):
        key = first + tl.arange(0, 64)
        at, inside = (head * KEYS + key[:, None]) * D + d[None, :], key[:, None] < KEYS
        k = tl.load(k_ptr + at, inside, other=0.0).to(tl.float32)
        v = tl.load(v_ptr + at, inside, other=0.0).to(tl.float32)
        score = tl.where(key < KEYS, tl.sum(k * q[None, :], 1) * 0.125, -float("inf"))
        higher = tl.maximum(peak, tl.max(score, 0))
        fade, weight = tl.exp(peak - higher), tl.exp(score - higher)
        mixed = mixed * fade + tl.sum(weight.to(tl.float16).to(tl.float32)[:, None] * v, 0)
        peak, total = higher, total * fade + tl.sum(weight, 0)
    tl.store(out_ptr + query_at, mixed / total)


@triton.jit
def log_probabilities(x_ptr, out_ptr, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    x = tl.load(x_ptr + at)
    x -= tl.max(x, 0)
    tl.store(out_ptr + at, x - tl.log(tl.sum(tl.exp(x), 0)))


@triton.jit
def loss_gradient(
    x_ptr, label_ptr, shift_ptr, out_ptr, WIDTH: tl.constexpr, WIDE: tl.constexpr, RAW: tl.constexpr
):
    """Of a cross entropy: from logits and their log-sum, or else with the loss as a by-product."""
    row, column = tl.program_id(0), tl.arange(0, WIDTH)
    label = tl.load(label_ptr + row).to(tl.int64 if WIDE else tl.int32)
    x = tl.load(x_ptr + row * WIDTH + column)
    if RAW:
        x -= tl.load(shift_ptr + row)
    else:
        tl.store(shift_ptr + row, -tl.load(x_ptr + row * WIDTH + label))
    tl.store(out_ptr + row * WIDTH + column, tl.exp(x) - (column == label).to(tl.float32))
