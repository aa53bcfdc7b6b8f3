"""The bytes that the kernel moved for each file, as strace saw them."""
import re
from collections import Counter

READS = {"read", "pread64", "readv", "preadv", "preadv2"}
WRITES = {"write", "pwrite64", "writev", "pwritev", "pwritev2"}

# Which of a copy's two descriptors is its source.
COPIES = {"copy_file_range": 0, "splice": 0, "sendfile": 1}

CALL = re.compile(r"(\w+)\((.*)\) += (\d+)$")
PATH = re.compile(r"\d+<(.*?)(?: \(deleted\))?>")
REQUEST = re.compile(r"IOCB_CMD_P(READ|WRITE),.*?aio_fildes=(.*?), .*?aio_nbytes=(\d+)")


def strace(folder):
    """The command that traces what follows it into `folder`, one file a thread."""
    calls = ",".join([*READS, *WRITES, *COPIES, "io_submit"])
    return ["strace", "-ff", "-y", "-qq", "-s", "1", "-e", f"trace={calls}", "-o", folder / "of"]


def transfers(line):
    """Yields (whether it wrote, path, bytes). An asynchronous request is taken to move all that
    it asked for."""
    if not (match := CALL.match(line)):
        return
    call, arguments, result = match[1], match[2], int(match[3])
    paths = PATH.findall(arguments)

    if call == "io_submit":
        for kind, descriptor, size in REQUEST.findall(arguments)[:result]:
            yield kind == "WRITE", PATH.match(descriptor)[1], int(size)
    elif call in COPIES:
        yield False, paths[COPIES[call]], result
        yield True, paths[1 - COPIES[call]], result
    else:
        yield call in WRITES, paths[0], result


def bytes_moved(folder, work):
    """Gives the bytes read and the bytes written, by path relative to `work`."""
    read, written = Counter(), Counter()
    for trace in folder.iterdir():
        for line in trace.read_text().splitlines():
            for wrote, path, size in transfers(line):
                if path.startswith(f"{work}/"):
                    (written if wrote else read)[path.removeprefix(f"{work}/")] += size
    return +read, +written


def counted(job, direction):
    """The same by a Profile, for BYTES_READ or BYTES_WRITTEN."""
    return +Counter({name: counters[f"POSIX_{direction}"] + counters[f"STDIO_{direction}"]
                     for name, counters in job.counters.items()})
