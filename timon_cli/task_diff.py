"""`timon task diff`: a chain's work, as its reviewer reads it."""

from contextlib import suppress
from typing import Any

from timon_cli import layout
from timon_cli.flags import add_flags as add_operations_flags
from timon_cli.flags import arguments_from
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say, say_json
from timon_cli.views import diffs, reviews
from timon_core import Forbidden, NotFound, Timon
from timon_core.foundation.json_values import to_json
from timon_core.records import Review

_DIFF = Timon.operation("worktrees.diff")


def add_flags(parser: Parser) -> None:
    add_operations_flags(parser, _DIFF)
    doc = "Show the old code on the left and the new on the right."
    parser.add_argument("--side-by-side", action="store_true", help=doc)


def execute(options: Options, *, as_json: bool) -> int:
    arguments, split = arguments_from(options, _DIFF), "side_by_side" in options
    with Timon.from_environment() as timon:
        if as_json:
            say_json(to_json(timon.worktrees.diff(**arguments)))
            return 0
        review = timon.reviews.get(arguments["id"])
        attempts = review.task.attempts
        if attempts and all(each.state != "picked" for each in attempts):
            _show_attempts(timon, review, arguments, split=split)
        else:
            _show(timon, review, arguments, split=split)
    say()
    layout.paragraph(f"{review.why.reason} {review.why.hint}")
    return 0


def _show_attempts(timon: Timon, review: Review, arguments: dict[str, Any], *, split: bool) -> None:
    reviews.beside(review)
    for each in review.task.attempts:
        layout.heading(f"═══ Attempt {each.number}: {each.state} ═══")
        if each.findings:
            layout.paragraph(each.findings.strip(), lead="  ")
        if each.task_id:
            try:
                own = timon.reviews.get(each.task_id)
                _show(timon, own, arguments | {"id": each.task_id}, split=split, brief=False)
            except NotFound as nothing:  # It has not begun, or leaves that file alone.
                layout.paragraph(nothing.message, style="dim")


def _show(
    timon: Timon, review: Review, arguments: dict[str, Any], *, split: bool, brief: bool = True
) -> None:
    diff = timon.worktrees.diff(**arguments)
    alone = bool(arguments.get("file"))
    if not alone:
        reviews.beside(review, brief=brief)
        diffs.file_list(diff, since_asked=bool(arguments.get("since_last_look")))
    diffs.files(diff, review, split=split, alone=alone)
    if diff.files and not (alone or diff.unlisted):
        with suppress(Forbidden):  # Only people's looks are kept.
            timon.reviews.seen(diff.task_id, commit=diff.after)
