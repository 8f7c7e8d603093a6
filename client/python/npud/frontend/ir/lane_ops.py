"""Constants, and the ops that treat each lane alone. Tables give the regular ones."""

from collections.abc import Callable, Sequence
from typing import SupportsIndex

from npud.frontend.ir import attributes, types
from npud.frontend.ir.cursor import Cursor
from npud.frontend.ir.nodes import Operation, Value
from npud.frontend.ir.types import Type

# create_<key>(*operands): the result has the operands' type.
SAME_TYPE_OPS = {
    "add": "arith.addi",
    "sub": "arith.subi",
    "mul": "arith.muli",
    "sdiv": "arith.divsi",
    "udiv": "arith.divui",
    "srem": "arith.remsi",
    "urem": "arith.remui",
    "and": "arith.andi",
    "or": "arith.ori",
    "xor": "arith.xori",
    "shl": "arith.shli",
    "ashr": "arith.shrsi",
    "lshr": "arith.shrui",
    "fadd": "arith.addf",
    "fsub": "arith.subf",
    "fmul": "arith.mulf",
    "fdiv": "arith.divf",
    "frem": "arith.remf",
    "iabs": "math.absi",
    "fabs": "math.absf",
    "umulhi": "tt.mulhiui",
    **{name: f"tt.{name}" for name in ("addptr", "precise_sqrt", "precise_divf")},
    **{name: f"arith.{name}" for name in ("minsi", "minui", "minnumf", "minimumf")},
    **{name: f"arith.{name}" for name in ("maxsi", "maxui", "maxnumf", "maximumf")},
    **{name: f"math.{name}" for name in ("exp", "exp2", "log", "log2", "sin", "cos", "erf")},
    **{name: f"math.{name}" for name in ("sqrt", "rsqrt", "floor", "ceil", "fma")},
}

# create_<key>(operand, result type)
CASTS = {
    "fp_ext": "arith.extf",
    "fp_trunc": "arith.truncf",
    "fp_to_si": "arith.fptosi",
    "fp_to_ui": "arith.fptoui",
    "si_to_fp": "arith.sitofp",
    "ui_to_fp": "arith.uitofp",
    "bitcast": "tt.bitcast",
    "int_to_ptr": "tt.int_to_ptr",
    "ptr_to_int": "tt.ptr_to_int",
}

# create_<key><predicate>(left, right). A predicate's position is its number in MLIR.
COMPARISONS = {
    "icmp": ("arith.cmpi", "EQ NE SLT SLE SGT SGE ULT ULE UGT UGE"),
    "fcmp": ("arith.cmpf", "FALSE OEQ OGT OGE OLT OLE ONE ORD UEQ UGT UGE ULT ULE UNE"),
}

# get_<key>(number)
CONSTANT_TYPES = {
    "int1": types.I1,
    **{f"{sign}int{bits}": Type(f"i{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "fp16": types.F16,
    "bf16": types.BF16,
    "fp32": types.F32,
    "fp64": types.F64,
}


class LaneOps(Cursor):
    def constant(self, number: float, type_: Type) -> Value:
        if type_.is_integer or type_ == types.INDEX:
            literal = attributes.integer(int(number), type_)
        else:
            literal = attributes.floating(float(number), type_)
        return self.value("arith.constant", [], type_, value=literal)

    def get_null_value(self, type_: Type) -> Value:
        if type_.element.inner:
            raise TypeError(f"{type_} has no zero")
        zero = self.constant(0, type_.element)
        return self.value("tt.splat", [zero], type_) if type_.shape else zero

    def get_all_ones_value(self, type_: Type) -> Value:
        return self.constant(-1, type_)

    def create_poison(self, type_: Type) -> Value:
        return self.value("ub.poison", [], type_, value="#ub.poison")

    def create_int_cast(self, source: Value, type_: Type, is_signed: bool) -> Value:
        if source.type == type_:
            return source
        if source.type.integer_width > type_.integer_width:
            return self.value("arith.trunci", [source], type_)
        return self.value("arith.extsi" if is_signed else "arith.extui", [source], type_)

    def create_fp_to_fp(self, source: Value, type_: Type, rounding: SupportsIndex | None) -> Value:
        mode = {} if rounding is None else {"rounding": attributes.integer(rounding)}
        return self.value("tt.fp_to_fp", [source], type_, **mode)

    def create_select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.value("arith.select", [condition, if_true, if_false], if_true.type)

    def create_clampf(self, x: Value, low: Value, high: Value, nan_rule: SupportsIndex) -> Value:
        rule = attributes.integer(nan_rule)
        return self.value("tt.clampf", [x, low, high], x.type, propagateNan=rule)

    def create_extern_elementwise(
        self,
        library: str,
        path: str,
        symbol: str,
        operands: Sequence[Value],
        type_: Type,
        is_pure: bool,
    ) -> Value:
        return self.value(
            "tt.extern_elementwise",
            operands,
            type_,
            libname=attributes.string(library),
            libpath=attributes.string(path),
            symbol=attributes.string(symbol),
            pure=attributes.boolean(is_pure),
        )

    def create_inline_asm(
        self,
        code: str,
        constraints: str,
        operands: Sequence[Value],
        results: Sequence[Type],
        is_pure: bool,
        pack: int,
    ) -> Operation:
        return self.emit(
            "tt.elementwise_inline_asm",
            operands,
            results,
            asm_string=attributes.string(code),
            constraints=attributes.string(constraints),
            pure=attributes.boolean(is_pure),
            packed_element=attributes.integer(pack),
        )


def _same_type_op(name: str) -> Callable[..., Value]:
    return lambda self, *operands: self.value(name, operands, operands[0].type)


def _cast(name: str) -> Callable[[LaneOps, Value, Type], Value]:
    return lambda self, source, type_: self.value(name, [source], type_)


def _comparison(name: str, number: int) -> Callable[[LaneOps, Value, Value], Value]:
    predicate = attributes.integer(number, types.I64)
    return lambda self, left, right: self.value(
        name, [left, right], left.type.with_element(types.I1), predicate=predicate
    )


def _constant(type_: Type) -> Callable[[LaneOps, float], Value]:
    # Triton may hand over its own wrapper of the number.
    return lambda self, number: self.constant(getattr(number, "value", number), type_)


def _add_tabled_methods() -> None:
    for key, name in SAME_TYPE_OPS.items():
        setattr(LaneOps, f"create_{key}", _same_type_op(name))
    for key, name in CASTS.items():
        setattr(LaneOps, f"create_{key}", _cast(name))
    for key, (name, predicates) in COMPARISONS.items():
        for number, predicate in enumerate(predicates.split()):
            setattr(LaneOps, f"create_{key}{predicate}", _comparison(name, number))
    for key, type_ in CONSTANT_TYPES.items():
        setattr(LaneOps, f"get_{key}", _constant(type_))


_add_tabled_methods()
