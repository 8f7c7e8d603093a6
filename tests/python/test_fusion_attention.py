"""npu_fusion_attention, against PyTorch's attention on the CPU."""

import pytest
import torch
import torch_npu
from torch.nn.functional import scaled_dot_product_attention
from torch.testing import assert_close

HEADS = 4
FROM_BNSD = {
    "BNSD": lambda x: x,
    "BSND": lambda x: x.transpose(1, 2),
    "BSH": lambda x: x.transpose(1, 2).flatten(2),
    "SBH": lambda x: x.permute(2, 0, 1, 3).flatten(2),
    "TND": lambda x: x.transpose(1, 2).flatten(0, 1),
}
ALL = torch.ones(5, 7, dtype=torch.bool)


def check(layout, visible=None, **options):
    inputs = [torch.randn(2, HEADS, 5, 8), torch.randn(2, 2, 7, 8), torch.randn(2, 2, 7, 8)]
    inputs[0].requires_grad_()
    want = scaled_dot_product_attention(*inputs, visible, scale=0.3, enable_gqa=True)
    arranged = [FROM_BNSD[layout](each).npu() for each in inputs]
    got = torch_npu.npu_fusion_attention(*arranged, HEADS, layout, scale=0.3, **options)[0]
    assert_close(got.cpu(), FROM_BNSD[layout](want))
    assert_close(*(torch.autograd.grad(each.sum(), inputs[0]) for each in (got, want)))


@pytest.mark.parametrize("layout", FROM_BNSD)
def test_layouts(layout):
    check(layout, actual_seq_qlen=[5, 10], actual_seq_kvlen=[7, 14])


@pytest.mark.parametrize(
    ("mode", "visible"),
    [
        (0, ALL.tril(1).triu(-2)),
        (1, ALL.tril(3)),
        (2, ALL.tril()),
        (3, ALL.tril(2)),
        (4, ALL.tril(3).triu(0)),
    ],
)
def test_sparse_modes(mode, visible):
    mask = ALL.triu(4).npu()
    check("BNSD", visible, atten_mask=mask, sparse_mode=mode, pre_tockens=2, next_tockens=1)


def test_other_modes_are_refused():
    with pytest.raises(NotImplementedError, match="sparse_mode"):
        check("BNSD", sparse_mode=5)
