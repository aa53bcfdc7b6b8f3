"""A PyTorch training loop whose load, step and checkpoint phases the log shows apart.

    iotree run --log-name train.darshan -- python train.py
    iotree show train.darshan --by phase

It makes its own data set, outside any phase, and prints the bytes that the phases will have in the
log. With --workers, load also has what PyTorch itself reads and writes in each worker.
"""
# PyTorch is not among the linters' packages.
# mypy: ignore-errors
import argparse
import io
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch
from torch.utils.data import DataLoader, Dataset

import iotree

SAMPLES, FEATURES, CLASSES, BATCH = 256, 1024, 10, 32

Batch = tuple[torch.Tensor, torch.Tensor]


class Samples(Dataset):
    """Each sample is a file of bytes, and its name ends in its class."""

    def __init__(self, folder: Path) -> None:
        self.paths = [folder / f"sample-{at:04}.{at % CLASSES}" for at in range(SAMPLES)]
        for path in self.paths:
            path.write_bytes(os.urandom(FEATURES))

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, at: int) -> tuple[torch.Tensor, int]:
        pixels = torch.frombuffer(bytearray(self.paths[at].read_bytes()), dtype=torch.uint8)
        return pixels / 255, int(self.paths[at].suffix[1:])


# The phase covers each wait for a batch. Any workers start within it, so all that they read counts
# there too, even while the main process computes.
@iotree.phase("load")
def batches(loader: DataLoader) -> Iterator[Batch]:
    yield from loader


def learn(model: torch.nn.Module, optimizer: torch.optim.Optimizer, batch: Batch) -> None:
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(model(batch[0]), batch[1]).backward()
    optimizer.step()


def train(folder: Path, epochs: int, workers: int) -> None:
    loader = DataLoader(Samples(folder), BATCH, shuffle=True, num_workers=workers)
    model = torch.nn.Linear(FEATURES, CLASSES)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    progress = iotree.Counters("training", samples=iotree.Sum(help="samples that were learnt"))

    # PyTorch imports parts of itself at their first use, which would count in the phases.
    learn(model, optimizer, next(iter(loader)))
    torch.save(model.state_dict(), io.BytesIO())

    for epoch in range(epochs):
        for batch in batches(loader):
            with iotree.phase("step"):
                learn(model, optimizer, batch)
            progress.add("samples", len(batch[1]))

        with iotree.phase("checkpoint"):
            torch.save(model.state_dict(), folder / f"epoch-{epoch}.pt")

    print("load read", epochs * SAMPLES * FEATURES)
    print("checkpoint wrote", sum(path.stat().st_size for path in folder.glob("*.pt")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--workers", type=int, default=0, help="the loader's processes")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="train-", dir=".") as scratch:
        train(Path(scratch), options.epochs, options.workers)
