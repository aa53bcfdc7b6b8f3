"""Replays the fuzzers' seeds and past findings, whole and damaged."""
import subprocess
import sys

import pytest

from product import BUILD, REPOSITORY, run

FUZZ = REPOSITORY / "test/fuzz"


@pytest.mark.parametrize("target", sorted(path.stem for path in FUZZ.glob("targets/*.c")))
def test_parser_survives_its_corpus(corpus, target):
    run(BUILD / "test/fuzz" / target, *sorted((corpus / target).iterdir()),
        stdout=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    run(sys.executable, "-B", FUZZ / "seeds.py", folder, env={"IOTREE_TEST_BUILD": BUILD})
    return folder
