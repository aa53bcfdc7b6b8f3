"""Each module here is a benchmark: its `PEER`, and `measure(bench: Bench) -> Iterator[Measure]`."""
