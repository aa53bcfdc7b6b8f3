"""Runs a function's code within a phase, and no other code.

A generator or a coroutine gives its thread away at each `yield` or `await`. So the phase ends
there, and begins again when the function goes on.
"""
from __future__ import annotations

import functools
import inspect
import types
from typing import Any, Callable, ContextManager, Generator, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Steps = Generator[Any, Any, Any]


def _step_by_step(phase: ContextManager[object], steps: Steps) -> Steps:
    """Does what `yield from steps` does, with each step in the phase."""
    resume: Callable[[Any], Any] = steps.send
    passed: Any = None

    while True:
        try:
            with phase:
                # Keeping the item here would keep a whole batch alive while the next is made.
                item = [resume(passed)]
        except StopIteration as end:
            return end.value

        try:
            resume, passed = steps.send, (yield item.pop())
        except GeneratorExit:
            with phase:
                steps.close()
            raise
        except BaseException as error:
            resume, passed = steps.throw, error


@types.coroutine
def _await_step_by_step(phase: ContextManager[object], steps: Steps) -> Steps:
    return (yield from _step_by_step(phase, steps))


def within(phase: ContextManager[object], function: Function) -> Function:
    if isinstance(function, (staticmethod, classmethod)):
        return cast(Function, type(function)(within(phase, function.__func__)))
    if inspect.isasyncgenfunction(function):
        raise TypeError(f"{phase!r} can't decorate an async generator: use `with` between its "
                        "awaits and yields")
    if inspect.isclass(function) or not callable(function):
        raise TypeError(f"{phase!r} decorates functions, not {function!r}")

    def call(*arguments: Any, **keywords: Any) -> Any:
        with phase:
            return function(*arguments, **keywords)

    def generate(*arguments: Any, **keywords: Any) -> Steps:
        return (yield from _step_by_step(phase, function(*arguments, **keywords)))

    async def wait(*arguments: Any, **keywords: Any) -> Any:
        return await _await_step_by_step(phase, function(*arguments, **keywords))

    wrapper: Callable[..., Any] = call
    if inspect.isgeneratorfunction(function):
        wrapper = generate
    elif inspect.iscoroutinefunction(function):
        wrapper = wait
    return cast(Function, functools.wraps(function)(wrapper))
