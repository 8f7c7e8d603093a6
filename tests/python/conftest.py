import os
import subprocess
import sys
import tempfile
import textwrap

import pytest


def pytest_configure(config):
    """Keeps the tests apart from the user's caches and settings."""
    caches = tempfile.TemporaryDirectory(prefix="npud-tests-")
    config.add_cleanup(caches.cleanup)
    for name in list(os.environ):
        if name.startswith(("NPUD_", "TRITON_", "ASCEND_")) and name != "NPUD_LIBRARY":
            del os.environ[name]
    os.environ["XDG_CACHE_HOME"] = os.environ["TRITON_HOME"] = caches.name
    import torch_npu  # noqa: F401 - beside a GPU, importing torch is not enough


@pytest.fixture
def run_script(tmp_path):
    """Runs source in a fresh interpreter, whose path starts with tmp_path. Gives its output."""

    def run(source, **environment):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source))
        done = subprocess.run(
            [sys.executable, script], env=os.environ | environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture
def npuctl():
    """Runs npuctl with more in its environment. Gives the finished process."""
    from npud.client.library import program_path

    def run(*words, **environment):
        command = [program_path("npuctl"), *words]
        return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)

    return run


@pytest.fixture(autouse=True)
def cold_l2():
    """Simulated times, and so advice, must not depend on which tests ran before."""
    from npud.backend import clock

    clock.conditions.is_cold = True
