"""Builds the C side into the wheel. The rest of the packaging is in pyproject.toml."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
BUILD = ROOT / "build" / "wheel"
# npuctl finds the library beside itself, wherever pip puts the two.
CONFIGURE_OPTIONS = ["--prefix=/usr", "--libdir=/usr/lib", r"LDFLAGS=-Wl,-rpath,\$$ORIGIN/../lib"]
SHIPPED = ["bin/npud", "bin/npuctl", "lib/libnpuclient.so.0"]


def project_version():
    return re.search(r"AC_INIT\(\[npud\], \[(.+?)\]", (ROOT / "configure.ac").read_text())[1]


def run(*command, cwd):
    try:
        subprocess.run(command, cwd=cwd, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(
            f"cannot build npud's C side: {error}\n"
            "Run ./dev run once: it installs the compiler and the libraries that the build needs."
        ) from None


class BuildWithBinaries(build_py):
    def run(self):
        # A module that has left the source must not come back from an earlier build.
        shutil.rmtree(Path(self.build_lib) / "npud", ignore_errors=True)
        super().run()
        if not self.editable_mode:  # which uses the build that ./dev makes
            self.add_binaries(Path(self.build_lib) / "npud" / "_native")

    def add_binaries(self, destination):
        objects, stage = BUILD / "objects", BUILD / "stage"
        objects.mkdir(parents=True, exist_ok=True)
        if not (objects / "Makefile").exists():
            run("autoreconf", "--install", cwd=ROOT)
            run("../../../configure", *CONFIGURE_OPTIONS, cwd=objects)
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        run("make", jobs, "install-strip", f"DESTDIR={stage}", cwd=objects)
        for name in SHIPPED:
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(stage / "usr" / name, destination / name)


class BinaryDistribution(Distribution):
    def has_ext_modules(self):
        return True


class WheelForAnyPython(bdist_wheel):
    """The binaries tie the wheel to a platform, but none of them links with Python."""

    def get_tag(self):
        return "py3", "none", super().get_tag()[2]


setup(
    version=project_version(),
    distclass=BinaryDistribution,
    cmdclass={"build_py": BuildWithBinaries, "bdist_wheel": WheelForAnyPython},
    options={"build": {"build_base": str(BUILD / "python")}},
)
