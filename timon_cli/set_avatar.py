"""`timon agent set-avatar`: a picture by its path here, where the operation takes its bytes."""

import base64

from timon_cli.files import read_limited
from timon_cli.flags import arguments_from
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say, say_json
from timon_core import InvalidInput, Timon
from timon_core.foundation.json_values import to_json
from timon_core.rules.errors import show
from timon_core.rules.team import identity


def add_flags(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="The agent's name.")
    parser.add_argument("image", metavar="IMAGE", nargs="?", help="The picture's file.")
    parser.add_argument("--data-url", metavar="URL", help="The picture as a base64 data: URL.")
    parser.add_argument("--clear", dest="remove", action="store_true", help="Remove the picture.")


def execute(options: Options, *, as_json: bool) -> int:
    arguments = arguments_from(options, Timon.operation("avatars.set"))
    ways = [way for way in ("image", "data_url", "remove") if options.get(way)]
    if len(ways) != 1:
        raise InvalidInput(
            f"The picture of {arguments['name']} is given {'twice' if ways else 'in no way'}.",
            "Give exactly one of IMAGE, --data-url and --clear.",
        )
    if "image" in ways:
        arguments["data_url"] = _data_url(options["image"])
    with Timon.from_environment() as timon:
        agent = timon.avatars.set(**arguments, clear="remove" in ways)
    if as_json:
        say_json(to_json(agent))
    else:
        say(f"{agent.name} has {'a new' if agent.icon_url else 'no'} picture.")
    return 0


def _data_url(path: str) -> str:
    content = read_limited(path, identity.MAX_AVATAR)
    kind = identity.avatar_type(show(path), content)
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
