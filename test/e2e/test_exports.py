"""What the installed programs and libraries show to the loader."""
import re
from collections import defaultdict

import pytest

from product import BUILD, REPOSITORY, run

VERSION = "@@IOTREE_"

# The libraries whose calls are interposed, and that need not be installed.
OTHER_LIBRARIES = re.compile(r"P?MPI_|H5[A-Za-z]|ncmpi_|io_(submit|p?getevents)|_*io_uring_")

SANITIZERS = {"__asan_default_options", "__lsan_is_turned_off"}

# glibc has these from release 2.38 on, or had them before 2.33.
OTHER_LIBCS = re.compile(r"__isoc23_|pidfd_spawn|openat2|__f?l?xstat|__xmknod")

# Beside the header's: the names for Fortran and Darshan's, and how libiotree reaches the probes'
# tree.
UNDECLARED = re.compile(r"iotree_(epoch|phase)_\w+_|darshan_\w+_epoch_?|iotree_entry_points_")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def exports(library):
    """{name: whether it has a version of ours}"""
    symbols = run("nm", "-D", "--defined-only", "--format=just-symbols", library).stdout.split()
    return {symbol.partition("@")[0]: VERSION in symbol
            for symbol in symbols if not symbol.startswith(("IOTREE_", "GLIBC_", "LIBAIO_"))}


def dynamic(path, tags):
    return re.findall(rf"\((?:{tags})\).*\[(.*)\]", run("readelf", "-d", path).stdout)


def declared(*headers):
    text = "".join(header.read_text() for header in headers)
    return set(re.findall(r"^(?:extern )?IOTREE_API .*?\b(iotree_\w+)(?:\(| __attr)", text,
                          re.MULTILINE))


def test_libiotree_exports_the_api_with_versions(prefix):
    names = exports(prefix / "lib/libiotree.so")
    public = {name for name in names if not UNDECLARED.fullmatch(name)}

    assert public == declared(*(prefix / "include/iotree").glob("*.h"))
    assert all(names.values())


def test_the_probes_add_only_interposers_to_that(prefix):
    names = exports(prefix / "lib/libiotree-preload.so")
    libc = exports(run("gcc", "-print-file-name=libc.so.6").stdout.strip())
    interposers = {name for name, is_versioned in names.items() if not is_versioned}

    assert set(names) - interposers == set(exports(prefix / "lib/libiotree.so"))
    assert {"read", "fopen", "vfork", "MPI_File_open"} < interposers
    assert {name for name in interposers - set(libc) - SANITIZERS
            if not OTHER_LIBRARIES.match(name) and not OTHER_LIBCS.match(name)} == set()


def test_each_module_exports_only_its_entry(prefix):
    assert [len(exports(module)) for module in prefix.glob("lib/iotree/*.so")] == [1, 1]
    assert list(exports(prefix / "lib/libiotree_scorep.so")) == [
        "SCOREP_MetricPlugin_iotree_scorep_get_info"]


def test_the_drop_in_library_exports_only_what_its_header_declares(prefix):
    header = run("gcc", "-E", REPOSITORY / "contrib/darshan-util/darshan-util.h").stdout
    names = set(exports(prefix / "lib/iotree/compat/libdarshan-util.so"))

    assert names and names <= set(re.findall(r"\w+", header))


@pytest.mark.parametrize("name", ["libiotree.so", "libiotree-preload.so"])
def test_what_enters_a_program_needs_only_libc(prefix, name):
    needed = dynamic(prefix / "lib" / name, "NEEDED")
    assert [library for library in needed if not library.startswith("ld-linux")] == ["libc.so.6"]


def test_what_enters_a_program_needs_nothing_newer_than_glibc_2_28(prefix):
    libraries = [path for path in prefix.rglob("*.so*") if not path.is_symlink()]

    assert len(libraries) == 7
    for library in libraries:
        _, _, needs = run("readelf", "--version-info", library).stdout.partition("Version needs")
        versions = re.findall(r"Name: GLIBC_(\S+)", needs)

        assert versions
        assert [version for version in versions if not re.fullmatch(r"2\.(1?\d|2[0-8])(\.\d+)?",
                                                                    version)] == [], library


def test_the_newest_glibcs_functions_are_wrapped_whatever_the_build_had(prefix):
    assert {"__isoc23_fscanf", "__isoc23_vfwscanf", "pidfd_spawn", "pidfd_spawnp", "openat2",
            "closefrom", "_Fork"} < set(exports(prefix / "lib/libiotree-preload.so"))


def versions_of(library):
    """{function: {address: its versions}}"""
    functions = defaultdict(lambda: defaultdict(set))
    for line in run("nm", "-D", "--defined-only", library).stdout.splitlines():
        address, _, symbol = line.split()
        name, _, version = symbol.replace("@@", "@").partition("@")
        functions[name][address].add(version)
    return functions


def test_a_function_with_several_definitions_in_glibc_is_wrapped_in_each_version(prefix):
    ours = versions_of(prefix / "lib/libiotree-preload.so")
    glibcs = versions_of(run("gcc", "-print-file-name=libc.so.6").stdout.strip())
    several = [name for name in ours.keys() & glibcs.keys() if len(glibcs[name]) > 1]

    assert several
    for name in several:
        assert set().union(*ours[name].values()) == set().union(*glibcs[name].values()), name


def test_no_file_depends_on_where_it_was_built_or_installed(prefix):
    files = {path: path.read_bytes() for path in prefix.rglob("*") if path.is_file()}
    binaries = [path for path, content in files.items() if content.startswith(b"\x7fELF")]

    assert prefix / "bin/iotree" in binaries
    for path in binaries:
        assert dynamic(path, "RPATH|RUNPATH") in ([], ["$ORIGIN"]), path
    for path in files.keys() - binaries:
        assert not any(bytes(place) in files[path] for place in (BUILD, REPOSITORY, prefix)), path
