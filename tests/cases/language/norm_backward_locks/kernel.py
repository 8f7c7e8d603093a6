import triton
import triton.language as tl


@triton.jit
def norm_backward_locks(
    x_ptr, dy_ptr, w_ptr, dx_ptr, dw_ptr, lock_ptr, n, GROUPS: tl.constexpr, B: tl.constexpr
):
    row, i = tl.program_id(0), tl.arange(0, B)
    live = i < n
    x = tl.load(x_ptr + row * n + i, mask=live, other=0).to(tl.float32)
    dy = tl.load(dy_ptr + row * n + i, mask=live, other=0).to(tl.float32)
    centred = tl.where(live, x - tl.sum(x) / n, 0.0)
    scale = tl.rsqrt(tl.sum(centred * centred) / n + 1e-5)
    unit = centred * scale
    g = dy * tl.load(w_ptr + i, mask=live, other=0)
    dx = (g - unit * (tl.sum(unit * g) / n) - tl.sum(g) / n) * scale
    tl.store(dx_ptr + row * n + i, dx, mask=live)
    lock, dw = lock_ptr + row % GROUPS, dw_ptr + row % GROUPS * n + i
    part = dy * unit
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    if tl.load(lock + GROUPS) == 0:
        tl.debug_barrier()
        tl.atomic_xchg(lock + GROUPS, 1)
    else:
        part += tl.load(dw, mask=live)
    tl.store(dw, part, mask=live)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)
