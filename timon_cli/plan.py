"""`timon plan`: from a spec to tasks, with a person's word in between."""

import contextlib
import os
import sys
from typing import Any

from timon_cli import layout
from timon_cli.current_project import project_here
from timon_cli.errors import UsageError
from timon_cli.files import read_text
from timon_cli.parser import Options, Parser
from timon_cli.plan_editing import decide
from timon_cli.progress import warnings_as_lines
from timon_cli.terminal import note, say_json
from timon_cli.views import plans as views
from timon_core import Conflict, Timon
from timon_core.foundation.json_values import to_json
from timon_core.records import Event, PlanDraft
from timon_core.rules.board.plans import LONGEST_SPEC, Outline

_OF_THE_DRAFT = ("project", "backend", "model")
_TOLD = ("task.started", "task.failed", "task.deferred", "task.reminded", "plan.sent_back")


def add_flags(parser: Parser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="The spec, as text. - is stdin.")
    parser.add_argument(
        "--from", dest="id", type=int, metavar="ID", help="Go on with the draft of this task."
    )
    parser.add_argument("--project", metavar="SLUG", help="In a project's folder, that project.")
    parser.add_argument("--backend", help="What drafts it. By default, that of the researcher.")
    parser.add_argument("--model", help="The model there.")
    ending = parser.add_mutually_exclusive_group()
    ending.add_argument("--yes", action="store_true", help="Create the tasks without asking.")
    ending.add_argument("--dry-run", action="store_true", help="Show the plan; create none of it.")


def execute(options: Options, *, as_json: bool) -> int:
    asked = {name: value for name, value in options.items() if name in _OF_THE_DRAFT}
    if ("file" in options) == ("id" in options) or (asked and "id" in options):
        raise UsageError(
            "A plan comes from a spec or from a draft.", "Give FILE, or --from ID alone."
        )
    if "file" in options:
        asked["spec"] = read_text(options["file"], LONGEST_SPEC)
    asks = not options.keys() & {"yes", "dry_run"}
    if asks and (as_json or not _take_terminal()):  # Before anything is spent.
        raise UsageError("Nobody is here to confirm the plan.", "Give --yes or --dry-run.")
    with Timon.from_environment() as timon:
        draft = _await(timon, options.get("id") or _start(timon, asked), quiet=as_json)
        outline: Outline | None = Outline(title=draft.title, parts=draft.parts)
        if not as_json:
            views.outline(draft.title, draft.parts)
        if "dry_run" in options or (asks and draft.state == "accepted"):
            outline = None
        elif asks and outline:
            outline = decide(outline)
        if outline is None:
            say_json(to_json(draft)) if as_json else views.not_created(draft)
            return 0
        made = timon.plans.create(
            title=outline.title, parts=outline.parts, project=draft.project, draft=draft.id
        )
        say_json(to_json(made)) if as_json else views.created(timon, made)
    return 0


def _take_terminal() -> bool:
    """The spec may have come through standard input."""
    if sys.stdout.isatty() and not sys.stdin.isatty():
        with contextlib.suppress(OSError), open("/dev/tty", "rb") as terminal:  # noqa: PTH123
            os.dup2(terminal.fileno(), sys.stdin.fileno())
    return sys.stdin.isatty() and sys.stdout.isatty()


def _start(timon: Timon, arguments: dict[str, Any]) -> int:
    if "project" not in arguments:
        arguments["project"] = project_here(timon, Timon.operation("plans.draft"), arguments)
    return timon.plans.draft(**arguments).id


def _await(timon: Timon, id: int, *, quiet: bool) -> PlanDraft:
    def tell(event: Event) -> None:
        if event.task_id == id and event.kind in _TOLD and not quiet:
            layout.paragraph(event.message, style="dim")

    again = f"`timon plan --from {id}`"
    if (draft := timon.plans.get(id)).state == "drafting":
        if not quiet:
            note(f"An agent reads the spec and the repository. After Ctrl-C, go on with {again}.")
            if (wait := timon.tasks.why(id)).until:
                layout.paragraph(wait.reason, style="dim")
        with warnings_as_lines():
            timon.engine.run_task(id, on_event=tell)
        draft = timon.plans.get(id)
    if not draft.parts:
        why = timon.tasks.why(id)
        raise Conflict(f"Task #{id} has no plan. {why.reason}", f"{why.hint} Then run {again}.")
    return draft
