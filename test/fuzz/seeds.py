"""Makes the fuzzers' seeds with the built iotree: python3 test/fuzz/seeds.py FOLDER"""
import os
import shutil
import socket
import struct
import sys
import tempfile
import zlib
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))

from counting import LINKED  # noqa: E402
from product import REPOSITORY, Iotree, run  # noqa: E402

FIXTURES = REPOSITORY / "test/fixtures"
FINDINGS = Path(__file__).with_name("findings")
SCRIPT = "echo one > a; echo two >> a; cat a > b; sort b -o c"

# It is long enough for stacks, and has a rename and a link.
BUSY_SCRIPT = "dd if=/dev/zero of=x bs=1 count=30000; mv x y; ln -s y z; cat z"

# It has phases, an epoch and a counter. With an argument it is killed.
MARKED = """
#include <fcntl.h>
#include <iotree/iotree.h>
#include <signal.h>
#include <unistd.h>

int main(int count, char **words)
{
    iotree_class_t *cls;
    iotree_node_t *node;
    int fd = creat("m", 0600);

    iotree_class_register(&cls, "c", 0, &(iotree_counter_t){"n", IOTREE_NANOSECONDS}, 1);
    iotree_node_create(&node, cls, IOTREE_ROOT, "-n");
    iotree_phase_begin("outer");
    for (int i = 0; i < 4; i++) {
        iotree_phase_begin("inner");
        iotree_add(node, 0, write(fd, "x", 1));
        usleep(10000);
        iotree_phase_end();
    }
    return count > 1 ? iotree_epoch_begin("e") + write(fd, "x", 1) + raise(SIGKILL) : 0;
}
"""

HEADER = struct.Struct("8sQB7xQ130Q64I")
FOOTER = struct.Struct("QII8s")
BINARY_HEADER_SIZE = 28
MODULES = 18

SETTINGS = """\
IOTREE_STATS_DEST=file:out-%h-%p-%t.txt:json,udp:[::1]:7:ucx,stderr
IOTREE_STATS_TRIGGER=exit,timer:1.5s,signal:SIGUSR1
IOTREE_STATS_FILTER=*BYTES*,!posix.[A-M]?
IOTREE_STATS_FORMAT=agg
export IOTREE_MEMORY_LIMIT="16MiB" # a comment
IOTREE_MODULES=posix,stdio
IOTREE_EXCLUDE='/tmp/*,*.h5'
IOTREE_TRACE=yes
log_by_date = no
"""

SYMBOLS = [b"unsigned long Store<Row<3> >::put<char>(char (*)(int)) [clone .cold]",
           b"(anonymous namespace)::run(int)::{lambda()#2}::operator()() const",
           b"Log& operator<< <int>(Log&, int)", b"__output_MOD_write_grid"]
SYSCALL_LINE = b"0 0x3 0x7ffd10 0x1000 0x0 0x0 0x0 0x7ffd08 0x7f1230\n"


def inflate(stored):
    streams = b""
    while stored:
        inflater = zlib.decompressobj()
        streams += inflater.decompress(stored)
        stored = inflater.unused_data
    return streams


def regions_of(log):
    """The job, the names, and {module: (version, records)}, all inflated."""
    fields = HEADER.unpack_from(log)
    places, versions = fields[4:134], fields[134:]
    names, *modules = (inflate(log[start:start + length])
                       for start, length in zip(places[::2], places[1::2]))
    return (inflate(log[HEADER.size:places[0]]), names,
            {id: (versions[id], records) for id, records in enumerate(modules) if records})


def plain_log(job, names, modules):
    """Without compression, so that a changed byte is a changed field."""
    places, versions, body = [HEADER.size + len(job), len(names)], [], job + names
    for id in range(64):
        version, records = modules.get(id, (0, b""))
        places += [HEADER.size + len(body) if records else 0, len(records)]
        versions.append(version)
        body += records
    return HEADER.pack(b"3.41", 6567223, 2, 0, *places, *versions) + body


def logs(log):
    job, names, modules = regions_of(log)
    job = job.replace(b"iotree", b"nobody")  # whose logs need no trailer
    yield log
    yield plain_log(job, names, modules)
    for id in range(1, MODULES):
        record = names[:8] + struct.pack("4q", 0, 1, 1, 1) + bytes(1200)
        yield plain_log(job, names, {id: (1 + id % 2, record)})


def trees(log):
    length = FOOTER.unpack(log[-FOOTER.size:])[0]
    rest = inflate(log[-FOOTER.size - length:-FOOTER.size])
    while rest:
        end = 8 + struct.unpack_from("Q", rest)[0]
        yield rest[8:end]
        rest = rest[end:]


def datagrams(work, encoding):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.setblocking(False)
        profile(work, "--dest", f"udp:127.0.0.1:{receiver.getsockname()[1]}{encoding}", "--",
                "sh", "-c", "echo one > a; cat a")
        stream = b""
        try:
            while datagram := receiver.recv(2000):
                stream += struct.pack("<HB", len(datagram), 0) + datagram
        except BlockingIOError:
            pass
    return stream


