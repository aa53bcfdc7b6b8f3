"""The logs of parallel jobs, with `iotree run` inside or outside the launcher, or without it."""
import signal
import subprocess
from pathlib import Path

import pytest

from jobs import LOGS, WRITTEN, bytes_by_rank, has_ended, job_folders, only_log, private_folders
from product import Iotree, environment, run, wait_until
from ranks import ANYWHERE, Log, Mpi, logs_in, on_both
from summaries import summary

__all__ = ["private_folders"]

RUN = [Iotree.path, "run", "--quiet", "--"]
PRELOAD = ["env", f"LD_PRELOAD={Iotree.preload}"]
FORMS = {"inside": ([], RUN), "outside": (RUN, []),
         "preloaded inside": ([], PRELOAD), "preloaded outside": (PRELOAD, [])}

# Stands in for ssh: runs the command here, with a bare environment and spools of its own.
OTHER_HOST = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
shift
: >"$0.ran"
export IOTREE_DISABLE=yes
exec unshare --mount sh -c 'mount -t tmpfs none "$IOTREE_SPOOL_DIR" &&
                            exec env -i PATH="$PATH" HOME="$HOME" sh -c "$0"' "$*"
"""


def command_of(library, form, *words, flags=("-n", 2)):
    outside, inside = FORMS[form]
    program = Mpi(library).build("afterwards.c")
    return [*outside, f"mpirun.{library}", *flags, *inside, program, *words]


def launch(library, form, *words, env=None, status=0, **options):
    return run(*command_of(library, form, *words, **options), env=ANYWHERE | (env or {}),
               status=status)


def written(log):
    return summary(log)["layers"]["posix"]["bytes_written"]


@on_both
@pytest.mark.parametrize("form", FORMS)
def test_job_leaves_one_log_with_children_in_their_ranks(library, form):
    done = launch(library, form, "child")

    log = Log(only_log())
    assert bytes_by_rank(log, "shared") == {-1: 200} and bytes_by_rank(log, "own.1") == {1: 17}
    assert summary(log.path)["processes"]["total"] == 4
    assert log.header["nprocs"] == "2" and done.stderr == "" and job_folders() == []


@on_both
@pytest.mark.parametrize("form", ["inside", "preloaded inside"])
def test_late_io_is_beside_the_log_and_in_its_summary(iotree, library, form):
    launch(library, form, "late")

    (log,) = LOGS.glob("*.darshan")
    late = [Log(path) for path in sorted(log.with_suffix(".late").iterdir())]
    assert Log(log)["shared"][WRITTEN] == 200
    assert [bytes_by_rank(part, "shared") for part in late] == [{0: 5}, {1: 5}]
    assert written(log) == 236 and " late\n" in iotree("show", log).stdout

    iotree("merge", "-o", "whole", log)
    assert bytes_by_rank(Log("whole"), "shared") == {-1: 210}


@on_both
@pytest.mark.parametrize("form", ["outside", "preloaded outside"])
def test_late_io_is_folded_in_from_outside(library, form):
    launch(library, form, "late")

    log = Log(only_log())
    assert bytes_by_rank(log, "shared") == {-1: 210} and log["shared"]["POSIX_SHARED_RANKS"] == 2
    assert bytes_by_rank(log, "late") == {0: 3, 1: 3} and bytes_by_rank(log, "own.0") == {0: 10}
    assert log["shared"]["POSIX_SLOWEST_RANK_BYTES"] == 100


def test_only_rank_0_prints():
    mpi = Mpi("mpich")
    done = mpi.launch(3, Iotree.path, "run", mpi.build("afterwards.c"))
    assert done.stderr.count("the log is") == 1 and only_log().name in done.stderr


def test_failure_after_finalize_is_folded_in():
    launch("mpich", "outside", "fail", status=4)
    assert summary(only_log())["processes"]["failed"] >= 2


def test_other_processes_follow_the_mpi_ranks():
    program = Mpi("mpich").build("afterwards.c")
    run(*RUN, "sh", "-c", f"echo hi >before; mpirun.mpich -n 2 {program}")

    log = Log(only_log())
    assert bytes_by_rank(log, "before") == {2: 3} and bytes_by_rank(log, "shared") == {-1: 200}
    assert log.header["nprocs"] == "3"


@pytest.mark.parametrize("rest, ranks", [("true", [2, 3]), ("echo hi >out", [1, 2, 3])])
def test_each_mpi_job_of_a_script_keeps_its_log(rest, ranks):
    program = Mpi("mpich").build("afterwards.c")
    run(*RUN, "sh", "-c", f"for n in 2 3; do mpirun.mpich -n $n {program} late; done; {rest}")
    assert sorted(int(Log(path).header["nprocs"]) for path in LOGS.iterdir()) == ranks


@on_both
def test_unreduced_ranks_are_one_log_from_outside(library):
    launch(library, "outside", "child", "epoch", env={"IOTREE_MPI_REDUCE": "no"})

    logs = logs_in(LOGS)
    assert bytes_by_rank(logs[0], "shared") == {-1: 200}
    assert bytes_by_rank(logs[0], "own.1") == {1: 17} and "part_of" not in logs[0].metadata
    assert bytes_by_rank(logs[1], "own.1") == {1: 10} and "shared" not in logs[1].counters
    assert logs[1].metadata["epoch_name"] == "own files"


def test_unreduced_jobs_of_a_script_stay_apart():
    program = Mpi("mpich").build("afterwards.c")
    run(*RUN, "sh", "-c", f"for turn in 1 2; do mpirun.mpich -n 2 {program}; done",
        env={"IOTREE_MPI_REDUCE": "no"})
    assert [bytes_by_rank(Log(path), "shared") for path in LOGS.iterdir()] == [{-1: 200}] * 2


@on_both
def test_unreduced_ranks_write_parts_that_merge_joins(iotree, library):
    launch(library, "inside", env={"IOTREE_MPI_REDUCE": "no", "IOTREE_LOG_NAME": "job.darshan"})

    parts = [Log(LOGS / f"job_rank{rank}.darshan") for rank in (0, 1)]
    assert [bytes_by_rank(part, "shared") for part in parts] == [{0: 100}, {1: 100}]

    iotree("merge", "-o", "whole", LOGS)
    assert bytes_by_rank(Log("whole"), "shared") == {-1: 200}


@on_both
@pytest.mark.parametrize("form", FORMS)
def test_aborted_job_leaves_one_log(library, form):
    launch(library, form, "abort", status=3)

    log = Log(only_log())
    assert bytes_by_rank(log, "shared") == {-1: 200} and job_folders() == []


def test_killed_ranks_are_rejoined_by_recover(iotree):
    command = [str(word) for word in command_of("mpich", "preloaded inside", "hang")]
    with subprocess.Popen(command, env=environment(ANYWHERE), stdin=subprocess.DEVNULL) as launcher:
        wait_until(Path("ready").exists)
        pids = {int(path.name.split("-")[0]) for folder in job_folders()
                for path in folder.glob("*.spool")}
        launcher.send_signal(signal.SIGTERM)
    wait_until(lambda: all(map(has_ended, pids)))

    assert len(job_folders()) == 2 and iotree("recover").stdout == f"{only_log().resolve()}\n"
    assert bytes_by_rank(Log(only_log()), "shared") == {-1: 200}


@pytest.mark.parametrize("library, flags", [
    ("openmpi", "--host localhost,127.0.0.2"), ("openmpi", "--host 127.0.0.2:2 -x HOME"),
    ("mpich", "-hosts 127.0.0.2")])
def test_ranks_on_another_host_get_the_settings_and_end_in_the_one_log(library, flags):
    if run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("no mount namespace can be made")

    agent = Path("../agent").resolve()
    agent.write_text(OTHER_HOST)
    agent.chmod(0o700)
    variables = {"OMPI_MCA_plm_rsh_agent": agent, "OMPI_MCA_btl": "self,tcp",
                 "OMPI_MCA_btl_tcp_if_include": "lo", "OMPI_MCA_oob_tcp_if_include": "lo",
                 "PRTE_MCA_plm_ssh_agent": agent,
                 "HYDRA_LAUNCHER": "rsh", "HYDRA_LAUNCHER_EXEC": agent, "HYDRA_IFACE": "lo",
                 "IOTREE_EXCLUDE": "*/own.1"}
    launch(library, "outside", "late", flags=["-n", 2, *flags.split()], env=variables)

    log = Log(only_log())
    assert Path("../agent.ran").exists()
    assert bytes_by_rank(log, "shared") == {-1: 210} and sorted(log.counters) == [
        "late", "own.0", "shared"]


@on_both
@pytest.mark.parametrize("profiled", [0, 1])
def test_job_with_an_unprofiled_rank_runs_and_says_so(library, profiled):
    program = Mpi(library).build("afterwards.c")
    ranks = [["-n", 1, *RUN * (rank == profiled), program, "late"] for rank in range(2)]
    done = run(f"mpirun.{library}", *ranks[0], ":", *ranks[1], env=ANYWHERE)

    assert done.stderr.count(f"rank {1 - profiled} is not profiled") == 1
    assert "IOTREE_MPI_REDUCE=no" in done.stderr
    assert list(bytes_by_rank(Log(only_log()), f"own.{profiled}")) == [profiled]


@on_both
def test_ranks_that_wait_for_an_unprofiled_one_on_another_host_say_so(library):
    program = Mpi(library).build("afterwards.c")
    apart = ["env", "OMPI_COMM_WORLD_LOCAL_SIZE=1", "MPI_LOCALNRANKS=1"]
    command = [f"mpirun.{library}", "-n", 1, *apart, *RUN, program, "late", ":", "-n", 1, program,
               "late"]

    with subprocess.Popen(list(map(str, command)), env=environment(ANYWHERE), text=True,
                          stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as job:
        try:
            assert "IOTREE_MPI_REDUCE=no" in job.stderr.readline()
        finally:
            job.terminate()


def test_task_without_mpi_carries_its_launchers_rank(iotree):
    for rank in 2, 0, 1:
        run(*RUN, "sh", "-c", f"echo hi >>shared; (echo >own.{rank}); true",
            env={"RANK": rank, "WORLD_SIZE": 3})

    parts = [Log(path) for path in LOGS.iterdir()]
    assert sorted(rank for part in parts for rank in part.ranks("shared")) == [0, 1, 2]

    iotree("merge", "-o", "whole", LOGS)
    whole = Log("whole")
    assert bytes_by_rank(whole, "shared") == {-1: 9} and bytes_by_rank(whole, "own.2") == {2: 1}
    assert whole.header["nprocs"] == "3" and "part_of" not in whole.metadata


@pytest.mark.parametrize("step", [{"ENVIRONMENT": "BATCH"}, {"SLURM_STEP_ID": -5},
                                  {"SLURM_STEP_ID": 0xfffffffa}])
def test_batch_script_and_interactive_shell_are_no_tasks(profile, step):
    job = profile("sh", "-c", "touch a; touch b; true",
                  env=step | {"SLURM_PROCID": 0, "SLURM_NTASKS": 64})
    assert job.header["nprocs"] == "2"
