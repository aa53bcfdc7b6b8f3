"""Makes the data set for loader.py: a folder with a file for each sample.

    python3 make-samples.py FOLDER
"""
import os
import sys
from pathlib import Path

SAMPLES, SAMPLE_BYTES, CLASSES = 1500, 1024, 10


def make_samples(folder: Path) -> None:
    """Each sample is random bytes, and its name ends in its class."""
    folder.mkdir(parents=True, exist_ok=True)
    for at in range(SAMPLES):
        (folder / f"sample-{at:04}.{at % CLASSES}").write_bytes(os.urandom(SAMPLE_BYTES))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: make-samples.py FOLDER")
    make_samples(Path(sys.argv[1]))
