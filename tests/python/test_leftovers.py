"""A client that is killed or interrupted leaves nothing running, and one that waits says so."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from npud.client.library import program_path

ENDLESS = Path(__file__).parents[1] / "cases" / "faults" / "endless_loop" / "job.yaml"
WITHOUT_LIMIT = ["-Oloop_budget=0", "-Owork_budget=0"]

# Needs neither PyTorch nor Triton, so it starts at once.
LAUNCH = """
import os, sys, time
from npud import client
count = "%zero = arith.constant 0 : i64 %one = arith.constant 1 : i64 "
loop = "scf.for %i = %zero to %n step %one : i64 { tt.store %p, %i : !tt.ptr<i64> }"
ir = f"tt.func public @spin(%p: !tt.ptr<i64>, %n: i64) {{ {count} {loop} tt.return }}"
launch = client.Launch(client.compile(ir, options={"loop_budget": "0"}))
cell = client.connection().allocate(0, 8)
if "fork" in sys.argv and os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
for _ in range(int(sys.argv[1])):
    launch.run((1, 1, 1), [cell, int(sys.argv[2])])
"""
ENDLESS_TASK = """
import runpy, sys
sys.argv = ["", "1", str(2**62)]
runpy.run_path("spin.py")
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def jobs(tmp_path, monkeypatch, npuctl):
    """Starts a daemon with one device. Gives the states of its jobs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NPUD_SOCKET", "daemon")
    monkeypatch.setenv("NPUD_DEVICES", "1")
    command = [program_path("npud"), "--socket", "daemon", "--cache-dir", "cache"]

    def states():
        rows = json.loads(npuctl("jobs", "--json").stdout)["jobs"]
        return [row["state"] for row in rows if row["kind"] == "launch"]

    with subprocess.Popen(command, stderr=subprocess.PIPE) as daemon:
        assert b"is listening" in daemon.stderr.readline()
        yield states
        daemon.send_signal(signal.SIGINT)


def script(*words, **pipes):
    return subprocess.Popen([sys.executable, "-c", LAUNCH, *map(str, words)], **pipes)


def test_launch_ends_with_a_killed_script_that_has_forked(jobs):
    with script(1, 2**62, "fork", stdin=subprocess.PIPE) as parent:  # its child waits on the pipe
        wait_until(lambda: jobs() == ["running"])
        parent.kill()
        wait_until(lambda: not jobs())


def test_launch_ends_with_a_killed_sweep(jobs):
    command = [sys.executable, "-m", "npud.sweep", ENDLESS, *WITHOUT_LIMIT]
    with subprocess.Popen(command) as sweep:
        wait_until(lambda: jobs() == ["running"])
        sweep.kill()
    wait_until(lambda: not jobs())


def test_launch_ends_with_a_killed_profiler(jobs):
    program = [sys.executable, "-c", LAUNCH, "1", str(2**62)]
    with subprocess.Popen(
        [program_path("npuctl"), "profile", "--output=out", *program]
    ) as profiler:
        wait_until(lambda: jobs() == ["running"])
        profiler.kill()
    wait_until(lambda: not jobs())


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGKILL])
def test_launch_ends_with_a_stopped_verifier(stop, jobs, tmp_path):
    (tmp_path / "task.py").write_text(ENDLESS_TASK)
    (tmp_path / "spin.py").write_text(LAUNCH)
    command = [sys.executable, "-m", "npud.verify", "--timeout=600", "task.py", "task.py"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as verifier:
        wait_until(lambda: jobs() == ["running"])
        verifier.send_signal(stop)
    wait_until(lambda: not jobs())
    assert stop == signal.SIGKILL or not any(tmp_path.glob("npud-verify-*"))


def test_clients_say_that_they_wait_for_a_device(jobs):
    with script(1, 2**62) as first:
        wait_until(lambda: jobs() == ["running"])
        command = [program_path("npuctl"), "run", ENDLESS]
        waiters = [
            subprocess.Popen(command, stderr=subprocess.PIPE),
            script(1, 1, stderr=subprocess.PIPE),
        ]
        for waiter in waiters:
            with waiter:
                assert b"waiting for a device" in waiter.stderr.readline()
                waiter.kill()
        first.kill()


def test_client_in_a_container_says_that_it_waits(jobs):
    container = ["unshare", "--map-root-user", "--pid", "--kill-child"]
    if subprocess.run([*container, "true"], check=False).returncode:
        pytest.skip("this machine gives no PID namespace")
    with script(1, 2**62) as first:
        wait_until(lambda: jobs() == ["running"])
        command = [*container, program_path("npuctl"), "run", ENDLESS]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as waiter:
            has_spoken = select.select([waiter.stderr], [], [], 60)[0]
            waiter.kill()
            first.kill()
            assert has_spoken and b"waiting for a device" in waiter.stderr.readline()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopped_profile_leaves_no_folder(stop, tmp_path, npuctl):
    def command(launches):
        program = [sys.executable, "-c", LAUNCH, str(launches), "1"]
        return ["profile", f"--output={tmp_path}", "--launch-count=2000", *program]

    with subprocess.Popen([program_path("npuctl"), *command(2000)]) as profiler:
        wait_until(lambda: any(tmp_path.glob(".npud-*/spin")))
        profiler.send_signal(stop)
    if stop == signal.SIGKILL:
        assert npuctl(*command(1)).returncode == 0
    assert len(os.listdir(tmp_path)) == (stop == signal.SIGKILL)
