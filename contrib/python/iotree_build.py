"""The build backend (PEP 517) that pip calls for this folder.

A wheel holds the package, and the reader and libiotree, which CMake builds from the sources around
this folder. With the setting `libraries=no`, or without those sources, it holds only Python, and
the package uses the libraries of the `iotree` on PATH.
"""
from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent

# A source distribution has the C sources in this folder, since pyproject.toml must be at its top.
IN_SDIST = "source"
SOURCES = HERE / IN_SDIST if (HERE / IN_SDIST).is_dir() else HERE.parent.parent
NEEDED = ["CMakeLists.txt", "LICENSE", "contrib/packaging/libraries.cmake", "include", "base",
          "config", "stats", "transport", "runtime", "joblog"]

LIBRARIES = {"iotree-reader": "libiotree-reader.so.0", "libiotree": "libiotree.so.0"}

(VERSION,) = re.findall(r'^__version__ = "(.*)"$', (HERE / "iotree/__init__.py").read_text(), re.M)
METADATA = f"""\
Metadata-Version: 2.1
Name: iotree
Version: {VERSION}
Summary: Marks a program's phases for the iotree I/O profiler, and reads its logs and Darshan's
License: BSD-3-Clause
Classifier: Operating System :: POSIX :: Linux
Classifier: Typing :: Typed
Requires-Python: >=3.9
Provides-Extra: tables
Requires-Dist: pandas>=1.5; extra == "tables"
Provides-Extra: tree
Requires-Dist: dask[dataframe]>=2022.12; extra == "tree"
Requires-Dist: pyarrow; extra == "tree"
"""


def has_sources() -> bool:
    return all((SOURCES / name).exists() for name in NEEDED)


def package_files() -> dict[str, bytes]:
    paths = [*sorted(HERE.glob("iotree/*.py")), HERE / "iotree/py.typed"]
    return {f"iotree/{path.name}": path.read_bytes() for path in paths}


def built_libraries() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory(prefix="iotree-wheel-") as build:
        try:
            subprocess.run(["cmake", "-S", SOURCES, "-B", build, "-DIOTREE_FOR_WHEEL=ON"],
                           check=True)
            subprocess.run(["cmake", "--build", build, "--parallel",
                            str(len(os.sched_getaffinity(0))), "--target", *LIBRARIES], check=True)
        except (OSError, subprocess.CalledProcessError) as why:
            raise SystemExit(
                f"iotree's libraries could not be built: {why}\n"
                "They need CMake, a C compiler, and the headers of UCX, ISA-L, json-c and bzip2.\n"
                "To use those of the `iotree` on PATH, give pip --config-settings libraries=no."
            ) from None
        return {f"iotree/lib/{name}": Path(build, "lib", name).read_bytes()
                for name in LIBRARIES.values()}


def record_line(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(contents)}\n"


def build_wheel(wheel_directory: str, config_settings: dict[str, str] | None = None,
                metadata_directory: str | None = None) -> str:
    is_pure = (config_settings or {}).get("libraries") == "no" or not has_sources()
    tag = "py3-none-" + ("any" if is_pure else re.sub("[-.]", "_", sysconfig.get_platform()))
    info = f"iotree-{VERSION}.dist-info"

    files = package_files() | ({} if is_pure else built_libraries())
    if has_sources():
        files[f"{info}/LICENSE"] = (SOURCES / "LICENSE").read_bytes()
    files[f"{info}/METADATA"] = METADATA.encode()
    files[f"{info}/WHEEL"] = (f"Wheel-Version: 1.0\nGenerator: iotree_build\n"
                              f"Root-Is-Purelib: {str(is_pure).lower()}\nTag: {tag}\n").encode()
    record = "".join(record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()

    name = f"iotree-{VERSION}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, contents in files.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = 0o100644 << 16
            wheel.writestr(member, contents, zipfile.ZIP_DEFLATED)
    return name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    top = f"iotree-{VERSION}"
    metadata = tarfile.TarInfo(f"{top}/PKG-INFO")
    metadata.size = len(METADATA.encode())

    with tarfile.open(Path(sdist_directory, f"{top}.tar.gz"), "w:gz") as sdist:
        sdist.addfile(metadata, io.BytesIO(METADATA.encode()))
        for name in "pyproject.toml", "iotree_build.py", *package_files():
            sdist.add(HERE / name, f"{top}/{name}")
        for name in NEEDED if has_sources() else []:
            sdist.add(SOURCES / name, f"{top}/{IN_SDIST}/{name}")
    return f"{top}.tar.gz"
