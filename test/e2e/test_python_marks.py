"""Phases and counters in Python, with the probes and without."""
import json
import os
import sys
import textwrap
from pathlib import Path

import pytest

from product import PACKAGES, REPOSITORY, run

IMPORTABLE = {"PYTHONPATH": PACKAGES, "PYTHONDONTWRITEBYTECODE": 1}

PRELUDE = """
import iotree

def put(size):
    with open("out", "ab") as file:
        file.write(bytes(size))
"""


def write_program(body):
    Path("program.py").write_text(PRELUDE + textwrap.dedent(body))
    return "program.py"


@pytest.fixture
def summary_of(iotree, profile):
    """summary_of(body) runs the program bare and profiled, which must print the same."""

    def summarize(body, python=sys.executable):
        bare = run(python, write_program(body), env=IMPORTABLE)
        profiled = profile(python, "program.py", env=IMPORTABLE)

        assert (profiled.done.stdout, profiled.done.stderr) == (bare.stdout, bare.stderr)
        assert bare.stderr == ""
        return json.loads(iotree("summary", "--json", profiled.log).stdout)

    return summarize


def written(summary):
    return {phase["name"]: phase["bytes_written"] for phase in summary["phases"]}


def counts(summary):
    return {phase["name"]: phase["count"] for phase in summary["phases"]}


def test_a_phase_may_be_kept_nested_and_left_by_an_exception(summary_of):
    summary = summary_of("""
        save = iotree.phase("save")
        put(1)
        with iotree.phase("epoch") as epoch:
            assert epoch.name == "epoch"
            for _ in range(3):
                with save:
                    put(10)
            try:
                with save:
                    put(100)
                    raise KeyError
            except KeyError:
                put(1000)
        put(10000)
        """)

    assert written(summary) == {"epoch": 1130, "save": 130}
    assert counts(summary) == {"epoch": 1, "save": 4}


def test_a_decorated_function_keeps_its_name_result_and_kind(summary_of):
    summary = summary_of("""
        import pickle

        @iotree.phase("save")
        def save(size, *, times):
            "Saves."
            put(size * times)
            return size

        class Model:
            @iotree.phase
            def dump(self):
                put(5)

            @iotree.phase("static")
            @staticmethod
            def alone(size):
                put(size)

        assert (save(3, times=2), save.__name__, save.__doc__) == (3, "save", "Saves.")
        assert pickle.loads(pickle.dumps(save)) is save
        Model().dump()
        Model().alone(7)
        with pickle.loads(pickle.dumps(iotree.phase("sent"))):
            put(9)
        """)

    assert written(summary) == {"save": 6, "Model.dump": 5, "static": 7, "sent": 9}


def test_a_generator_is_in_its_phase_only_while_it_runs(summary_of):
    summary = summary_of("""
        import inspect

        @iotree.phase("load")
        def items():
            try:
                put((yield "first"))
                yield "second"
            except KeyError:
                put(20)
                yield "caught"
            finally:
                put(300)
            return "done"

        assert inspect.isgeneratorfunction(items)
        closed, ended = items(), items()
        assert (next(closed), closed.send(1)) == ("first", "second")
        put(4000)
        closed.close()

        assert (next(ended), ended.throw(KeyError())) == ("first", "caught")
        put(4000)
        try:
            next(ended)
        except StopIteration as end:
            print(end.value)
        put(4000)
        """)

    assert written(summary) == {"load": 621}


def test_coroutines_that_take_turns_have_their_own_bytes(summary_of):
    summary = summary_of("""
        import asyncio, inspect

        def writer(name, size):
            @iotree.phase(name)
            async def write(times):
                try:
                    for _ in range(times):
                        put(size)
                        await asyncio.sleep(0)
                    return name
                finally:
                    put(size)

            assert inspect.iscoroutinefunction(write)
            return write

        async def main():
            cancelled = asyncio.ensure_future(writer("c", 0)(10 ** 9))
            assert await asyncio.gather(writer("a", 1)(3), writer("b", 100)(4)) == ["a", "b"]
            cancelled.cancel()
            await asyncio.wait([cancelled])
            assert cancelled.cancelled()
            put(10000)

        asyncio.run(main())
        """)

    assert written(summary) == {"a": 4, "b": 500, "c": 0}


def test_threads_share_phase_objects_and_nest_on_their_own(summary_of):
    summary = summary_of("""
        import threading

        common, together = iotree.phase("shared"), threading.Barrier(3)

        def work(size):
            with common, iotree.phase(f"own {size}"):
                together.wait()
                put(size)
                together.wait()

        threads = [threading.Thread(target=work, args=[size]) for size in (1, 10, 100)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        """)

    assert written(summary) == {"shared": 111, "own 1": 1, "own 10": 10, "own 100": 100}


def test_phases_past_the_limits_count_in_the_one_around_them(summary_of):
    summary = summary_of("""
        def descend(depth):
            with iotree.phase(f"level {depth}"):
                descend(depth + 1) if depth < 50 else put(1)

        with iotree.phase("all"):
            descend(1)
            for number in range(1100):
                with iotree.phase(f"name {number}"):
                    pass
            put(10)
        put(100)
        """)

    assert written(summary)["all"] == 11 and written(summary)["level 31"] == 1
    assert "level 50" not in written(summary) and "name 1099" not in written(summary)


