import triton
import triton.language as tl


@triton.jit
def pointer_table(a_ptr, b_ptr, table_ptr, out_ptr, N: tl.constexpr):
    i = tl.arange(0, N)
    tl.store(table_ptr + i, tl.where(i % 2 == 0, a_ptr + 3 * i, b_ptr + i).to(tl.int64))
    tl.debug_barrier()
    rows = tl.load(table_ptr + (N - 1 - i)).to(tl.pointer_type(tl.float32))
    tl.store(out_ptr + i[:, None] * N + i[None, :], tl.load(rows[:, None] + i[None, :]))
    for k in range(2):
        row = (tl.load(table_ptr + k) + 8).to(tl.pointer_type(tl.float32))
        tl.store(out_ptr + (N + k) * N + i, tl.load(row + i))
    nowhere = tl.where(i < 3, a_ptr.to(tl.int64) + 4 * i, 0).to(tl.pointer_type(tl.float32))
    tl.store(out_ptr + (N + 2) * N + i, tl.load(nowhere, mask=i < 3, other=-1.0))
