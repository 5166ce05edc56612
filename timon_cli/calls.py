"""Calling an operation, and printing its result."""

import time
from collections.abc import Iterator
from typing import Any

from timon_cli.current_project import lists_projects, project_here, project_parameter
from timon_cli.errors import UsageError
from timon_cli.flags import arguments_from, can_be_followed
from timon_cli.parser import Options
from timon_cli.terminal import note, say_json
from timon_core import Timon
from timon_core.foundation.json_values import to_json
from timon_core.foundation.operation import Operation

_FOLLOW_EVERY = 0.25  # Seconds.


def execute(name: str, operation: Operation, options: Options, *, as_json: bool) -> int:
    arguments = arguments_from(options, operation)
    # A person reads one line for each chain. A script, or a search, wants every task.
    if "fold" in operation.parameters and not as_json and "search" not in arguments:
        arguments.setdefault("fold", True)
    with Timon.from_environment() as timon:
        assumed = None
        parameter = project_parameter(operation)
        if parameter and parameter.name not in arguments and "anywhere" not in options:
            if assumed := project_here(timon, operation, arguments):
                arguments[parameter.name] = assumed
            elif parameter.required:
                raise UsageError(
                    f"`timon {name}` names no project, and this folder is in none.",
                    "Give one of those that `timon project list` shows.",
                )

        if operation.name == "missions.wait" and not as_json:
            _warn_of_no_engine(timon, arguments["id"])
        # A person reads a log to its end. A script, or a limit, asks for one page.
        whole = can_be_followed(operation) and not (as_json or "limit" in options)
        for result in _pages(timon, operation, arguments, whole=whole, follow="follow" in options):
            if as_json:
                say_json(to_json(result))
            else:
                from timon_cli.views import show

                show(timon, operation, result)

    if not as_json:
        if assumed and "project" in arguments and lists_projects(operation):
            note(f"This is the project {assumed} only. For all, add --all-projects.")
        if cursor := getattr(result, "next_cursor", None):
            note(f"For what follows, add --cursor {cursor}.")
    return 0 if getattr(result, "ok", True) else 1


def _warn_of_no_engine(timon: Timon, mission_id: int) -> None:
    if not (timon.missions.get(mission_id).outcome or timon.queue.status().engine_running):
        note("No engine is running. The answer comes once `timon run` or `timon serve` runs.")


def _pages(
    timon: Timon, operation: Operation, arguments: dict[str, Any], *, whole: bool, follow: bool
) -> Iterator[Any]:
    page = timon.call(operation.name, arguments)
    yield page
    while cursor := page.follow_cursor if follow else whole and page.next_cursor:
        if page.next_cursor is None:
            time.sleep(_FOLLOW_EVERY)
        page = timon.call(operation.name, {**arguments, "cursor": cursor})
        if page.items or page.follow_cursor is None:
            yield page
