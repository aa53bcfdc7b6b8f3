# Four threads of a pool read small files from many folders, and the main one waits for them.
# cause: many-small-files
# site: read_sample
import os
import sys
from concurrent.futures import ThreadPoolExecutor

SAMPLES, SIZE = 1000, 4096


def read_sample(number):
    with open(f"class-{number % 10}/{number}", "rb", buffering=0) as file:
        return file.read(SIZE)


if sys.argv[1] == "setup":
    open("pack", "wb").write(bytes(SAMPLES * SIZE))
    for number in range(SAMPLES):
        os.makedirs(f"class-{number % 10}", exist_ok=True)
        open(f"class-{number % 10}/{number}", "wb").write(bytes(SIZE))
elif sys.argv[1] == "slow":
    list(ThreadPoolExecutor(4).map(read_sample, range(SAMPLES)))
else:
    open("pack", "rb").read()
