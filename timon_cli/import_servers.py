"""`timon mcp-server import`: a file by its path, with the variables that it names."""

import os

from timon_cli.files import read_text
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say_json
from timon_cli.views.definitions import definitions
from timon_core import Timon
from timon_core.foundation.json_values import to_json
from timon_core.rules.team.claude_files.servers import variables_in

FILE = ".mcp.json"


def add_flags(parser: Parser) -> None:
    parser.add_argument("path", metavar="FILE", nargs="?", help=f"Default: {FILE}. - is stdin.")
    parser.add_argument("--dry-run", action="store_true", help="Show the result; change nothing.")


def execute(options: Options, *, as_json: bool) -> int:
    arguments = arguments_for(options.get("path") or FILE) | {"dry_run": "dry_run" in options}
    with Timon.from_environment() as timon:
        result = timon.call("mcp_servers.import_file", arguments)
        if as_json:
            say_json(to_json(result))
        else:
            definitions(timon, result)
    return 0


def arguments_for(path: str) -> dict[str, object]:
    content = read_text(path, 1_000_000)
    named = variables_in(content) & os.environ.keys()
    return {"content": content, "variables": {name: os.environ[name] for name in named}}
