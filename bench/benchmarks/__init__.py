"""Each module here is a benchmark: `measure(bench: Bench) -> Iterator[Measure]`."""
