"""`iotree.read_tree`: a tree of logs as a Dask data frame, on a local cluster of two workers."""
import json
import sys
from pathlib import Path

import pytest

from product import PACKAGES, run
from site_logs import groups, plant

# The steps run on the workers, which are processes of their own. Each leaves its answer in `said`.
ON_A_CLUSTER = """
import json, sys
import dask.dataframe, iotree
from distributed import Client, LocalCluster

if __name__ == "__main__":
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
                      local_directory="scratch") as cluster, Client(cluster) as client:
        said = {"workers": len(client.scheduler_info()["workers"])}
        exec(sys.argv[1])
    print(json.dumps(said))
"""

QUESTIONS = """
logs = iotree.read_tree("logs")
whole = logs.compute()
said["parts"] = logs.npartitions
said["types_hold"] = list(map(str, whole.dtypes)) == list(map(str, logs.dtypes))
said["problems"] = list(whole[whole.problem.notna()].log)
said["names"] = sorted(whole.job_name.dropna())

for table, column in ("logs", "bytes_written"), ("mounts", "bytes_written"), \\
        ("POSIX", "POSIX_BYTES_WRITTEN"), ("MPI-IO", "MPIIO_BYTES_WRITTEN"):
    frame = iotree.read_tree("logs", table)
    if "parquet" in sys.argv:
        frame.to_parquet(table, write_index=False)
        frame = dask.dataframe.read_parquet(table)
    said[table] = {user: int(total)
                   for user, total in frame.groupby("user")[column].sum().compute().items()}
"""


def check_on_a_cluster(iotree, python, *words):
    for number in range(40):
        plant(f"j{number}", f"u{number % 3}", number, f"2024-{number % 12 + 1:02}-01",
              written=(1 << 53) + number)
    plant("odd", job_name="caf\xe9\udcff")
    late = plant("early", written=5).with_suffix(".late")
    late.mkdir()
    plant("late", written=70).rename(late / "0.darshan")
    iotree("run", "--log-dir", "logs", "--", "sh", "-c", "echo hi >'name\udcff'")
    Path("logs/bad.darshan").write_text("no log")

    Path("program.py").write_text(ON_A_CLUSTER)
    said = json.loads(run(python, "-B", "program.py", QUESTIONS, *words,
                          env={"PYTHONPATH": PACKAGES}).stdout)
    written = {group["user"]: group["bytes_written"] for group in groups("--by", "user")}

    assert said["workers"] == 2 and said["parts"] > 2 and said["types_hold"]
    assert said["logs"] == said["mounts"] == said["POSIX"] == written and said["MPI-IO"] == {}
    assert said["problems"] == [str(Path("logs/bad.darshan").resolve())]
    assert said["names"] == ["caf\xe9\\xff"]


def test_two_workers_get_the_exact_bytes_of_the_index(iotree):
    pytest.importorskip("distributed")
    check_on_a_cluster(iotree, sys.executable)


def test_parquet_keeps_them(iotree, parquet):
    check_on_a_cluster(iotree, parquet, "parquet")


@pytest.mark.parametrize("call, cause", [
    ("read_tree('absent')", "FileNotFoundError"), ("read_tree('empty')", "has no logs"),
    ("read_tree('logs', 'posix')", "a layer is one of")])
def test_bad_input_is_named_at_once(call, cause):
    pytest.importorskip("dask")
    plant("a")
    Path("empty").mkdir()
    assert cause in run(sys.executable, "-Bc", f"import iotree; iotree.{call}", status=1,
                        env={"PYTHONPATH": PACKAGES}).stderr


def test_only_a_tree_needs_dask():
    plant("a")
    said = run(sys.executable, "-BSc", "from iotree import *; read_tree('logs')", status=1,
               env={"PYTHONPATH": PACKAGES}).stderr
    assert "ImportError: a tree of logs needs Dask" in said
