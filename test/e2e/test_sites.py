"""Call sites: the function, file and line that calls come from, in each language."""
import json
import os
import re
import sys
from pathlib import Path

import pytest

from counting import LINKED
from product import REPOSITORY, Iotree, run
from ranks import Mpi, logs_in, on_both
from summaries import listed, summary
from tools import need

HEAD = """#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#define WRITES(fd) for (int i = 0; i < 100000; i++) if (write(fd, "x", 1) != 1) abort()
#define CREATE(name) open(name, O_WRONLY | O_CREAT, 0600)
"""

C = HEAD + """
static inline __attribute__((always_inline)) void put_rows(int fd)
{
    WRITES(fd); /* HERE */
}

__attribute__((noinline)) void save(int fd)
{
    put_rows(fd);
    close(fd);
}

int main(void)
{
    save(CREATE("out"));
}
"""

CPP = """#include <fstream>
namespace grid {
template <class Row> struct Writer {
    __attribute__((noinline)) void put(std::ostream &out, Row row) const
    {
        for (int i = 0; i < 100000; i++)
            out << row << std::endl; // HERE
    }
};
}

int main()
{
    std::ofstream out("out");
    grid::Writer<int>().put(out, 7);
}
"""

FORTRAN = """module output
contains
  subroutine put_rows(unit)
    integer :: unit, i
    do i = 1, 50000
      write (unit, *) i
      flush (unit) ! HERE
    end do
  end subroutine
end module

program main
  use output
  open (10, file="out")
  call put_rows(10)
end program
"""

PYTHON = """import os, pathlib, threading

class Größe:
    def 读(self, path):
        names = [1,
                 2]
        for _ in range(100000):
            path.exists()  # HERE

def put_rows(fd):
    for _ in range(50000):
        os.write(fd, b"x")  # THERE

thread = threading.Thread(target=Größe().读, args=[pathlib.Path("missing")])
thread.start()
thread.join()
if os.fork() == 0:
    put_rows(os.open("out", os.O_WRONLY | os.O_CREAT))
    os._exit(0)
os.wait()
"""


def build(name, source, *flags):
    compiler = {".c": "gcc", ".cc": "g++", ".f90": "gfortran"}[Path(name).suffix]
    Path(name).write_text(source)
    run(need(compiler), name, "-o", Path(name).stem, *flags)
    return f"./{Path(name).stem}"


def line_of(source, mark="HERE"):
    return next(number for number, line in enumerate(source.split("\n"), 1) if f" {mark}" in line)


def places(log):
    return [(site["function"], Path(site["file"]).name, site["line"])
            for site in listed(log, "site")]


def stacks(log):
    """{its frames' functions: microseconds}"""
    lines = Iotree()("show", "--by", "site", "--format", "folded", log).stdout.splitlines()
    return {tuple(frame.split(" (")[0] for frame in line.rpartition(" ")[0].split(";")):
            int(line.rpartition(" ")[2]) for line in lines}


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fno-pie -no-pie", "-O2 -gdwarf-4",
                                   "-O2 -fno-omit-frame-pointer"])
def test_a_finding_in_c_names_its_function_file_and_line(iotree, profile, work, flags):
    log = profile(build("table.c", C, "-g", *flags.split())).log
    os.remove("table")
    finding = summary(log)["findings"][0]
    site = finding["sites"][0]

    assert (site["function"], site["file"], site["line"]) == (
        "put_rows", f"{work}/table.c", line_of(C))
    assert finding["seconds"] / 2 < site["seconds"] <= finding["seconds"] * 1.000001
    assert f"table.c:{line_of(C)})" in iotree("summary", log).stdout
    assert any(stack[-4:] == ("main", "save", "put_rows", "[write]") for stack in stacks(log))


def test_the_standard_library_of_cpp_is_no_site_and_fileno_no_open(profile):
    finding = summary(profile(build("table.cc", CPP, "-g", "-O2")))["findings"][0]

    assert finding["rule"] == "small-writes"
    assert (finding["sites"][0]["function"], finding["sites"][0]["line"]) == (
        "grid::Writer::put", line_of(CPP))


@pytest.mark.parametrize("flags", [[], ["-static-libgfortran"]])
def test_fortrans_runtime_is_no_site(profile, flags):
    log = profile(build("table.f90", FORTRAN, "-g", *flags)).log
    assert places(log)[0] == ("output::put_rows", "table.f90", line_of(FORTRAN))


def test_without_lines_there_is_a_symbol_and_without_that_an_offset(profile, work):
    (site, *_) = listed(profile(build("table.c", C, "-O1")).log, "site")
    assert (site["function"], site["file"], site["line"]) == ("save", f"{work}/table", 0)

    run("strip", "table")
    (bare, *_) = listed(profile("./table").log, "site")
    assert bare["function"] == f"table+{site['offset']:#x}" and bare["object"] == f"{work}/table"


def test_a_program_that_the_loader_was_asked_to_run_keeps_its_names(profile):
    program = build("table.c", C, "-g")
    loader = re.search(r"interpreter: (.*)]", run("readelf", "-l", program).stdout)[1]
    assert places(profile(loader, program).log)[0] == ("put_rows", "table.c", line_of(C))


