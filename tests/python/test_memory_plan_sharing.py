"""When the two vector cores share the work of a kernel with a dot, and along which axis.

Every figure is the real compiler's.
"""

import triton
import triton.language as tl
from overflows import FITS, figures_test, square


@triton.jit
def small_dot(x, y):
    tl.store(y + square(16, 16), tl.dot(tl.load(x + square(16, 16)), tl.load(x + square(16, 16))))


@triton.jit
def scales_by_a_masked_column(x, y, n):
    rows = tl.arange(0, 512)
    column = tl.load(x + rows, rows < n)[:, None]
    tl.store(y + square(512, 512), tl.load(x + square(512, 512)) * (column + 1))
    small_dot(x, y)


@triton.jit
def scales_by_a_masked_vector(x, y, n):
    rows = tl.arange(0, 512)
    vector = tl.load(x + rows, rows < n)
    tl.store(y + square(512, 512), tl.load(x + square(512, 512)) * (vector + 1)[:, None])
    small_dot(x, y)


@triton.jit
def computes_with_a_sum(x, y, n):
    row = tl.load(x + tl.arange(0, 128))
    left = tl.exp(tl.load(x + square(1024, 128))) * row[None, :]
    product = tl.dot(left.to(tl.float16), tl.load(x + square(128, 16)).to(tl.float16))
    tl.store(y + square(1024, 16), product * (tl.sum(row) + 1))


@triton.jit
def only_scales_by_a_sum(x, y, n):
    row = tl.load(x + tl.arange(0, 128))
    left = tl.exp(tl.load(x + square(1024, 128))) * row[None, :]
    product = tl.dot(left.to(tl.float16), tl.load(x + square(128, 16)).to(tl.float16))
    tl.store(y + square(1024, 16), product * tl.sum(row))


@triton.jit
def flattens_an_operand(x, y, n):
    cube = tl.load(x + tl.arange(0, 32)[:, None, None] * n + square(32, 128)[None, :, :])
    left = tl.exp(tl.reshape(cube, (1024, 128))).to(tl.float16)
    tl.store(y + square(1024, 16), tl.dot(left, tl.load(x + square(128, 16)).to(tl.float16)))


@triton.jit
def stores_part_of_a_product(x, y, n):
    product = tl.dot(tl.load(x + square(128, 16)), tl.load(x + square(16, 256)))
    tl.store(y + square(128, 256), product, tl.arange(0, 256)[None, :] < n)
    tl.store(y + n + square(128, 256), tl.exp(product) * tl.load(x + square(128, 256)))


@triton.jit
def selects_part_of_a_product(x, y, n):
    product = tl.dot(tl.load(x + square(128, 16)), tl.load(x + square(16, 256)))
    tl.store(y + square(128, 256), tl.exp(tl.where(tl.arange(0, 256)[None, :] < n, product, 0)))


@triton.jit
def selects_beside_a_triangle(x, y, n):
    at = tl.arange(0, 256)
    tl.store(
        y + square(256, 256), tl.where(at[:, None] >= at[None, :], tl.load(x + square(256, 256)), 0)
    )
    product = tl.dot(tl.load(x + square(16, 16)), tl.load(x + square(16, 32)))
    tl.store(y + n + square(16, 32), tl.exp(tl.where(tl.arange(0, 32)[None, :] < n, product, 0)))


@triton.jit
def narrows_a_transpose(x, y, n):
    tile = tl.load(x + square(1024, 64)) / tl.sum(tl.load(x + square(1024, 128)), 1)[:, None]
    tl.store(y + square(64, 1024), tl.exp(tl.trans(tile)))
    small_dot(x, y)


@triton.jit
def scales_by_column_sums(x, y, n):
    sums = tl.sum(tl.load(x + square(256, 512)), 0)
    tl.store(y + square(32, 512), tl.load(x + n + square(32, 512)) * sums[None, :])
    small_dot(x, y)


@triton.jit
def takes_a_vector_both_ways(x, y, n):
    vector = tl.load(x + tl.arange(0, 256))
    tile = tl.load(x + n + square(256, 256))
    tl.store(y + square(256, 256), tile * vector[:, None] + vector[None, :])
    small_dot(x, y)


@triton.jit
def takes_a_masked_vector_both_ways(x, y, n):
    vector = tl.load(x + tl.arange(0, 256), tl.arange(0, 256) < n, 0.0)
    tile = tl.load(x + n + square(256, 256))
    tl.store(y + square(256, 256), tile * tl.exp(vector[:, None] - vector[None, :]))
    small_dot(x, y)


@triton.jit
def scales_a_transpose_by_a_scan(x, y, n):
    sums = tl.cumsum(tl.load(x + tl.arange(0, 512)), 0)
    tl.store(y + square(512, 256), tl.trans(tl.load(x + square(256, 512))) * sums[:, None])
    small_dot(x, y)


@triton.jit
def sums_groups_of_a_masked_load(x, y, n):
    tile = tl.load(x + square(512, 256), tl.arange(0, 512)[:, None] < n, 0.0)
    tl.store(y + n + square(512, 128), tl.sum(tile.reshape(512, 2, 128), 1))
    small_dot(x, y)


@triton.jit
def sums_groups_of_a_load(x, y, n):
    tl.store(y + square(512, 128), tl.sum(tl.load(x + square(512, 256)).reshape(512, 2, 128), 1))
    small_dot(x, y)


@triton.jit
def stretches_one_column_twice(x, y, n):
    column = tl.load(x + tl.arange(0, 256))[:, None]
    first = tl.load(x + n + square(256, 128)) * column
    tl.store(y + tl.arange(0, 128), tl.sum(first, 0))
    tl.store(y + n + square(256, 512), tl.load(x + square(256, 512)) * column)
    small_dot(x, y)


test_each_toolchain_requires_what_its_compiler_does = figures_test(
    [
        (scales_by_a_masked_column, [8536064, 8536064, 8536064]),
        (scales_by_a_masked_vector, [8536064, 4268032, 4268032]),
        (computes_with_a_sum, [4198400, 2101248, 4198400]),
        (only_scales_by_a_sum, [4198400, 2101248, 2101248]),
        (flattens_an_operand, [4194304, 4194304, 4194304]),
        (stores_part_of_a_product, [2125824, 2125824, 2125824]),
        (selects_part_of_a_product, [1835264, FITS, FITS]),
        (selects_beside_a_triangle, [15745024, 3162624, 3162624]),
        (narrows_a_transpose, [8421376, 4210688, 4210688]),
        (scales_by_column_sums, [8404992, 4202496, 4202496]),
        (takes_a_vector_both_ways, [2170880, 2138112, 2138112]),
        (takes_a_masked_vector_both_ways, [4268032, 4268032, 2138112]),
        (scales_a_transpose_by_a_scan, [8404992, 8404992, 4210688]),
        (sums_groups_of_a_masked_load, [10485760, 10485760, 10485760]),
        (sums_groups_of_a_load, [10485760, 10485760, 5242880]),
        (stretches_one_column_twice, [4268032, 2170880, 2170880]),
    ]
)
