"""Epochs: a log for each beside the job's, with and without MPI."""
from pathlib import Path

import pytest

from counting import LINKED
from product import REPOSITORY, run
from ranks import Mpi, logs_in, on_both
from summaries import summary

# With an argument, every call is in an epoch of its own.
PATTERN = """
#include <iotree/iotree.h>

int main(int count, char **words)
{
    int fd = create("data");

    for (int i = 0; i < 300; i++) {
        CHECK(count == 1 || iotree_epoch_begin("step") == IOTREE_OK);
        if (i % 50 == 49)
            CHECK(pread(fd, buf, 7, i) == 7);
        else
            CHECK(pwrite(fd, buf, 10 + i % 3, i * 12) > 0);
    }
}
"""

ALIASES = """
#include <iotree/iotree.h>

void darshan_start_epoch(void);
void darshan_end_epoch(void);

int main(void)
{
    FILE *stream = open_stream("stream", "w");

    CHECK(iotree_epoch_end() == IOTREE_ERR_INVALID);
    putc_unlocked('a', stream);
    darshan_start_epoch();
    putc_unlocked('b', stream);
    putc_unlocked('c', stream);

    pid_t child = fork();

    if (child == 0) {
        write_file("child", 20);
        _exit(0);
    }
    reap(child);
    darshan_end_epoch();
    putc_unlocked('d', stream);
    write_file("after", 1);
}
"""

WORKER = """
#include <iotree/iotree.h>

static void load(void)
{
    iotree_epoch_begin("load");

    pid_t child = fork();

    if (child == 0) {
        write_file("child", 20);
        _exit(0);
    }
    reap(child);
}

int main(int count, char **words)
{
    load();
    iotree_epoch_begin("idle");
    usleep(300000);
    if (count > 1)
        load();
}
"""

FORTRAN = """
subroutine put(name)
  character(*) :: name
  open(10, file=name, access='stream')
  write(10) name
  close(10)
end subroutine

subroutine without_module()
  call iotree_epoch_begin('external  ')
  call put('second')
  call iotree_epoch_end()
  call darshan_start_epoch()
  call put('third')
  call darshan_end_epoch()
end subroutine

program phases
  use iotree
  integer :: status

  call iotree_epoch_begin('module  ', status)
  if (status /= 0) error stop
  call put('first')
  call iotree_epoch_end()
  call iotree_epoch_end(status)
  if (status == 0) error stop
  call without_module()
end program
"""


def profile_into(iotree, folder, *command):
    Path(folder).mkdir()
    iotree("run", "--quiet", "--log-dir", folder, "--", *command)
    return folder


@on_both
def test_each_epoch_has_a_reduced_log_though_ranks_disagree(library):
    mpi = Mpi(library)
    mpi.profile(2, mpi.build("epochs.c"))
    logs = logs_in("../logs")

    assert sorted(logs) == [0, 1, 2, 3, 4]
    assert logs[0]["data"]["MPIIO_BYTES_WRITTEN"] == 2 * 3213
    for number, (name, size) in enumerate([("load", 10), ("solve", 200), ("save", 3000)], 1):
        log = logs[number]
        assert log.metadata["epoch_name"] == name
        assert set(log.counters) == {"data", name}
        assert log.ranks("data") == log.ranks(name) == {-1}
        assert log["data"]["MPIIO_BYTES_WRITTEN"] == log["data"]["POSIX_BYTES_WRITTEN"] == 2 * size
        assert (log["data"]["MPIIO_INDEP_WRITES"], log["data"]["MPIIO_COLL_OPENS"]) == (2, 0)

    assert (logs[4].metadata["epoch_name"], logs[4].ranks("alone")) == ("alone", {1})
    assert logs[4]["alone"]["POSIX_BYTES_WRITTEN"] == logs[0]["alone"]["POSIX_BYTES_WRITTEN"] == 7


