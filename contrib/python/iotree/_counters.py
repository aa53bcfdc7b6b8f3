"""The program's own counters.

This module checks the arguments itself, so that a program raises the same errors whether it is
profiled or not. If the library refuses a class or a node for want of memory, it isn't counted.
"""
from __future__ import annotations

import ctypes
from _thread import allocate_lock
from operator import index
from os import register_at_fork

from ._runtime import c_text, library

# The numbers of iotree_unit_t, iotree_merge_t and enum iotree_update_, which never change.
UNITS = {"count": 0, "bytes": 1, "seconds": 2, "timestamp": 3, "level": 4}
SUM, MAX, MIN = range(3)
ADD, SET, RAISE, LOWER = range(4)


class _Declaration(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("unit", ctypes.c_int), ("merge", ctypes.c_int),
                ("help", ctypes.c_char_p)]


class _Counter:
    merge: int
    update: int

    def __init__(self, unit: str = "count", help: str = "") -> None:
        if unit not in UNITS:
            raise ValueError(f"a unit is one of {', '.join(UNITS)}, not {unit!r}")
        if unit == "level" and self.merge != SUM:
            raise ValueError("only a Sum can be a level")

        self.unit = unit
        self.help = c_text(help, "a counter's help")

    def stored(self, value: float) -> int:
        """The value as the library keeps it."""
        is_time = self.unit in ("seconds", "timestamp")
        number = round(value * 1e9) if is_time else index(value)  # type: ignore[arg-type]
        least = -1 << 63 if self.unit == "level" else 0

        if not least <= number < least + (1 << 64):
            raise ValueError(f"{value!r} is out of range for the unit {self.unit!r}")
        return number


class Sum(_Counter):
    """A counter that adds up. Its unit is "count", "bytes", "seconds" or "level" (signed)."""
    merge, update = SUM, ADD


class Max(_Counter):
    """A counter that keeps the largest value. Its unit may also be "timestamp"."""
    merge, update = MAX, RAISE


class Min(_Counter):
    """A counter that keeps the smallest value. Its unit may also be "timestamp"."""
    merge, update = MIN, LOWER


class _Registry:
    """The classes that were declared, and a node for each name, so that a name may be used again
    without taking more memory."""

    def __init__(self) -> None:
        self.classes: dict[str, list[tuple[str, str, int]]] = {}
        self.nodes: dict[str, ctypes.c_void_p] = {}
        self.renew_lock()
        register_at_fork(after_in_child=self.renew_lock)

    def renew_lock(self) -> None:
        self.lock = allocate_lock()

    def node(self, name: str, counters: dict[str, _Counter]) -> ctypes.c_void_p:
        class_name = name.partition("-")[0]
        shape = [(word, counter.unit, counter.merge) for word, counter in counters.items()]

        if self.classes.setdefault(class_name, shape) != shape:
            raise ValueError(f"{class_name!r} was declared before with other counters")
        if not library:
            return ctypes.c_void_p()

        with self.lock:
            if name not in self.nodes:
                self.nodes[name] = _create_node(library, name, counters)
            return self.nodes[name]


def _create_node(api: ctypes.PyDLL, name: str, counters: dict[str, _Counter]) -> ctypes.c_void_p:
    """It is NULL if the library refuses it, or if statistics are off."""
    class_name, dash, rest = c_text(name, "a name").partition(b"-")
    declarations = (_Declaration * len(counters))(*(
        _Declaration(word.encode(), UNITS[counter.unit], counter.merge, counter.help)
        for word, counter in counters.items()))
    cls, node = ctypes.c_void_p(), ctypes.c_void_p()

    api.iotree_class_register(ctypes.byref(cls), class_name, None, declarations,
                              ctypes.c_size_t(len(counters)))
    if cls:
        api.iotree_node_create(ctypes.byref(node), cls, None, b"%s", dash + rest)
    return node


def _check_word(word: str) -> None:
    if not (word.isascii() and word.replace("_", "a").isalnum()):
        raise ValueError(f"{word!r} isn't a name of letters, digits and underscores")


_registry = _Registry()


class Counters:
    """Counters of the program's own, which the job's log has beside its I/O.

        cache = iotree.Counters("cache", hits=iotree.Sum(), largest=iotree.Max("bytes"))
        cache.add("hits")
        cache.max("largest", len(block))

    Any text may follow a dash in the name, as in "cache-train" and "cache-test", which then must
    have the same counters. Any thread may update them. Nothing happens unless the job is profiled.
    """

    def __init__(self, name: str, /, **counters: Sum | Max | Min) -> None:
        c_text(name, "a name")
        for word in name.partition("-")[0], *counters:
            _check_word(word)
        for word, counter in counters.items():
            if not isinstance(counter, _Counter):
                raise TypeError(f"{word} must be an iotree.Sum, Max or Min, not {counter!r}")

        self.__setstate__((name, {**counters}))

    def add(self, counter: str, amount: float = 1) -> None:
        """Adds to a Sum."""
        self._update(counter, amount, ADD)

    def max(self, counter: str, value: float) -> None:
        """Raises a Max to the value, unless it is higher already."""
        self._update(counter, value, RAISE)

    def min(self, counter: str, value: float) -> None:
        """Lowers a Min to the value, unless it is lower already."""
        self._update(counter, value, LOWER)

    def set(self, counter: str, value: float) -> None:
        """Gives any counter the value, for this process."""
        self._update(counter, value, SET)

    def _update(self, word: str, value: float, update: int) -> None:
        if word not in self._counters:
            raise KeyError(f"{self._name!r} has no counter {word!r}")

        counter = self._counters[word]
        if update not in (SET, counter.update):
            raise TypeError(f"{word!r} is a {type(counter).__name__}, which has no such update")

        number = counter.stored(value)
        if library and self._node:
            library.iotree_update_(self._node, self._places[word], ctypes.c_uint64(number), update)

    # A worker that gets the object by pickling has a node of its own.
    def __getstate__(self) -> tuple[str, dict[str, _Counter]]:
        return self._name, self._counters

    def __setstate__(self, state: tuple[str, dict[str, _Counter]]) -> None:
        self._name, self._counters = state
        self._places = {word: place for place, word in enumerate(self._counters)}
        self._node = _registry.node(self._name, self._counters)

    def __repr__(self) -> str:
        return f"<iotree.Counters {self._name!r}: {', '.join(self._counters)}>"
