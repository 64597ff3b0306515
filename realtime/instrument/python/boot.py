"""The first code that runs in a governed interpreter. It builds `wilco_instrument` from the sources in the plan.

The named interpreter gets this text and the plan in its environment. A followed child finds it as `sitecustomize`.
"""

import os
import sys

MISUSE = 64


def load(plan_json: bytes) -> "dict[str, object]":
    import json

    plan: dict[str, object] = json.loads(plan_json)
    sources = plan.pop("sources")
    assert isinstance(sources, list)
    for name, source in sources:
        module = sys.modules[name] = type(sys)(name)
        exec(compile(source, f"<{name}>", "exec"), vars(module))
    return plan


def start_program() -> None:
    # `-c` put the working folder first, where a file could stand in for a module that is needed here.
    has_own_folder = not (sys.flags.isolated or getattr(sys.flags, "safe_path", False))
    if has_own_folder:
        del sys.path[0]
    loaded_before = set(sys.modules)
    plan = load(os.environb.pop(b"WILCO_INSTRUMENT_PLAN"))
    sys.modules["wilco_instrument.start"].start_program(plan, has_own_folder, set(sys.modules) - loaded_before)


def start_child() -> None:
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    try:
        with open(os.path.join(folder, "plan.json"), "rb") as file:
            plan = load(file.read())
        sys.modules["wilco_instrument.start"].start_child(plan)
    except Exception as error:
        # `site` would print the error and let the child run ungoverned.
        print(f"wilco: this child cannot be governed: {error}", file=sys.stderr, flush=True)
        os._exit(MISUSE)

    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
        sys.modules["sitecustomize"] = this


if __name__ == "sitecustomize":
    start_child()
else:
    start_program()
