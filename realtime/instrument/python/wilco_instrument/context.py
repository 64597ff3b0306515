"""What the running thread or task is in the middle of."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Each maps a capability to the decision that allowed a call which is still running.
_permits: ContextVar[tuple[dict[str, str], ...]] = ContextVar("wilco_permits", default=())
_own_work: ContextVar[bool] = ContextVar("wilco_own_work", default=False)


def decision_in_force(capability: str) -> str | None:
    return next(filter(None, (permit.get(capability) for permit in _permits.get())), None)


@contextmanager
def permitted(capability: str, decision: str) -> Iterator[None]:
    permit = {capability: decision}
    outer = _permits.get()
    _permits.set((*filter(None, outer), permit))
    try:
        yield
    finally:
        # A task started meanwhile has a copy of this context, and must not stay permitted.
        permit.clear()


def is_own_work() -> bool:
    return _own_work.get()


@contextmanager
def own_work() -> Iterator[None]:
    """Asking and logging are not the program's effects, whatever a pack names."""
    token = _own_work.set(True)
    try:
        yield
    finally:
        _own_work.reset(token)