def test_if_libdw_cannot_be_loaded_sites_have_offsets_and_a_line_says_so(profile, work):
    program = build("table.c", C, "-g")
    Path("libdw.so.1").touch()
    job = profile(program, env={"LD_LIBRARY_PATH": work})
    (line,) = job.done.stderr.splitlines()

    assert "call sites get only addresses" in line and "libdw.so.1" in line
    assert places(job.log)[0][0].startswith("table+0x")
    assert job["out"]["POSIX_BYTES_WRITTEN"] == 100000


def test_a_seccomp_filter_is_not_tripped(profile):
    """It kills for a call that only the taking of a stack would make."""
    program = build("table.c", C.replace("int main(void)", """
        #include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <sys/prctl.h>
        #include <sys/syscall.h>

        __attribute__((constructor)) static void restrict_calls(void)
        {
            struct sock_filter code[] = {
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_readlinkat, 0, 1),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};

            close(CREATE("out"));
            if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
                prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code}))
                abort();
        }

        int main(void)"""))
    assert profile(program)["out"]["POSIX_WRITES"] == 100000


def test_a_program_that_was_replaced_before_the_log_gets_no_wrong_names(profile):
    build("table.c", C, "-g")
    build("other.c", C.replace("save", "mislead"), "-g")
    assert places(profile("sh", "-c", "./table; mv other table").log)[0][0].startswith("table+0x")


def test_a_library_that_takes_the_place_of_another_has_its_own_names(profile):
    for name in "first", "other":
        build(f"{name}.c", HEAD + f'void {name}(void) {{ int fd = CREATE("out"); WRITES(fd); }}',
              "-g", "-shared", "-fPIC")
    program = build("host.c", """#include <dlfcn.h>
        static void call(const char *path)
        {
            void *library = dlopen(path, RTLD_NOW);

            ((void (*)(void))dlsym(library, path + 2))();
            dlclose(library);
        }

        int main(void) { call("./first"), call("./other"); }""", "-ldl")

    assert {"first", "other"} <= {function for function, _, _ in places(profile(program).log)}


def test_frames_that_align_or_grow_their_stack_are_passed(profile):
    program = build("table.c", C.replace("int main(void)", """
        __attribute__((noinline)) void aligned(int size, int a, int b, int c, int d, int e, int f)
        {
            volatile char block[64] __attribute__((aligned(64))), grown[size];

            save(CREATE("out"));
            block[0] = grown[0] = (char)(a + b + c + d + e + f);
        }

        int main(int count, char **words) { aligned(count, 1, 2, 3, 4, 5, 6); return !words; }
        void unused(void)"""), "-g", "-O1")

    assert ("main", "aligned", "save") in {stack[-5:-2] for stack in stacks(profile(program).log)}


def test_stacks_are_taken_in_handlers_and_beside_the_loader(profile):
    """One thread loads and unloads a library while another forks, and writes in a handler."""
    build("plugin.c", "int plugin;", "-shared", "-fPIC")
    source = HEAD + """
        #include <dlfcn.h>
        #include <pthread.h>
        #include <sys/wait.h>

        static void handle(int signal)
        {
            int fd = CREATE("out");
            WRITES(fd); /* HERE */
        }

        static void *load(void *unused)
        {
            for (;;)
                dlclose(dlopen("./plugin", RTLD_NOW));
        }

        int main(void)
        {
            static char room[16384];
            const struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
            pthread_t loader;
            int status = 0;

            sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
            sigaction(SIGUSR1, &action, NULL);
            pthread_create(&loader, NULL, load, NULL);
            for (int i = 0; i < 5 && status == 0; i++) {
                pid_t child = fork();

                raise(SIGUSR1);
                if (child == 0)
                    _exit(0);
                wait(&status);
            }
            _exit(status != 0);
        }"""
    log = profile(build("busy.c", source, "-g", "-pthread", "-ldl")).log
    assert places(log)[0] == ("handle", "busy.c", line_of(source))


def check_python(profile, python):
    Path("job.py").write_text(PYTHON)
    has_classes = run(python, "-c", "import sys; print(sys.version_info >= (3, 11))").stdout
    method = "Größe.读" if has_classes == "True\n" else "读"
    log = profile(python, "job.py").log
    found = places(log)

    assert ("put_rows", "job.py", line_of(PYTHON, "THERE")) in found
    assert {(method, "job.py", line_of(PYTHON))} == {site for site in found if "读" in site[0]}
    assert f"{method}  " in Iotree()("show", "--by", "sites", log).stdout


def test_python_has_its_own_lines_in_threads_and_workers(profile):
    check_python(profile, sys.executable)


def test_so_has_each_release_of_python(profile, pythons):
    for python in pythons:
        check_python(profile, python)


