"""`timon mcp serve`. Standard output belongs to the protocol."""

from timon_cli.parser import Options, Parser
from timon_core import Timon


def add_flags(parser: Parser) -> None:
    parser.add_argument(
        "--server", metavar="NAME", default="timon", help="The set of tools. Default: %(default)s."
    )


def execute(options: Options, *, as_json: bool) -> int:
    from timon_mcp.stdio import serve

    with Timon.from_environment() as timon:
        serve(timon, options["server"])
    return 0
