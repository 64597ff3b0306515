"""Runs a script, a module or a command the way the interpreter's own command line does."""

from __future__ import annotations

import marshal
import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader, SourcelessFileLoader

PYC_HEADER_BYTES = 16


def _is_importable_path(path: str) -> bool:
    for hook in sys.path_hooks:
        try:
            hook(path)
        except ImportError:
            continue
        return True
    return False


def _unload_shadowed(modules: set[str]) -> None:
    """A file beside the program takes the place of a standard module, even one that was loaded here first."""
    tops = {name.partition(".")[0] for name in modules} - {"wilco_instrument", *sys.builtin_module_names}
    shadowed = {top for top in tops if (spec := PathFinder.find_spec(top, sys.path[:1])) and spec.loader}
    for name in modules:
        if name.partition(".")[0] in shadowed:
            del sys.modules[name]


def _run_module(name: str, *, set_argv: bool) -> None:
    # The function that the interpreter itself calls. The public ones use a temporary `__main__`.
    __import__("runpy")._run_module_as_main(name, set_argv)


def _run_command(source: str) -> None:
    if sys.version_info >= (3, 14):
        source = __import__("textwrap").dedent(source)
    code = compile(source, "<string>", "exec", dont_inherit=True)
    # Since 3.13, this is how a traceback can show the command's lines.
    if register := getattr(sys.modules.get("linecache"), "_register_code", None):
        register(code, source, "<string>")
    exec(code, vars(sys.modules["__main__"]))


def _run_file(path: str) -> None:
    try:
        with open(path, "rb") as file:
            content = file.read()
    except OSError as error:
        interpreter = getattr(sys, "orig_argv", [sys.executable])[0]
        print(f"{interpreter}: can't open file {path!r}: [Errno {error.errno}] {error.strerror}", file=sys.stderr)
        raise SystemExit(2) from None
    is_compiled = path.endswith(".pyc")
    main = vars(sys.modules["__main__"])
    loader = SourcelessFileLoader if is_compiled else SourceFileLoader
    main.update(__file__=path, __cached__=None, __loader__=loader("__main__", path))
    exec(
        marshal.loads(content[PYC_HEADER_BYTES:]) if is_compiled else compile(content, path, "exec", dont_inherit=True),
        main,
    )


def run(entry: str, typed_flags: list[str], has_own_folder: bool, loaded_here: set[str]) -> None:
    """`entry` is `-m`, `-c` or `script`. The target and its arguments follow Wilco's own `-c` in `sys.argv`."""
    target, *arguments = sys.argv[1:]
    is_script = entry == "script"
    sys.argv[:] = [target if is_script else entry, *arguments]
    if original := getattr(sys, "orig_argv", None):
        original[1:] = [*typed_flags[:-1], typed_flags[-1] + target, *arguments]

    path = os.path.join(os.getcwd(), target) if is_script and not os.path.isabs(target) else target
    is_package = is_script and _is_importable_path(path)
    if is_package:
        sys.path.insert(0, path)
    elif has_own_folder and is_script:
        sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    elif has_own_folder:
        sys.path.insert(0, os.getcwd() if entry == "-m" else "")
    if is_package or has_own_folder:
        _unload_shadowed(loaded_here)

    if is_package:
        _run_module("__main__", set_argv=False)
    elif is_script:
        _run_file(path)
    elif entry == "-m":
        _run_module(target, set_argv=True)
    else:
        _run_command(target)
