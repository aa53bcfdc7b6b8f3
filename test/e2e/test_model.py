"""Random sequences of calls, across threads, forks and dups, give the counters of model.py.
IOTREE_TEST_SEEDS sets how many are tried."""
import os
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from model import BLOCK, COUNTERS, POSIX_FILES, STREAM_FILES, Model

SEEDS = int(os.environ.get("IOTREE_TEST_SEEDS", 40))


@pytest.fixture(scope="module")
def player(compile_c):
    return compile_c(f'#include "{Path(__file__).parent}/model_player.c"')


def logged(job, work):
    files = defaultdict(Counter)
    for row in job.rows:
        if row.name.startswith(f"{work}/") and row.counter in COUNTERS:
            counters = files[Path(row.name).name]
            merge = max if "_MAX_" in row.counter else sum
            counters[row.counter] = merge([counters[row.counter], row.value])
    return files


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_calls_agree_with_the_model(profile, player, work, seed):
    model = Model(seed, length=50 + seed % 5 * 60)
    for file in [*POSIX_FILES, *STREAM_FILES]:
        (work / f"file{file}").touch()

    job = profile(player, input=model.text())
    got = logged(job, work)
    has_our_blocks = all(row.value == BLOCK for row in job.rows
                         if row.counter == "POSIX_FILE_ALIGNMENT")
    compared = [name for name in COUNTERS if has_our_blocks or "ALIGNED" not in name]

    assert got.keys() == model.counters.keys()
    wrong = [(file, name, got[file][name], wanted[name]) for file, wanted in model.counters.items()
             for name in compared if got[file][name] != wanted[name]]
    assert not wrong, f"(file, counter, logged, modelled): {wrong}"
