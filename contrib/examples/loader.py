"""A training loop whose data loader is slow, for a reason that iotree finds.

    python3 make-samples.py samples
    iotree run -- python3 loader.py samples

docs/tutorial-ml.md mends it.
"""
import os
import random
import sys
from collections import defaultdict
from statistics import fmean


class Samples:
    """A data set in PyTorch's manner. Each file is a sample, and its name ends in its class."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    @property
    def names(self) -> list[str]:
        return sorted(os.listdir(self.folder))

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, at: int) -> tuple[bytes, str]:
        name = self.names[at]
        with open(os.path.join(self.folder, name), "rb") as file:
            return file.read(), name.rpartition(".")[2]


def train(samples: Samples) -> dict[str, float]:
    """Learns the mean brightness of each class, from the samples in random order."""
    seen = defaultdict(list)

    for at in random.sample(range(len(samples)), len(samples)):
        pixels, label = samples[at]
        seen[label].append(fmean(pixels))

    return {label: fmean(values) for label, values in seen.items()}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: loader.py FOLDER")
    print("learnt", len(train(Samples(sys.argv[1]))), "classes")
