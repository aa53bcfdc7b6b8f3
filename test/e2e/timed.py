"""Reads the heatmaps and traces of a log."""
import re
from collections import Counter, defaultdict, namedtuple
from pathlib import Path

from product import Iotree, Parsed

Call = namedtuple("Call", "operation offset length")


def traces_in(text):
    """{(layer, rank, name in the current folder): calls} from the text of a DXT parser."""
    traces = defaultdict(list)
    for line in text.split("\n"):
        if line.startswith("# DXT, file_id"):
            name = line.partition("file_name: ")[2].removeprefix(f"{Path.cwd()}/")
        elif line.startswith(" X_"):
            layer, rank, operation, _, offset, length, *_ = line.split()
            traces[layer[2:], int(rank), name].append(Call(operation, int(offset), int(length)))
    return dict(traces)


def traces(log):
    return traces_in(Iotree()("parse", "--dxt", log).stdout)


def heatmaps(log):
    """{(layer, rank, "READ" or "WRITE"): bins}. All must have the same bins."""
    maps, widths = defaultdict(list), set()
    for row in Parsed(Iotree()("parse", log).stdout).rows:
        if found := re.fullmatch(r"HEATMAP_(READ|WRITE)_BIN_\d+", row.counter):
            maps[row.name.removeprefix("heatmap:"), row.rank, found[1]].append(row.value)
        elif row.module == "HEATMAP":
            widths.add(row.value)
    assert len(widths) <= 1 and len({len(bins) for bins in maps.values()}) <= 1
    return dict(maps)


def heat(log):
    """The bytes in the heatmaps, under the names of the counters that they should equal."""
    sums = Counter()
    for (layer, _, direction), bins in heatmaps(log).items():
        sums[f"{layer}_BYTES_{direction.replace('WRITE', 'WRITTEN')}"] += sum(bins)
    return +sums


def counted_bytes(log):
    sums = Counter()
    for row in Parsed(Iotree()("parse", log).stdout).rows:
        if re.fullmatch(r"(POSIX|STDIO|MPIIO)_BYTES_(READ|WRITTEN)", row.counter):
            sums[row.counter] += row.value
    return +sums
