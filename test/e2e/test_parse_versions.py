"""Every version, byte order and compression of Darshan's logs, and what is wrong with bad ones."""
import gzip
import random
from pathlib import Path

import pytest

from made_logs import LACKING, METHODS, MadeLog, component, counting, posix, trace
from product import run

both_orders = pytest.mark.parametrize("order", ["<", ">"])


def rows(text):
    return [line.split("\t") for line in text.splitlines() if line and line[0] != "#"]


def values(iotree, log):
    return [float(row[4]) for row in rows(iotree("parse", log.save()).stdout)]


def inserted(columns, *insertions):
    for place, *new in insertions:
        columns = columns[:place] + new + columns[place:]
    return columns


POSIX_3_TO_4 = (1, -1, -1), (10, -1, -1, 0)
POSIX_1 = inserted(counting(64, 15), (6, 0, 1, 2, 3))
POSIX_1_AS_4 = inserted(counting(64, 15), (67, -1, -1), *POSIX_3_TO_4)

# Module, version, the stored columns, and those of the current version.
CONVERSIONS = [
    ("POSIX", 1, POSIX_1, POSIX_1_AS_4),
    ("POSIX", 1, counting(68, 15), []),
    ("POSIX", 2, counting(64, 15), POSIX_1_AS_4),
    ("POSIX", 3, counting(64, 17), inserted(counting(64, 17), *POSIX_3_TO_4)),
    ("MPI-IO", 1, counting(51, 15), inserted(counting(51, 15), (54, -1, -1))),
    ("MPI-IO", 2, counting(51, 15), inserted(counting(51, 15), (54, -1, -1))),
    ("STDIO", 1, counting(13, 15), inserted(counting(13, 15), (1, -1))),
    ("H5F", 1, counting(1, 2), [100, -1, -1, 0.5, -1, -1, 1.5, -1]),
    ("H5F", 2, counting(1, 4), [100, -1, -1, 0.5, 1.5, 2.5, 3.5, -1]),
    ("H5D", 1, counting(94, 17), [*counting(94, 17), 0]),
    ("H5D", 2, [55, *counting(94, 17)], [*counting(94, 17), 55]),
    ("PNETCDF_FILE", 1, counting(2, 2), [-1, 201, *[-1] * 7, 0.5, -1, -1, -1, 1.5, -1, -1, -1]),
    ("PNETCDF_FILE", 2, counting(2, 4), [-1, 201, *[-1] * 7, 0.5, 1.5, -1, 2.5, 3.5, -1, -1, -1]),
    ("PNETCDF_VAR", 1, [55, *counting(120, 17)], [*counting(120, 17), 55]),
    ("BG/Q", 1, [55, *counting(11, 1)], counting(11, 1)),
    ("MDHIM", 1, [1, 2, 3, 4, 2, *counting(0, 4), 8, 9], [1, 2, 3, 4, 2, *counting(0, 4), 8, 9]),
    ("MDHIM", 1, [1, 2, 3, 4, 0, *counting(0, 4), 8], [1, 2, 3, 4, 0, *counting(0, 4)]),
]


@both_orders
def test_old_records_are_converted(iotree, order):
    for module, version, stored, wanted in CONVERSIONS:
        log = MadeLog(order=order).add(module, version, (7, 0, *stored), (7, 1, *stored))
        assert values(iotree, log) == 2 * wanted, (module, version)


def test_darshan_converts_them_alike(iotree, darshan):
    for module, version, stored, _ in CONVERSIONS:
        if module != "POSIX":
            log = MadeLog().add(module, version, (7, 0, *stored)).save()
            stock = run(darshan / "bin/darshan-parser", log).stdout
            assert rows(iotree("parse", log).stdout) == rows(stock), (module, version)


