"""The published board times that the model is fitted to and checked against."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import ascend_c_kernels
import dot_kernels
import numpy as np
import vector_kernels
from builder import Board, Builder, Kind, Row, read_job
from triton import cdiv

JOBS = Path(__file__).parent / "jobs"
B1, B2, B3, B4 = (f"Ascend910B{number}" for number in (1, 2, 3, 4))
B4_1, A3 = "Ascend910B4_1", "Ascend910_9382"

# Where a source names no toolchain, its date makes that cann-8.5. Ascend C needs none of them.
VTRITON = Board("shane-kshongmo/vTriton", B3, "cann-9.0")
AKG = Board("mindspore-ai/akg", B4, "cann-8.5")
LINEAR = Board("LeleCheung/Ascend-Optimization", B4_1, "cann-9.0")
# The guide's counters work out to a clock of 800 MHz.
GUIDE = Board("triton-lang/triton-ascend", B3, "cann-8.5", spread=0.2, constants={"mhz": 800})
# These profiles have a row for each core, and the compiler's IR has the loop over programs.
PROBES = Board(
    "huawei-cpl-zurich/profiling-skill",
    A3,
    "cann-9.1",
    is_cold=True,
    options={"all_blocks_parallel": True},
)
PROBES_A2 = replace(PROBES, soc=B4_1)
PROBES_WARM = replace(PROBES_A2, is_cold=False)  # by torch_npu.profiler, which leaves L2 alone
MSOPPROF = Board("Ascend/msopprof", B4, "cann-9.1", spread=0.3, is_cold=True)
DEVKIT = Board("cannmirror/asc-devkit", B1, "cann-9.1", spread=0.3)

# The boards' own counters, in us: a task's duration less its one core's time, and the time
# for which the vector unit was busy. They tell apart constants that durations alone would confuse.
OVERHEADS = {
    "scalar_chain": 0.631,
    "short_add": 0.523,
    "add-tiny-1": 0.58,
    "add-long-1": 0.88,
    "add2d-1": 0.46,
}
VECTOR_TIMES = {
    "add1d-16m": 11.503,
    "add1d-32m": 23.006,
    "softmax-row": 79.722,
    "layernorm": 111.042,
    "rmsnorm": 52.844,
    "muladd-4m-plain": 1510.648,
    "muladd-8m-plain": 2992.254,
    "threepass_fp16": 2.526,
    "threepass_bf16": 2.531,
    "threepass_fp32": 2.262,
    "compare-int": 4.341,
    "compare-float": 2.955,
    "attention4x256": 485.7,
    "decode4096": 24.075,
    "short_add": 144.466,
    "add-tiny-1": 0.284,
    "add-long-1": 1663.6,
    "add-x8-single": 844.04,
    "add-x8-double": 888.2,
    "add2d-1": 761.65,
    "add2d-2": 15.885,
    "add2d-3": 12.845,
    "add2d-4": 12.846,
}
# The blocks of a last wave, which leaves most cores idle and finds its data in L2.
BLOCK_TIMES = {"attention4x256": 18.68, "linear-fp16-1024-128x128x32": 13.81}
COUNTERS = {"overhead": OVERHEADS, "vector": VECTOR_TIMES, "block": BLOCK_TIMES}


def f32(count: int) -> tuple[str, int]:
    return "fp32", count


def f16(count: int) -> tuple[str, int]:
    return "fp16", count


def kept_jobs() -> list[Row]:
    jobs = sorted(JOBS.glob("*/job.yaml"))
    return [read_job(job, VTRITON if B3 in job.read_text() else AKG) for job in jobs]


def elementwise_rows(to: Builder) -> None:
    to.begin("muladd", Kind.VECTOR, replace(VTRITON, spread=0.2), vector_kernels.multiply_add)
    for millions, times in ((4, (1650.076, 1660.352)), (8, (3268.064, 3289.464))):
        a, b = f32(millions << 20), f32(65536)
        for barrier, us in enumerate(times):
            name = f"muladd-{millions}m-{'barrier' if barrier else 'plain'}"
            to.add(name, us, a[1] // 2048, [a, a, b, b, a[1], b[1]], BARRIER=barrier)

    to.begin("copy", Kind.VECTOR, replace(VTRITON, spread=0.2), vector_kernels.copy)
    x = f32(48 * 524288)
    for tile, us in ((32, 4430.46), (128, 1253.71), (512, 442.83), (2048, 226.64), (8192, 174.33)):
        to.add(f"copy-{tile}", us, 48, [x, x, 524288], TILE=tile).host_timed_with = "copy-8192"

    to.begin("longdiv", Kind.VECTOR, AKG, vector_kernels.divide_by_long_row)
    x = f32(65536 * 2048)
    for grid, us in ((40, 1701.14), (128, 1741.76)):
        to.add(f"longdiv-{grid}", us, grid, [x, f32(2048), x, 65536, 2048])

    to.begin("subtract", Kind.VECTOR, AKG, vector_kernels.subtract_column)
    x = f16(2048 * 131072)
    for grid, m, n, us in (
        (40, 1, 16384, 1695.11),
        (64, 2, 2048, 2001.41),
        (256, 1, 16384, 1709.26),
    ):
        to.add(f"subtract-{grid}", us, grid, [x, f16(2048), x, 2048, 131072], BM=m, BN=n)

    to.begin("fourth", Kind.VECTOR, PROBES, vector_kernels.every_fourth)
    x = f32(1 << 20)
    for where, us in (("select", 530.129), ("load", 391.232)):
        to.add(f"fourth-{where}", us, 1024, [x, x], COUNT=x[1], IN_LOAD=where == "load")


def norm_rows(to: Builder) -> None:
    statistic = f32(128)
    to.begin("threepass", Kind.VECTOR, replace(GUIDE, soc=B2), vector_kernels.three_pass_norm)
    for dtype, us in (("fp16", 26.54), ("bf16", 26.28), ("fp32", 26.5)):
        x, w = (dtype, 128 * 128), (dtype, 128)
        to.add(f"threepass_{dtype}", us, 128, [x, x, w, w, statistic, statistic, 128])
    to.begin("compare", Kind.VECTOR, GUIDE, vector_kernels.one_pass_norm)
    x = f32(128 * 512)
    for kind, us in (("int", 79.362), ("float", 14.86)):
        args = [x, x, statistic, statistic, 512]
        to.add(f"compare-{kind}", us, 128, args, AS_FLOAT=kind == "float")

    x, w = f32(8192 * 2048), f32(2048)
    to.begin("norm", Kind.VECTOR, VTRITON, vector_kernels.layer_norm)
    to.add("layernorm", 612.332, 8192, [x, x, w, w, 2048, 2048])
    to.begin("norm", Kind.VECTOR, VTRITON, vector_kernels.rms_norm)
    to.add("rmsnorm", 603.592, 8192, [x, x, w, 2048, 2048])

    to.begin("maskedsoftmax", Kind.VECTOR, PROBES, vector_kernels.masked_softmax)
    for rows, width, us in ((2048, 1024, 94.08), (256, 4096, 25.3)):
        x = f32(rows * width)
        to.add(f"maskedsoftmax{width}", us, rows, [x, ("i1", x[1]), f32(width), x], WIDTH=width)


def reduction_rows(to: Builder) -> None:
    to.begin("allmin", Kind.VECTOR, AKG, vector_kernels.looped_minimum)
    x = f32(1 << 22)
    for share, tile, us in (
        (262144, 16384, 15.12),
        (131072, 16384, 9.61),
        (131072, 8192, 10.29),
        (104858, 16384, 10.17),
    ):
        name, args = f"allmin-loop-{share}x{tile}", [x, f32(1), x[1]]
        to.add(name, us, cdiv(x[1], share), args, SHARE=share, TILE=tile)

    to.begin("colprod", Kind.VECTOR, AKG, vector_kernels.column_product)
    args = [f32(16 * 2048), f32(2048), 16, 2048]
    for n, us in ((32, 4.21), (52, 3.28), (64, 2.61), (128, 2.15), (1024, 2.63), (2048, 3.25)):
        to.add(f"colprod-{n}", us, cdiv(2048, n), args, BM=min(16, 16384 // n), BN=n)

    to.begin("rowsum", Kind.VECTOR, AKG, vector_kernels.row_sum)
    args = [f32(65536 * 2048), f32(65536), 65536, 2048]
    for m, us in ((64, 700.42), (32, 695.08), (16, 685.65), (8, 686.89), (4, 743.83)):
        to.add(f"rowsum-{m}", us, 65536 // m, args, BM=m, BN=min(2048, 16384 // m))

    x, tiles = f32(1000 * 8192), ((50, 25, 512), (25, 4, 4096), (25, 25, 512), (20, 20, 512))
    racy = replace(AKG, options={"allow_races": True})  # a last tile redoes the next program's rows
    to.begin("rowmean", Kind.VECTOR, racy, vector_kernels.row_mean)
    for (share, m, n), us in zip(tiles, (28.64, 16.54, 16.0, 25.86), strict=True):
        args = [x, f32(1000), 1000, 8192]
        to.add(f"rowmean-{share}x{m}", us, 1000 // share, args, SHARE=share, BM=m, BN=n)
    later = replace(racy, toolchain="cann-9.1")  # under the others, its tiles do not fit
    to.begin("sigmoidsum", Kind.VECTOR, later, vector_kernels.sigmoid_sum)
    for (share, m, n), us in zip(tiles, (91.69, 53.3, 47.58, 79.0), strict=True):
        args = [x, f32(8192), f32(1000), 1000, 8192]
        to.add(f"sigmoidsum-{share}x{m}", us, 1000 // share, args, SHARE=share, BM=m, BN=n // 2)

    to.begin("products", Kind.VECTOR, AKG, vector_kernels.three_products)
    args = [*[f32(16384 * 2048)] * 5, f32(16384), 16384, 2048]
    for share, m, us in (
        (32, 32, 1105.84),
        (16, 16, 1110.47),
        (8, 8, 1091.26),
        (512, 8, 1098.53),
        (416, 8, 1094.6),
    ):
        to.add(f"products-{share}", us, cdiv(16384, share), args, SHARE=share, BM=m, BN=4096 // m)

    to.begin("addtotal", Kind.VECTOR, PROBES, vector_kernels.add_total)
    for tile, us in ((64, 10.18), (128, 7.46)):
        to.add(f"addtotal-{tile}", us, 16, [f32(2048), f32(2048)], COUNT=2048, TILE=tile)


def strided_rows(to: Builder) -> None:
    def add(label: str, count: int, stride: int, us: float) -> None:
        name, args = f"strided-{label}-{stride}", [f32(count * stride), f32(count)]
        to.add(name, us, count // 256, args, COUNT=count, STRIDE=stride)

    to.begin("strided", Kind.VECTOR, PROBES, vector_kernels.strided_copy)
    for label, count, times in (
        ("4k", 4096, (3.82, 17.82, 12.54, 9.86, 8.3, 6.88, 6.74)),
        ("1m", 1 << 20, (27.579, 882.742, 800.864, 516.33, 359.113, 270.695, 264.455)),
    ):
        for power, us in enumerate(times):
            add(label, count, 1 << power, us)
    to.begin("strided", Kind.VECTOR, PROBES_A2, vector_kernels.strided_copy)
    add("a2-64k", 1 << 16, 1, 4.26)
    add("a2-1m", 1 << 20, 1, 23.8)
    add("a2-1m", 1 << 20, 2, 1023.18)
    add("a2-16m", 1 << 24, 1, 348.3)

    to.begin("bycolumns", Kind.VECTOR, PROBES, vector_kernels.product_by_columns)
    to.add("bycolumns", 152.337, 32, [f32(1024)] * 3, SIDE=32)


def gather_rows(to: Builder) -> None:
    random = np.random.default_rng(0)
    to.begin("gather", Kind.VECTOR, PROBES, vector_kernels.gather)
    for label, count, times in (
        ("4k", 4096, (9.72, 9.8, 23.68, 9.0)),
        ("1m", 1 << 20, (478.85, 481.69, 2352.813, 342.453)),
    ):
        in_order = np.arange(count)
        patterns = {
            "ordered": in_order,
            "local": random.permuted(in_order.reshape(-1, 32), axis=1).ravel(),
            "random": random.permutation(count),
            "few": random.integers(64, size=count),
        }
        for (pattern, indices), us in zip(patterns.items(), times, strict=True):
            args = [f32(indices.max().item() + 1), indices, f32(count)]
            to.add(f"gather-{label}-{pattern}", us, count // 256, args, COUNT=count)
    to.begin("gather", Kind.VECTOR, PROBES_A2, vector_kernels.gather)
    to.add("gather-a2-ordered", 608.96, 4096, [f32(count), in_order, f32(count)], COUNT=count)

    to.begin("moments", Kind.VECTOR, PROBES, vector_kernels.gathered_moments)
    for rows, table, rounds, us in ((4096, 1 << 22, 4, 2541.59), (1024, 16384, 32, 624.37)):
        indices = random.integers(table, size=rows * 256)
        args = [f32(table), indices, f32(rows * 256), f32(2 * rounds), f32(2 * rows)]
        to.add(f"moments{rounds}", us, rows, args, ROUNDS=rounds)


def linear_rows(to: Builder) -> None:
    """bf16 took as long as f16, and other orders and options changed a time by under 4%."""
    to.begin("linear", Kind.DOTS, LINEAR, dot_kernels.linear_relu)
    for dtype, side, (m, n, k), us in (
        ("fp16", 1024, (128, 128, 512), 26.35),
        ("fp16", 1024, (128, 128, 256), 24.99),
        ("fp16", 1024, (128, 128, 32), 73.0),
        ("fp16", 2048, (128, 128, 256), 102.33),
        ("fp16", 2048, (64, 128, 256), 153.03),
        ("fp16", 2048, (128, 64, 256), 184.68),
        ("fp16", 2048, (64, 128, 512), 155.31),
        ("fp16", 2048, (128, 64, 512), 188.65),
        ("fp16", 4096, (128, 128, 256), 746.07),
        ("fp16", 4096, (128, 128, 128), 886.29),
        ("fp16", 4096, (64, 128, 256), 1148.3),
        ("fp16", 4096, (128, 64, 256), 1335.44),
        ("fp32", 2048, (128, 128, 256), 277.11),
        ("fp32", 2048, (64, 128, 256), 288.31),
        ("fp32", 2048, (128, 64, 256), 283.77),
        ("fp32", 4096, (128, 128, 256), 2109.31),
        ("fp32", 4096, (128, 128, 128), 2122.1),
        ("fp32", 4096, (64, 128, 256), 2279.61),
    ):
        x, name = (dtype, side**2), f"linear-{dtype}-{side}-{m}x{n}x{k}"
        args, grid = [x, x, (dtype, side), x, side], side**2 // (m * n)
        row = to.add(name, us, grid, args, BM=m, BN=n, BK=k, unit_flag=k > 32)
        row.board = replace(LINEAR, is_cold=k == 32)


def dot_rows(to: Builder) -> None:
    to.begin("attention", Kind.DOTS, LINEAR, dot_kernels.grouped_attention)
    for batch, queries, heads, us in ((4, 256, 64, 1369.03), (2, 128, 32, 194.88)):
        q, kv = ("bf16", batch * queries * heads * 128), ("bf16", batch * 256 * 8 * 128)
        args = [q, kv, kv, q, queries, 256, heads, 8, 128]
        to.add(f"attention{batch}x{queries}", us, batch * heads * queries // 64, args)

    for board, side, depth, n, k, stages, us in (
        (PROBES_A2, 256, 256, 32, 64, 2, 7.44),
        (PROBES_A2, 512, 512, 32, 64, 1, 37.18),
        (PROBES_A2, 512, 512, 32, 64, 2, 35.4),
        (PROBES_A2, 1024, 1024, 32, 64, 2, 204.86),
        (PROBES_A2, 2048, 2048, 32, 64, 2, 1417.16),
        (PROBES, 512, 512, 32, 64, 1, 36.68),
        (PROBES, 512, 512, 32, 64, 2, 34.24),
        (PROBES, 128, 512, 64, 32, 1, 8.78),
        (PROBES, 128, 512, 64, 32, 2, 8.06),
    ):
        to.begin("product", Kind.DOTS, board, dot_kernels.product)
        name, a = f"product-{board.chips.lower()}-{side}-{stages}", f16(side * depth)
        sizes = {"SIDE": side, "K": depth, "BN": n, "BK": k}
        args = [a, a, f32(side**2)]
        to.add(name, us, [side // 32, side // n], args, **sizes, multibuffer=stages > 1)

    to.begin("refined", Kind.DOTS, PROBES, dot_kernels.refined_product)
    for side, depth, rounds, times in (
        (1024, 256, 4, (79.54, 96.84, 54.8)),
        (256, 2048, 16, (57.9, 68.04, 50.02)),
    ):
        a, out = f16(side * depth), f32(side**2)
        args = [a, a, f32(side), out, f32(2 * rounds), out]
        for (m, k), us in zip(((32, 32), (16, 32), (32, 64)), times, strict=True):
            sizes = {"SIDE": side, "K": depth, "ROUNDS": rounds, "BM": m, "BK": k}
            to.add(f"refined-{side}-{m}x{k}", us, [side // m, side // 64], args, **sizes)

    to.begin("singledot", Kind.DOTS, PROBES, dot_kernels.single_dot)
    for side, rows, us in ((32, 32, 1.94), (64, 1, 6.18), (64, 4, 4.84)):
        args = [f32(side**2)] * 3
        to.add(f"singledot-{side}-{rows}", us, side // rows, args, SIDE=side, ROWS=rows)


def small_dot_rows(to: Builder) -> None:
    to.begin("codes", Kind.DOTS, PROBES_WARM, dot_kernels.scaled_codes)
    for m, n, k, times in (
        (64, 256, 512, (7.698, 14.866)),
        (16, 64, 128, (2.678, 4.07)),
        (96, 320, 2048, (21.626, 66.554)),
        (16, 128, 128, (2.918, 4.284)),
    ):
        args = [("i8", m * k), ("i8", k * n), f32(m), f32(n), f32(m * n)]
        for kind, us in zip(("int", "float"), times, strict=True):
            name = f"codes-{m}x{n}x{k}-{kind}"
            to.add(name, us, m * n // 1024, args, N=n, K=k, AS_FLOAT=kind == "float")

    to.begin("decode", Kind.DOTS, PROBES_WARM, dot_kernels.decode)
    for groups, keys, d, e, us in (
        (2, 4096, 64, 64, 58.104),
        (16, 256, 64, 64, 19.956),
        (4, 6144, 32, 64, 85.174),
        (8, 449, 64, 32, 16.904),
    ):
        args = [f16(groups * count) for count in (4 * d, keys * d, keys * e, 4 * e)]
        to.add(f"decode{keys}", us, groups, args, KEYS=keys, D=d, E=e)


def held_out_rows(to: Builder) -> None:
    """These were first read after the formulas had been fixed."""
    to.begin("gelu", Kind.VECTOR, PROBES_WARM, vector_kernels.gelu, held=True)
    for count, times in (
        (262144, (18.848, 12.344)),
        (196608, (14.702, 9.87)),
        (512, (1.942, 1.666)),
        (128, (2.36, 2.21)),
    ):
        for way, us in zip(("erf", "tanh"), times, strict=True):
            args = [f32(count), f32(count), count]
            to.add(f"gelu-{count}-{way}", us, cdiv(count, 256), args, BY_TANH=way == "tanh")

    to.begin("meanofrow", Kind.VECTOR, PROBES_WARM, vector_kernels.mean_of_row)
    for rows, width, us in (
        (128, 512, 7.922),
        (96, 768, 5.53),
        (2, 12288, 4.938),
        (1, 16384, 5.88),
    ):
        to.add(f"meanofrow{rows}", us, rows, [f32(rows * width), f32(rows)], WIDTH=width)

    unbuffered = replace(PROBES, is_cold=False, options=PROBES.options | {"multibuffer": False})
    to.begin("logsoftmax", Kind.VECTOR, unbuffered, vector_kernels.log_softmax)
    for rows, width, times in (
        (8, 2049, (7.35, 6.848)),
        (32, 8192, (10.048, 9.096)),
        (128, 16385, (45.507, 39.511)),
        (256, 32768, (133.781, 117.114)),
    ):
        args = [f32(rows * width), f32(rows * width), rows, width]
        for passes, us in zip((3, 2), times, strict=True):
            to.add(f"logsoftmax-{rows}-{passes}", us, 48, args, ONLINE=passes == 2)

    for family, kind, kernel, rows, times in (
        ("attendrow", Kind.VECTOR, vector_kernels.attend_row, 1, (4537.93, 20.184)),
        ("attendrows", Kind.DOTS, dot_kernels.attend_rows, 16, (1455.64, 10.9)),
    ):
        to.begin(family, kind, PROBES_WARM, kernel, held=kind is Kind.DOTS)
        for (queries, keys, d), us in zip(((1024, 1024, 64), (17, 65, 128)), times, strict=True):
            args = [f16(8 * queries * d), *[f16(8 * keys * d)] * 2, f32(8 * queries * d)]
            grid = [cdiv(queries, rows), 8]
            to.add(f"{family}{keys}", us, grid, args, QUERIES=queries, KEYS=keys, D=d)


def shallow_rows(to: Builder) -> None:
    to.begin("shallow", Kind.DOTS, PROBES_WARM, dot_kernels.shallow_product)
    for m, n, k, tile, way, us in (
        (4096, 4096, 2048, (64, 128), "plain", 1436.3),
        (4096, 4096, 2048, (64, 128), "diagonal", 1436.53),
        (256, 512, 64, (64, 128), "plain", 3.85),
        (256, 512, 64, (64, 128), "diagonal", 4.222),
        (2048, 16384, 8192, (64, 128), "plain", 19127.028),
        (2048, 16384, 8192, (64, 128), "grouped", 15463.446),
        (320, 384, 32, (64, 128), "plain", 2.796),
        (320, 384, 32, (64, 128), "grouped", 2.878),
        (2048, 2048, 256, (64, 128), "residual", 78.6245),
        (256, 256, 8192, (64, 128), "residual", 57.5509),
        (1024, 640, 6144, (128, 256), "plain", 152.131),
        (1024, 640, 6144, (256, 128), "plain", 122.294),
        (1024, 640, 6144, (128, 256), "transposed", 274.912),
        (1024, 640, 6144, (256, 128), "transposed", 153.068),
    ):
        out = (f32 if way == "residual" else f16)(m * n)
        name, grid = f"shallow-{m}x{n}x{k}-{way}{tile[0]}", cdiv(m, tile[0]) * cdiv(n, tile[1])
        sizes = {"M": m, "N": n, "K": k, "BM": tile[0], "BN": tile[1], "WAY": way}
        to.add(name, us, grid, [f16(m * k), f16(k * n), out, out], **sizes)


def cross_entropy_rows(to: Builder) -> None:
    x, labels = f32(512 * 8192), np.random.default_rng(0).integers(8192, size=512)
    to.begin("entropy", Kind.VECTOR, PROBES_WARM, vector_kernels.log_probabilities, held=True)
    to.add("logprobabilities", 20.956, 512, [x, x], WIDTH=8192)
    to.begin("entropy", Kind.VECTOR, PROBES_WARM, vector_kernels.loss_gradient, held=True)
    for source, times in (("saved", (1720.66, 20.986)), ("raw", (1719.602, 21.22))):
        for bits, us in zip((64, 32), times, strict=True):
            sizes = {"WIDTH": 8192, "WIDE": bits == 64, "RAW": source == "raw"}
            to.add(f"gradient-{source}-i{bits}", us, 512, [x, labels, f32(512), x], **sizes)


def ascend_c_rows(to: Builder) -> None:
    vtriton = replace(VTRITON, toolchain="cann-9.1", spread=0.3)
    to.begin("scalar_chain", Kind.ASCEND_C, vtriton, ascend_c_kernels.scalar_chain)
    to.add("scalar_chain", 3335.504, 1, [f32(8), 10_000]).scale = 100
    to.begin("short_add", Kind.ASCEND_C, vtriton, ascend_c_kernels.short_add)
    to.add("short_add", 168.564, 1, [f16(256), f16(256), 10_000])

    def add(name: str, us: float, grid: int, count: int, scale: int, **given: Any) -> None:
        x = f16(count // scale + given["TILE"])
        given = {"ADDS": 1, "multibuffer": False} | given
        to.add(name, us, grid, [x, x, x, count // scale], **given).scale = scale

    to.begin("add", Kind.ASCEND_C, MSOPPROF, ascend_c_kernels.tiled_add)
    add("add-tiny-1", 5.18, 1, 5120, 1, TILE=512)
    add("add-long-1", 14975.22, 1, 83886080, 64, TILE=2048)
    add("add-long-8x4k", 2049.78, 8, 83886080, 16, TILE=2048)
    add("add-long-8x40k", 892.02, 8, 83886080, 16, TILE=20480)
    add("add-x8-single", 1378.09, 8, 83886080, 16, TILE=20480, ADDS=8)
    add("add-x8-double", 959.62, 8, 83886080, 16, TILE=10240, ADDS=8, multibuffer=True)
    to.begin("add2d", Kind.ASCEND_C, replace(DEVKIT, is_cold=True), ascend_c_kernels.tiled_add)
    add("add2d-1", 6909.6, 1, 8192**2, 64, TILE=4096)
    add("add2d-2", 306.58, 48, 8192**2, 4, TILE=4096)
    add("add2d-3", 268.5, 48, 8192**2, 4, TILE=16384)
    add("add2d-4", 264.02, 48, 8192**2, 4, TILE=16384, multibuffer=True)

    to.begin("read", Kind.ASCEND_C, DEVKIT, ascend_c_kernels.read)
    for name, us, columns, part, rounds, width in (
        ("once-8k", 233.54, 12288, 12288, 1, 64),
        ("once-128k", 215.82, 12288, 12288, 1, 1024),
        ("once-odd", 275.3, 12287, 12287, 1, 1024),
        ("x4-miss", 828.06, 12288, 12288, 4, 1024),
        ("x4-hit", 365.74, 12288, 3072, 4, 1024),
    ):
        args = [f16(12288 * columns), 12288, columns, part, rounds]
        to.add(f"read-{name}", us, 48, args, ROWS=64, COLUMNS=width)
    to.begin("read_l1", Kind.ASCEND_C, DEVKIT, ascend_c_kernels.read_for_cube)
    for name, us, columns, width in (
        ("8k", 300.7, 12288, 64),
        ("32k", 230.24, 12288, 256),
        ("odd", 438.76, 12287, 256),
    ):
        args = [f16(12288 * 12288), f32(24 * 64 * 16), 12288, columns]
        to.add(f"read_l1-{name}", us, 24, args, ROWS=64, COLUMNS=width)


def library_rows(to: Builder) -> None:
    """A product of 8192 cubed, with the library's tiles but not its order. One core does a part.

    In the first three the boards' times of MTE2 and MTE1 add up to the whole, so L1 had one buffer.
    """
    to.begin("library", Kind.LIBRARY, DEVKIT, ascend_c_kernels.matmul, held=True)
    for case, us, grid, rows, (m, n, k), options in (
        (0, 759363.98, 1, 64, (64, 64, 64), {"multibuffer": False}),
        (1, 249467.08, 1, 128, (128, 256, 64), {"multibuffer": False}),
        (2, 12541.22, 24, 8192, (128, 256, 64), {"multibuffer": False}),
        (4, 5039.86, 24, 8192, (128, 256, 256), {}),
        (8, 4012.44, 24, 8192, (128, 256, 256), {"unit_flag": True}),
    ):
        args = [f16(rows * 8192), f16(8192**2), f16(rows * 8192), rows]
        to.add(f"library-{case}", us, grid, args, BM=m, BN=n, BK=k, **options).scale = 8192 / rows


def all_rows(folder: Path) -> list[Row]:
    """The rebuilt jobs are written to `folder`."""
    builder = Builder(folder)
    vector = (elementwise_rows, norm_rows, reduction_rows, strided_rows, gather_rows)
    dots = (linear_rows, dot_rows, small_dot_rows, shallow_rows)
    for add_rows in (
        *vector,
        *dots,
        cross_entropy_rows,
        held_out_rows,
        ascend_c_rows,
        library_rows,
    ):
        add_rows(builder)
    return [*kept_jobs(), *builder.rows]
