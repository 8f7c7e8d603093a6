"""Attention: two products on the cube core, with a running softmax between them."""

import chip
import torch
import triton
import triton.language as tl


@triton.jit
def attention_kernel(
    q_ptr,
    k_ptr,
    v_ptr,
    out_ptr,
    heads,
    queries,
    keys,
    scale,
    DIM: tl.constexpr,
    QUERIES: tl.constexpr,
    KEYS: tl.constexpr,
):
    dim = tl.arange(0, DIM)[None, :]
    tiles = tl.cdiv(queries, QUERIES)
    for task in range(tl.program_id(0), heads * tiles, tl.num_programs(0)):
        head = task // tiles
        query = (task % tiles * QUERIES + tl.arange(0, QUERIES))[:, None]
        query_at = (head * queries + query) * DIM + dim
        q = tl.load(q_ptr + query_at, mask=query < queries)
        peak = tl.full((QUERIES,), -float("inf"), tl.float32)
        total = tl.zeros((QUERIES,), tl.float32)
        mixed = tl.zeros((QUERIES, DIM), tl.float32)
        for first in range(0, keys, KEYS):
            key = first + tl.arange(0, KEYS)
            key_at = (head * keys + key[:, None]) * DIM + dim
            k = tl.load(k_ptr + key_at, mask=key[:, None] < keys)
            v = tl.load(v_ptr + key_at, mask=key[:, None] < keys)
            # A cast of `key` to floats, ahead of the first dot, would turn pipelining off.
            beyond = tl.where(key < keys, 0, -float("inf"))
            score = tl.dot(q, tl.trans(k)) * scale + beyond[None, :]
            new_peak = tl.maximum(peak, tl.max(score, axis=1))
            fade = tl.exp(peak - new_peak)
            weight = tl.exp(score - new_peak[:, None])
            total = total * fade + tl.sum(weight, axis=1)
            # Weights in 16 bits would spoil the results near zero, so what rounding takes off
            # them goes through a second product.
            rounded = weight.to(v.dtype)
            product = tl.dot(rounded, v)
            if v.dtype != tl.float32:
                product = tl.dot((weight - rounded).to(v.dtype), v, product)
            mixed = mixed * fade[:, None] + product
            peak = new_peak
        tl.store(out_ptr + query_at, mixed / total[:, None], mask=query < queries)


def attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    """Each is [heads, length, dim]."""
    q, k, v = q.contiguous(), k.contiguous(), v.contiguous()
    out = torch.empty_like(q)
    heads, queries, dim = q.shape
    side, depth = chip.cube_tile(q.element_size())
    key_tile = min(side, side * depth // dim // chip.FRACTAL * chip.FRACTAL)  # K and V share L1
    # Under any toolchain, a query takes at most 8 bytes for each score and 11 for each result.
    query_bytes = 8 * key_tile + 11 * dim
    query_tile = chip.ub_elements(bytes_each=1) // query_bytes // chip.FRACTAL * chip.FRACTAL
    attention_kernel[(chip.cube_cores(),)](
        q, k, v, out, heads, queries, k.shape[1], dim**-0.5, dim, query_tile, key_tile
    )
    return out


def reference(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    score = q.float() @ k.float().mT * q.shape[-1] ** -0.5
    return (score.softmax(-1) @ v.float()).to(q.dtype)


if __name__ == "__main__":
    q, k, v = torch.randn(3, 10, 384, 128).half()
    got = attention(q.npu(), k.npu(), v.npu()).cpu()
    torch.testing.assert_close(got, reference(q, k, v), rtol=1e-3, atol=1e-3)
    print("attention is right")