def profile(work, *arguments):
    Iotree()("run", "--quiet", "--spool-dir", work, "--log-name", "log", *arguments, cwd=work)
    return (work / "log").read_bytes()


def job_files(work):
    """The spools and the manifest of a job that was killed."""
    run("sh", "-c", SCRIPT + "; ./marked 1; kill -9 $$", cwd=work, status=-9,
        env={"LD_PRELOAD": Iotree.preload, "IOTREE_SPOOL_DIR": work, "IOTREE_TRACE": "yes"})
    (folder,) = work.glob("iotree-*/job-*")
    spools = [path.read_bytes()[:1 << 16].rstrip(b"\0") + bytes(1024)
              for path in sorted(folder.glob("*.spool"))]
    return spools, (folder / "manifest").read_bytes()


def pack(work):
    script = 'until [ -s $IOTREE_JOB/pack ]; do /bin/true; done; head -c 30000 $IOTREE_JOB/pack > p'
    profile(work, "--", "sh", "-c", script)
    return (work / "p").read_bytes()


def layouts():
    """Values of lustre.lov: a plain one, and a composite whose one component is in a pool."""
    targets = struct.pack("<20xI20xI", 4, 5)
    plain = struct.pack("<II16xIH2x", 0x0bd10bd0, 1, 1 << 20, 2) + targets
    pooled = struct.pack("<II16xIH2x16s", 0x0bd30bd0, 1, 1 << 20, 2, b"flash") + targets
    head = struct.pack("<I10xH16x", 0x0bd60bd0, 1)
    entry = struct.Struct("<IIQqII16x")
    return [plain, head + entry.pack(1, 0x10, 0, -1, len(head) + entry.size, len(pooled)) + pooled]


def dump_order(work):
    """`iotree run` removes an order when it takes it, so one program after another tries."""
    script = "until sh -c 'cat $IOTREE_JOB/$$-*.dumps > order || exit'; do :; done"
    profile(work, "--dest", "file:dump:json,file:other", "--trigger", "timer:1h,signal:USR1",
            "--filter", "*BYTES*", "--", "sh", "-c", script)
    return (work / "order").read_bytes()


def small_inputs(work):
    """Each starts with the number of its parser in targets/small_parsers.c."""
    proc = [Path("/proc/self", name).read_bytes() for name in ("io", "stat", "status")]
    by_parser = [[*proc, SYSCALL_LINE], SYMBOLS, layouts(), [dump_order(work)]]
    return [bytes([parser]) + seed for parser, seeds in enumerate(by_parser) for seed in seeds]


def make_seeds(folder):
    """Fills FOLDER/TARGET/, also with the inputs that once found a fault."""
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        log = profile(work, "--trace", "--", "sh", "-c", SCRIPT)
        busy = profile(work, "--", "sh", "-c", BUSY_SCRIPT)
        run("gcc", "-x", "c", "-", "-o", work / "marked", *LINKED, input=MARKED)
        marked = profile(work, "--trace", "--", "./marked")
        demo = (FIXTURES / "demo-0.1.0.darshan").read_bytes()
        sent = [datagrams(work, encoding) for encoding in ("", ":ucx")]
        dumps = {}
        for encoding in "bin", "ucx", "json":
            profile(work, "--dest", f"file:dump:{encoding}", "--", "cp", "a", "d")
            dumps[encoding] = [(work / "dump").read_bytes(),
                               (FIXTURES / f"dump-0.1.0.{encoding}").read_bytes()]
        packed = pack(work)
        small = small_inputs(work)
        spools, manifest = job_files(work)

    seeds = {
        "log": [*logs(log), *logs(busy), marked, demo],
        "trailer": [*trees(log), *trees(busy), *trees(marked), *trees(demo)],
        "spool": spools,
        "binary": dumps["bin"] + [dump[BINARY_HEADER_SIZE:] for dump in dumps["bin"]],
        "ucx": dumps["ucx"],
        "json": dumps["json"],
        "datagrams": sent,
        "settings": [SETTINGS.encode()],
        "dates": [b"2025-03-31T12:00:07.5+02:00", b"Mar 5th, 2025 2:00 pm", b"last 2 weeks",
                  b"now-3days", b"25/3/2025", b"@1743422400", b"python3 -W x -m a.b"],
        "manifest": [manifest],
        "pack": [packed],
        "small_parsers": small,
    }
    for target, inputs in seeds.items():
        os.makedirs(folder / target, exist_ok=True)
        for number, seed in enumerate(inputs):
            assert seed, target
            (folder / target / f"seed-{number}").write_bytes(seed)
        for finding in FINDINGS.glob(f"{target}-*"):
            shutil.copy(finding, folder / target)


if __name__ == "__main__":
    make_seeds(Path(sys.argv[1]))
