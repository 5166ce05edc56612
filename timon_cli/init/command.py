"""`timon init`: guess, confirm, register, verify, and say what comes next."""

import shlex
import sys
from pathlib import Path

from timon_cli import layout
from timon_cli.errors import UsageError
from timon_cli.init import imports, questions, registering, verifying
from timon_cli.local import require_own_machine
from timon_cli.parser import Options, Parser
from timon_cli.terminal import Styled, say, say_json
from timon_core import Timon
from timon_core.foundation.json_values import to_json
from timon_core.records import Project, Verification


def add_flags(parser: Parser) -> None:
    parser.add_argument(
        "--yes",
        "-y",
        action="store_true",
        help="Take the guesses without asking. It never turns confinement off, starts pushing, "
        "copies a secret or imports anything.",
    )
    parser.add_argument(
        "--no-verify", action="store_true", help="Do not try the set-up, the check and a commit."
    )


def execute(options: Options, *, as_json: bool) -> int:
    require_own_machine("init")
    asks = not options.get("yes")
    with Timon.from_environment() as timon:
        found = timon.projects.guess(cwd=str(Path.cwd()))
        if asks and (as_json or not (sys.stdin.isatty() and sys.stdout.isatty())):
            raise UsageError(
                f"`timon init` cannot ask {'with --json' if as_json else 'without a terminal'}.",
                "Add --yes to take its guesses, or see them with `timon project guess --cwd .`.",
            )
        if not as_json:
            questions.show(found)
        if asks:
            if (project := questions.confirm_and_register(timon, found)) is None:
                say("Nothing was registered." if found.project is None else "Nothing has changed.")
                return 1
        else:
            project = registering.register(timon, found, {})
        if not as_json:
            say()
            done = ("", " was registered already") if found.project else ("Registered ", "")
            say(done[0], Styled(project.slug, "bold"), f"{done[1]} at {project.cwd}.")
        left = imports.offer(timon, project, asks=asks, quiet=as_json)
        verified = None
        if not options.get("no_verify"):
            verified = verifying.verify(timon, project.slug, quiet=as_json)
    steps = _next_steps(project, verified)
    if as_json:
        say_json(
            {
                "project": to_json(project),
                "created": found.project is None,
                "guesses": [to_json(each) for each in found.guesses],
                "not_imported": left,
                "verification": verified and to_json(verified),
                "next": [*steps.values()],
            }
        )
    else:
        layout.suggest(steps)
    return 0 if verified is None or verified.ok else 1


def _next_steps(project: Project, verified: Verification | None) -> dict[str, str]:
    slug = project.slug
    if verified and not verified.ok:
        failed = next(step.name for step in verified.steps if not step.ok)
        mend = {f"Change the {failed}": f"timon project update {slug} --{failed} 'COMMAND'"}
        again = {"Try again": f"timon project verify {slug}"}
        return mend | again if failed in ("setup", "check") else again
    # A linked worktree lies outside the project's folder.
    named = "" if Path.cwd().is_relative_to(str(project.cwd)) else f" --project {shlex.quote(slug)}"
    return ({} if verified else {"Try the check": f"timon project verify {slug}"}) | {
        "Add a task": f"timon task create 'TITLE'{named}",
        "Start the work": "timon run",
    }
