"""Logs the effects that the interpreter's audit hook reports, whether or not anybody asked about them."""

from __future__ import annotations

import json
import os
import sys
from types import FrameType

from wilco_instrument import NotAllowed
from wilco_instrument.context import decision_in_force, is_own_work, own_work
from wilco_instrument.plan import Event, Watch
from wilco_instrument.plane import Plane
from wilco_instrument.question import question_for, select

STANDARD_LIBRARY = os.path.dirname(os.__file__)


def _stack(frame: FrameType | None) -> list[FrameType]:
    frames = []
    while frame is not None:
        frames.append(frame)
        frame = frame.f_back
    return frames


def _rule_for(rules: list[Event], arguments: tuple[object, ...], stack: list[FrameType]) -> Event | None:
    """A rule for certain packages comes before a general one."""
    packages = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame in stack}
    fitting = [
        rule
        for rule in rules
        if (rule["when"] is None or select(rule["when"], arguments, {}) is not None)
        and (not rule["within"] or packages.intersection(rule["within"]))
        and not packages.intersection(rule["outside"])
    ]
    return min(fitting, key=lambda rule: not rule["within"], default=None)


def _place(stack: list[FrameType]) -> str | None:
    """The innermost line outside the standard library."""
    for frame in stack:
        file = frame.f_code.co_filename
        is_standard = file.startswith(STANDARD_LIBRARY) and "-packages" not in file
        if not is_standard and not file.startswith(("<frozen", "<wilco_instrument")):
            return f"{file.encode('utf-8', 'replace').decode()}:{frame.f_lineno}"
    return None


class _Witness:
    def __init__(self, events: list[Event], watch: Watch, plane: Plane) -> None:
        self._log, self._chain_from, self._plane = watch["log"], watch["chain_from"], plane
        self._rules: dict[str, list[Event]] = {}
        for event in events:
            for name in event["names"]:
                self._rules.setdefault(name, []).append(event)

    def hear(self, name: str, arguments: tuple[object, ...]) -> None:
        if name not in self._rules or is_own_work():
            return
        with own_work():
            stack = _stack(sys._getframe().f_back)
            if (rule := _rule_for(self._rules[name], arguments, stack)) is None:
                return
            self._write(
                capability=rule["capability"],
                event=name,
                description=question_for(rule, arguments, {}).description,
                place=_place(stack),
                decision=decision_in_force(rule["capability"]),
                chain_end=self._chain_end(),
            )

    def _chain_end(self) -> int | None:
        if self._chain_from is None:
            return None
        try:
            self._chain_from = end = self._plane.chain_end(self._chain_from)
        except NotAllowed:
            return None
        return end

    def _write(self, **effect: object) -> None:
        # Opened each time, since a program may close descriptors. An error here stops the effect, so none goes unseen.
        log = os.open(self._log, os.O_WRONLY | os.O_APPEND)
        try:
            os.write(log, json.dumps(effect).encode() + b"\n")
        finally:
            os.close(log)


def watch(events: list[Event], where: Watch, plane: Plane) -> None:
    sys.addaudithook(_Witness(events, where, plane).hear)
