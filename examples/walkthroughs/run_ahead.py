"""A cube core that signals faster than the vector cores listen. Try --hold-back."""

import sys

import torch
import torch_npu  # noqa: F401
import triton
import triton.language as tl
import triton.language.extra.cann.extension as al


@triton.jit
def add_products(a_ptr, products_ptr, sums_ptr, trips, HOLD_BACK: tl.constexpr):
    tile = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    rows = tl.arange(0, 32)[:, None] * 256 + tl.arange(0, 256)[None, :]
    for trip in range(trips):
        a = tl.load(a_ptr + trip * 256 + tile)
        tl.store(products_ptr + trip * 256 + tile, tl.dot(a, a))
        al.sync_block_set("cube", "vector", 0)

        al.sync_block_wait("cube", "vector", 0)
        product = tl.load(products_ptr + trip * 256 + tl.arange(0, 256))
        tl.store(sums_ptr + rows, tl.load(sums_ptr + rows) + product[None, :])
        if HOLD_BACK and trip % 8 == 7:
            al.sync_block_set("vector", "cube", 1)
            al.sync_block_wait("vector", "cube", 1)


TRIPS = 64
a = torch.randint(-2, 3, (TRIPS, 16, 16)).float().npu()
products, sums = torch.empty_like(a), torch.zeros(32, 256).npu()
add_products[(1,)](a, products, sums, TRIPS, HOLD_BACK="--hold-back" in sys.argv)
torch.testing.assert_close(sums, (a @ a).sum(0).view(1, 256).expand(32, 256))
print("the values are right")
