import triton
import triton.language as tl


@triton.jit
def scalar_params(
    int_ptr, float_ptr, a: tl.int8, b: tl.int16, c, d: tl.int64, e: tl.uint32, f: tl.uint64,
    flag, g, h: tl.float64,
):
    p = tl.program_id(0) + tl.num_programs(0) * (
        tl.program_id(1) + tl.num_programs(1) * tl.program_id(2)
    )
    out = int_ptr + p * 8
    tl.store(out, a)
    tl.store(out + 1, b)
    tl.store(out + 2, c)
    tl.store(out + 3, d)
    tl.store(out + 4, e)
    tl.store(out + 5, f >> 3)
    tl.store(out + 6, tl.where(flag, p, -p))
    tl.store(out + 7, tl.num_programs(2) * 100 + tl.program_id(1))
    tl.store(float_ptr + p * 2, g)
    tl.store(float_ptr + p * 2 + 1, h)
