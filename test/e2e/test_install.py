"""An installation that was moved, the packages, and what they hold."""
import os
import re
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from product import BUILD, Parsed, run
from ranks import Mpi, logs_in, on_both
from regions import PLUGIN, build_for_host, read_host_trace, settings
from tools import need

WRITER = ["sh", "-c", "echo hi >out; cat /proc/$$/maps"]
EXAMPLE = "share/doc/iotree/contrib/examples/word-count.c"
LANGUAGES = pytest.mark.parametrize("language, compiler, suffix",
                                    [("C", "gcc", "c"), ("CXX", "g++", "cc")])


def install_and_move(folder, name):
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / name)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install_and_move(tmp_path_factory.mktemp("installed").resolve(), "with space")


def check_writer(prefix, maps):
    assert f"{prefix}/lib/" in maps and f"{BUILD}/" not in maps

    (log,) = Path().glob("*.darshan")
    files = Parsed(run(prefix / "bin/iotree", "parse", log).stdout).files(Path.cwd())
    assert files["out"]["POSIX_BYTES_WRITTEN"] == 3


def check_example(program, env=None):
    Path("text").write_text("one two three")
    done = run(program, "text", env={"IOTREE_STATS_DEST": "stderr"} | (env or {}))
    assert done.stdout == "3 text\n" and re.search(r"letters: +11\b", done.stderr)


def commands(prefix):
    return re.findall(r"^  (\w+) ", run(prefix / "bin/iotree", "--help").stdout, re.MULTILINE)


def flags(prefix, command):
    text = run(prefix / "bin/iotree", command, "--help").stdout
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE))


def functions(prefix, header):
    text = (prefix / "include/iotree" / header).read_text()
    return set(re.findall(r"^(?:IOTREE_\w*API|static inline) .*?(\w+)\(", text, re.MULTILINE))


@pytest.mark.parametrize("name", ["moved", "with space:and colon"])
def test_run_works_after_a_move(work, name):
    prefix = install_and_move(work, name)
    check_writer(prefix, run(f"{name}/bin/iotree", "run", "--", *WRITER).stdout)


def test_plain_preloading_finds_the_program_that_writes_the_log(prefix):
    preloaded = {"LD_LIBRARY_PATH": prefix / "lib", "LD_PRELOAD": "libiotree-preload.so"}
    done = run(*WRITER, env=preloaded)

    assert done.stderr == ""
    check_writer(prefix, done.stdout)


@on_both
def test_ranks_find_the_module_that_writes_their_log(prefix, library):
    mpi = Mpi(library)
    done = mpi.launch(2, prefix / "bin/iotree", "run", "--quiet", "--mpi-timing", "--",
                      mpi.build("uneven.c"))

    assert "shutdown: " in done.stderr
    assert logs_in(".")[0]["shared"]["MPIIO_BYTES_WRITTEN"] == 300


def test_every_command_starts(prefix):
    assert {"run", "top", "collect"} < set(commands(prefix))
    for command in commands(prefix):
        usage = run(prefix / "bin/iotree", command, "--help").stdout
        assert usage.startswith(f"Usage: iotree {command}")


def test_scorep_plugin_counts(prefix, work):
    program = build_for_host(work, 'void save(void) { write_file("data", 123); }\n'
                                   "int main(void) { save(); }")
    assert f"=> {prefix}/lib/libiotree.so" in run("ldd", prefix / "lib" / PLUGIN.name).stdout

    run(prefix / "bin/iotree", "run", "--", program,
        env=settings("POSIX_BYTES_WRITTEN", LD_LIBRARY_PATH=prefix / "lib"))
    assert read_host_trace(work / "experiment")["save"] == [{"POSIX_BYTES_WRITTEN": 123}]


def test_drop_in_library_opens_a_log(prefix, compile_c, profile):
    library = prefix / "lib/iotree/compat"
    program = compile_c("#include <darshan-util.h>\n"
                        "int main(int count, char **words) { CHECK(darshan_log_open(words[1])); }",
                        f"-I{prefix}/include/iotree/compat", f"-L{library}", "-ldarshan-util")
    run(program, profile(*WRITER).log, env={"LD_LIBRARY_PATH": library})


