"""A slow data loader: `loader.py make DIR N` writes N samples; `loader.py run DIR N` reads them.

For every sample it lists a directory, looks for side files that don't exist, and reads in small
blocks. Its workers are terminated when the pool closes.
"""
import multiprocessing
import os
import sys
from pathlib import Path


def load(path: Path) -> int:
    for suffix in ".json", ".txt", ".meta":
        path.with_suffix(suffix).exists()
    os.listdir(path.parent)

    size = 0
    with open(path, "rb", buffering=0) as sample:
        while block := sample.read(512):
            size += len(block)
    return size


def main(action: str, folder: str, count: str) -> None:
    paths = [Path(folder, f"class{i // 250:02}", f"{i:04}.bin") for i in range(int(count))]

    if action == "make":
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(bytes(4096))
    else:
        with multiprocessing.Pool(2) as pool:
            print(sum(pool.map(load, paths, 50)), "bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
