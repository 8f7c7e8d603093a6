import triton
import triton.language as tl


@triton.jit
def block_pointers(x_ptr, out_ptr, edge_ptr, M, N, PAD: tl.constexpr, B: tl.constexpr):
    p = tl.program_id(0)
    source = tl.make_block_ptr(x_ptr, (M, N), (N, 1), (p * B - 2, -3), (B, B), (1, 0))
    turned = tl.make_block_ptr(x_ptr, (N, M), (1, N), (0, p * B), (B, B), (0, 1))
    target = tl.make_block_ptr(out_ptr, (M, N), (N, 1), (p * B, 0), (B, B), (1, 0))
    for k in range(tl.cdiv(N, B)):
        x = tl.load(source, boundary_check=(0, 1), padding_option=PAD)
        y = tl.load(turned, boundary_check=(1, 0), padding_option="zero")
        tl.store(target, x + tl.trans(y), boundary_check=(0, 1))
        if k % 2 == 0:
            source = tl.advance(source, (1, B))
        else:
            source = tl.advance(source, (-1, B - 1))
        turned = turned.advance((B, 0))
        target = target.advance((0, B))
    row = tl.make_block_ptr(x_ptr + p * N, (N,), (1,), (N - 3,), (B,), (0,))
    edge = tl.make_block_ptr(edge_ptr, (M * B,), (1,), (p * B,), (B,), (0,))
    tl.store(edge, tl.load(row, boundary_check=(0,), padding_option=PAD))
