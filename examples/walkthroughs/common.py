"""The data of the porting walk-through, and the check that each of its steps must pass."""

from collections.abc import Callable

import torch
import torch_npu  # noqa: F401

ROWS, COLUMNS = 200, 18000
EPSILON = 1e-5


def check(normalise: Callable[[torch.Tensor, torch.Tensor], None]) -> None:
    x = torch.randn(ROWS, COLUMNS).npu()
    out = torch.empty_like(x)
    normalise(x, out)
    torch.testing.assert_close(out, torch.nn.functional.layer_norm(x, [COLUMNS], eps=EPSILON))
    print("the values are right")
