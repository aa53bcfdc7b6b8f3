"""A Slurm of one node on loopback, with its own munge, ports and state."""
import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest

from product import PATIENCE, environment, run
from tools import need
from users import as_user, make_folder

DAEMON_PATH = f"{os.environ['PATH']}:/usr/sbin"

CONFIG = """
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/slurmd
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=2
MessageTimeout=60
TaskProlog={kit}/task-prolog
Epilog={kit}/epilog
NodeName=node NodeHostname={host} NodeAddr={address} CPUs=32 State=UNKNOWN
PartitionName=short Nodes=node Default=YES State=UP
"""


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


class Cluster:
    """`cluster("squeue")` runs one of Slurm's commands."""

    def __init__(self, folder):
        self.folder = folder
        self.variables = {"SLURM_CONF": folder / "slurm.conf", "PATH": DAEMON_PATH}

    def __call__(self, *command, **options):
        return run(*command, env=self.variables, **options).stdout.strip()

    def wait_until(self, condition):
        deadline = time.monotonic() + 2 * PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "".join(
                path.read_text()[-2000:] for path in self.folder.glob("*.out"))
            time.sleep(0.2)

    def submit(self, user, folder, script, *flags):
        """Gives the job's id. Its output goes to JOB.out in `folder`."""
        return self(*as_user(user), "sbatch", "--parsable", "--output=%j.out", *flags,
                    input=f"#!/bin/bash\n{script}\n", cwd=folder)

    def state(self, job):
        return self("squeue", "--noheader", "--states=all", "--format=%T", f"--jobs={job}")

    def wait_for_end(self, *jobs):
        """Of these, or of all. A job is listed until its epilog has ended."""
        def listed():
            return set(self("squeue", "--noheader", "--format=%F").split())

        self.wait_until(lambda: not (listed() & set(jobs) if jobs else listed()))

    @contextmanager
    def daemon(self, name, *flags):
        with open(self.folder / f"{name}.out", "w") as output:
            process = subprocess.Popen([name, *flags], env=environment(self.variables),
                                       stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                       cwd=self.folder, umask=0o022)
        try:
            yield
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()


@contextmanager
def running_cluster(folder, kit):
    need("sbatch", "/usr/sbin/munged", "/usr/sbin/slurmctld", "/usr/sbin/slurmd")

    # Slurm listens either everywhere, or on the address of the host's name.
    address = run("getent", "ahostsv4", socket.gethostname(), status=None).stdout.partition(" ")[0]
    if not address.startswith("127."):
        pytest.skip("this host's name doesn't stand for a loopback address")

    cluster = Cluster(make_folder(folder, 0o755))
    config, key = folder / "slurm.conf", folder / "munge.key"
    config.write_text(CONFIG.format(folder=folder, kit=kit, address=address, ports=free_ports(2),
                                    host=socket.gethostname().partition(".")[0]))
    config.chmod(0o644)
    key.touch(0o600)
    key.write_bytes(os.urandom(128))

    with cluster.daemon("munged", "--foreground", f"--key-file={key}",
                        *(f"--{name}={folder}/munge.{name}"
                          for name in ("socket", "pid-file", "seed-file"))):
        cluster.wait_until((folder / "munge.socket").exists)
        with cluster.daemon("slurmctld", "-D"), cluster.daemon("slurmd", "-D", "-N", "node"):
            cluster.wait_until(lambda: cluster("sinfo", "-ho%t", status=None) == "idle")
            try:
                yield cluster
            finally:
                cluster("scancel", "--partition=short")
                cluster.wait_for_end()