@both_orders
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("version", LACKING)
def test_every_container_gives_the_same_rows(iotree, version, method, order):
    log = MadeLog(version, order, method, stream_size=333).add("POSIX", 4, posix(7, 2, read=5))
    log.add("PNETCDF_FILE", 3, (7, 0, *counting(9, 8)))
    log.add("STDIO", 2, (8, -1, *counting(14, 15)), partial=True)
    log.names = [(7, b""), (7, b"/data/a"), (7, b"/data/b")]
    done = iotree("parse", log.save())

    assert "POSIX\t2\t7\tPOSIX_BYTES_READ\t5\t/data/a\t/data\tlustre\n" in done.stdout
    assert "\tPNETCDF_FILE_OPENS\t101\t" in done.stdout
    assert "STDIO\t-1\t8\tSTDIO_F_META_TIME\t0.500000\t(null)\tUNKNOWN\tUNKNOWN\n" in done.stdout
    assert f"# run time: {10 if version == '3.41' else 11}.0000\n" in done.stdout
    assert "the STDIO module dropped records" in done.stderr


@pytest.mark.parametrize("method, stream_size", [
    ("zlib", 1 << 30), ("zlib", 997), ("zlib", 31), ("bzip2", 300_000), ("none", 1 << 30)])
def test_large_regions_stream(iotree, method, stream_size):
    sizes = [random.Random(seed).getrandbits(40) for seed in range(4000)]
    records = [(*posix(size, 0, written=size)[:-4], *(size / n for n in (3, 7, 11, 13)))
               for size in sizes]
    log = MadeLog(method=method, stream_size=stream_size).add("POSIX", 4, *records).save()

    assert log.stat().st_size > 150_000
    assert f"# total_bytes: {sum(sizes)}\n" in iotree("parse", "--perf", log).stdout


def test_a_killed_process_leaves_a_log_that_opens(iotree):
    log = MadeLog(method="none").add("POSIX", 4, posix(7, 0, read=5))
    log.end, log.gap = 0, 5000
    text = iotree("parse", log.save()).stdout

    assert "# compression method: NONE\n# exe: app -x\n" in text and "# run time: 0.0000" in text
    assert "POSIX_BYTES_READ\t5\t" in text and "no end time" in text
    assert "/data/a" in iotree("summary", log.save()).stdout


@both_orders
def test_lustre_layouts_lose_their_unused_components(iotree, order):
    used = component(64, 1, 0, 64, pattern=4, flags=0b10001, pool=b"sixteen-byte-ssd")
    layout = (7, 0, 3, 4, *used, *component(128, 2, 64, -1), *component(-1, 1, 0, 0), 5, 6, 7, 8)
    log = MadeLog(order=order).add("LUSTRE", 2, layout, layout).save()

    assert [row[4] for row in rows(iotree("parse", log).stdout)] == 2 * (
        "2 3  64 1 raid0,overstriped stale,init 0 64 0 sixteen-byte-ssd 5  "
        "128 2 raid0 0 64 -1 0 N/A 6 7").split()


@both_orders
def test_heatmaps_that_are_one_bin_off_are_aligned(iotree, order):
    log = MadeLog(order=order).add(
        "HEATMAP", 1, (7, 0, 0.5, 2, 9, 9, 1, 2, 3, 4), (7, 1, 0.5, 1, 9, 9, 1, 3),
        (7, 2, 0.5, 3, 9, 9, 1, 2, 8, 3, 4, 8), (7, 3, 1.0, 1, 9, 9, 1, 3))

    assert values(iotree, log) == [0.5, 3, 4, 1, 2, 0.5, 3, 0, 1, 0, 0.5, 3, 4, 1, 2, 1, 3, 1]


@both_orders
def test_daos_objects_are_named_by_their_ids(iotree, order):
    log = MadeLog(order=order).add("DAOS", 1, (7, 0, *counting(64, 15), bytes(range(32)), 3, 4))
    log.add("DFS", 1, (7, 0, *counting(52, 15), bytes(range(16)), bytes(16)))
    printed = rows(iotree("parse", log.save()).stdout)

    assert printed[0][5:] == ["/data/a", "UNKNOWN", "N/A"]
    assert printed[-1][5:] == ["3.4", "00010203-0405-0607-0809-0a0b0c0d0e0f:"
                                      "10111213-1415-1617-1819-1a1b1c1d1e1f", "N/A"]


