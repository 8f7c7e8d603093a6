"""The extensions that manage cores and on-chip memory, by the IR that they give."""

import re

import pytest
import triton
import triton.extension.buffer.language as bl
import triton.language as tl
import triton.language.extra.cann.extension as al
from ir_text import CUDA, NPU, NPU_950, build, new_context
from triton._C.libtriton.ascend import ir as ascend_ir
from triton.compiler import ASTSource
from triton.compiler.code_generator import ast_to_ttir

UB = "#hivm.address_space<ub>"


@triton.jit
def drain_cube(COLUMNS: tl.constexpr):
    ub = bl.alloc(tl.float32, [16, COLUMNS], al.ascend_address_space.UB)
    al.fixpipe(tl.zeros([16, COLUMNS], tl.float32), ub, al.FixpipeDMAMode.NZ2DN)


def test_a_script_can_build_ir_with_bare_options():
    class Options:
        arch = "Ascend910_95"

    context = new_context()
    ascend_ir.load_dialects(context)
    source = ASTSource(drain_cube, {}, {"COLUMNS": 16})
    text = str(ast_to_ttir(drain_cube, source, context, Options(), {}, {}))
    assert re.search(f'"hivm.hir.fixpipe".*dma_mode<nz2dn>.* memref<16x16xf32, {UB}>', text)


@pytest.mark.parametrize(
    ("target", "columns", "message"),
    [
        (NPU, 16, "only supported on Ascend910_95"),
        (NPU_950, 12, "32b Fixpipe last dim must be aligned to 8"),
        (NPU_950, 24, "32b non-NZ2ND Fixpipe last dim must be aligned to 16"),
        (CUDA, 16, "alloc is for Ascend NPUs"),
    ],
)
def test_fixpipe_refusals(target, columns, message):
    with pytest.raises(triton.CompilationError, match=message):
        build(drain_cube, {}, {"COLUMNS": columns}, target)


@triton.jit
def window(whole, COLUMN: tl.constexpr):
    return whole.subview([1, COLUMN], [2, 8], [1, 1])


@triton.jit
def round_trip(out, COLUMN: tl.constexpr):
    ub = bl.to_buffer(tl.zeros([4, 16], tl.float32), al.ascend_address_space.UB)
    al.copy(ub, bl.alloc(tl.float32, [4, 16], al.ascend_address_space.L1))
    tl.store(out, tl.sum(bl.to_tensor(window(ub, COLUMN))))


def test_buffers_pass_through_calls_and_views():
    text = build(round_trip, {"out": "*fp32"}, {"COLUMN": 8}, NPU_950)
    assert f"(memref<4x16xf32, {UB}>, memref<4x16xf32, #hivm.address_space<cbuf>>)" in text
    assert "(memref<2x8xf32, strided<[16, 1], offset: ?>>) -> tensor<2x8xf32>" in text
    with pytest.raises(triton.CompilationError, match="32-bytes aligned"):
        build(round_trip, {"out": "*fp32"}, {"COLUMN": 4}, NPU_950)


@triton.jit
def hand_over(RECEIVER: tl.constexpr, FLAG: tl.constexpr):
    al.sync_block_set("cube", RECEIVER, FLAG)
    al.sync_block_wait("cube", RECEIVER, al.sub_vec_id(), al.PIPE.PIPE_M, al.PIPE.PIPE_V)
    tl.sync_block_all("all_vector", FLAG)


def test_flags_name_the_core_that_executes_them():
    text = build(hand_over, {}, {"RECEIVER": "vector", "FLAG": 3})
    assert re.search("sync_block_set.*<PIPE_MTE2>.*<CUBE>.*<PIPE_FIX>", text)
    assert re.search("sync_block_wait.*<PIPE_V>.*<VECTOR>.*<PIPE_M>", text)
    assert re.search("flag_id = 3 : index.*<ALL_VECTOR>, tvector_pipe", text)
    assert "{hivm.disable_auto_tile_and_bind_subblock}" in text


@pytest.mark.parametrize(
    ("receiver", "flag", "message"),
    [("cube", 0, "Unexpected pair: cube -> cube"), ("vector", 16, "should be 0 ~ 15")],
)
def test_flag_refusals(receiver, flag, message):
    with pytest.raises(triton.CompilationError, match=message):
        build(hand_over, {}, {"RECEIVER": receiver, "FLAG": flag})


@triton.jit
def hinted(VALUE: tl.constexpr):
    tl.extra.cann.extension.compile_hint(tl.arange(0, 3), "hint", VALUE)


@pytest.mark.parametrize(
    ("value", "text"),
    [(None, ""), (False, " = false"), (2, " = 2 : i32"), ("a", ' = "a"'), ((1, 2), " = [1, 2]")],
)
def test_hint_values(value, text):
    assert f"{{hint{text}}}" in build(hinted, {}, {"VALUE": value})
