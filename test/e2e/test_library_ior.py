"""IOR's HDF5 and NCMPI modes on four ranks, beside Darshan."""
import re
from pathlib import Path

import pytest

from ranks import Log, Mpi

MODES = [("HDF5", []), ("HDF5", ["-c"]), ("HDF5", ["-F"]), ("NCMPI", []), ("NCMPI", ["-c"])]

# Which call or rank was the slowest differs from run to run.
UNEQUAL = re.compile(r"_F_|_TIME_SIZE|_(FAST|SLOW)EST_RANK$")


def whole_numbers(log):
    return {(Path(row.name.partition(":")[0]).name, row.name.partition(":")[2], row.rank,
             row.counter): row.value for row in log.rows
            if re.match("H5|PNETCDF", row.module) and not UNEQUAL.search(row.counter)}


def as_we_number_dimensions(key):
    """Darshan puts the only dimension of a hyperslab in the fifth place, and we in the first."""
    *place, counter = key
    if re.match(r"H5D_ACCESS\d_(LENGTH|STRIDE)_D", counter):
        counter = counter[:-1] + str(6 - int(counter[-1]))
    return (*place, counter)


@pytest.mark.parametrize("api, flags", MODES, ids=lambda value: "".join(value))
def test_whole_number_counters_equal_darshans(api, flags, darshan_hdf5, ior):
    mpi = Mpi("openmpi")
    command = [ior / "bin/ior", "-a", api, "-w", "-r", "-e", "-b", "1m", "-t", "256k", "-s", 2,
               "-o", Path.cwd() / "data", *flags]
    mpi.profile(4, *command)
    mpi.launch(4, "env", f"LD_PRELOAD={darshan_hdf5}/lib/libdarshan.so",
               f"DARSHAN_LOG_DIR_PATH={Path.cwd()}", *command)
    (ours,), (theirs,) = (map(Log, Path(folder).glob("*.darshan")) for folder in ["../logs", "."])

    want = {as_we_number_dimensions(key): value for key, value in whole_numbers(theirs).items()}

    print(len(want), "counters")
    assert whole_numbers(ours) == want
    assert sum(value for key, value in want.items()
               if key[-1] in ("H5D_BYTES_READ", "PNETCDF_VAR_BYTES_READ")) == 8 << 20
