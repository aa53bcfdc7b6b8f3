"""`iotree doctor`, on machines and programs that have the faults which it should find."""
import os
import re
import shutil
from pathlib import Path

import pytest

from collecting import collecting, listening
from jobs import LOGS, SPARE, SPOOLS, in_namespaces, private_folders
from product import Iotree, run
from ranks import Mpi
from tools import need

__all__ = ["private_folders"]


class Diagnosis:
    """`diagnosis[topic]` is that topic's lines and their advice, each line from its verdict on."""

    def __init__(self, *arguments, before=(), **options):
        done = run(*before, Iotree.path, "doctor", *arguments, status=None, **options)
        self.text, self.errors = done.stdout, done.stderr
        assert done.returncode == bool(re.search("^FAIL", self.text, re.MULTILINE)), done

    def __getitem__(self, topic):
        results = re.findall(rf"^(\w+) +{topic} +(.*\n(?: +-> .*\n)?)", self.text, re.MULTILINE)
        return "".join(f"{verdict} {words}" for verdict, words in results)


def test_a_sound_machine_passes_and_keeps_no_trace():
    found = Diagnosis()

    assert "FAIL" not in found.text and found.errors == ""
    assert os.confstr("CS_GNU_LIBC_VERSION") in found["glibc"]
    assert found["spool"].startswith(f"ok counters are kept in {SPOOLS.resolve()},")
    assert found["logs"] == f"ok they can be written in {LOGS.resolve()}\n"
    assert found["/proc"] and found["RemoveIPC"] and found["collector"]
    assert list(LOGS.iterdir()) == list(SPOOLS.glob("*/*")) == []


def test_folders_that_will_not_do_are_named_with_their_settings():
    found = Diagnosis("--log-dir", "no\x1bwhere", "--spool-dir", "/none")

    assert re.match(r"FAIL .*no\\x1bwhere: No such.*\n.*IOTREE_LOG_DIR", found["logs"])
    assert re.match(f"warn /none won't do.*\nok .*{SPARE.resolve()}", found["spool"])


def test_a_small_spool_folder_is_a_warning():
    small = in_namespaces(f"mount -t tmpfs -o size=1m,mode=700 none {SPOOLS}")
    assert re.match("warn .* has only 1.00 MiB free", Diagnosis(before=small)["spool"])


@pytest.mark.parametrize("variable, value", [("IOTREE_MEMORY_LIMIT", "lots"),
                                             ("IOTREE_DISABLE", "yes")])
def test_settings_that_defeat_the_user_fail(variable, value):
    found = Diagnosis(env={variable: value})
    assert found["settings"].startswith("FAIL") and variable in found.text + found.errors


def test_an_installation_that_lacks_a_part_fails():
    shutil.copytree(Iotree.path.parent, "copy/bin")
    done = run("copy/bin/iotree", "doctor", status=1)
    assert re.search("FAIL +glibc +the probes don't load: .*libiotree-preload.so", done.stdout)


def test_the_launchers_task_is_told():
    step = {"SLURM_JOB_ID": 7, "SLURM_PROCID": 0, "SLURM_NTASKS": 4}

    assert "id is 7, and rank 0 of 4" in Diagnosis(env=step | {"SLURM_STEP_ID": 1})["job"]
    assert "no launcher's task" in Diagnosis(env=step | {"SLURM_STEP_ID": -5})["job"]


@pytest.mark.parametrize("files, user, verdict", [
    ({}, 1000, "warn"),
    ({}, 999, "ok it spares root"),
    ({"/etc/systemd/logind.conf": "[Login]\n#RemoveIPC=no"}, 1000, "ok it is off"),
    ({"/etc/systemd/logind.conf": "[Login]\n RemoveIPC = false\n#RemoveIPC=yes"}, 1000, "ok it is"),
    ({"/etc/systemd/logind.conf": "[Login]\nRemoveIPC=no",
      "/run/systemd/logind.conf.d/1.conf": "[Login]\nRemoveIPC=on"}, 1000, "warn"),
    ({"/etc/systemd/logind.conf.d/1.conf": "[Login]\nRemoveIPC=yes",
      "/run/systemd/logind.conf.d/2.conf": "[Login]\nRemoveIPC=no"}, 1000, "ok it is off"),
    ({"/etc/systemd/logind.conf.d/1.conf": "",
      "/run/systemd/logind.conf.d/1.conf": "[Login]\nRemoveIPC=no"}, 1000, "warn")])
def test_remove_ipc_is_read_as_logind_reads_it(files, user, verdict):
    setup = ["for place in /etc /run /dev/shm; do mount -t tmpfs none $place; done",
             "mkdir -p /run/systemd/system /run/systemd/seats /etc/systemd",
             ": >/etc/systemd/logind.conf",
             *(f"mkdir -p {Path(path).parent}; echo '{text}' >{path}"
               for path, text in files.items())]
    as_user = ["unshare", f"--map-user={user}"]
    if run(*as_user, "true", status=None).returncode:
        pytest.skip("this user can't become another")

    found = Diagnosis("--spool-dir", "/dev/shm", before=in_namespaces("; ".join(setup)) + as_user)
    assert found["RemoveIPC"].startswith(verdict)
    assert ("IOTREE_SPOOL_DIR" in found["RemoveIPC"]) == (verdict == "warn")


