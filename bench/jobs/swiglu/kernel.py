import triton
import triton.language as tl


@triton.jit
def swiglu(gate_ptr, value_ptr, out_ptr, cols, BLOCK: tl.constexpr):
    for start in range(0, cols, BLOCK):
        c = start + tl.arange(0, BLOCK)
        at = tl.program_id(0).to(tl.int64) * cols + c
        gate = tl.load(gate_ptr + at, c < cols, other=0.0).to(tl.float32)
        value = tl.load(value_ptr + at, c < cols, other=0.0)
        tl.store(out_ptr + at, (gate * tl.sigmoid(gate)).to(tl.float16) * value, c < cols)
