"""Launch options, compile errors, and what a compiled kernel exposes."""

import inspect

import pytest
import torch
import triton
import triton.language as tl
import triton.language.extra.cann.extension as al
from npud import AdviceWarning, client
from triton.compiler.errors import MLIRCompilationError
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def store(out, value):
    tl.store(out, value)


@pytest.fixture
def out():
    return torch.zeros(1, device="npu")


def test_options_reach_the_metadata(out):
    stream = torch.npu.current_stream().npu_stream
    kernel = store[(1,)](out, value=2.0, multibuffer=False, tile_mix_cube_loop=4, stream=stream)
    assert out.item() == 2
    assert kernel.metadata.npu_options == {
        "argmax_by_position": "True",
        "print_as_lists": "True",
        "unbounded_descriptors": "True",
        "multibuffer": "False",
        "tile_mix_cube_loop": "4",
    }


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"multibufer": True}, KeyError, "unrecognised.*did you mean 'multibuffer'"),
        ({"multibuffer": "often"}, ValueError, "takes true or false"),
        ({"force_simt_only": True}, NotImplementedError, "SIMT mode"),
        ({"compile_mode": "simt_only"}, NotImplementedError, "SIMT mode"),
    ],
)
def test_refused_options(out, options, error, message):
    with pytest.raises(error, match=message):
        store[(1,)](out, 1.0, **options)


@triton.jit
def add_eight(out):
    tl.store(out, tl.program_id(0) + 8)


def test_ttir_is_the_only_stage_and_compiles_alone(out):
    stages = store[(1,)](out, 1.0).asm
    assert [parameter.name for parameter in client.compile(stages["ttir"]).parameters] == [
        "out",
        "value",
    ]
    assert "= arith.constant 8 : i32" in add_eight.warmup(out, grid=(1,)).asm["ttir"]
    with pytest.raises(KeyError, match="npud has no 'ptx' stage"):
        stages["ptx"]


def test_kernel_dump(out, tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_KERNEL_DUMP", "1")
    monkeypatch.setenv("TRITON_ALWAYS_COMPILE", "1")
    monkeypatch.setenv("TRITON_DUMP_DIR", str(tmp_path))
    triton.jit(store.fn)[(1,)](out, 1.0)
    (dump,) = tmp_path.glob("*/store.ttir")
    assert client.compile(dump.read_text()).name == "store"


def test_compile_only_launches_nothing(out, monkeypatch):
    monkeypatch.setenv("TRITON_COMPILE_ONLY", "1")
    kernel = triton.jit(store.fn)[(1,)](out, 1.0)
    assert "tt.store" in kernel.asm["ttir"] and out.item() == 0


@triton.jit
def with_assembly(out):
    value = tl.load(out)
    tl.store(
        out, tl.inline_asm_elementwise("mov.b32 $0, $1;", "=r,r", [value], tl.float32, True, 1)
    )


def test_a_refusal_by_the_compiler_cites_the_users_line(out):
    lines, first = inspect.getsourcelines(with_assembly.fn)
    line = first + next(index for index, text in enumerate(lines) if "inline_asm" in text)
    with pytest.raises(MLIRCompilationError, match=rf'test_compilation.py":{line}\): error: .*asm'):
        with_assembly[(1,)](out)


def test_no_message_cites_the_ir(out):
    with pytest.raises(MLIRCompilationError) as raised:
        with_assembly[(1,)](out)
    assert "ttir" not in str(raised.value)

    with pytest.warns(AdviceWarning, match="grid-too-large") as caught:
        fill_with_ones[(4000,)](out, 1)
    assert {warning.filename for warning in caught} == {__file__}


@triton.jit
def with_custom_op(out):
    al.custom("fused_thing", out)


def test_custom_ops_are_refused_by_name(out):
    with pytest.raises(triton.CompilationError, match="custom op 'fused_thing'"):
        with_custom_op[(1,)](out)


@triton.jit
def double_a_block(tiles, row):
    tiles.store([row, 0], 2 * tiles.load([row, 0]))


def test_descriptors_made_on_the_host():
    x = torch.ones(3, 4, dtype=torch.int32, device="npu")
    double_a_block[(1,)](TensorDescriptor.from_tensor(x, [2, 4]), 2)
    assert x.cpu().sum(1).tolist() == [4, 4, 8]


def test_the_forks_host_modules(monkeypatch):
    from triton.backends.ascend.driver import NPUUtils
    from triton.backends.ascend.testing import do_bench_npu
    from triton.tools import get_ascend_devices

    assert NPUUtils().get_aivector_core_num() == 2 * NPUUtils().get_aicore_num()
    assert callable(do_bench_npu) and not get_ascend_devices.is_compile_on_910_95
    monkeypatch.setenv("TRITON_ASCEND_ARCH", "Ascend910_9589")
    assert get_ascend_devices.is_compile_on_910_95


@triton.jit
def fill_with_ones(out, SIZE: tl.constexpr):
    at = tl.arange(0, SIZE)
    tl.store(out + at, tl.load(out + at) * 0 + 1)


def test_a_switch_takes_effect_between_two_launches(monkeypatch):
    out = torch.zeros(8).npu()
    with pytest.raises(RuntimeError, match="coreDim=65536"):
        fill_with_ones[(65536,)](out, 8)
    monkeypatch.setenv("TRITON_ALL_BLOCKS_PARALLEL", "1")
    fill_with_ones[(65536,)](out, 8)
    assert out.tolist() == [1] * 8


def test_the_arch_option_chooses_the_chip_of_the_launch_too():
    out = torch.zeros(60000).npu()  # too much for the UB of the default chip
    fill_with_ones[(1,)](out, 60000, arch="Ascend310B1")
    assert out.sum().item() == 60000
