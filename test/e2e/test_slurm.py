"""Two users' jobs on a real Slurm, profiled and recovered by the kit in contrib/slurm."""
import json
import os
from collections import defaultdict

import pytest

from cluster import running_cluster
from product import REPOSITORY, run
from ranks import PROGRAMS, Log
from tools import need
from users import STAFF, access_of, as_user, copy_kit, make_folder, public

__all__ = ["public"]


def copy(size, name):
    """A command that reads and writes that many bytes."""
    return f"dd if=source of={name} bs={size} count=1 status=none"


def then_hang(command, hang="sleep 600"):
    """A shell whose child is killed first may still write its log. After an exec it can't."""
    return f"{command}; : >$SLURM_JOB_NAME.ready; {hang}"


# name: the user, the script, flags, and the bytes that the job reads and writes.
JOBS = {
    "late": ("nobody", then_hang(copy(70000, "late"), "exec sleep 600"), ["--time=1"],
             70000, 70000),
    "bystander": ("daemon", f"{copy(1, 'a')}; : >bystander.ready; "
                  f"until [ -e go ]; do sleep 0.2; done; {copy(2, 'a')}", [], 3, 3),
    "cancelled": ("daemon", then_hang(copy(5000, "cancelled")), [], 5000, 5000),
    "cancelled-step": ("nobody", f"srun bash -c '{then_hang(copy(9, 'b'))}'", [], 9, 9),
    "plain": ("nobody", copy(300, "plain"), ["--account=physics"], 300, 300),
    "steps": ("daemon", f"{copy(10, 'c')}; srun {copy(200, 'd')}; srun -n1 {copy(4000, 'e')}",
              ["--ntasks=2"], 4410, 4410),
    "array": ("nobody", copy("${SLURM_ARRAY_TASK_ID}00", "f"), ["--array=1-3"], 600, 600),
    "mpi": ("daemon", "cd by-srun; srun --mpi=pmi2 ../ranks; cd ../by-mpirun; "
            "mpirun.mpich -launcher fork -hosts 127.0.0.1 -n 2 ../ranks", ["--ntasks=2"], 0, 440),
    "own-run": ("nobody", f"iotree run --quiet -- srun {copy(30, 'g')}", ["--ntasks=2"], 60, 60),
    "opted-out": ("daemon", copy(77, "h"), ["--export=ALL,IOTREE_DISABLE=yes"], 0, 0),
}


class Site:
    """What the jobs left: `ids` and `logs` by the job's name, and `states` as Slurm saw them."""

    def __init__(self, public):
        self.iotree = public / "prefix/bin/iotree"
        self.work = make_folder(public / "work", 0o1777)
        self.log_folder = make_folder(public / "logs", 0o3777, STAFF)
        self.spools = make_folder(public / "spools", 0o1777)

        # Slurm's own files and the scripts would be under /etc and /var, which are folded too.
        self.kit = copy_kit(public, public, {
            "LOG_DIR": self.log_folder, "SPOOL_DIR": self.spools, "LOG_GROUP": STAFF,
            "EXCLUDE": f"{public}/slurm,{public}/prefix,{public}/logs,{public}/spools"})
        (self.kit / "log").touch()

        (self.work / "source").write_bytes(bytes(70000))
        (self.work / "source").chmod(0o644)
        for name in "by-srun", "by-mpirun":
            make_folder(self.work / name, 0o1777)
        run("mpicc.mpich", "-D_GNU_SOURCE", f"-I{REPOSITORY}", f"-I{REPOSITORY}/include",
            PROGRAMS / "afterwards.c", "-o", self.work / "ranks", f"-L{public}/prefix/lib",
            f"-Wl,-rpath,{public}/prefix/lib", "-liotree", umask=0o022)

    def run_jobs(self, cluster):
        cluster.variables["PATH"] += f":{self.iotree.parent}"
        self.ids = {name: cluster.submit(user, self.work, script, f"--job-name={name}", *flags)
                    for name, (user, script, flags, *_) in JOBS.items()}
        cluster.wait_until(lambda: len(list(self.work.glob("*.ready"))) == 4)

        cancelled = self.ids["cancelled"], self.ids["cancelled-step"]
        cluster("scancel", *cancelled)
        cluster.wait_for_end(*cancelled)
        self.state_of_bystander = cluster.state(self.ids["bystander"])
        (self.work / "go").touch()
        cluster.wait_for_end(*(job for name, job in self.ids.items() if name != "late"))

        # No other job is left to recover it. Slurm looks at limits every 30 s, and if this change
        # comes too late, the job's own minute applies.
        cluster("scontrol", "update", f"JobId={self.ids['late']}", "EndTime=now+3", status=None)
        cluster.wait_for_end()
        self.states = {name: cluster.state(job).split()[0] for name, job in self.ids.items()}
        self.state_of_node = cluster("sinfo", "-ho%t")

        self.logs = defaultdict(list)
        for log in map(Log, self.log_folder.glob("*/*/*/*.darshan")):
            self.logs[log.metadata["job_name"]].append(log)

    def bytes_of(self, name):
        counters = [file for log in self.logs[name] for file in log.files(self.work).values()]
        return tuple(sum(file[f"POSIX_BYTES_{way}"] for file in counters)
                     for way in ("READ", "WRITTEN"))

    def labels(self, name, *keys):
        return sorted(tuple(log.metadata.get(key) for key in keys) for log in self.logs[name])


