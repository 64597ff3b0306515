"""Acts on a module as soon as it is imported, so that nothing is imported for a pack's sake."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Action = Callable[[str, ModuleType], None]


class _Loader:
    """Stands in for the real loader until the module runs."""

    def __init__(self, spec: ModuleSpec, action: Action) -> None:
        self._spec, self._action = spec, action
        self._real: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._real
        self._real.exec_module(module)
        self._action(self._spec.name, sys.modules.get(self._spec.name, module))


class _Finder:
    def __init__(self, names: Collection[str], action: Action) -> None:
        self._names, self._action = names, action
        # Another hook of this sort may ask every finder too. The import lock guards this.
        self._finding: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self._names or name in self._finding:
            return None
        self._finding.add(name)
        try:
            specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec: Any = next(filter(None, specs), None)
        finally:
            self._finding.discard(name)
        if spec is not None and spec.loader is not None:
            spec.loader = _Loader(spec, self._action)
        return spec if isinstance(spec, ModuleSpec) else None


def when_imported(names: Collection[str], action: Action) -> None:
    sys.meta_path.insert(0, _Finder(names, action))
    for name in names:
        if name in sys.modules:
            action(name, sys.modules[name])
