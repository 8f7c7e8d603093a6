"""The extensions that compute values, against PyTorch."""

import pytest
import torch
import triton
import triton.language as tl
import triton.language.extra.cann.extension as al
from triton.language.extra.cann.extension import parallel
from triton.language.extra.kernels import gather_2d_simd


@triton.jit
def places(ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    return tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :]


@triton.jit
def move_slices(x, row):
    tile = tl.load(x + places(5, 6))
    part = al.extract_slice(tile, (row, 1), (2, 3), (1, 2)) + tile.get_element((4, row))
    tile = tl.insert_slice(ful=tile, sub=part, offsets=[0, row], sizes=[2, 3], strides=[3, 1])
    tl.store(x + places(5, 6), tile)


def test_slices_under_both_spellings():
    x = torch.randn(5, 6)
    got = x.npu()
    move_slices[(1,)](got, 2)
    x[0:4:3, 2:5] = x[2:4, 1::2] + x[4, 2]
    assert torch.equal(got.cpu(), x)


@triton.jit
def sort_and_flip(x):
    tl.store(x + places(3, 7), al.flip(al.sort(tl.load(x + places(3, 7)), descending=True), 0))


@pytest.mark.parametrize("dtype", [torch.float16, torch.int8])
def test_sort_and_flip_take_any_length(dtype):
    x = torch.randint(-99, 99, (3, 7)).to(dtype)
    got = x.npu()
    sort_and_flip[(1,)](got)
    assert torch.equal(got.cpu(), x.sort(descending=True).values.flip(0))


@triton.jit
def gather_and_scatter(source, indices, gathered, scattered):
    index = tl.load(indices + places(2, 3))
    tile = al.gather_out_to_ub(source, index, 4, 0, (3, 1), (2, 3), (0, 0), other=-1.0)
    tl.store(gathered + places(2, 3), tile)
    al.scatter_ub_to_out(scattered, tile, index, 4, 0, (3, 1), (2, 3), (0, 0))


def test_gather_and_scatter_skip_indices_past_the_boundary():
    source, index = torch.arange(1.0, 13).view(4, 3), torch.tensor([[3, 0, 9], [1, 2, 2]])
    gathered, scattered = torch.zeros(2, 3, device="npu"), torch.zeros(4, 3, device="npu")
    gather_and_scatter[(1,)](source.npu(), index.npu(), gathered, scattered)
    assert gathered.cpu().tolist() == [[10, 2, -1], [4, 8, 9]]
    assert scattered.cpu().tolist() == [[0, 2, 0], [4, 0, 0], [0, 8, 9], [10, 0, 0]]


@triton.jit
def move_rows(source, indices, out, rows):
    index = tl.load(indices + tl.arange(0, 2))
    tile = al.index_select_simd(source, 0, index, (rows, 5), (-1, 1), (-1, 3))
    al.index_put(out, index, tile, 0, 4, (2, 3), (0, 0), (3, 1))


def test_index_select_and_put():
    source, index, out = torch.randn(4, 5), torch.tensor([3, 1]), torch.zeros(4, 3, device="npu")
    move_rows[(1,)](source.npu(), index.npu(), out, 4)
    assert torch.equal(out.cpu(), torch.zeros(4, 3).index_put((index,), source[index, 1:4]))


@triton.jit
def sum_in_scopes(x, out):
    total = tl.zeros([3], tl.float32)
    for row in parallel(0, 4, bind_sub_block=True):
        with al.scope(core_mode="vector"):
            loaded = tl.load(x + row * 3 + tl.arange(0, 3))
            al.multibuffer(loaded, 2)
            total += loaded
        total += loaded
    tl.store(out + tl.arange(0, 3), total)


def test_scopes_and_parallel_loops_pass_values_out():
    x, out = torch.randn(4, 3), torch.empty(3, device="npu")
    text = sum_in_scopes[(1,)](x.npu(), out).asm["ttir"]
    torch.testing.assert_close(out.cpu(), 2 * x.sum(0))
    assert "}) {hivm.parallel_loop}" in text and "#hivm.tcore_type<VECTOR>" in text


@triton.jit
def select_by_bits(bits, out, HINT_ON_RESULT: tl.constexpr):
    condition = tl.load(bits + places(2, 16))
    chosen = tl.where(condition, places(2, 16), -1)
    tl.compile_hint(chosen if HINT_ON_RESULT else condition, "bitwise_mask")
    tl.store(out + places(2, 16), chosen)


@pytest.mark.parametrize("hint_on_result", [False, True])
def test_bitwise_mask_reads_the_start_of_each_row(hint_on_result):
    bits, lane = torch.randint(256, (2, 16), dtype=torch.uint8), torch.arange(16)
    out = torch.empty(2, 16, dtype=torch.int64, device="npu")
    select_by_bits[(1,)](bits.npu(), out, hint_on_result)
    is_set = (bits[:, lane // 8] >> lane % 8 & 1).bool()
    assert torch.equal(out.cpu(), torch.where(is_set, torch.arange(32).view(2, 16), -1))


def test_the_ready_made_gather_handles_a_partial_block():
    source, index = torch.randn(7, 5), torch.randint(5, (7, 3))
    out = torch.empty(7, 3, device="npu")
    gather_2d_simd[(2,)](source.npu(), index.npu(), out, 7, 5, 3, 4, 2)
    assert torch.equal(out.cpu(), source.gather(1, index))
