"""The whole builder, under the method names of `triton._C.libtriton.ir.builder`."""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from npud.frontend.ir import attributes, types
from npud.frontend.ir.control_ops import ControlOps
from npud.frontend.ir.lane_ops import LaneOps
from npud.frontend.ir.memory_ops import MemoryOps
from npud.frontend.ir.nodes import Location, Value
from npud.frontend.ir.tile_ops import TileOps
from npud.frontend.ir.types import Type

# get_<key>_ty()
SCALAR_TYPES = {
    "void": "none",
    **{f"int{bits}": f"i{bits}" for bits in (1, 8, 16, 32, 64)},
    "fp8e4nv": "f8E4M3FN",
    "fp8e4b8": "f8E4M3FNUZ",
    "fp8e4b15": "i8",
    "fp8e5": "f8E5M2",
    "fp8e5b16": "f8E5M2FNUZ",
    "half": "f16",
    "bf16": "bf16",
    "float": "f32",
    "double": "f64",
}


class Builder(ControlOps, LaneOps, TileOps, MemoryOps):
    get_block_ty = staticmethod(types.tensor)
    get_ptr_ty = staticmethod(types.pointer)
    create_tensor_descriptor_type = staticmethod(types.descriptor)
    get_int32_attr = staticmethod(attributes.integer)
    get_bool_attr = staticmethod(attributes.boolean)
    get_string_attr = staticmethod(attributes.string)

    def __init__(
        self,
        location: Location,
        options: Any,
        codegen_fns: Mapping[str, Callable[..., object]],
        module_map: Mapping[str, ModuleType],
    ) -> None:
        super().__init__(location)
        self.options = options
        self.codegen_fns = codegen_fns
        self.module_map = module_map

    def get_unit_attr(self) -> str:
        return attributes.UNIT

    def get_disable_loop_licm_attr(self) -> str:
        return "#llvm.loop_annotation<licm = <disable = true>>"

    def to_index(self, value: Value) -> Value:
        if not value.type.is_integer:
            raise TypeError(f"an offset or index must be one integer, but got {value.type}")
        return self.value("arith.index_cast", [value], types.INDEX)

    def mark(self, value: Value, name: str, hint: object = None) -> None:
        self.emit("annotation.mark", [value]).set_attr(name, attributes.from_python(hint))


def _type_getter(type_: Type) -> Callable[[Builder], Type]:
    return lambda _: type_


for _key, _text in SCALAR_TYPES.items():
    setattr(Builder, f"get_{_key}_ty", _type_getter(Type(_text)))
