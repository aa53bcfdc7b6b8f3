"""Phases. The library keeps each thread's nesting, so a Phase is only a name, and has no state."""
from __future__ import annotations

from ._runtime import c_text, library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, TypeVar, overload

    Function = TypeVar("Function", bound=Callable[..., Any])

LONGEST_NAME = 255

# The library tells no more names apart, so a program that makes up names can't grow the cache.
MOST_CACHED = 1000

# The probes of release 0.1 have no phases.
_begin = getattr(library, "iotree_phase_begin", None)
_end = getattr(library, "iotree_phase_end", None)


class Phase:
    """A context manager and decorator, which may be reused, nested and shared among threads."""

    __slots__ = ("_name", "_encoded")

    def __init__(self, name: str) -> None:
        encoded = c_text(name, "a phase's name")
        if not encoded:
            raise ValueError("a phase's name can't be empty")

        self._name = name

        # The library would cut a long name in the middle of a character.
        self._encoded = encoded[:LONGEST_NAME].decode(errors="ignore").encode()

    @property
    def name(self) -> str:
        return self._name

    # A refused begin needs its end too, so neither status matters.
    def __enter__(self) -> Phase:
        if _begin is not None:
            _begin(self._encoded)
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if _end is not None:
            _end()

    def __call__(self, function: Function) -> Function:
        from ._decorator import within
        return within(self, function)

    def __reduce__(self) -> tuple[type[Phase], tuple[str]]:
        return Phase, (self._name,)

    def __repr__(self) -> str:
        return f"iotree.phase({self._name!r})"


_cached: dict[object, Phase] = {}

if TYPE_CHECKING:
    @overload
    def phase(name: str) -> Phase:
        ...

    @overload
    def phase(name: Function) -> Function:
        ...


def phase(name: Any) -> Any:
    """A named step of the program, whose I/O the job's log shows apart.

        with iotree.phase("load"): ...

        @iotree.phase("checkpoint")
        def save(model): ...

    A bare `@iotree.phase` takes the function's name. Nothing happens unless the job is profiled.
    """
    try:
        return _cached[name]
    except (KeyError, TypeError):
        pass

    if callable(name) and hasattr(name, "__qualname__"):
        return Phase(name.__qualname__)(name)

    made = Phase(name)
    if len(_cached) < MOST_CACHED:
        _cached[name] = made
    return made
