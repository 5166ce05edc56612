"""Asking the built-in CLIs about themselves, and keeping their answers."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

from timon_core.backends import driver_for
from timon_core.backends.binaries import find_binary
from timon_core.backends.probes import probe
from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.missions.pipes import Program
from timon_core.host.missions.shell import child_environment
from timon_core.rules.team import probes
from timon_core.rules.team.agents import Backend
from timon_core.rules.team.probes import Answer
from timon_core.store.team.backends import all_backends, note_probe, reopen

TIME_LIMIT = 60.0  # Seconds for each CLI. Copilot's first run unpacks itself.


def refresh(session: Session, names: Sequence[str]) -> None:
    """All at once, since someone is waiting."""
    with session.reading() as tx:
        wanted = {name: tx.settings.binary(name) for name in names}
    cancelled = threading.Event()
    with ThreadPoolExecutor() as pool:
        try:
            found = list(
                pool.map(lambda name: ask(session.home, name, wanted[name], cancelled), names)
            )
        finally:  # Ctrl-C ends the CLIs too.
            cancelled.set()
    with session.writing() as tx:
        for name, (path, answer) in zip(names, found, strict=True):
            keep(tx, name, path, answer)


def ask(
    home: Home, name: str, wanted: str, cancelled: threading.Event
) -> tuple[str | None, Answer]:
    """The CLI's path, if it is installed, and its answer."""
    if (path := find_binary(wanted)) is None:
        return None, Answer()
    folder = home.scratch("probes")  # Empty, so that no project's settings apply.
    folder.mkdir(parents=True, exist_ok=True)
    driver = driver_for(Backend(name=name))
    env = child_environment(home, driver.variables)
    # To be asked must not make a CLI replace itself under a running agent.
    env |= {"DISABLE_AUTOUPDATER": "1", "COPILOT_AUTO_UPDATE": "false"}
    program = Program(path, cwd=folder, env=env, seconds=TIME_LIMIT, cancelled=cancelled)
    # Its first run makes its database, and a turn may be starting.
    with locked(home.lock(f"start-{name}")) if name == "opencode" else nullcontext():
        return path, probe(name, program)


def keep(tx: Transaction, name: str, path: str | None, answer: Answer) -> None:
    if probes.reopens(all_backends(tx.now)[name], answer):
        reopen(tx, name, on_pools=False)
    note_probe(tx, name, path, answer)
