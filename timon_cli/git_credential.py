"""`timon git-credential`: git's credential helper protocol."""

import sys

from timon_cli.main import main
from timon_cli.parser import Options, Parser
from timon_cli.terminal import note, say, say_json
from timon_core import NotFound, Timon
from timon_core.foundation.json_values import to_json


def add_flags(parser: Parser) -> None:
    parser.add_argument("action", metavar="ACTION", help="Git's word. Only get does anything.")


def execute(options: Options, *, as_json: bool) -> int:
    if options["action"] != "get":  # Git may neither store a secret nor erase one.
        return 0
    asked = {}
    while line := sys.stdin.readline().rstrip("\r\n"):
        key, _, asked[key] = line.partition("=")
    if asked.get("protocol") not in ("http", "https"):
        return 0
    host = f"{asked['protocol']}://{asked.get('host', '')}"
    try:
        with Timon.from_environment() as timon:
            found = timon.broker.git_credential(host=host, username=asked.get("username"))
    except NotFound as nothing:
        note(str(nothing))
        return 0  # Git goes on to its next helper.
    if as_json:
        say_json(to_json(found))
    else:
        say(f"username={found.username}\npassword={found.password}")
    return 0


def as_named_helper() -> int:
    """For the helper "timon git-credential", git runs `git-credential-timon git-credential get`."""
    return main(["git-credential", sys.argv[-1]])
