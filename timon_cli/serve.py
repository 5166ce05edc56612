"""`timon serve`."""

from timon_cli.parser import Options, Parser
from timon_cli.terminal import say, say_json


def add_flags(parser: Parser) -> None:
    parser.add_argument(
        "--bind",
        metavar="HOST:PORT",
        default="127.0.0.1:3010",
        help="Where to listen. Default: %(default)s.",
    )


def execute(options: Options, *, as_json: bool) -> int:
    from timon_http.server import serve

    if as_json:
        return serve(options["bind"], on_listening=lambda url: say_json({"url": url}))
    code = serve(options["bind"], on_listening=_announce)
    say("Stopped. Agents that were working go on, and `timon stop` ends them.")
    return code


def _announce(url: str) -> None:
    say(f"Timon listens on {url}")
    say("Requests need a token: make one with `timon token create`.")
