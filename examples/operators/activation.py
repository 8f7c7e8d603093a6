"""Activation: SwiGLU, element by element, with each core on one unbroken run of memory."""

import chip
import torch
import triton
import triton.language as tl


@triton.jit
def swiglu_kernel(gate_ptr, up_ptr, out_ptr, count, BLOCK: tl.constexpr):
    start, end = chip.my_share(count, 256)  # so that each transfer starts on a 512-byte line
    for first in range(start, end, BLOCK):
        at = first + tl.arange(0, BLOCK)
        gate = tl.load(gate_ptr + at, mask=at < end).to(tl.float32)
        up = tl.load(up_ptr + at, mask=at < end).to(tl.float32)
        tl.store(out_ptr + at, gate * up / (1 + tl.exp(-gate)), mask=at < end)


def swiglu(gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
    gate, up = gate.contiguous(), up.contiguous()
    out = torch.empty_like(gate)
    # Two loads and a store, doubled; then two values in f32.
    block = chip.ub_elements(bytes_each=6 * gate.element_size() + 8) // 256 * 256
    swiglu_kernel[(chip.vector_cores(),)](gate, up, out, gate.numel(), block)
    return out


def reference(gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
    return (torch.nn.functional.silu(gate.float()) * up.float()).to(gate.dtype)


if __name__ == "__main__":
    gate, up = torch.randn(2, 600, 4096).half()
    torch.testing.assert_close(swiglu(gate.npu(), up.npu()).cpu(), reference(gate, up))
    print("swiglu is right")