def test_an_unknown_python_gives_native_frames(profile):
    program = build("later.c", C + """
        const unsigned long Py_Version = 0x03630000;
        void *PyGILState_GetThisThreadState(void) { abort(); }""", "-g", "-rdynamic")
    assert places(profile(program).log)[0] == ("put_rows", "later.c", line_of(C))


def test_python_may_end_while_its_daemons_write(profile):
    Path("job.py").write_text("""if True:
        import os, threading, time
        def log(fd):
            while True:
                os.pwrite(fd, bytes(1 << 20), 0)
        for name in "abcd":
            threading.Thread(target=log, args=[os.open(name, 0o101)], daemon=True).start()
        time.sleep(0.02)""")
    log = profile("sh", "-ec", f"for i in $(seq 20); do {sys.executable} job.py; done").log
    assert places(log)[0] == ("log", "job.py", 5)


@on_both
@pytest.mark.parametrize("reduces", ["yes", "no"])
def test_the_sites_of_all_ranks_are_in_the_log(library, reduces):
    source = HEAD + """#include <mpi.h>
        void first(void) { int fd = CREATE("first"); WRITES(fd); }
        void second(MPI_File file)
        {
            for (int i = 0; i < 100000; i++)
                MPI_File_write(file, "x", 1, MPI_BYTE, MPI_STATUS_IGNORE); /* HERE */
        }

        int main(void)
        {
            MPI_File file;
            int rank;

            MPI_Init(NULL, NULL);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            MPI_File_open(MPI_COMM_WORLD, "second", MPI_MODE_CREATE | MPI_MODE_WRONLY,
                          MPI_INFO_NULL, &file);
            rank == 0 ? first() : second(file);
            MPI_File_close(&file);
            return MPI_Finalize();
        }"""
    Path("ranks.c").write_text(source)
    mpi = Mpi(library)
    program = mpi.build(Path("ranks.c").resolve(), "-g")
    log = (mpi.log_of(2, program).path if reduces == "yes"
           else mpi.log_from_outside(2, "env", "IOTREE_MPI_REDUCE=no", program))

    assert ("second", "ranks.c", line_of(source)) in places(log)
    assert "first" in {function for function, _, _ in places(log)}


def test_ranks_on_one_line_stall_the_job_once():
    """The job may end within half a second, and then its sites divide the I/O time instead."""
    mpi = Mpi("openmpi")
    log = mpi.log_of(2, mpi.build(REPOSITORY / "contrib/examples/particles.c", "-g")).path
    document = summary(log)
    stall = max(site["seconds"] for site in listed(log, "site") if site["function"] == "checkpoint")

    assert 0 < stall <= max(document["stall_time"], document["io_time"]) * 1.000001


def test_an_epoch_has_only_its_own_sites(iotree):
    build("steps.c", HEAD + """#include <iotree/iotree.h>
        void before(int fd) { WRITES(fd); }
        void within(int fd) { WRITES(fd); }

        int main(void)
        {
            before(CREATE("out"));
            iotree_epoch_begin("step");
            within(CREATE("out"));
            return iotree_epoch_end();
        }""", "-g", *LINKED)
    iotree("run", "--quiet", "--", "./steps")
    functions = {number: {function for function, _, _ in places(log.path)} & {"before", "within"}
                 for number, log in logs_in(".").items()}

    assert functions == {0: {"before", "within"}, 1: {"within"}}


def test_a_setting_turns_them_off_and_dumps_never_have_them(iotree, profile):
    program = build("table.c", C, "-g")
    log = profile(program, flags=["--quiet", "--call-sites=no"]).log

    assert summary(log)["findings"][0]["sites"] == [] and summary(log)["stacks"]["taken"] == 0
    assert "IOTREE_CALL_SITES" in iotree("show", "--by", "site", log).stdout

    log = profile(program, flags=["--quiet", "--dest", "file:dump:json"]).log
    classes = {cls["name"] for cls in json.loads(Path("dump").read_text())["classes"]}

    assert summary(log)["stacks"]["taken"] > 0 and not classes & {"stacks", "frame", "sample"}


def test_stacks_keep_to_their_share_of_memory_and_say_what_is_lost(profile):
    job = profile(sys.executable, REPOSITORY / "test/bench/programs/winding.py", "out", 5000,
                  flags=["--quiet", "--memory-limit=512K"])
    document = summary(job)

    assert job["out"]["POSIX_WRITES"] == 500000 and document["missed_calls"] == 0
    assert document["stacks"]["bytes"] < 48 << 10 and document["stacks"]["lost_time"] > 0
    assert "call sites may be missing" in " ".join(document["lacks"])


def test_a_sites_text_stays_text(iotree, profile):
    Path("a;\x1b[2J.py").write_text("import os\nfd = os.open('out', 0o101)\n"
                                    "for _ in range(200000): os.write(fd, b'x')")
    log = profile(sys.executable, "a;\x1b[2J.py").log

    for command in ["summary"], ["show", "--by", "site"], ["show", "--format", "folded"]:
        text = iotree(*command, log).stdout
        assert r"\x1b[2J.py:3" in text and "\x1b" not in text
    assert ("<module>", "[write]") in stacks(log)
