"""The other programs that a test depends on."""
import shutil

import pytest


def need(*tools):
    """Skips the test unless all are installed. Gives the path of the first."""
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        pytest.skip(f"not installed: {', '.join(missing)}")
    return shutil.which(tools[0])
