"""Writes Darshan logs of any version, byte order and compression, without the product's code."""
import bz2
import os
import struct
import zlib
from pathlib import Path

MODULES = ["NULL", "POSIX", "MPI-IO", "H5F", "H5D", "PNETCDF_FILE", "PNETCDF_VAR", "BG/Q", "LUSTRE",
           "STDIO", "DXT_POSIX", "DXT_MPIIO", "MDHIM", "APXC", "APMPI", "HEATMAP", "DFS", "DAOS"]
LACKING = {"3.00": {"H5D", "PNETCDF_VAR"}, "3.10": {"H5D", "PNETCDF_VAR"}, "3.20": {"PNETCDF_VAR"},
           "3.21": {"PNETCDF_VAR"}, "3.41": set()}
METHODS = {"zlib": zlib.compress, "bzip2": bz2.compress, "none": bytes}


class MadeLog:
    """A job of four ranks and ten seconds. Unless `names` is changed, record 7 is /data/a."""

    def __init__(self, version="3.41", order="<", method="zlib", stream_size=1 << 30):
        self.version, self.order, self.method = version, order, method
        self.stream_size, self.start, self.end, self.gap = stream_size, 1000, 1010, 0
        self.end_ns = 0
        self.user, self.job_id, self.ranks, self.command, self.labels = 501, 99, 4, "app -x", {}
        self.slots = [name for name in MODULES if name not in LACKING[version]]
        self.names, self.regions, self.partial = [(7, b"/data/a")], {}, 0

    def pack(self, *values):
        """Integers and floats become words, and bytes stay as they are."""
        def word(value):
            form = "d" if isinstance(value, float) else "q" if value < 0 else "Q"
            return struct.pack(self.order + form, value)

        return b"".join(value if isinstance(value, bytes) else word(value) for value in values)

    def add(self, module, version, *records, partial=False):
        """A record is its id, its rank and the rest of its values. `module` may be a slot."""
        slot = module if isinstance(module, int) else self.slots.index(module)
        self.regions[slot] = version, b"".join(self.pack(*record) for record in records)
        self.partial |= partial << slot
        return self

    def stored(self, content):
        return b"".join(METHODS[self.method](content[at:at + self.stream_size])
                        for at in range(0, len(content), self.stream_size))

    def job(self):
        is_new = self.version == "3.41"
        times = (self.start, 0, self.end, self.end_ns) if is_new else (self.start, self.end)
        keys = "".join(f"{key}={text}\n" for key, text in self.labels.items())
        job = self.pack(self.user, *times, self.ranks, self.job_id,
                        os.fsencode(f"lib_ver=3.5.0\n{keys}").ljust(1024, b"\0"),
                        os.fsencode(self.command) + b"\next4\t/\nlustre\t/data\0")
        return job.ljust(4096 + self.gap, b"\0") if self.method == "none" else job

    def name(self, record, text):
        if self.version == "3.00":
            return self.pack(record, struct.pack(self.order + "I", len(text)), text)
        return self.pack(record, text, b"\0")

    def save(self, path="made.darshan"):
        is_new = self.version == "3.41"
        slots, size = (64, 1328) if is_new else (16, 360)
        names = b"".join(self.name(*name) for name in self.names)
        regions = [(0, names), *(self.regions.get(slot, (0, b"")) for slot in range(slots))]
        body, extents, versions = self.stored(self.job()), [], []

        for version, content in regions:
            stored = self.stored(content)
            extents += [size + len(body), len(stored)]
            versions.append(version)
            body += stored + bytes(self.gap)

        form = f"{self.order}8sqB{'7xQ' if is_new else '3xI'}{len(extents)}Q{slots}I"
        header = struct.pack(form, self.version.encode(), 6567223, list(METHODS).index(self.method),
                             self.partial, *extents, *versions[1:])
        Path(path).write_bytes(header + body)
        return Path(path)


def counting(integers, reals):
    """Columns that tell their stored places: 100, 101, ... and then 0.5, 1.5, ..."""
    return [*range(100, 100 + integers), *(place + 0.5 for place in range(reals))]


def posix(record, rank, read=0, written=0, seconds=0.0, writing=(0.0, 0.0), slowest=None,
          fastest=(0, 0, 0.0)):
    """A record of version 4. It spent `seconds` in writes, between the two moments of `writing`.
    The extremes each have a rank, its bytes and its seconds; by default the slowest has all."""
    integers, reals = [0] * 69, [0.0] * 17
    integers[0], integers[14:18] = 1, (read, written, max(read - 1, 0), max(written - 1, 0))
    integers[65], integers[66], reals[13] = fastest
    integers[67], integers[68], reals[14] = slowest or (0, 0, seconds)
    reals[2], reals[6], reals[9] = *writing, seconds
    return record, rank, *integers, *reals


def component(size, count, start, end, pattern=0, flags=0, pool=b""):
    return size, count, pattern, flags, start, end, 0, pool.ljust(16, b"\0")


def trace(writes, reads):
    """A trace of record 7 on rank 1, from its segments."""
    values = [value for segment in writes + reads for value in segment]
    return 7, 1, 0, b"node-17".ljust(64, b"\0"), len(writes), len(reads), *values