def test_any_text_is_a_name_and_a_long_one_ends_between_characters(summary_of):
    summary = summary_of(r"""
        for name in "é" * 200, "<b>%s", "\udcff":
            with iotree.phase(name):
                put(1)
        """)

    assert written(summary) == {"é" * 127: 1, "<b>%s": 1, r"\udcff": 1}


def test_mistakes_raise_the_same_errors_with_the_probes_and_without(summary_of):
    summary = summary_of(r"""
        async def stream():
            yield

        cache = iotree.Counters("cache", hits=iotree.Sum(), largest=iotree.Max("bytes"))
        for error, mistake in [
                (ValueError, lambda: iotree.phase("")),
                (ValueError, lambda: iotree.phase("a\0b")),
                (TypeError, lambda: iotree.phase(3)),
                (TypeError, lambda: iotree.phase(None)),
                (TypeError, lambda: iotree.phase(["a"])),
                (TypeError, lambda: iotree.phase("a")(stream)),
                (TypeError, lambda: iotree.phase("a")(int)),
                (ValueError, lambda: iotree.Counters("my cache", hits=iotree.Sum())),
                (ValueError, lambda: iotree.Counters("other", größe=iotree.Sum())),
                (ValueError, lambda: iotree.Counters("cache-2", hits=iotree.Max())),
                (TypeError, lambda: iotree.Counters("other", hits=0)),
                (ValueError, lambda: iotree.Sum("metres")),
                (ValueError, lambda: iotree.Max("level")),
                (KeyError, lambda: cache.add("misses")),
                (TypeError, lambda: cache.add("largest")),
                (TypeError, lambda: cache.add("hits", 0.5)),
                (ValueError, lambda: cache.add("hits", -1)),
                (ValueError, lambda: cache.set("hits", 1 << 64))]:
            try:
                mistake()
            except error as raised:
                print(raised)
            else:
                raise AssertionError(mistake.__code__.co_firstlineno)
        """)

    assert summary["phases"] == []


COUNTING = """
    import os, pickle

    def declare(name):
        return iotree.Counters(name, hits=iotree.Sum(), largest=iotree.Max("bytes"),
                               least=iotree.Min(), waited=iotree.Sum("seconds", "in the queue"),
                               queued=iotree.Sum("level"))

    cache = declare("cache-%s")
    cache.set("hits", 1 << 60)
    declare("cache-%s").add("hits")
    for size in 5, 9, 7:
        cache.max("largest", size)
        cache.min("least", size)
    cache.add("waited", 0.25)
    cache.add("queued", -2)

    if os.fork() == 0:
        pickle.loads(pickle.dumps(cache)).add("hits", 2)
        os._exit(0)
    os.wait()
    """


def test_counters_reach_the_log_from_every_process(summary_of):
    (node,) = summary_of(COUNTING)["own_counters"]

    assert (node["class"], node["name"]) == ("cache", "-%s")
    assert node["counters"] == {"hits": (1 << 60) + 3, "largest": 9, "least": 5, "waited": 0.25,
                                "queued": -2}


def test_counters_are_dumped_without_the_probes_when_there_is_a_destination():
    done = run(sys.executable, write_program(COUNTING + "print(iotree.is_enabled())"),
               env=IMPORTABLE | {"IOTREE_STATS_DEST": "stderr"})

    assert done.stdout == "True\n" and f"hits: {(1 << 60) + 1}\n" in done.stderr


def test_marking_loads_no_library_and_no_heavy_module():
    done = run(sys.executable, "-S", write_program("""
        import sys

        with iotree.phase("load"):
            iotree.Counters("cache", hits=iotree.Sum()).add("hits")
        print(iotree.is_enabled(), "libiotree" in open("/proc/self/maps").read(),
              {"pandas", "numpy", "json", "typing", "inspect", "re"} & set(sys.modules))
        """), env=IMPORTABLE)

    assert done.stdout == "False False set()\n"
    assert os.listdir() == ["program.py"]


def test_other_releases_of_python_mark_and_read(summary_of, pythons):
    for python in pythons:
        summary = summary_of(f"""
            @iotree.phase("save")
            def items():
                yield put(3)

            list(items())
            iotree.Counters("cache", hits=iotree.Sum()).add("hits")
            print(iotree.read("{REPOSITORY}/test/fixtures/demo-0.1.0.darshan").summary["ranks"])
            """, python)

        assert written(summary) == {"save": 3} and len(summary["own_counters"]) == 1


@pytest.mark.parametrize("workers", [0, 2])
def test_the_pytorch_example_has_its_bytes_in_its_phases(iotree, profile, torch, workers):
    job = profile(torch, REPOSITORY / "contrib/examples/train.py", f"--workers={workers}",
                  env=IMPORTABLE)
    loaded, saved = (int(line.split()[-1]) for line in job.done.stdout.splitlines())
    summary = json.loads(iotree("summary", "--json", job.log).stdout)
    moved = {phase["name"]: (phase["bytes_read"], phase["bytes_written"])
             for phase in summary["phases"]}

    assert loaded == 2 * 256 * 1024 and saved > 2 * 4 * 10 * 1024
    assert (moved["step"], moved["checkpoint"]) == ((0, 0), (0, saved))
    assert moved["load"][0] >= loaded if workers else moved["load"] == (loaded, 0)
    assert counts(summary) == {"load": 18, "step": 16, "checkpoint": 2}
