import triton
import triton.language as tl


@triton.jit
def descriptor_matmul(a_ptr, b_ptr, c_ptr, M, N, K, B: tl.constexpr):
    a = tl.make_tensor_descriptor(a_ptr, [2, M, K], [M * K, K, 1], [1, B, B])
    b = tl.make_tensor_descriptor(b_ptr, [N, K], [K, 1], [B, B])
    c = tl.make_tensor_descriptor(c_ptr, [M, N], [N, 1], [B, B])
    across = tl.cdiv(N, B)
    for tile in range(tl.program_id(0), tl.cdiv(M, B) * across, tl.num_programs(0)):
        m, n = tile // across * B, tile % across * B
        total = tl.zeros([B, B], tl.float32)
        for k in range(0, K, B):
            total = tl.dot(a.load([1, m, k]).reshape(B, B), b.load([n, k]).T, total)
        c.store([m, n], total.to(tl.float16))
