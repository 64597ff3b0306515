"""How a program ends on an exception that it did not handle."""

from __future__ import annotations

import sys
from types import TracebackType

from wilco_instrument import NotAllowed


def _linked(error: BaseException) -> list[BaseException]:
    """Libraries turn an outcome into an error of their own, which must not read as a denial either."""
    found = [error]
    for each in found:
        members = getattr(each, "exceptions", ())
        for other in (each.__cause__, each.__context__, *(members if isinstance(members, tuple) else ())):
            if isinstance(other, BaseException) and not any(other is known for known in found):
                found.append(other)
    return found


def _without_own_frames(trace: TracebackType | None) -> TracebackType | None:
    kept = []
    while trace is not None:
        if not trace.tb_frame.f_code.co_filename.startswith("<wilco_instrument"):
            kept.append(trace)
        trace = trace.tb_next
    for entry in reversed(kept):
        entry.tb_next, trace = trace, entry
    return trace


def report_unhandled(program_trace: TracebackType | None = None) -> None:
    """Has the next unhandled exception shown as the interpreter would, and an outcome end with its own code."""
    show = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.excepthook = show
        error.__traceback__ = program_trace or trace
        linked = _linked(error)
        for each in linked:
            each.__traceback__ = _without_own_frames(each.__traceback__)
        sys.last_traceback = error.__traceback__
        outcome = next((each for each in linked if isinstance(each, NotAllowed)), None)
        try:
            show(kind, error, error.__traceback__)
        finally:
            if outcome is not None and not sys.flags.inspect:
                raise SystemExit(outcome.exit_code)

    sys.excepthook = hook
