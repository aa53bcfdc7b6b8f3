"""Compares what a case expects with what its logs hold."""
import subprocess
from collections import defaultdict
from fnmatch import fnmatchcase

from case import Failure

# Every record has one of these, so they stand for the record.
FILES = ["POSIX_OPENS", "STDIO_OPENS", "MPIIO_INDEP_OPENS"]


def read_logs(logs, work, parser, wanted):
    """Gives {counter: [(module, name, value)]}, with names in `work` made relative to it."""
    paths = sorted(logs.rglob("*.darshan"))
    if not paths:
        raise Failure("no log")

    rows = defaultdict(list)
    for log in paths:
        with subprocess.Popen([*parser, log], stdout=subprocess.PIPE, encoding="utf-8",
                              errors="replace") as text:
            for line in text.stdout:
                fields = line.split("\t")
                if len(fields) > 6 and fields[3] in wanted:
                    module, _, _, counter, value, name = fields[:6]
                    rows[counter].append((module, name.removeprefix(f"{work}/"), int(value)))
        if text.returncode:
            raise Failure(f"the parser failed on {log.name}")
    return rows


def matches(name, pattern):
    return name.startswith("/") == pattern.startswith("/") and fnmatchcase(name, pattern)


def parts(counters):
    return FILES if counters == "FILES" else counters.split("+")


def judge(rows, module, file, counters, want):
    """Gives what is wrong with one claim, or None."""
    hits = [(name, value) for counter in parts(counters) for layer, name, value in rows[counter]
            if fnmatchcase(layer, module) and matches(name, file)]
    values = [value for _, value in hits]

    if counters == "FILES":
        got = len({name for name, _ in hits})
    else:
        got = max(values, default=0) if "_MAX_BYTE_" in counters else sum(values)

    right = got >= int(want[2:]) if want.startswith(">=") else got == int(want)
    return None if right else f"{file} {counters} {got if hits else 'absent'}, want {want}"


def compare(case, logs, work, parser):
    claims = [(module, file, rest[i], rest[i + 1])
              for module, file, *rest in case.lines["expect"] for i in range(0, len(rest), 2)]
    if not claims:
        raise Failure("has no expect line")

    wanted = {counter for claim in claims for counter in parts(claim[2])} | set(FILES)
    rows = read_logs(logs, work, parser, wanted)
    wrong = [fault for claim in claims if (fault := judge(rows, *claim))]

    if allowed := case.words("only"):
        names = sorted({name for counter in FILES for _, name, _ in rows[counter]})
        wrong += [f"{name} has a record" for name in names
                  if not any(matches(name, pattern) for pattern in allowed)]
    if wrong:
        raise Failure("; ".join(wrong))
