"""`timon serve`."""

from timon_cli.parser import Options, Parser
from timon_cli.terminal import say, say_json
from timon_core import Timon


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
        return serve(options["bind"], on_listening=lambda url: say_json(_ways_in(url)))
    code = serve(options["bind"], on_listening=_announce)
    say("Stopped. Agents that were working go on, and `timon stop` ends them.")
    return code


def _ways_in(url: str) -> dict[str, str]:
    reachable = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
    with Timon.open() as timon:
        return {"url": url, "sign_in_link": timon.signins.create(url=reachable).link}


def _announce(url: str) -> None:
    say(f"Timon listens on {url}")
    say(f"Open the board: {_ways_in(url)['sign_in_link']}")
    say("That link works once. `timon sign-in link` prints another.")
    say("Programs need a token: make one with `timon token create`.")
