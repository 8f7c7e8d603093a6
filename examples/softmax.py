"""A script as written for an Ascend board. Run it with `python examples/softmax.py`."""

import torch
import torch_npu  # noqa: F401
import triton
import triton.language as tl


@triton.jit
def softmax(x_ptr, out_ptr, COLUMNS: tl.constexpr):
    row = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    x = tl.load(x_ptr + row)
    weights = tl.exp(x - tl.max(x))
    tl.store(out_ptr + row, weights / tl.sum(weights))


x = torch.randn(40, 1000).npu()
out = torch.empty_like(x)
softmax[(40,)](x, out, COLUMNS=1000, multibuffer=True)
torch.testing.assert_close(out, x.softmax(1))
print(f"softmax is right on {out.device}, an {torch.npu.get_device_name()}")
