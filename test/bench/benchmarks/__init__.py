"""Each module is a benchmark. Most have a `PEER` or None, and `measure(bench)`, which yields the
rows of the main table. One with `HEADINGS` has a table of its own, and `rows(bench)`."""

# The parts of the main table of docs/performance.md.
SECTIONS = {
    "Whole programs": ["slowdown", "slowdown_mpi", "script"],
    "Calls": ["callcost", "tracing"],
    "Many threads": ["threads"],
    "Many files": ["manyfiles", "finalize"],
    "Your own counters": ["ucx"],
    "Live": ["collector", "timer"],
    "The observer": ["observer"],
    "Call sites": ["sites"],
    "Reading logs": ["parse", "report", "diff"],
    "Tables in Python": ["tables"],
}

# That page's other tables. The remaining benchmarks run only when they are named.
OWN_TABLES = ["phases", "stops", "jobs"]
