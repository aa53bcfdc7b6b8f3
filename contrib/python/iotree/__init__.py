"""Marks a program's phases for iotree, and reads the logs of iotree and Darshan.

    with iotree.phase("checkpoint"):    # nothing happens unless the job is profiled
        save(model)

    log = iotree.read("job.darshan")
    log.summary["verdict"]
    log.files                           # a pandas table

    iotree.read_tree("logs")            # a site's, as a Dask data frame

A profiled program pays for every module that it imports, so the half that reads logs is imported
at its first use.
"""
from ._counters import Counters, Max, Min, Sum
from ._phases import Phase, phase
from ._runtime import is_enabled

__version__ = "0.1.0"
__all__ = ["Counters", "Log", "LogError", "Max", "Min", "Phase", "Sum", "is_enabled", "phase",
           "read", "read_tree"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._log import Log, LogError, read, read_tree
else:
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'iotree' has no attribute {name!r}")

        from . import _log
        return getattr(_log, name)

    def __dir__() -> "list[str]":
        return sorted({*globals(), *__all__})
