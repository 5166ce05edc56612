"""`timon agent import`: files or a folder by their paths, where the operation takes bytes."""

from pathlib import Path

from timon_cli.current_project import project_here
from timon_cli.errors import UsageError
from timon_cli.files import read_limited
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say_json
from timon_cli.views.definitions import definitions
from timon_core import InvalidInput, Timon
from timon_core.foundation.json_values import to_json
from timon_core.rules.board.attachments import NewFile
from timon_core.rules.errors import show
from timon_core.rules.team.claude_files.agents import LARGEST
from timon_core.rules.team.claude_files.results import MOST_AGENTS

FOLDER = ".claude/agents"


def add_flags(parser: Parser) -> None:
    parser.add_argument("path", metavar="FILE_OR_DIR", nargs="?", help=f"Default: {FOLDER}.")
    parser.add_argument(
        "--project",
        metavar="SLUG",
        help="The project that gets the agents. In a project's folder, that project.",
    )
    parser.add_argument("--dry-run", action="store_true", help="Show the result; change nothing.")


def execute(options: Options, *, as_json: bool) -> int:
    arguments = arguments_for(options.get("path") or FOLDER) | {"dry_run": "dry_run" in options}
    operation = Timon.operation("agents.import_files")
    with Timon.from_environment() as timon:
        if not (project := options.get("project") or project_here(timon, operation, {})):
            raise UsageError(
                "`timon agent import` names no project, and this folder is in none.",
                "Give --project, or run `timon init` first.",
            )
        result = timon.call(operation.name, arguments | {"project": project})
        if as_json:
            say_json(to_json(result))
        else:
            definitions(timon, result)
    return 0


def arguments_for(path: str) -> dict[str, object]:
    given = Path(path)
    paths = sorted(filter(Path.is_file, given.rglob("*.md"))) if given.is_dir() else [given]
    if not 0 < len(paths) <= MOST_AGENTS:
        raise InvalidInput(
            f"{show(path)} holds {len(paths):,} Markdown files.",
            f"Give an agent's file, or a folder of up to {MOST_AGENTS}.",
        )
    files = [NewFile(name=each.name, content=read_limited(str(each), LARGEST)) for each in paths]
    return {"files": files}
