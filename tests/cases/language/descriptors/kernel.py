import triton
import triton.language as tl


@triton.jit
def descriptors(x_ptr, y_ptr, out_ptr, flat_ptr, M, N, B: tl.constexpr):
    p = tl.program_id(0)
    a = tl.make_tensor_descriptor(x_ptr, [M, N], [N, 1], [8, B])
    b = tl.make_tensor_descriptor(y_ptr, [M - 2, N], [N, 1], [8, B])
    out = tl.make_tensor_descriptor(out_ptr, [2, M, N], [M * N, N, 1], [1, 8, B])
    for k in range(tl.cdiv(N, B)):
        out.store([0, p * 8, k * B], a.load([p * 8 - 3, k * B])[None])
        out.store([1, p * 8, k * B], b.load([p * 8 + 1, k * B])[None])
        a, b = b, a
    flat = tl.make_tensor_descriptor(x_ptr, [N], [1], [B])
    tl.store(flat_ptr + p * B + tl.arange(0, B), flat.load([p * B]))
