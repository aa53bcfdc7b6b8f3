"""The flags of `iotree parse`, and its agreement with Darshan's tools on real logs."""
import csv
import lzma
import re

from made_logs import MadeLog, component, counting, posix, trace
from product import run

# What Darshan's tools misread in POSIX records before version 4, or derive from that.
MISREAD = re.compile(r"POSIX_F_(VARIANCE_|META_TIME|MAX_(READ|WRITE)_TIME)")
MISDERIVED = re.compile(rf"total_({MISREAD.pattern}|POSIX_MAX_(READ|WRITE)_TIME_SIZE)")
KEYED = re.compile(r"total_| X_|#\t|# (DXT|Module|exe|run time|mount entry|total|read_|write_"
                   r"|unique|shared|agg_|no )")


def real_logs(shared):
    logs = sorted((shared / "logs").glob("*.darshan"))
    assert logs
    return logs


def comparable(text, wanted, misread):
    is_old = re.search(r"^# POSIX module: .* ver=[123]$", text, re.M)
    return [line for line in text.splitlines()
            if wanted.match(line) and not (is_old and misread.search(line))]


def five_files():
    return MadeLog().add(
        "POSIX", 4, posix(1, 0, read=10, seconds=1.0), posix(2, 9, written=20, seconds=2.0),
        posix(3, -1, read=30, written=40, seconds=0.5), posix(4, 0, written=1, seconds=1.0),
        posix(4, 1, written=2), posix(5, 1))


def striped_trace(version=1, *thread):
    layout = (7, 0, 2, 4, *component(100, 1, 0, 200), *component(100, 3, 200, -1), 1, 2, 3, 4)
    calls = [(offset, length, 0.1, 0.15, *thread)
             for offset, length in [(0, 50), (200, 150), (400, 1000), (150, 100)]]
    return MadeLog().add("LUSTRE", 2, layout).add("DXT_POSIX", version, trace(calls, [])).save()


def test_files_fall_into_categories(iotree):
    assert ("# total: 5 103 39\n# read_only: 1 10 9\n# write_only: 2 23 19\n"
            "# read_write: 1 70 39\n# unique: 3 30 19\n# shared: 2 73 40\n"
            ) in iotree("parse", "--file", five_files().save()).stdout


def test_the_slowest_rank_is_the_lowest_of_equals_and_may_exceed_the_job(iotree):
    text = iotree("parse", "--perf", "--total", five_files().save()).stdout

    assert "slowest_rank_io_time: 2.000000\n" in text and "slowest_rank: 0\n" in text
    assert "# agg_time_by_slowest: 2.500000 # seconds\n" in text
    assert "total_POSIX_OPENS: 6\n" in text and "total_POSIX_SLOWEST_RANK: -1\n" in text
    assert "\nPOSIX\t" not in text


def test_a_module_that_dropped_records_is_printed_with_a_warning(iotree):
    log = MadeLog().add("POSIX", 4, posix(7, 0), partial=True).save()
    plain, flagged = iotree("parse", log), iotree("parse", "--show-incomplete", log)

    assert plain.stdout == flagged.stdout and "*WARNING*" in plain.stdout
    assert "dropped records" in plain.stderr and flagged.stderr == ""
    assert "Darshan dropped records of POSIX" in iotree("summary", log).stdout


def test_csv_is_one_table_with_a_row_for_each_record(iotree):
    log = MadeLog().add("POSIX", 4, posix(7, 0, read=5)).add("STDIO", 2, (7, 1, *counting(14, 15)))
    log.names = [(7, b'/data/a,"b"\n')]
    first, second = csv.DictReader(iotree("parse", "--csv", log.save()).stdout.splitlines())

    assert (first["module"], first["file_name"]) == ("POSIX", r'/data/a,"b"\x0a')
    assert (first["POSIX_BYTES_READ"], first["STDIO_F_VARIANCE_RANK_BYTES"]) == ("5", "")
    assert (second["POSIX_BYTES_READ"], second["STDIO_F_META_TIME"]) == ("", "0.500000")
    iotree("parse", "--csv", "--total", log.save(), status=2)


def test_a_traced_call_lists_the_targets_that_it_touched(iotree):
    lines = iotree("parse", "--dxt", striped_trace()).stdout.splitlines()

    assert lines[-4] == (" X_POSIX       1  write        0               0              50"
                         "      0.1000      0.1500    [1]")
    assert [line[92:] for line in lines[-3:]] == ["[2] [3]", "[4] [2] [3]", "[1] [2]"]


def test_real_logs_give_darshans_rows(iotree, shared):
    for log in real_logs(shared):
        text = iotree("parse", log).stdout
        with lzma.open(log.with_suffix(".rows.xz"), "rt") as stock:
            assert comparable(text, re.compile("[A-Z]"), MISREAD) == stock.read().splitlines(), log


def test_every_command_reads_real_logs(iotree, shared):
    for log in real_logs(shared):
        for command in "summary", "summary --json", "show", "show --format agg", "parse --csv":
            assert iotree(*command.split(), log).stdout or log.stem == "empty"


def test_sums_and_traces_are_those_of_darshans_tools(iotree, shared, darshan):
    sums = "--total", "--file", "--perf", "--show-incomplete"

    for log in real_logs(shared):
        for tool, flags, mode in ("parser", sums, []), ("dxt-parser", sums[-1:], ["--dxt"]):
            stock = run(darshan / f"bin/darshan-{tool}", *flags, log).stdout
            segment = {"IOTREE_DXT_SEGMENT": 40 if "Pthread-ID" in stock else 32}
            ours = iotree("parse", *flags, *mode, log, env=segment).stdout

            assert comparable(ours, KEYED, MISDERIVED) == comparable(stock, KEYED, MISDERIVED), log
