"""`timon serve`."""

import os
import sys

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
    """A service's journal gets no link: an agent could read it there, and sign in as the owner."""
    reachable = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
    with Timon.open() as timon:
        link = timon.signins.create(url=reachable).link  # Later links take its address.
    return {"url": url} if _prints_to_the_journal() else {"url": url, "sign_in_link": link}


def _prints_to_the_journal() -> bool:
    """As systemd.exec(5) says to find out."""
    if not (stream := os.environ.get("JOURNAL_STREAM")):
        return False
    output = os.fstat(sys.stdout.fileno())
    return stream == f"{output.st_dev}:{output.st_ino}"


def _announce(url: str) -> None:
    say(f"Timon listens on {url}")
    if link := _ways_in(url).get("sign_in_link"):
        say(f"Open the board: {link}")
    say("A link to the board works once. `timon sign-in link` prints a new one.")
    say("Programs need a token: make one with `timon token create`.")
