import triton
import triton.language as tl


@triton.jit
def loop_hints(out_ptr, n):
    total = 0
    for j in tl.range(n, flatten=True, disallow_acc_multi_buffer=True):
        for k in tl.range(n, disable_licm=True):
            total += j * k + n * n
    for k in tl.range(n, loop_unroll_factor=3, warp_specialize=False):
        total += total % 5 + k
    while tl.condition(total > 10, disable_licm=True):
        total = total // 3
    tl.store(out_ptr, total)
