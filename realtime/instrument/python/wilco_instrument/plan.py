"""The shape of what `wilco` hands over. It has checked every member."""

from __future__ import annotations

from typing import TypedDict


class Argument(TypedDict):
    sources: list[str]
    default: str | None
    form: str


class Rule(TypedDict):
    capability: str
    says: str
    arguments: dict[str, Argument]


class Call(Rule):
    targets: list[str]
    awaited: bool


class Event(Rule):
    names: list[str]
    when: str | None
    within: list[str]
    outside: list[str]


class Watch(TypedDict):
    log: str
    chain_from: int | None


class Plan(TypedDict):
    socket: str
    scope: str
    correlation: str
    wait: bool
    calls: list[Call]
    events: list[Event]
    watch: Watch | None
    children_folder: str | None
    entry: str
    typed_flags: list[str]
