"""Builds programs for Score-P or for scorep_host.c, and reads back what their regions did."""
import csv
import re
from collections import defaultdict, namedtuple

from product import BUILD, REPOSITORY, run

PLUGIN = BUILD / "lib" / "libiotree_scorep.so"

Metric = namedtuple("Metric", "unit exponent help")
Event = namedtuple("Event", "kind location region values")


def build(folder, source, *flags, compiler):
    """Each function of `source` that isn't static is a region. It may use truth.h and the API."""
    (folder / "program.c").write_text(source)
    run(*compiler, "-g", "-Wall", "-pthread", "-D_GNU_SOURCE", "-o", "program", "program.c",
        "-include", REPOSITORY / "test/truth/cases/truth.h", "-I", REPOSITORY / "include",
        "-finstrument-functions-exclude-file-list=truth.h,scorep_host.c,include/iotree/",
        *flags, "-L", PLUGIN.parent, "-Wl,--as-needed", "-liotree", cwd=folder)
    return folder / "program"


def build_for_host(folder, source):
    return build(folder, source, "-I", REPOSITORY, REPOSITORY / "test/e2e/scorep_host.c",
                 compiler=("gcc", "-finstrument-functions", "-rdynamic"))


def build_for_scorep(prefix, folder, source, *flags, compiler="gcc"):
    return build(folder, source, *flags,
                 compiler=(prefix / "bin/scorep", "--thread=pthread", compiler))


def settings(tokens, **more):
    return {"LD_LIBRARY_PATH": PLUGIN.parent, "SCOREP_METRIC_PLUGINS": "iotree_scorep",
            "SCOREP_METRIC_IOTREE_SCOREP": tokens, "SCOREP_EXPERIMENT_DIRECTORY": "experiment",
            "SCOREP_ENABLE_TRACING": "true"} | more


def without_zeros(values):
    return {name: value for name, value in values.items() if value}


class Trace:
    """`metrics` by name, the `events`, and `trace[region]`: for each visit in the order of their
    ends, the metrics that changed in it, and by how much."""

    def __init__(self, metrics, events):
        self.metrics, self.events, self.visits = metrics, events, defaultdict(list)
        stacks = defaultdict(list)
        for event in events:
            if event.kind == "ENTER":
                stacks[event.location].append(event.values)
            else:
                start = stacks[event.location].pop()
                self.visits[event.region].append(
                    without_zeros({name: event.values[name] - start[name] for name in start}))

    def __getitem__(self, region):
        return self.visits[region]


def read_host_trace(directory):
    metrics, events = {}, []
    for line in (directory / "trace").read_text().splitlines():
        kind, first, second, *rest = line.split("\t")
        if kind == "METRIC":
            assert first not in metrics
            metrics[first] = Metric(second, int(rest[0]), rest[1])
        else:
            events.append(Event(kind, first, second, dict(zip(metrics, map(int, rest)))))
    return Trace(metrics, events)


def read_otf2(prefix, directory):
    text = run(prefix / "bin/otf2-print", "-A", directory / "traces.otf2").stdout
    member = r'^METRIC_MEMBER .* Name: "(.*?)".*Descr.: "(.*?)".*Exponent: (\S+), Unit: "(.*?)"'
    metrics = {name: Metric(unit, int(exponent), help)
               for name, help, exponent, unit in re.findall(member, text, re.M)}

    latest, events = {}, []
    for kind, location, rest in re.findall(r"^(METRIC|ENTER|LEAVE) +(\d+) +\d+ +(.*)", text, re.M):
        if kind == "METRIC":
            values = re.findall(r'\("(.*?)" <\d+>; \w+; (-?\d+)\)', rest)
            latest[location] = {name: int(value) for name, value in values}
        else:
            events.append(Event(kind, location, rest.split('"')[1], latest.pop(location)))
    return Trace(metrics, events)


def read_cube(prefix, directory, names):
    """{region: for each call path and thread that visited it, the inclusive values of `names`}"""
    dump = (prefix / "bin/cube_dump", directory / "profile.cubex")
    tree = run(dump[0], "-w", "calltree", dump[1]).stdout
    regions = {number: name
               for name, number in re.findall(r"^[ |-]*(.*?)  \[ \( id=(\d+),", tree, re.M)}
    table = run(dump[0], "-m", ",".join(["visits", *names]), "-c", "all", "-z", "incl",
                "-s", "csv2", dump[1]).stdout

    profile = defaultdict(list)
    for row in csv.DictReader(table.splitlines()):
        if int(row["visits"]):
            values = {name: int(row[name]) for name in names}
            profile[regions[row["Cnode ID"]]].append(without_zeros(values))
    return profile