def test_hundreds_of_epochs_leave_the_jobs_counters_as_they_were(iotree, compile_c):
    program = compile_c(PATTERN, *LINKED)
    plain = logs_in(profile_into(iotree, "../plain", program))[0]
    logs = logs_in(profile_into(iotree, "../cut", program, "epochs"))

    def whole_numbers(log):
        return {name: value for name, value in log["data"].items()
                if "_F_" not in name and "_TIME_SIZE" not in name}

    assert whole_numbers(logs[0]) == whole_numbers(plain)
    assert plain["data"]["POSIX_RW_SWITCHES"] == 11
    assert [logs[i + 1]["data"]["POSIX_BYTES_WRITTEN"] for i in range(300)] == [
        0 if i % 50 == 49 else 10 + i % 3 for i in range(300)]


def test_darshans_names_cut_inlined_stdio_and_reach_a_forked_child(iotree, compile_c):
    logs = logs_in(profile_into(iotree, "../logs", compile_c(ALIASES, *LINKED)))

    assert sorted(logs) == [0, 1]
    assert set(logs[1].counters) == {"stream", "child"}
    assert [logs[number]["stream"]["STDIO_BYTES_WRITTEN"] for number in (0, 1)] == [4, 2]
    assert logs[1]["child"]["POSIX_BYTES_WRITTEN"] == 20


def test_fortran_has_epochs_with_and_without_the_module(iotree):
    Path("phases.f90").write_text(FORTRAN)
    run("gfortran", REPOSITORY / "include/iotree/iotree.f90", "phases.f90", "-o", "phases", *LINKED)
    logs = logs_in(profile_into(iotree, "../logs", "./phases"))

    assert [set(logs[number].counters) for number in (1, 2, 3)] == [{"first"}, {"second"},
                                                                    {"third"}]
    assert [logs[number].metadata["epoch_name"] for number in (1, 2)] == ["module", "external"]


def test_an_epoch_with_a_forked_worker_ends_in_time_and_is_named_in_summaries(iotree, compile_c):
    iotree("run", "--log-name", "job.darshan", "--", compile_c(WORKER, *LINKED))
    job, epoch = summary("job.darshan"), summary("job_epoch1_1.darshan")

    assert epoch["run_time"] < job["run_time"] - 0.29 and epoch["total"]["bytes_written"] == 20
    assert [(each["number"], each["name"]) for each in job["epochs"]] == [(1, "load"), (2, "idle")]
    assert job["epochs"][0]["time"] == pytest.approx(epoch["run_time"], abs=1e-6)
    assert "2 epochs, each with a log: load, idle." in iotree("summary", "job.darshan").stdout
    assert "epoch 1: load." in iotree("summary", "job_epoch1_1.darshan").stdout
    assert "(epoch 2: idle)" in iotree("summary", ".").stdout


def test_an_epochs_log_has_only_the_workers_that_counted_in_it(iotree, compile_c):
    iotree("run", "--log-name", "job.darshan", "--", compile_c(WORKER, *LINKED), "more")

    assert [summary(f"job_epoch{number}_1.darshan")["processes"]["total"]
            for number in (1, 2, 3)] == [2, 1, 2]


@pytest.mark.parametrize("has_mpi", [False, True], ids=["alone", "mpi"])
def test_a_late_epochs_log_is_named_after_its_job_and_keeps_its_own_start(iotree, has_mpi):
    Path("late.c").write_text(f"""#include <iotree/iotree.h>
        #include <mpi.h>
        #include <unistd.h>

        int main(void)
        {{
            if ({has_mpi:d})
                MPI_Init(NULL, NULL);
            usleep(1100000);
            iotree_epoch_begin("late");
            return {has_mpi:d} && MPI_Finalize();
        }}""")
    mpi = Mpi("mpich")
    program = mpi.build(Path("late.c").resolve())
    if has_mpi:
        mpi.profile(2, program)
    else:
        profile_into(iotree, "../logs", program)
    job, epoch = map(logs_in("../logs").get, (0, 1))

    assert epoch.path.name.startswith(job.path.name.rpartition("_")[0] + "_epoch1_")
    assert int(epoch.header["start_time"]) > int(job.header["start_time"])
