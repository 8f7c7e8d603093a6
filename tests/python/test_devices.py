"""torch.npu: devices, memory, streams and processes."""

import gc
import multiprocessing
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
import triton

MIB = 1 << 20


def shared_bytes():
    return int(re.search(r"RssShmem:\s*(\d+)", Path("/proc/self/status").read_text())[1]) << 10


def test_plain_npu_means_the_current_device():
    with torch.npu.device(2):
        made = [
            torch.ones(1, device="npu"),
            torch.ones(1).npu(),
            torch.ones(1).to("npu"),
            torch.tensor([1], device="npu"),
        ]
        with ThreadPoolExecutor() as pool:
            assert pool.submit(torch.npu.current_device).result() == 0
    assert [each.device.index for each in made] == [2] * 4
    assert torch.npu.current_device() == 0
    with torch.device("npu"):
        assert torch.tensor([1]).is_npu


def test_backward_runs_on_the_device_of_its_tensors():
    x, seen = torch.ones(2, device="npu:5", requires_grad=True), []
    x.register_hook(lambda grad: seen.append(torch.npu.current_device()))
    (3 * x).sum().backward()
    assert (seen, x.grad.device.index, x.grad.tolist()) == ([5], 5, [3, 3])


def test_visible_devices(run_script):
    script = """
        import os, pytest, torch, torch_npu
        from npud import client

        os.environ["ASCEND_RT_VISIBLE_DEVICES"] = "6,4"
        with pytest.raises(RuntimeError, match="Invalid device npu:2"):
            torch.ones(1, device="npu:2")
        print(torch.npu.device_count(), [each.id for each in client.connection().devices])
    """
    assert run_script(script) == "2 [6, 4]"


@pytest.mark.parametrize("variable", ["NPUD_SOC", "TRITON_ASCEND_ARCH"])
def test_every_description_follows_the_chip(variable, monkeypatch):
    from tbe.common.platform import get_soc_spec, set_current_compile_soc_info

    monkeypatch.setenv(variable, "ascend910_9599")
    driver = triton.runtime.driver.active
    assert torch.npu.get_device_name() == driver.get_current_target().arch == "Ascend910_9599"
    assert torch.npu.get_device_properties(0).cube_core_num == 36
    wanted = {"max_shared_mem": 1, "num_aicore": 36, "num_vectorcore": 72}
    assert driver.utils.get_device_properties(0) == wanted
    set_current_compile_soc_info(torch.npu.get_device_name())
    assert get_soc_spec("UB_SIZE") == 248 << 10


def test_properties_that_libraries_read(monkeypatch):
    properties = torch.npu.get_device_properties("npu:1")
    assert (properties.L2_cache_size, properties.multi_processor_count) == (192 * MIB, 40)
    assert torch.npu.get_soc_version() == 223
    assert torch.npu.utils.get_cann_version() == "9.1.0"
    assert "Allocated memory" in torch.npu.memory_summary()
    with pytest.warns(match="TORCH_NPU_DEVICE_CAPABILITY"):
        assert torch.npu.get_device_capability() is None
    monkeypatch.setenv("TORCH_NPU_DEVICE_CAPABILITY", "8.0")
    assert torch.npu.get_device_capability() == (8, 0)


def test_an_unknown_chip_is_named(monkeypatch):
    monkeypatch.setenv("NPUD_SOC", "H100")
    with pytest.raises(RuntimeError, match="H100"):
        torch.npu.get_device_name()


def test_freed_memory_is_counted_and_returned():
    gc.collect()
    torch.npu.reset_peak_memory_stats(6)
    tensor = torch.ones(32 * MIB, dtype=torch.uint8, device="npu:6")
    assert (torch.npu.memory_allocated(6), torch.npu.memory_allocated(7)) == (32 * MIB, 0)
    resident = shared_bytes()
    del tensor
    assert shared_bytes() < resident - 31 * MIB
    assert (torch.npu.memory_allocated(6), torch.npu.max_memory_allocated(6)) == (0, 32 * MIB)
    assert torch.npu.memory_stats(6)["allocated_bytes.all.peak"] == 32 * MIB


