"""Puts a question in front of each call that a pack names."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from wilco_instrument import PackDoesNotFit
from wilco_instrument.context import decision_in_force, is_own_work, own_work, permitted
from wilco_instrument.imports import when_imported
from wilco_instrument.plan import Call
from wilco_instrument.plane import Plane
from wilco_instrument.question import Question, keep_commands_readable, question_for

Function = Callable[..., Any]
CO_COROUTINE = 0x80


class _Builtin:
    """Like the built-in function that it replaces, it does not become a method when a class holds it."""

    __qualname__: str

    def __init__(self, function: Function) -> None:
        self._function = function
        functools.update_wrapper(self, function)

    def __call__(self, /, *positional: object, **named: object) -> Any:
        return self._function(*positional, **named)

    def __reduce__(self) -> str:
        return self.__qualname__


def _governed(original: Function, call: Call, plane: Plane) -> Function:
    capability = call["capability"]

    def question(positional: list[object], named: dict[str, object]) -> Question | None:
        if is_own_work() or decision_in_force(capability):
            return None
        keep_commands_readable(call, positional, named)
        with own_work():
            return question_for(call, positional, named)

    def blocking(*given: object, **named: object) -> Any:
        positional = list(given)
        if (asked := question(positional, named)) is None:
            return original(*given, **named)
        with permitted(capability, plane.ask(asked)):
            return original(*positional, **named)

    async def awaited(*given: object, **named: object) -> Any:
        positional = list(given)
        if (asked := question(positional, named)) is None:
            return await original(*given, **named)
        with permitted(capability, await plane.ask_without_blocking(asked)):
            return await original(*positional, **named)

    is_coroutine = getattr(getattr(original, "__code__", None), "co_flags", 0) & CO_COROUTINE
    chosen: Function = awaited if call["awaited"] or is_coroutine else blocking
    return functools.wraps(original)(chosen)


def _replace(module: ModuleType, path: str, call: Call, plane: Plane) -> None:
    *parents, name = path.split(".")
    owner = functools.reduce(getattr, parents, module)
    original = getattr(owner, name)
    if isinstance(original, type):
        raise TypeError(f"it is a class; name {path}.__init__")
    if not callable(original):
        raise TypeError("it is not a function")
    replacement: object
    if isinstance(owner, type):
        declared = next((vars(base)[name] for base in owner.__mro__ if name in vars(base)), original)
        if isinstance(declared, (classmethod, staticmethod)):
            replacement = type(declared)(_governed(declared.__func__, call, plane))
        else:
            replacement = _governed(original, call, plane)
    else:
        function = _governed(original, call, plane)
        # Where pickle will look for it, as in `pool.map(os.system, commands)`.
        function.__module__, function.__qualname__ = module.__name__, path
        replacement = function if isinstance(original, FunctionType) else _Builtin(function)
    setattr(owner, name, replacement)


def govern(calls: list[Call], plane: Plane) -> None:
    by_module: dict[str, list[tuple[str, Call]]] = {}
    for call in calls:
        for target in call["targets"]:
            module_name, _, path = target.partition(":")
            by_module.setdefault(module_name, []).append((path, call))

    def replace_all(name: str, module: ModuleType) -> None:
        for path, call in by_module[name]:
            try:
                _replace(module, path, call, plane)
            except (AttributeError, TypeError) as error:
                raise PackDoesNotFit(
                    f"cannot ask before {name}:{path}: {error}. Correct the pack, or leave it out"
                ) from None

    when_imported(by_module, replace_all)
