"""Makes a log's table of files: `table.py iotree|pandas|numpy LOG REPEATS`.

The last two are PyDarshan, and the form in which it is asked for the records. Prints the best time
in seconds, without the imports, and the table's rows and bytes written.
"""
import sys
import timeit

import pandas

WAY, LOG, REPEATS = sys.argv[1:]
LAYERS = ["POSIX", "MPI-IO", "H5F", "PNETCDF_FILE", "STDIO"]


def with_iotree():
    import iotree

    return iotree.read(LOG).files


def with_pydarshan():
    """It reads no module that the table doesn't need."""
    import darshan

    tables = []
    with darshan.DarshanReport(LOG, read_all=False) as report:
        for layer in [layer for layer in LAYERS if layer in report.modules]:
            report.mod_read_all_records(layer, dtype=WAY)
            halves = report.records[layer][0] if WAY == "pandas" else report.records[layer].to_df()
            table = halves["counters"].merge(halves["fcounters"], on=["id", "rank"])
            tables.append(table.assign(path=table["id"].map(report.name_records), layer=layer))
    return pandas.concat(tables, ignore_index=True)


make = with_iotree if WAY == "iotree" else with_pydarshan
files = make()
print(min(timeit.repeat(make, number=1, repeat=int(REPEATS))), len(files),
      files["POSIX_BYTES_WRITTEN"].sum())
