"""What every template asks of the chip: how many cores it has, and how large a tile may be."""

import torch
import torch_npu  # noqa: F401
import triton
import triton.language as tl
from tbe.common.platform import get_soc_spec

BLOCK_BYTES = 32  # UB is addressed in blocks, and a tile's rows are padded to whole ones
FRACTAL = 16  # the cube unit multiplies squares of this side
UB_SHARE = 0.8  # the rest is for the compiler's temporaries


def _properties() -> dict[str, int]:
    driver = triton.runtime.driver.active
    return dict(driver.utils.get_device_properties(torch.npu.current_device()))


def vector_cores() -> int:
    """The grid of a kernel without tl.dot."""
    return _properties()["num_vectorcore"]


def cube_cores() -> int:
    """The grid of a kernel with tl.dot."""
    return _properties()["num_aicore"]


def ub_elements(bytes_each: int) -> int:
    """How many elements a tile may have, if all its live buffers take `bytes_each` for one.

    A load or a store inside a loop counts twice, since its buffer is doubled to overlap transfers
    with arithmetic.
    """
    elements = int(get_soc_spec("UB_SIZE") * UB_SHARE) // bytes_each
    return elements - elements % BLOCK_BYTES


def padded(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def row_tile(columns: int, element_size: int, bytes_each: int) -> tuple[int, int]:
    """The shape of the largest tile of whole rows."""
    width = padded(columns, BLOCK_BYTES // element_size)
    if width * bytes_each > get_soc_spec("UB_SIZE"):
        raise ValueError(f"a row of {columns} does not fit in UB; split it, as loss.py does")
    return max(ub_elements(bytes_each) // width, 1), width


def cube_tile(element_size: int) -> tuple[int, int]:
    """The side of a square result that fills half of L0C, and a depth that fills half of L1."""
    side = int((get_soc_spec("L0C_SIZE") // 2 // 4) ** 0.5) // FRACTAL * FRACTAL
    doubled_operands = 4
    depth = get_soc_spec("L1_SIZE") // 2 // (doubled_operands * side * element_size)
    return side, depth // FRACTAL * FRACTAL


@triton.jit
def my_share(count, GRAIN: tl.constexpr):
    """This core's run of `count` items. Runs start at multiples of GRAIN, and differ by one."""
    core, cores = tl.program_id(0), tl.num_programs(0)
    grains = tl.cdiv(count, GRAIN)
    each, extra = grains // cores, grains % cores
    start = (core * each + tl.minimum(core, extra)) * GRAIN
    end = ((core + 1) * each + tl.minimum(core + 1, extra)) * GRAIN
    return start, tl.minimum(end, count)
