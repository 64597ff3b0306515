"""Checks the licence of every package that is built into the binary. With --notices, prints each with its text."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
ACCEPTED = {
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
    "MIT-0",
    "MPL-2.0",
    "Unicode-3.0",
    "Unlicense",
    "WTFPL",
    "Zlib",
}
# These have a licence file, but no name for it in their manifest.
READ_FROM_THEIR_FILE = {"language-tokenizer": "WTFPL"}
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice|unlicense)", re.IGNORECASE)


class Package(NamedTuple):
    name: str
    version: str
    licence: str
    folder: Path


def cargo(*arguments: str) -> str:
    return subprocess.run(
        ["cargo", *arguments, "--locked"], cwd=ROOT, check=True, stdout=subprocess.PIPE
    ).stdout.decode()


def crates() -> Iterator[Package]:
    tree = cargo("tree", "--package=wilco", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    for crate in json.loads(cargo("metadata", "--format-version=1"))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            licence = crate["license"] or READ_FROM_THEIR_FILE.get(crate["name"], "none")
            yield Package(crate["name"], crate["version"], licence, Path(crate["manifest_path"]).parent)


def console_packages() -> Iterator[Package]:
    for path, package in json.loads((ROOT / "web/package-lock.json").read_text())["packages"].items():
        if path and not package.get("dev") and not package.get("devOptional"):
            name = path.split("node_modules/")[-1]
            yield Package(name, package["version"], package.get("license", "none"), ROOT / "web" / path)


def chosen(expression: str) -> str | None:
    """The terms under which an SPDX expression is taken, or None if it leaves no accepted choice."""
    expression = re.sub(r"\(([^()]*)\)", lambda inner: chosen(inner[1]) or "none", expression)
    choices = [choice.strip().split(" AND ") for choice in re.split(r" OR |/", expression)]
    accepted = [" AND ".join(sorted(set(terms))) for terms in choices if ACCEPTED.issuperset(terms)]
    return min(accepted, default=None, key=lambda terms: (terms != "MIT", terms))


def notice(package: Package) -> str:
    """With the texts of the C libraries that a crate carries, too."""
    files = sorted(file for file in package.folder.rglob("*") if LICENCE_FILE.match(file.name) and file.is_file())
    near = [file for file in files if len(file.relative_to(package.folder).parts) <= 4]
    texts = "".join(f"\n--- {file.relative_to(package.folder)}\n{file.read_text(errors='replace')}" for file in near)
    return f"===== {package.name} {package.version}: {package.licence}\n{texts}"


def main() -> int:
    packages = sorted([*crates(), *console_packages()])
    refused = [package for package in packages if chosen(package.licence) is None]
    for package in refused:
        print(f"{package.name} is under {package.licence}. Read it, then replace it or accept it.", file=sys.stderr)
    if "--notices" in sys.argv:
        print("\n".join(map(notice, packages)))
    else:
        counts = Counter(chosen(package.licence) for package in packages)
        print(", ".join(f"{count} {licence}" for licence, count in counts.most_common()))
    return 1 if refused else 0


if __name__ == "__main__":
    sys.exit(main())