def test_a_size_that_recurs_is_reused_until_the_cache_is_emptied():
    for _ in range(3):
        torch.ones(MIB, dtype=torch.uint8, device="npu:7")
    assert (torch.npu.memory_allocated(7), torch.npu.memory_reserved(7)) == (0, MIB)
    assert torch.npu.memory_stats(7)["reserved_bytes.all.allocated"] == 2 * MIB
    torch.npu.empty_cache()
    assert torch.npu.memory_reserved(7) == 0


def test_a_script_that_frees_many_sizes_has_blocks_cut_to_fit():
    sizes = range(4 * MIB - 1, 3 * MIB, -MIB // 32)
    addresses = [torch.ones(size, dtype=torch.uint8, device="npu:7").data_ptr() for size in sizes]
    assert len(set(addresses[16:])) == 1
    assert (torch.npu.memory_allocated(7), torch.npu.memory_reserved(7)) == (0, sizes[-1])
    assert torch.empty(MIB, dtype=torch.uint8, device="npu:7").data_ptr() != addresses[-1]
    torch.npu.empty_cache()
    assert torch.npu.memory_reserved(7) == 0


def test_spare_blocks_stay_within_their_budget():
    for _ in range(2):
        held = [torch.empty(200 * MIB, dtype=torch.uint8, device="npu:7") for _ in range(4)]
        held.clear()
    assert torch.npu.memory_reserved(7) == 400 * MIB
    torch.npu.empty_cache()


def test_small_cached_blocks_come_back_as_poison():
    for _ in range(2):
        held = [torch.ones(5000, dtype=torch.uint8, device="npu:7") for _ in range(300)]
        held.clear()
    assert torch.npu.memory_reserved(7) == 300 * 5000
    assert torch.empty(1250, device="npu:7").cpu().isnan().all()
    torch.npu.empty_cache()


def test_running_out_of_memory(monkeypatch):
    monkeypatch.setenv("NPUD_DEVICE_MEMORY_MIB", "3")
    held = torch.ones(2 * MIB, dtype=torch.uint8, device="npu:4")
    assert torch.npu.mem_get_info(4) == (MIB, 3 * MIB)
    with pytest.raises(torch.OutOfMemoryError, match=r"Tried to allocate 2\.00 MiB.*_MEMORY_MIB"):
        held + 1
    with pytest.raises(torch.OutOfMemoryError):
        held[:1].expand(1 << 50) + 1
    del held
    assert torch.ones(2 * MIB, dtype=torch.uint8, device="npu:4").all()


def test_streams_nest():
    side = torch.npu.Stream(device=1)
    with torch.npu.stream(side):
        assert (torch.npu.current_device(), torch.npu.current_stream()) == (1, side)
        assert triton.runtime.driver.active.get_current_stream(1) == side.npu_stream
        with torch.npu.Stream() as inner:
            assert torch.npu.current_stream() == inner != side
        assert torch.npu.current_stream() == side
    assert torch.npu.current_stream(1) == torch.npu.default_stream(1)


def test_events_ignore_the_hosts_clock():
    start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
    start.record()
    with pytest.raises(RuntimeError, match="recorded"):
        start.elapsed_time(end)
    time.sleep(0.01)
    torch.npu.current_stream().record_event(end).synchronize()
    assert start.elapsed_time(end) == 0


def test_a_forked_child_has_its_own_memory():
    held = [torch.ones(4, device="npu")]

    def child():
        with pytest.raises(RuntimeError, match="forked"):
            held[0].zero_()
        held.clear()
        assert torch.npu.memory_allocated() == 0
        assert torch.full((4,), 2, device="npu").sum().item() == 8

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0
    assert held[0].tolist() == [1] * 4
