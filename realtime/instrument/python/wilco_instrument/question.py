"""Turns the arguments of a call or an audit event into a question that is the same in every run."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from wilco_instrument import wording
from wilco_instrument.plan import Rule


class Question(NamedTuple):
    capability: str
    digest: str
    description: str


def select(source: str, positional: Sequence[object], named: Mapping[str, object]) -> object:
    """Follows a source such as `0`, `cwd`, `1.url.host` or `2..`. What is not there is None."""
    if source.endswith(".."):
        return list(positional[int(source[:-2]) :]) or None
    first, *steps = source.split(".")
    value = _step(positional, first) if first.isdigit() else named.get(first)
    for step in steps:
        value = _step(value, step)
    return value


def _step(value: object, step: str) -> object:
    if step.isdigit():
        return value[int(step)] if isinstance(value, (list, tuple)) and int(step) < len(value) else None
    return value.get(step) if isinstance(value, dict) else getattr(value, step, None)


def keep_commands_readable(rule: Rule, positional: list[object], named: dict[str, object]) -> None:
    """A command given as an iterator can be read only once, so the call gets a list in its place."""
    commands = (argument for argument in rule["arguments"].values() if argument["form"] == "command")
    for source in (source for command in commands for source in command["sources"]):
        value = select(source, positional, named)
        if isinstance(value, Iterator) and source.isdigit():
            positional[int(source)] = list(value)
        elif isinstance(value, Iterator) and source in named:
            named[source] = list(value)


def _plain(value: object, depth: int = 0) -> object:
    """As JSON, with nothing that depends on an address in memory or on the hash seed."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsdecode(value)
    if depth < 16 and isinstance(value, Mapping):
        return {str(_plain(key, depth + 1)): _plain(item, depth + 1) for key, item in value.items()}
    if depth < 16 and isinstance(value, (Sequence, Set)):
        items = [_plain(item, depth + 1) for item in value]
        return sorted(items, key=repr) if isinstance(value, Set) else items
    return re.sub(r" at 0x[0-9a-f]+", "", str(value))


def _read(form: str, value: object) -> tuple[object, str]:
    """What the digest covers, and what the person is shown."""
    if form == "command" and isinstance(value, Collection) and not isinstance(value, (str, bytes)):
        words = [str(_plain(word)) for word in value]
        return words, wording.without_secrets(shlex.join(words))
    plain = _plain(value)
    text = plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False, sort_keys=True)
    if form == "url":
        url = wording.without_user(text)
        return url, wording.without_query(url)
    if form == "dsn":
        place = ", ".join(wording.place_of_dsn(str(dsn)) for dsn in (plain if isinstance(plain, list) else [text]))
        return place, place
    if form == "path":
        if re.match(r":memory:|\w+:", text):
            return text, wording.without_query(wording.without_user(text))
        try:
            path = os.path.abspath(text)
        except FileNotFoundError:
            path = f"{text} (from a folder that is gone)"
        return path, path
    return plain, wording.without_secrets(text)


def question_for(rule: Rule, positional: Sequence[object], named: Mapping[str, object]) -> Question:
    covered, shown = {}, {}
    for name, argument in rule["arguments"].items():
        for value in [*(select(source, positional, named) for source in argument["sources"]), argument["default"]]:
            if value is not None and not (isinstance(value, (str, bytes)) and not value):
                covered[name], shown[name] = _read(argument["form"], value)
                break
    canonical = json.dumps(covered, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    digest = hashlib.sha256(canonical.encode("utf-8", "surrogatepass")).hexdigest()
    return Question(rule["capability"], f"sha256:{digest}", wording.fill(rule["says"], shown))
