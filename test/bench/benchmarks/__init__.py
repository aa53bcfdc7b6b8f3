"""Each module is a benchmark: its `PEER` or None, and `measure(bench) -> Iterator[Measure]`."""
