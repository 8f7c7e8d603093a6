"""Hangs and faults, as a script meets them."""

import warnings

import npud
import pytest
import torch
import triton
import triton.language as tl


@triton.jit
def wait_for_ever(flag):
    tl.device_print("waiting", tl.program_id(0))
    while tl.atomic_add(flag, 0) == 0:
        pass


def test_a_hang_has_the_boards_code_and_keeps_its_prints(capsys):
    with pytest.raises(RuntimeError, match="507034 vector core timeout") as raised:
        wait_for_ever[(1,)](torch.zeros(1, dtype=torch.int32).npu())
    assert raised.value.source == f"{__file__}:{wait_for_ever.fn.__code__.co_firstlineno + 3}"
    assert "waiting: 0" in capsys.readouterr().out


@triton.jit
def sum_taps(x, out, FIRST: tl.constexpr):
    total = tl.zeros([8], tl.float32)
    for tap in tl.static_range(FIRST, FIRST + 3):
        start = tap - FIRST - 2
        window = tl.make_block_ptr(x, (8,), (1,), (start,), (8,), (0,))
        total += tl.load(window, boundary_check=(0,), padding_option="zero")
    tl.store(out + tl.arange(0, 8), total)


def test_an_unrolled_loop_should_count_from_zero():
    x, out = torch.ones(2, 8).npu()
    with warnings.catch_warnings():
        warnings.simplefilter("error", npud.FindingWarning)
        sum_taps[(1,)](x, out, 0)
    with pytest.warns(npud.FindingWarning, match=r"negative-loop-index.*down to -2"):
        sum_taps[(1,)](x, out, -2)
    assert out.tolist() == [1, 2, 3, 3, 3, 3, 3, 3]
