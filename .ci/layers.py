"""Checks the layers of `daemon` and `brain`, as docs/architecture.md describes them."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TEST_FILES = {"tests.rs", "testing.rs", "simulation.rs"}
TEST_MODULE = re.compile(r"^#\[cfg\(test\)\]\nmod tests \{.*", re.MULTILINE | re.DOTALL)
COMMENT_OR_TEXT = re.compile(r"""//.*|'"'|r#"(?s:.*?)"#|"(?:[^"\\]|\\[\s\S])*\"""")
MODULE = re.compile(r"^(?:pub )?mod (\w+);", re.MULTILINE)
SQL = re.compile(r'"\s*(SELECT|INSERT|UPDATE|DELETE) ')


def sources(folder: Path) -> Iterator[tuple[Path, str]]:
    """Each file's path within `folder`, and its text without the tests."""
    for file in sorted(folder.rglob("*.rs")):
        if file.name not in TEST_FILES and "tests" not in file.relative_to(folder).parts:
            yield file.relative_to(folder), TEST_MODULE.sub("", file.read_text())


def first_names(code: str) -> Iterator[str]:
    """The first name of each path that `code` starts with: `a` of `a::b`, and `a` and `c` of `{a::b, c}`."""
    depth, is_first = 0, True
    for token in re.finditer(r"\w+|[{},]", code):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if is_first and token[0] not in "{},":
            yield token[0]
        if depth == 0:
            return
        is_first = depth == 1 and token[0] in "{,"


def imports(folder: Path) -> dict[str, dict[str, Path]]:
    """For each module of the crate's root, the others that it names, each with a file that does so."""
    root = (folder / "lib.rs").read_text()
    owners = {name: name for name in MODULE.findall(root)}
    for statement in re.findall(r"use crate::([^;]*);", root):
        for module, names in re.findall(r"(\w+)::(?:\w+::)*(\{[^{}]*\}|\w+)", statement):
            owners |= dict.fromkeys(re.findall(r"\w+", names), module)
    found: dict[str, dict[str, Path]] = {}
    for path, text in sources(folder):
        module, code = path.parts[0].removesuffix(".rs"), COMMENT_OR_TEXT.sub("", text)
        up_to_the_root = "super::" * (len(path.parts) - (path.name == "mod.rs"))
        for start in re.finditer(rf"\b(crate::|{up_to_the_root})", code):
            named = {owners.get(name, module) for name in first_names(code[start.end() :])}
            found.setdefault(module, {}).update(dict.fromkeys(named - {module}, path))
    return found


def cycles(crate: str) -> Iterator[str]:
    try:
        TopologicalSorter(imports(ROOT / crate / "src")).prepare()
    except CycleError as cycle:
        yield f"These modules of {crate} import each other: {' <- '.join(cycle.args[1])}. Move what they share down."


def daemon_faults() -> Iterator[str]:
    folder = ROOT / "daemon/src"
    groups = (folder / "lib.rs").read_text().split("\n\n")
    layers = {name: layer for layer, group in enumerate(groups) for name in MODULE.findall(group)}
    for module, named in imports(folder).items():
        for other, path in named.items():
            if module in layers and layers[other] > layers[module]:
                yield f"daemon/src/{path} imports `{other}`, which is in a later layer of daemon/src/lib.rs."
    for path, text in sources(folder):
        if path.parts[0] != "app" and re.search(r"^impl Daemon\b", text, re.MULTILINE):
            yield f"daemon/src/{path} has `impl Daemon`, which belongs in app/."
        if len(path.parts) > 1 and path.parts[0] != "store" and path.name != "table.rs" and SQL.search(text):
            yield f"daemon/src/{path} has SQL, which belongs in its subject's table.rs."


if __name__ == "__main__":
    sys.exit("\n".join([*cycles("daemon"), *cycles("brain"), *daemon_faults()]) or 0)
