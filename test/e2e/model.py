"""Makes a random sequence of calls for model_player.c, and works out what its log must hold."""
import os
import random
from collections import Counter, defaultdict
from dataclasses import dataclass

SLOTS = 6
POSIX_FILES, STREAM_FILES = range(10), range(10, 20)
BLOCK = 4096
COUNTERS = """POSIX_OPENS POSIX_DUPS POSIX_SEEKS POSIX_READS POSIX_WRITES POSIX_BYTES_READ
              POSIX_BYTES_WRITTEN POSIX_MAX_BYTE_READ POSIX_MAX_BYTE_WRITTEN POSIX_FILE_NOT_ALIGNED
              STDIO_OPENS STDIO_SEEKS STDIO_FLUSHES STDIO_READS STDIO_WRITES STDIO_BYTES_READ
              STDIO_BYTES_WRITTEN STDIO_MAX_BYTE_READ STDIO_MAX_BYTE_WRITTEN""".split()


@dataclass
class Description:
    layer: str
    file: int
    appends: bool
    position: int = 0
    seeks: int = 0
    last: str = ""  # of a stream: the direction that its buffer is in


class Model:
    def __init__(self, seed, length):
        self.random = random.Random(seed)
        self.steps, self.fds, self.streams = [], {}, {}
        self.sizes, self.counters = Counter(), defaultdict(Counter)
        self.is_child, self.held_above = False, set()
        self.add_steps(length, depth=0)
        self.flush_all()

    def text(self):
        return "".join(" ".join(map(str, step)) + "\n" for step in self.steps)

    def step(self, name, a, b=0, c=0, result=0):
        self.steps.append([name, a, b, c, result])

    def count(self, opened, counter, amount=1):
        self.counters[f"file{opened.file}"][f"{opened.layer}_{counter}"] += amount

    def amount(self):
        return self.random.choice([self.random.randrange(1, 200), self.random.randrange(1, 9000),
                                   BLOCK // 2, BLOCK // 2, BLOCK, BLOCK])

    def move(self, opened, direction, size, offset=None):
        """One read or write. Gives its result."""
        start = opened.position if offset is None else offset
        if direction == "READ":
            size = max(0, min(size, self.sizes[opened.file] - start))
        else:
            start = self.sizes[opened.file] if opened.appends else start
            self.sizes[opened.file] = max(self.sizes[opened.file], start + size)
        if offset is None:
            opened.position = start + size

        is_a_call = size > 0 or opened.layer == "POSIX"  # as Darshan has it
        self.count(opened, "READS" if direction == "READ" else "WRITES", is_a_call)
        self.count(opened, f"BYTES_{direction}", size)
        if opened.layer == "POSIX":
            self.count(opened, "FILE_NOT_ALIGNED", start % BLOCK != 0)
        if size:
            counters, name = self.counters[f"file{opened.file}"], f"MAX_BYTE_{direction}"
            name = f"{opened.layer}_{name}"
            counters[name] = max(counters[name], start + size - 1)
        return size

    def seek(self, name, slot, opened, origins=(os.SEEK_SET, os.SEEK_CUR, os.SEEK_END)):
        whence = self.random.choice(origins)
        opened.seeks += 1
        origin = [0, opened.position, self.sizes[opened.file]][whence]
        opened.position = self.random.randrange(self.sizes[opened.file] // 1024 + 3) * 1024
        self.count(opened, "SEEKS")
        self.step(name, slot, opened.position - origin, whence, opened.position)

    def open(self, slot):
        flags = self.random.choice([0, 0, os.O_APPEND, os.O_TRUNC])
        opened = Description("POSIX", self.random.choice(POSIX_FILES), flags == os.O_APPEND)
        if flags == os.O_TRUNC:
            self.sizes[opened.file] = 0
        self.fds[slot] = opened
        self.count(opened, "OPENS")
        self.step("open", slot, opened.file, flags)

    def use_descriptor(self, slot, opened):
        name = self.random.choice("read write write readv writev pread pwrite lseek dup setfl "
                                  "sendfile close".split())
        other, size = self.random.randrange(SLOTS), self.amount()
        target = self.fds.get(other)

        if name == "close":
            self.step(name, slot)
            del self.fds[slot]
        elif name == "lseek":
            self.seek(name, slot, opened)
        elif name == "setfl":
            if not self.is_child:  # a parent doesn't learn of the change: see docs/limits.md
                opened.appends = self.random.random() < 0.4
            self.step(name, slot, os.O_APPEND * opened.appends)
        elif name == "dup" and other != slot:
            self.step("dup2" if target else "dup", slot, other, self.random.choice([0, 100]))
            self.fds[other] = opened
            self.count(opened, "OPENS")
            self.count(opened, "DUPS")
        elif name == "sendfile":
            if (target and target.file != opened.file and not target.appends
                    and opened.position < self.sizes[opened.file]):
                done = self.move(target, "WRITTEN", self.move(opened, "READ", size))
                self.step(name, slot, size, other, done)
        elif name != "dup":
            offset = self.amount() if name[0] == "p" else None
            done = self.move(opened, "READ" if "read" in name else "WRITTEN", size, offset)
            self.step(name, slot, size, offset or 0, done)

    def open_stream(self, slot):
        """A file has one stream at a time, since buffers don't know of each other."""
        mode = self.random.randrange(3)
        opened = Description("STDIO", self.random.choice(STREAM_FILES[slot::SLOTS]), mode == 2)
        if opened.file in self.held_above:
            return
        if mode == 1:
            self.sizes[opened.file] = 0
        self.streams[slot] = opened
        self.count(opened, "OPENS")
        self.step("fopen", slot, opened.file, mode)

    def flush(self, slot, opened):
        opened.last = ""
        self.count(opened, "FLUSHES")
        self.step("fflush", slot)

    def flush_all(self):
        for slot, opened in self.streams.items():
            self.flush(slot, opened)

    def use_stream(self, slot, opened):
        name = self.random.choice("fread fread fwrite fprintf fputc fseek fflush fclose".split())
        direction = "READ" if name == "fread" else "WRITTEN"

        if name == "fclose":
            if self.is_child:  # glibc's fclose leaves a shared position after what it read ahead
                self.flush(slot, opened)
            self.step(name, slot)
            del self.streams[slot]
        elif name == "fflush":
            self.flush(slot, opened)
        elif name == "fseek":
            self.seek(name, slot, opened)
        else:
            if opened.last not in ("", direction):
                self.flush(slot, opened)
            size = 1 if name == "fputc" else self.amount()
            self.step(name, slot, size, 0, self.move(opened, direction, size))
            opened.last = direction

    def race(self, name):
        """Whole blocks, so that the order of the writers changes no counter."""
        slot, racers, writes = self.random.choice(list(self.fds)), 3, self.random.randrange(1, 20)
        self.step(name, writes, racers)
        for _ in range(writes):
            self.step("write", slot, BLOCK, 0, BLOCK)
        for _ in range(writes * racers):
            self.move(self.fds[slot], "WRITTEN", BLOCK)

    def hand_over(self, name, depth):
        """One thread or child takes some steps while its maker waits."""
        is_child = name == "children"
        if is_child:
            self.flush_all()
        own = dict(self.fds), dict(self.streams), self.is_child, self.held_above
        first = len(self.steps)
        seeks = {slot: opened.seeks for slot, opened in self.streams.items()}
        if is_child:
            self.is_child = True
            self.held_above = self.held_above | {opened.file for opened in self.streams.values()}

        self.step(name, 0, 1, self.random.randrange(2) if is_child and depth == 0 else 0)
        self.add_steps(self.random.randrange(30), depth + 1)
        if is_child:
            self.flush_all()
            self.fds, self.streams, self.is_child, self.held_above = own
        self.steps[first][1] = len(self.steps) - first - 1

        # POSIX demands this of a stream once another handle has been used to seek.
        for slot, opened in self.streams.items():
            if is_child and opened.seeks != seeks[slot]:
                self.seek("fseek", slot, opened, [os.SEEK_SET, os.SEEK_END])

    def add_steps(self, length, depth):
        for _ in range(length):
            luck, slot = self.random.random(), self.random.randrange(SLOTS)
            helpers = self.random.choice(["threads", "children"])

            if luck < 0.04 and depth < 3:
                self.hand_over(helpers, depth)
            elif luck < 0.05 and self.fds:
                self.race(helpers)
            elif luck < 0.65:
                self.use_descriptor(slot, self.fds[slot]) if slot in self.fds else self.open(slot)
            elif slot in self.streams:
                self.use_stream(slot, self.streams[slot])
            else:
                self.open_stream(slot)