def test_a_jobs_own_shared_memory_is_a_warning():
    Path("base/77/.77").mkdir(parents=True)
    contained = in_namespaces("mount --bind base/77/.77 /dev/shm")

    for job, warns in (77, True), (78, False):
        found = Diagnosis("--spool-dir", "/dev/shm", before=contained, env={"SLURM_JOB_ID": job})
        assert ("no epilog can recover" in found["spool"]) == warns


@pytest.mark.parametrize("library, words", [("openmpi", r"Open MPI v[\d.]+ with Open MPI's ABI"),
                                            ("mpich", r"MPICH Version: [\d.]+ with MPICH's ABI")])
def test_a_programs_mpi_is_named(library, words):
    found = Diagnosis(Mpi(library).build("uneven.c"))

    assert re.match(f"ok .* is {words}: MPI-IO is counted", found["MPI"])
    assert found["HDF5"].startswith("ok none is linked")


def test_hdf5_is_found_through_a_python_module():
    h5py = pytest.importorskip("h5py")
    found = Diagnosis(h5py.h5f.__file__)
    assert re.match(f"ok .* is HDF5 {h5py.version.hdf5_version}: its files", found["HDF5"])


STRANGERS = """
    int PMPI_Comm_rank(void) { return 0; }
    int PMPI_Get_library_version(char *text) { strcpy(text, "Odd  MPI\\t9\\nmore"); return 0; }
    int H5get_libversion(unsigned *major, unsigned *minor) { *major = 1; *minor = 8; return 0; }"""


def test_libraries_that_the_probes_do_not_know_fail(compile_c):
    library = compile_c(STRANGERS, "-shared", "-fPIC", name="libmpi-hdf5.so")
    found = Diagnosis(compile_c("int main(void) { write_file(\"ran\", 1); }", "-x", "none",
                                "-Wl,--no-as-needed", library))

    assert re.match("FAIL .* is Odd MPI 9 with an unknown ABI: MPI-IO shows only", found["MPI"])
    assert re.match("FAIL .* is HDF5 1.8.0: only the calls beneath", found["HDF5"])
    assert not Path("ran").exists()


def test_a_library_that_crashes_as_it_loads_is_survived(compile_c):
    library = compile_c("__attribute__((constructor)) static void die(void) { raise(SIGKILL); }",
                        "-shared", "-fPIC", name="libmpi.so")
    assert "can't be loaded" in Diagnosis(library)["MPI"]


def test_hdf5_that_is_linked_in_is_a_warning(compile_c):
    need("pkg-config")
    folder = run("pkg-config", "--libs-only-L", "hdf5-serial").stdout.split()[0][2:]
    program = compile_c("int H5open(void); int main(void) { return H5open(); }", "-x", "none",
                        f"{folder}/libhdf5.a", "-lsz", "-lz", "-lm", "-lcrypto", "-lcurl")
    assert Diagnosis(program)["HDF5"].startswith("warn it seems to be linked in statically")


def test_programs_that_will_not_start_or_load_the_probes_fail(compile_c):
    main = "int main(void) {}"
    library = compile_c("", "-shared", name="libgone.so")
    orphan = compile_c(main, "-Wl,--no-as-needed", f"-L{library.parent}", "-lgone")

    assert re.match("FAIL it won't start: .*libgone.so", Diagnosis(orphan)["program"])
    assert "/no/loader: No such" in Diagnosis(compile_c(main, "-Wl,-I/no/loader"))["program"]
    assert "statically linked" in Diagnosis(compile_c(main, "-static"))["program"]
    assert Diagnosis("no-such-program")["program"].startswith("FAIL no-such-program: No such")


def test_a_script_is_not_run():
    Path("script").write_text("#!/bin/sh\ntouch ran\n")
    Path("script").chmod(0o755)

    assert "is a script" in Diagnosis("./script", "--its-flag")["program"]
    assert not Path("ran").exists()


def test_a_collector_answers_and_takes_no_offence():
    with collecting() as collector:
        assert Diagnosis("--dest", collector.dest)["collector"].startswith("ok 127.0.0.1 answers")
        assert collector.refused() == {} and collector.jobs() == {}


def test_a_collector_does_not_answer_those_that_it_forbids():
    with collecting("--allow", "127.0.0.2") as collector:
        assert re.match("warn .* silent.*\n.*--allow",
                        Diagnosis("--dest", collector.dest)["collector"])


def test_a_closed_port_fails():
    with listening() as (_, dest):
        pass
    assert re.match("FAIL .*Connection refused", Diagnosis("--dest", dest)["collector"])