@pytest.fixture(scope="module")
def site(public):
    need("mpicc.mpich", "mpirun.mpich")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("IOTREE_", "SLURM_", "SBATCH_", "SRUN_", "TMPDIR")):
                patch.delenv(name)

        made = Site(public)
        with running_cluster(public / "slurm", made.kit) as cluster:
            made.run_jobs(cluster)
    return made


def test_jobs_end_as_they_would_without_the_kit(site):
    killed = {"late": "TIMEOUT", "cancelled": "CANCELLED", "cancelled-step": "CANCELLED"}
    outputs = {name: (site.work / f"{site.ids[name]}.out").read_text() for name in JOBS}

    assert site.states == dict.fromkeys(JOBS, "COMPLETED") | killed
    assert {name for name, text in outputs.items() if text} <= killed.keys()
    assert "iotree" not in "".join(outputs.values()) and site.state_of_node == "idle"


def test_every_job_has_its_exact_bytes(site):
    assert {name: site.bytes_of(name) for name in JOBS} == {
        name: tuple(job[3:]) for name, job in JOBS.items()}


def test_jobs_by_user_has_their_exact_bytes(site):
    text = run(*as_user("nobody", STAFF), site.iotree, "jobs", site.log_folder, "--by", "user",
               "--json", "--index", site.work / "index").stdout
    got = {row["user"]: (row["bytes_read"], row["bytes_written"])
           for row in map(json.loads, text.splitlines())}

    assert got == {user: tuple(sum(job[column] for job in JOBS.values() if job[0] == user)
                               for column in (3, 4)) for user in ("nobody", "daemon")}


def test_logs_tell_steps_and_array_tasks_apart(site):
    assert site.labels("plain", "user", "account", "partition", "step", "job_id") == [
        ("nobody", "physics", "short", "batch", site.ids["plain"])]
    assert site.labels("steps", "step") == [("0",), ("0",), ("1",), ("batch",)]
    assert site.labels("array", "array_job", "array_task") == [
        (site.ids["array"], task) for task in "123"]


def test_ranks_write_one_log_under_srun_and_under_mpirun(site):
    steps = {name: log.metadata["step"] for log in site.logs["mpi"] for row in log.rows
             for name in ("by-srun", "by-mpirun")
             if row.rank == -1 and row.name.endswith(f"/{name}/shared")}
    assert steps == {"by-srun": "0", "by-mpirun": "batch"}


def test_job_that_opts_out_has_no_log(site):
    assert site.logs["opted-out"] == [] and (site.work / "h").stat().st_size == 77


def test_epilog_recovers_the_killed_and_leaves_the_running(site):
    (log,) = site.logs["late"]

    assert f"job {site.ids['late']}: {log.path}\n" in (site.kit / "log").read_text()
    assert site.state_of_bystander == "RUNNING" and len(site.logs["bystander"]) == 1
    assert list(site.spools.glob("*/*")) == []


def test_logs_belong_to_their_users_and_the_group_can_read_them(site):
    found = {(name, log.path.owner(), *access_of(log.path))
             for name in JOBS for log in site.logs[name]}
    assert found == {(name, job[0], STAFF, 0o640) for name, job in JOBS.items() if job[4]}
