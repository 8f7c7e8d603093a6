"""The ops that make, rearrange and combine whole tiles."""

from collections.abc import Sequence
from typing import SupportsIndex

from npud.frontend.ir import attributes, types
from npud.frontend.ir.attributes import boolean, integer
from npud.frontend.ir.cursor import Cursor
from npud.frontend.ir.nodes import Operation, Value
from npud.frontend.ir.types import Type


class TileOps(Cursor):
    def create_make_range(self, type_: Type, start: int, end: int) -> Value:
        return self.value("tt.make_range", [], type_, start=integer(start), end=integer(end))

    def create_splat(self, type_: Type, scalar: Value) -> Value:
        return self.value("tt.splat", [scalar], type_)

    def create_unsplat(self, tile: Value) -> Value:
        return self.value("tt.unsplat", [tile], tile.type.element)

    def create_expand_dims(self, tile: Value, axis: int) -> Value:
        shape = list(tile.type.shape)
        shape.insert(axis, 1)
        return self.value("tt.expand_dims", [tile], tile.type.with_shape(shape), axis=integer(axis))

    def create_broadcast(self, tile: Value, shape: Sequence[int]) -> Value:
        return self.value("tt.broadcast", [tile], tile.type.with_shape(shape))

    def create_reshape(self, tile: Value, shape: Sequence[int], may_reorder: bool) -> Value:
        flags = {"allow_reorder": attributes.UNIT} if may_reorder else {}
        return self.value("tt.reshape", [tile], tile.type.with_shape(shape), **flags)

    def create_trans(self, tile: Value, order: Sequence[int]) -> Value:
        type_ = tile.type.with_shape(tile.type.shape[axis] for axis in order)
        return self.value("tt.trans", [tile], type_, order=attributes.array(order))

    def create_cat(self, first: Value, second: Value) -> Value:
        if len(first.type.shape) != 1 or len(second.type.shape) != 1:
            raise ValueError("shape not supported by cat. Expecting rank-1 inputs")
        length = first.type.shape[0] + second.type.shape[0]
        return self.value("tt.cat", [first, second], first.type.with_shape([length]))

    def create_join(self, first: Value, second: Value) -> Value:
        return self.value("tt.join", [first, second], first.type.with_shape([*first.type.shape, 2]))

    def create_split(self, tile: Value) -> list[Value]:
        half = tile.type.with_shape(tile.type.shape[:-1])
        return self.emit("tt.split", [tile], [half, half]).results

    def create_gather(self, source: Value, indices: Value, axis: int) -> Value:
        type_ = source.type.with_shape(indices.type.shape)
        return self.value("tt.gather", [source, indices], type_, axis=integer(axis))

    def create_histogram(self, tile: Value, bins: int, mask: Value | None) -> Value:
        operands = [tile, mask] if mask else [tile]
        return self.value("tt.histogram", operands, types.tensor(types.I32, [bins]))

    def create_dot(
        self, a: Value, b: Value, accumulator: Value, precision: SupportsIndex, imprecise_adds: int
    ) -> Value:
        return self.value(
            "tt.dot",
            [a, b, accumulator],
            accumulator.type,
            inputPrecision=integer(precision),
            maxNumImpreciseAcc=integer(imprecise_adds),
        )

    def create_dot_scaled(
        self,
        a: Value,
        a_scale: Value | None,
        a_format: SupportsIndex,
        b: Value,
        b_scale: Value | None,
        b_format: SupportsIndex,
        fast_math: bool,
        a_packs_k: bool,
        b_packs_k: bool,
        accumulator: Value,
    ) -> Value:
        return self.emit_groups(
            "tt.dot_scaled",
            [[a], [b], [accumulator], [a_scale], [b_scale]],
            [accumulator.type],
            a_elem_type=integer(a_format),
            b_elem_type=integer(b_format),
            fastMath=boolean(fast_math),
            lhs_k_pack=boolean(a_packs_k),
            rhs_k_pack=boolean(b_packs_k),
        ).results[0]

    def _combining_op(
        self, name: str, tiles: Sequence[Value], results: Sequence[Type], **properties: str
    ) -> Operation:
        op = self.emit(name, tiles, results, **properties)
        op.add_region()
        return op

    def create_reduce(self, tiles: Sequence[Value], axis: int) -> Operation:
        shape = [extent for index, extent in enumerate(tiles[0].type.shape) if index != axis]
        results = [tile.type.with_shape(shape) for tile in tiles]
        return self._combining_op("tt.reduce", tiles, results, axis=integer(axis))

    def create_reduce_ret(self, *values: Value) -> None:
        self.emit("tt.reduce.return", values)

    def create_scan(self, tiles: Sequence[Value], axis: int, reverse: bool) -> Operation:
        results = [tile.type for tile in tiles]
        return self._combining_op(
            "tt.scan", tiles, results, axis=integer(axis), reverse=boolean(reverse)
        )

    def create_scan_ret(self, *values: Value) -> None:
        self.emit("tt.scan.return", values)

    def create_map_elementwise(
        self, tiles: Sequence[Value], results: Sequence[Type], pack: int
    ) -> Operation:
        return self._combining_op("tt.map_elementwise", tiles, results, pack=integer(pack))

    def create_map_elementwise_ret(self, values: Sequence[Value]) -> None:
        self.emit("tt.map_elementwise.return", values)
