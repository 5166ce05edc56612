"""What the wall opens for one turn: its CLI, its MCP servers and its way to Timon."""

import contextlib
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import evolve

from timon_core.backends import driver_for
from timon_core.backends.command import CommandDriver
from timon_core.backends.driver import Driver
from timon_core.backends.turn_rights import Turn
from timon_core.host.confinement.wall import Confinement, Openings
from timon_core.host.missions.jobs import Command
from timon_core.rules.confinement import policy
from timon_core.rules.confinement.network import TIMON_PORT
from timon_core.rules.confinement.policy import Needs, Reach
from timon_core.rules.confinement.secret_files import SETTINGS_FOLDERS
from timon_core.rules.team.agents import Backend

# Where a turn finds Timon when no server runs. Its keeper answers there.
OWN_SERVER = f"http://127.0.0.1:{TIMON_PORT}"


def confined(
    confinement: Confinement,
    turn: Turn,
    backend: Backend,
    command_of: Callable[[Turn], Command],
    *,
    reach: Reach,
    state: Path,
    web: bool,
) -> Command:
    """`state` is the mission's own folder for what its CLI keeps between turns."""
    driver, url = driver_for(backend), turn.env["TIMON_URL"]
    told = policy.instructions(confinement.hosts, web=web)
    turn = evolve(turn, confined=True, web=web, instructions=f"{turn.instructions}\n\n{told}")
    # An agent could open any host or file for itself by naming it in a server.
    servers = [
        each for name, each in turn.mcp_servers.items() if name not in turn.declared_by_agents
    ]
    urls = [each["url"] for each in servers if "url" in each and not each["url"].startswith(url)]
    urls += [url] * (url != OWN_SERVER)
    openings = Openings(
        needs=_needs_of(driver, turn),
        state={folder: state / str(number) for number, folder in enumerate(driver.state())},
        programs=[*_programs(turn, backend, servers)],
        direct=[*urls, *_browser_of(turn)],
        web=web,
        own_server=url == OWN_SERVER,
    )
    if turn.cwd in reach.writable and not turn.cwd.is_relative_to(confinement.home.path):
        for name in SETTINGS_FOLDERS:  # It works in a folder of the user's.
            with contextlib.suppress(OSError):
                (turn.cwd / name).mkdir()
    reach |= Reach(writable=[turn.folder], readable=turn.readable)
    return confinement.command(command_of(turn), reach, "agents", openings)


def _needs_of(driver: Driver, turn: Turn) -> Needs:
    """A plugin's driver need not say."""
    needs: Callable[..., Needs] = getattr(type(driver), "needs", CommandDriver.needs)
    return needs(driver, turn.env)


def _programs(turn: Turn, backend: Backend, servers: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    yield from shlex.split(backend.command) if backend.command else [turn.binary]
    for server in servers:
        yield from [server["command"], *server.get("args", ())] if "command" in server else ()


def _browser_of(turn: Turn) -> list[str]:
    arguments = turn.mcp_servers.get("timon-browser", {}).get("args", ())
    return [each.partition("=")[2] for each in arguments if each.startswith("--wsEndpoint=")]
