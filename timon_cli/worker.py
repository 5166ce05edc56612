"""`timon worker`."""

import logging
import os
import re
import socket
import zlib
from importlib.util import find_spec
from pathlib import Path

from timon_cli.parser import Options, Parser
from timon_cli.terminal import say, say_json
from timon_core import InvalidInput, Unauthenticated, Unavailable
from timon_core.foundation.home import Home
from timon_core.foundation.json_values import read_argument, to_json
from timon_core.rules.access.settings import ADDRESS
from timon_core.rules.errors import show
from timon_core.rules.team.pools import GET_THE_EXTRA, Pool


def add_flags(parser: Parser) -> None:
    add = parser.add_argument
    add("--temporal", metavar="HOST:PORT", required=True, help="The Temporal server.")
    add("--pool", metavar="NAME", required=True, help="The pool. TIMON_TOKEN holds its token.")
    add("--url", required=True, help="Timon's server, as this machine reaches it.")
    add("--slots", type=int, default=4, metavar="N", help="Turns at once. Default: %(default)s.")
    add("--folder", metavar="DIR", help="Where it works. Default: worker, in TIMON_HOME.")
    add("--name", help="Its name in `timon worker list`. Default: after this machine.")


def execute(options: Options, *, as_json: bool) -> int:
    if find_spec("temporalio") is None:
        raise Unavailable("A worker needs temporalio, which is not installed.", GET_THE_EXTRA)
    from timon_core.pools.coordinator_client import Coordinator
    from timon_core.pools.messages import CheckIn
    from timon_core.pools.worker import work

    pool, address = read_argument("pool", options["pool"], Pool), options["temporal"].strip()
    if not re.fullmatch(ADDRESS, address):
        raise InvalidInput(
            f"{show(address)} is not a Temporal server's address.", "Give one like 127.0.0.1:7233."
        )
    if not (token := os.environ.get("TIMON_TOKEN")):
        raise Unauthenticated(
            "TIMON_TOKEN is not set.",
            f"On Timon's machine, make one with `timon token create --pool {pool}`.",
        )
    folder = Home(options.get("folder") or Home().path / "worker").path
    name = options.get("name") or _name_for(folder)
    offer = {"pool": pool, "name": name, "slots": options["slots"], "backends": []}

    def announce(ready: CheckIn) -> None:
        if as_json:
            say_json({key: to_json(getattr(ready, key)) for key in offer})
        else:
            say(f"{ready.name} works for the pool {pool} in {folder}. Slots: {ready.slots}.")
            say(f"It offers {', '.join([*ready.backends, 'command backends'])}.")

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("timon.worker").setLevel(logging.INFO)
    work(
        read_argument("worker", offer, CheckIn),
        address=address,
        coordinator=Coordinator(options["url"], token),
        folder=folder,
        on_ready=announce,
    )
    return 0


def _name_for(folder: Path) -> str:
    """A machine may run several workers, each in its own folder."""
    host = re.sub(r"[^a-zA-Z0-9-]", "", socket.gethostname().partition(".")[0])[:40]
    return f"{host or 'worker'}-{zlib.crc32(bytes(folder)) & 0xFFFF:04x}"
