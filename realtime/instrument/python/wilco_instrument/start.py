"""Joins the parts, for the named program or for a child of it."""

from __future__ import annotations

import os

from wilco_instrument.calls import govern
from wilco_instrument.ending import report_unhandled
from wilco_instrument.plan import Plan
from wilco_instrument.plane import Plane
from wilco_instrument.program import run
from wilco_instrument.witness import watch


def _install(plan: Plan) -> None:
    plane = Plane(plan)
    govern(plan["calls"], plane)
    if plan["watch"] is not None:
        watch(plan["events"], plan["watch"], plane)


def start_child(plan: Plan) -> None:
    _install(plan)
    report_unhandled()


def start_program(plan: Plan, has_own_folder: bool, loaded_here: set[str]) -> None:
    if (folder := plan["children_folder"]) is not None:
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
    try:
        _install(plan)
        run(plan["entry"], plan["typed_flags"], has_own_folder, loaded_here)
    except SystemExit:
        raise
    except BaseException as error:
        # Only now, so that it is in front of any hook that the program has set.
        report_unhandled(error.__traceback__)
        raise