@LANGUAGES
def test_program_builds_with_pkg_config(prefix, language, compiler, suffix):
    shutil.copy(prefix / EXAMPLE, f"count.{suffix}")
    Path("Makefile").write_text(
        f"count: count.{suffix}\n\t{compiler} $< -o $@ $(shell pkg-config --cflags --libs iotree)")

    run("make", env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"})
    check_example("./count", {"LD_LIBRARY_PATH": prefix / "lib"})


@LANGUAGES
def test_program_builds_with_find_package(prefix, language, compiler, suffix):
    shutil.copy(prefix / EXAMPLE, f"count.{suffix}")
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(count {language})
        find_package(iotree 0.1 REQUIRED)
        add_executable(count count.{suffix})
        target_link_libraries(count iotree::iotree)""")

    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    check_example("build/count")


def test_reader_example_builds_with_pkg_config_and_as_cxx_with_find_package(prefix, profile):
    example = prefix / EXAMPLE.replace("word-count", "log-bytes")
    shutil.copy(example, "plain.c")
    shutil.copy(example, "found.cc")
    Path("Makefile").write_text("plain: plain.c\n\tgcc -std=c99 -Wall -Wextra -Werror $< -o $@ "
                                "$(shell pkg-config --cflags --libs iotree-reader)")
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.21)
        project(found CXX)
        find_package(iotree 0.1 REQUIRED)
        add_executable(found found.cc)
        target_link_libraries(found iotree::reader)""")

    run("make", env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"})
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")

    log = profile(*WRITER).log
    for program in "./plain", "build/found":
        text = run(program, log, env={"LD_LIBRARY_PATH": prefix / "lib"}).stdout
        assert f"read 0 and wrote 3 in {Path.cwd()}/out\n" in text and '"verdict"' in text


def test_python_package_finds_the_reader_and_the_command_of_its_installation(prefix, profile):
    script = ("import iotree, sys; log = iotree.read(sys.argv[1]); "
              "print(log.summary['total']['bytes_written'], '</html>' in log.report()); "
              "print(open('/proc/self/maps').read())")
    text = run(sys.executable, "-B", "-c", script, profile("sh", "-c", "echo hi >out").log,
               env={"PYTHONPATH": prefix / "lib/iotree/python", "PATH": "/nowhere"}).stdout

    assert text.startswith("3 True\n") and f"{prefix}/lib/libiotree-reader.so" in text
    assert (prefix / "lib/iotree/python/iotree/py.typed").exists()


@pytest.mark.parametrize("is_linked", [False, True])
def test_module_file_finds_its_installation(prefix, work, is_linked):
    need("modulecmd")
    modules = prefix / "share/modulefiles"
    if is_linked:
        (work / "iotree").mkdir()
        (work / "iotree/site").symlink_to(next((modules / "iotree").iterdir()))

    done = run("bash", "-c",
               'eval "$(modulecmd bash load iotree)"; command -v iotree; echo "${PYTHONPATH%%:*}"',
               env={"MODULEPATH": work if is_linked else modules})
    assert done.stdout == f"{prefix}/bin/iotree\n{prefix}/lib/iotree/python\n"


def page(path):
    need("mandoc")
    assert run("mandoc", "-Tlint", "-Wwarning", path, status=None).stdout == ""
    return re.sub(".\b", "", run("mandoc", "-Tascii", path).stdout)


def test_manual_page_has_every_command_flag_and_variable(prefix):
    _, *sections = re.split(r"^IOTREE (\w+)$", page(prefix / "share/man/man1/iotree.1"),
                            flags=re.MULTILINE)
    text_of = dict(zip(map(str.lower, sections[::2]), sections[1::2]))

    assert list(text_of) == commands(prefix)
    for command, text in text_of.items():
        own = flags(prefix, command) - (flags(prefix, "run") if command == "config" else set())
        assert own <= set(re.findall(r"--[\w-]+", text))

    variables = re.findall(r"^(\w+)=", run(prefix / "bin/iotree", "config").stdout, re.MULTILINE)
    assert variables and set(variables) <= set(sections[-1].split())


def test_every_function_has_a_manual_page(prefix):
    folder = prefix / "share/man/man3"

    names = {"iotree": functions(prefix, "iotree.h"),
             "iotree-reader": functions(prefix, "reader.h")}

    assert {path.stem for path in folder.iterdir()} == set(names).union(*names.values())
    for library, own in names.items():
        assert own and own <= set(re.findall(r"(\w+)\(", page(folder / f"{library}.3")))
        assert {(folder / f"{name}.3").read_text() for name in own} == {f".so man3/{library}.3\n"}


def complete(prefix, *words):
    script = """. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _iotree "$1"; printf '%s\\n' "${COMPREPLY[@]}" """
    done = run("bash", "-c", script, "bash", prefix / "share/bash-completion/completions/iotree",
               prefix / "bin/iotree", *words)
    assert done.stderr == ""
    return set(done.stdout.splitlines()) - {""}


def test_completion_knows_every_command_and_flag(prefix):
    assert complete(prefix, "") == {*commands(prefix), "--help", "--version"}
    for command in commands(prefix):
        assert complete(prefix, command, "--") >= flags(prefix, command) | {"--help"}


@pytest.mark.parametrize("words, offered", [
    (["parse", ""], {"a job.darshan", "folder"}),
    (["summary", "--json", "a\\ j"], {"a job.darshan"}),
    (["show", "n"], {"notes"}),
    (["merge", "--ranks", ""], {"keep", "append"}),
    (["merge", "-o", "n"], {"notes"}),
    (["run", "--log-dir", ""], {"folder"}),
    (["run", "--log-dir", "=", "f"], {"folder"}),
    (["run", "--log-dir", "folder", "--qu"], {"--quiet"}),
    (["run", "--stats-de"], {"--stats-dest"}),
    (["run", "--quiet", "sha512s"], {"sha512sum"}),
    (["run", "--", "cat", "--qu"], set()),
    (["run", "cat", "n"], {"notes"})])
def test_completion_offers_what_fits(prefix, words, offered):
    Path("folder").mkdir()
    Path("a job.darshan").touch()
    Path("notes").touch()
    assert complete(prefix, *words) == offered


def files_under(folder):
    return {os.path.relpath(path, folder) for path in folder.rglob("*") if not path.is_dir()}


def pack(generator, pattern):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", Path.cwd())
    (package,) = Path().glob(pattern)
    return package


def test_tarball_is_a_whole_installation(prefix, work):
    with tarfile.open(pack("TGZ", "iotree-*.tar.gz")) as tarball:
        tarball.extractall("unpacked")
    (top,) = (work / "unpacked").iterdir()

    assert files_under(top) == files_under(prefix)
    check_writer(top, run(top / "bin/iotree", "run", "--", *WRITER).stdout)


def test_deb_is_a_whole_installation_and_names_what_it_loads(prefix, work):
    need("dpkg-shlibdeps", "file")
    package = pack("DEB", "iotree_*.deb")
    run("dpkg-deb", "--extract", package, "root")

    assert files_under(work / "root/usr") == files_under(prefix)
    check_writer(work / "root/usr", run("root/usr/bin/iotree", "run", "--", *WRITER).stdout)

    def field(name):
        text = run("dpkg-deb", "--field", package, name).stdout
        return {item.split()[0] for item in text.split(",")}

    assert {"libc6", "libisal2", "libbz2-1.0", "libev4"} < field("Depends")
    assert not re.search("mpi|hdf5|ucx|iotree", " ".join(field("Depends")))


def test_rpm_is_a_whole_installation_and_names_what_it_loads(prefix, work):
    need("rpmbuild", "rpm2cpio", "cpio")
    package = pack("RPM", "iotree-*.rpm")
    run("bash", "-c", 'set -o pipefail; rpm2cpio "$0" | cpio -id', package)

    assert files_under(work / "usr") == files_under(prefix)
    check_writer(work / "usr", run("usr/bin/iotree", "run", "--", *WRITER).stdout)

    def query(what):
        return run("rpm", "--dbpath", work / "db", "-qp", what, package).stdout

    assert "libisal.so.2" in query("--requires")
    assert not re.search("mpi|hdf5|ucx", query("--requires"))
    assert "libiotree.so.0" in query("--provides")
    assert not re.search("GLIBC|darshan|mpi", query("--provides"))
    assert not {"/usr/bin", "/usr/lib/cmake", "/usr/share/man"} & set(query("--list").split())


def test_service_finds_an_installation_through_its_path(prefix):
    unit = (prefix / "share/doc/iotree/contrib/monitoring/iotree-collect.service").read_text()
    command = re.search(r"^ExecStart=(/.*) \$FLAGS$", unit, re.MULTILINE)[1].split()

    assert re.search("^Environment=PATH=/opt/iotree/bin:", unit, re.MULTILINE)
    assert "iotree collect" in run(*command, "--help", env={"PATH": prefix / "bin"}).stdout