@both_orders
@pytest.mark.parametrize("module, version, offset, thread", [
    ("DXT_POSIX", 1, "64", []), ("DXT_POSIX", 2, "64", [77]),
    ("DXT_MPIIO", 1, "-1", []), ("DXT_MPIIO", 2, "64", []), ("DXT_MPIIO", 3, "64", [77])])
def test_traces_of_every_version_are_read(iotree, order, module, version, offset, thread):
    record = trace([(64, 10, 0.25, 0.5, *thread)], [(64, 20, 1.0, 2.0, *thread)])
    log = MadeLog(order=order).add(module, version, record, record).save()
    text = iotree("parse", "--dxt", log).stdout

    assert "# DXT, rank: 1, hostname: node-17\n" in text
    assert [row[0].split()[1:] for row in rows(text)] == 2 * [
        ["1", "write", "0", offset, "10", "0.2500", "0.5000", *map(str, thread)],
        ["1", "read", "0", offset, "20", "1.0000", "2.0000", *map(str, thread)]]


def test_modules_that_we_do_not_know_are_listed_and_skipped(iotree):
    log = MadeLog().add("POSIX", 5, (7, 0)).add("APMPI", 1, (7, 0)).add(40, 1, (7, 0))
    done = iotree("parse", log.add("STDIO", 2, (7, 0, *counting(14, 15))).save())

    assert {row[0] for row in rows(done.stdout)} == {"STDIO"}
    assert "# APMPI module: " in done.stdout and "# <UNKNOWN> module (id 40): " in done.stdout
    assert "skipped the POSIX module" in done.stderr


@pytest.mark.parametrize("method", METHODS)
def test_a_cut_log_gives_the_records_before_the_cut(iotree, method):
    log = MadeLog(method=method, stream_size=7040)
    path = log.add("POSIX", 4, *(posix(7, 0, read=size) for size in range(100))).save()
    whole = rows(iotree("parse", path).stdout)
    path.write_bytes(path.read_bytes()[:-40])
    done = iotree("parse", "--base", "--total", path, status=1)

    assert 90 * 86 <= len(rows(done.stdout)) and whole[:90 * 86] == rows(done.stdout)[:90 * 86]
    assert "total_" not in done.stdout and "truncated copy?" in done.stderr


@pytest.mark.parametrize("module, version, record, cause", [
    ("DXT_POSIX", 1, (7, 0, 0, bytes(64), -1, 0), "too large to be real"),
    ("HEATMAP", 1, (7, 0, 0.1, 1 << 61, 0, 0), "too large to be real"),
    ("HEATMAP", 1, (7, 0, 0.1, 50, 0, 0, 1), "stop short"),
    ("LUSTRE", 2, (7, 0, 1, 1, *component(64, 9, 0, -1), 5), "are corrupt"),
])
def test_a_bad_module_is_named_and_the_next_is_printed(iotree, module, version, record, cause):
    log = MadeLog().add(module, version, record).add("DFS", 1, (7, 0, *counting(52, 15), bytes(32)))
    done = iotree("parse", "--base", "--dxt", log.save(), status=1)

    assert done.stderr.startswith(f"iotree: made.darshan: {module} records ")
    assert cause in done.stderr and "\tDFS_OPENS\t100\t" in done.stdout


def test_a_region_may_not_inflate_without_limit(iotree):
    log = MadeLog().add("POSIX", 4, (bytes(704 * 100_000),)).save()
    assert "inflate past the limit" in iotree("parse", "--total", log, status=1).stderr


@pytest.mark.parametrize("command", ["parse", "summary", "show"])
@pytest.mark.parametrize("store", [gzip.compress, bytes])
def test_a_log_of_darshan_2_is_called_that(iotree, command, store):
    Path("old").write_bytes(store(MadeLog().pack(b"2.06\0\0\0\0", 6567223, bytes(2000))))
    (line,) = iotree(command, "old", status=1).stderr.splitlines()

    assert line.startswith("iotree: old: ") and "Darshan 2.x" in line
