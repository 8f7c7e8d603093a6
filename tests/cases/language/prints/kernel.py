import triton
import triton.language as tl


@triton.jit
def prints(int_ptr, float_ptr, out_ptr):
    i = tl.arange(0, 2)
    n, f = tl.load(int_ptr + i), tl.load(float_ptr + i)
    tl.device_print("no values")
    tl.device_print("scalar", tl.load(int_ptr))
    tl.device_print("signed", n)
    tl.device_print("unsigned", n.to(tl.uint32))
    tl.device_print("hex", n, hex=True)
    tl.device_print("small", n.to(tl.int8), n.to(tl.uint16), n < 0)
    tl.device_print("small hex", n.to(tl.int8), n.to(tl.int64), hex=True)
    tl.device_print("floats", f, f.to(tl.float16), f.to(tl.bfloat16), f.to(tl.float64))
    tl.device_print("float hex", f, hex=True)
    tl.device_print("tile: ", n[:, None] * i[None, :])
    print("builtin", tl.program_id(0))
    tl.store(out_ptr + i, n)
