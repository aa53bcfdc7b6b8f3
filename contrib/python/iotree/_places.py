"""Finds the parts of iotree that are not Python.

A wheel has its libraries inside the package. An installation has the package in
PREFIX/lib/iotree/python. Failing both, they are those of the `iotree` command on PATH.
"""
from __future__ import annotations

import os

PACKAGE = os.path.dirname(os.path.realpath(__file__))
INSTALLED_AS = "/lib/iotree/python/iotree"


def command() -> str | None:
    if PACKAGE.endswith(INSTALLED_AS):
        own = PACKAGE.removesuffix(INSTALLED_AS) + "/bin/iotree"
        if os.path.exists(own):
            return own

    import shutil
    return shutil.which("iotree")


def library(name: str) -> str | None:
    folder = PACKAGE.removesuffix(INSTALLED_AS) + "/lib"
    if not os.path.exists(f"{folder}/{name}") and (program := command()):
        folder = os.path.dirname(os.path.dirname(os.path.realpath(program))) + "/lib"
    return f"{folder}/{name}" if os.path.exists(f"{folder}/{name}") else None
