"""A view of a folder that answers like a remote file system, by programs/slowfs.c."""
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "programs/slowfs.c"
LATENCY_US, MIB_PER_SECOND = "2000", "400"


def problem() -> str | None:
    """Why there can be no such view here."""
    if not shutil.which("fusermount3") or subprocess.run(["pkg-config", "fuse3"]).returncode:
        return "fuse3 and libfuse3-dev are not installed"
    return None if os.access("/dev/fuse", os.W_OK) else "/dev/fuse can't be written"


@contextmanager
def view(scratch: Path, folder: Path) -> Iterator[Path]:
    """Mounts the folder anew under `scratch`, so that none of its pages is cached."""
    server = scratch / "slowfs"
    if not server.exists():
        subprocess.run(["gcc", "@compile_flags.txt", SOURCE, "-o", server, "-lfuse3"],
                       cwd=SOURCE.parent, check=True)

    mount = Path(tempfile.mkdtemp(dir=scratch))
    with subprocess.Popen([server, folder, mount, LATENCY_US, MIB_PER_SECOND]) as serving:
        try:
            while not mount.is_mount():
                if serving.poll() is not None:
                    raise subprocess.CalledProcessError(serving.returncode, server)
                time.sleep(0.01)
            yield mount
        finally:
            subprocess.run(["fusermount3", "-quz", mount])
            serving.terminate()
