"""`timon workflow import`: a workflow's draft from a file."""

from pathlib import Path

from timon_cli.current_project import project_here
from timon_cli.files import open_input
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say_json
from timon_cli.views import workflows
from timon_core import InvalidInput, Timon
from timon_core.foundation.json_values import to_json
from timon_core.rules.automation.workflows import files
from timon_core.rules.errors import show


def add_flags(parser: Parser) -> None:
    parser.add_argument(
        "path",
        metavar="FILE",
        help="YAML or JSON with nodes and edges, or the JSON of a workflow. - is stdin.",
    )
    parser.add_argument("--slug", help="Its name. By default, the one in the file, or the file's.")
    parser.add_argument(
        "--project",
        metavar="SLUG",
        help="The project of its agents and tasks. In a project's folder, that project.",
    )
    parser.add_argument(
        "--replace", action="store_true", help="Overwrite the draft that has this name."
    )


def execute(options: Options, *, as_json: bool) -> int:
    flags = dict(options)
    path = flags.pop("path")
    try:
        with open_input(path) as stream:
            arguments = files.read_file(path, stream.read(files.LARGEST + 1)) | flags
    except OSError as error:
        cure = "Give the path of a file, or - for standard input."
        raise InvalidInput(f"{show(path)} cannot be read: {error.strerror}.", cure) from None
    if not arguments.get("slug") and path != "-":
        arguments["slug"] = Path(path).name.partition(".")[0]
    operation = Timon.operation("workflows.create")
    with Timon.from_environment() as timon:
        if "project" not in arguments and not _exists(timon, arguments):
            arguments["project"] = project_here(timon, operation, arguments)
        result = timon.call(operation.name, arguments)
        if as_json:
            say_json(to_json(result))
        else:
            workflows.details(timon, result)
    return 0


def _exists(timon: Timon, arguments: Options) -> bool:
    """One that is replaced keeps its project, whatever the current folder is."""
    slug = str(arguments.get("slug")).casefold()
    return any(each.slug.casefold() == slug for each in timon.workflows.list(limit=1000).items)
