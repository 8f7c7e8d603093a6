"""The Python builder against Triton's own, on kernels that both accept and treat alike."""

import re

import pytest
import triton
import triton.language as tl
from ir_text import CUDA, NPU, build, new_context
from npud.frontend.ir.builder import Builder
from triton._C.libtriton import ir, passes


@triton.jit
def arithmetic(f, i, n):
    at = tl.arange(0, 16)
    x, k = tl.load(f + at, at < n, other=-float("inf")), tl.load(i + at)
    u = k.to(tl.uint32)
    x = (x + 1e-7) * 3.5 / (x - 2) % 1e30 + tl.fma(x, x, x) + tl.div_rn(x, x) + tl.sqrt_rn(x)
    x += tl.exp(x) + tl.exp2(x) + tl.log(x) + tl.log2(x) + tl.sin(x) + tl.cos(x) + tl.erf(x)
    x += tl.sqrt(x) + tl.rsqrt(x) + tl.floor(x) + tl.ceil(x) + tl.abs(x) + tl.clamp(x, -1, 1)
    x = tl.minimum(tl.maximum(x, float("nan"), tl.PropagateNan.ALL), -x)
    k = (k // n + k % n - (k << 3) * (k >> n)) ^ (~k | k & 5) + tl.abs(k) + tl.umulhi(k, n)
    u = tl.maximum(u // 3, u % 7) + (u >> 2) + tl.minimum(u, 0xFFFFFFF0)
    tl.store(f + at, tl.where((x != 0) & (x <= 1) | (x > 9) & (x == 4), x, 0), (k >= 0) ^ (u < 9))
    tl.store(i + at, tl.minimum(k, n) + u.to(tl.int32))


@triton.jit
def casts(f, i, n):
    x, k = tl.load(f), tl.load(i)
    narrow = x.to(tl.float16, fp_downcast_rounding="rtz") + tl.full([], 0.1, tl.float16)
    wide = x.to(tl.bfloat16).to(tl.float64) + x.to(tl.float8e5).to(tl.float32) + narrow
    tl.store(f, wide + k.to(tl.uint8) + k.to(tl.int64) + k.to(tl.float32, bitcast=True))
    address = (i.to(tl.int64) + x.to(tl.uint16)).to(tl.pointer_type(tl.int32))
    tl.store(address, x.to(tl.int8) + (k > n))


@triton.jit
def shapes(f, i, n):
    at = tl.max_contiguous(tl.multiple_of(tl.arange(0, 16), 16), 16)
    places = at[:, None] * 16 + at[None, :]
    x = tl.load(f + places, cache_modifier=".cg", eviction_policy="evict_last", volatile=True)
    left, right = tl.split(tl.reshape(tl.dot(x, x.T, input_precision="ieee"), [16, 8, 2]))
    x = tl.gather(tl.join(right, left).reshape(16, 16), tl.load(i + places), 1)
    tl.store(f + places, x, cache_modifier=".wt")
    both = tl.cat(at, tl.histogram(at, 16, at < n), can_reorder=True)
    tl.store(i + tl.arange(0, 32), both + tl.load(i + tl.arange(0, 1)).item())


@triton.jit
def halve_if_odd(k):
    if k % 2:
        return k // 2
    return k


@triton.jit
def combining(f, i, n):
    at = tl.arange(0, 16)
    x = tl.load(f + at[:, None] * 16 + at[None, :])
    tl.store(f + at, tl.sum(x, 0) + tl.max(x, 1) + tl.min(x) + tl.argmax(x, 0))
    k = tl.cumsum(tl.load(i + at), reverse=True)
    tl.store(i + at, tl.sort(k) + tl.map_elementwise(halve_if_odd, k) + tl.randint(n, at))


@triton.jit
def control_flow(f, i, n):
    if tl.program_id(1) >= tl.num_programs(2):
        return
    total = 0
    for step in range(n, 0, -2):
        for inner in tl.range(step, num_stages=2):
            if inner > 3:
                tl.store(i + inner, step)
        total += step if step > 4 else halve_if_odd(n)
    while total > 1:
        if total % 3:
            total -= 1
        else:
            total //= 3
    tl.store(i, total)


@triton.jit
def effects(f, i, n):
    at = tl.arange(0, 16)
    tl.assume(n > 0)
    old = tl.atomic_add(f + at, 1.0, at < n, sem="relaxed") + tl.atomic_max(i + at, n, scope="cta")
    tl.debug_barrier()
    tl.device_assert(tl.atomic_cas(i, 0, n) == tl.atomic_xchg(i, 1), 'say "né"\n')
    tl.device_print("old", old, at, hex=True)
    tl.store(i, tl.inline_asm_elementwise("mov.b32 $0, $1;", "=r,r", [n], tl.int32, True, 1))


@triton.jit
def blocks(f, i, n):
    block = tl.make_block_ptr(f, (n, 64), (64, 1), (0, n), (16, 16), (1, 0))
    x = tl.load(block, boundary_check=(0,), padding_option="nan")
    tl.store(tl.advance(block, (16, 0)), x, boundary_check=(0, 1))
    tiles = tl.make_tensor_descriptor(i, [n, 64], [64, 1], [16, 16])
    tiles.store([0, n], tiles.load([n, 0]))
    tiles.atomic_add([0, 0], x.to(tl.int32))
    rows = tl.make_tensor_descriptor(f, [n, 64], [64, 1], [1, 16])
    rows.scatter(rows.gather(tl.arange(0, 16), 0), tl.arange(16, 32), n)


@triton.jit
def scaled_dot(f, i, n):
    at = tl.arange(0, 32)
    places = at[:, None] * 32 + at[None, :]
    x, scale = tl.load(f + places).to(tl.float8e5), tl.load(i + at[:, None]).to(tl.uint8)
    tl.store(f + places, tl.dot_scaled(x, scale, "e5m2", x, None, "e5m2"))


SIGNATURE = {"f": "*fp32", "i": "*i32", "n": "i32"}


def canonical_lines(text, path):
    """Verified and cleaned up by MLIR, with constants written in place: their order varies."""
    path.write_text(text)
    context = new_context()
    module = ir.parse_mlir_module(str(path), context)
    manager = ir.pass_manager(context)
    passes.common.add_inliner(manager)
    passes.common.add_canonicalizer(manager)
    passes.common.add_symbol_dce(manager)
    manager.run(module, "clean_up")

    text, constant = module.str_nodebug(), r"(?m)^ *(%\S+) = arith\.constant (.*)\n"
    names = {name: f"({value})" for name, value in re.findall(constant, text)}
    return re.sub(
        r"%[\w.-]+",
        lambda match: names.setdefault(match[0], f"%{sum(n[0] == '%' for n in names.values())}"),
        re.sub(constant, "", text),
    ).splitlines()


@pytest.mark.parametrize(
    "kernel",
    [arithmetic, casts, shapes, combining, control_flow, effects, blocks, scaled_dot],
    ids=lambda kernel: kernel.__name__,
)
def test_both_builders_give_the_same_ir(kernel, tmp_path):
    ours, stock = (
        build(kernel, SIGNATURE, target=target, debug=True, sanitize_overflow=False)
        for target in (NPU, CUDA)
    )
    assert ours.startswith('"builtin.module"') and '"builtin.module"' not in stock
    path = tmp_path / "kernel.ttir"
    assert canonical_lines(ours, path) == canonical_lines(stock, path)


def test_the_builder_has_every_method_that_triton_may_call():
    never_called = {"create_module", "get_op_builder", "set_insertion_point_after"}
    missing = {name for name in dir(ir.builder) if name[0] != "_" and not hasattr(Builder, name)}
    assert missing == never_called


@triton.jit
def fill(out, SIZE: tl.constexpr):
    tl.store(out + tl.arange(0, SIZE), tl.full([SIZE], 1, tl.int32))


def test_only_npu_tiles_may_have_any_size():
    assert "tensor<24xi32>" in build(fill, {"out": "*i32"}, {"SIZE": 24})
    with pytest.raises(triton.CompilationError, match="power of 2"):
        build(fill, {"out": "*i32"}, {"SIZE": 24}, target=CUDA)


def test_tiles_keep_their_limit():
    with pytest.raises(triton.CompilationError, match="exceeds triton maximum"):
        build(fill, {"out": "*i32"}, {"SIZE": 2**20 + 1})
