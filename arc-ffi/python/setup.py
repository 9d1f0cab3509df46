"""Builds a wheel that carries the shared library.

The library is built with Cargo, unless ARC_FFI_LIBRARY names one that is already built.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py


def library() -> Path:
    if prebuilt := os.environ.get("ARC_FFI_LIBRARY"):
        return Path(prebuilt)
    build = ["cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics"]
    crate = Path(__file__).resolve().parent.parent
    messages = subprocess.run(build, cwd=crate, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    files = (Path(name) for message in messages for name in json.loads(message).get("filenames", []))
    return next(file for file in files if file.name in ("libarc_ffi.so", "libarc_ffi.dylib"))


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        shutil.copy(library(), Path(self.build_lib) / "arc_ffi")


class PlatformWheel(bdist_wheel):
    """For one platform and, since ctypes uses no Python ABI, for every Python 3."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


class BinaryDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


setup(cmdclass={"build_py": BuildWithLibrary, "bdist_wheel": PlatformWheel}, distclass=BinaryDistribution)
