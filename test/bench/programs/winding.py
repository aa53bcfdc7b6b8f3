"""Usage: winding.py FILE TURNS
The worst case for stacks: each turn writes from a new path of calls, 60 frames deep."""
import os
import random
import sys


def descend(fd, depth):
    if depth == 0:
        for _ in range(100):
            os.pwrite(fd, b"x", 0)
    elif random.random() < 0.5:
        descend(fd, depth - 1)
    else:
        descend(fd, depth - 1)


random.seed(1)
file = os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT)
for _ in range(int(sys.argv[2])):
    descend(file, 60)
