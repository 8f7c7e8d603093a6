"""Simulated time in Python: events, benchmarkers, autotune and the profiler."""

import csv
import json
import math
from functools import partial

import pytest
import torch
import triton
import triton.language as tl
from torch_npu import profiler
from triton.backends.ascend.testing import do_bench_npu
from triton.testing import do_bench

SIZE = 1 << 20


@triton.jit
def increment(values, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(values + offsets, tl.load(values + offsets, offsets < n) + 1, offsets < n)


def grid(meta):
    return (triton.cdiv(meta["n"], meta["BLOCK"]),)


@pytest.fixture
def values():
    return torch.zeros(SIZE, device="npu")


def details(folder):
    (path,) = folder.rglob("kernel_details.csv")
    return list(csv.DictReader(path.read_text().splitlines()))


def test_events_benchmarkers_and_the_profiler_read_one_clock(values, tmp_path):
    def work():
        increment[grid](values, SIZE, BLOCK=8192)

    cold, warm = do_bench(work), do_bench_npu(work, prof_dir=tmp_path, keep_res=True)
    assert values[0].item() == 4, "each runs the work twice"
    assert warm < cold == do_bench_npu(work, clear_l2_cache=True)
    assert do_bench(work, quantiles=[0.5, 0.2, 0.8]) == [cold] * 3
    assert float(details(tmp_path)[0]["Duration(us)"]) == pytest.approx(warm * 1000, abs=1e-3)

    start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
    start.record()
    work()
    work()
    end.record()
    assert start.elapsed_time(end) == pytest.approx(2 * warm)


@triton.jit
def read_twice(values, out, share, part):
    total = tl.zeros([16384], tl.float32)
    for start in range(tl.program_id(0) * share, (tl.program_id(0) + 1) * share, part):
        for _ in range(2):
            for at in range(start, start + part, 16384):
                total += tl.load(values + at + tl.arange(0, 16384))
    tl.store(out + tl.program_id(0), tl.sum(total))


def test_a_second_pass_hits_l2_only_if_it_comes_soon_enough(values):
    share = 80 * 16384
    beyond_l2 = torch.empty(40 * share, device="npu")
    soon, late = (
        do_bench(partial(read_twice[(40,)], beyond_l2, values, share, part))
        for part in (share // 4, share)
    )
    assert 1.3 * soon < late


def test_work_on_the_host_has_no_time():
    with pytest.warns(UserWarning, match="nothing on the npu device"):
        assert math.isnan(do_bench(lambda: torch.ones(8) + 1))


def test_autotune_picks_by_simulated_time_and_keeps_its_trials_out_of_profiles(values, tmp_path):
    configs = [triton.Config({"BLOCK": size}) for size in (8, 256, 8192, SIZE)]
    tuned = triton.autotune(configs, key=["n"], auto_prof_dir=tmp_path)(increment)
    tuned[grid](values, SIZE)
    assert tuned.best_config.kwargs == {"BLOCK": 8192}
    assert values[0].item() == 3, "the first has too large a grid, and the last overflows"
    assert [row["Block Num"] for row in details(tmp_path)] == ["128"]


def test_generated_tilings_are_ranked_too_and_the_losers_get_no_advice(values, recwarn):
    @triton.autotune(configs=[], key=["n"])
    @triton.jit
    def clear(values, n, BLOCK: tl.constexpr):
        offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(values + offsets, 0, offsets < n)

    clear[grid](values, SIZE // 2)
    assert clear.best_config.kwargs == {"BLOCK": 16384}
    assert not any("grid-too-large" in str(each.message) for each in recwarn)


def test_the_profiler_lists_the_launches_of_its_active_steps(values, tmp_path):
    with profiler.profile(
        activities=[profiler.ProfilerActivity.NPU],
        schedule=profiler.schedule(wait=1, warmup=1, active=2, repeat=1),
        on_trace_ready=profiler.tensorboard_trace_handler(tmp_path),
    ) as profile:
        profile.add_metadata("model", "small")
        for _ in range(6):
            increment[grid](values, SIZE, BLOCK=8192)
            profile.step()
    rows = details(tmp_path)
    assert [(row["Step Id"], row["Type"]) for row in rows] == [(step, "increment") for step in "23"]
    assert 0 < float(rows[0]["aiv_mte2_ratio"]) < 1

    assert json.loads(next(tmp_path.rglob("profiler_metadata.json")).read_text()) == {
        "model": "small"
    }

    profile.export_chrome_trace(tmp_path / "trace.json")
    assert len(json.loads((tmp_path / "trace.json").read_text())) == 2


@triton.jit
def square_if(x_ptr, is_wanted, TIMES: tl.constexpr):
    at = x_ptr + tl.arange(0, 64)
    x = tl.load(at)
    if is_wanted > 1:
        for _ in tl.static_range(TIMES):
            x *= x
    tl.store(at, x)


def test_code_that_never_runs_takes_no_time():
    def time_with(times):
        start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
        x = torch.zeros(64).npu()
        square_if[(1,)](x, 0, times)
        start.record()
        square_if[(1,)](x, 0, times)
        end.record()
        return start.elapsed_time(end)

    assert time_with(100) == time_with(2)
