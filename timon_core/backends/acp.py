"""Any program that speaks the Agent Client Protocol on its standard input and output."""

import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import asdict

from timon_core.backends.acp_agents import agent_of
from timon_core.backends.allow_list import instructions_of
from timon_core.backends.driver import Invocation, Live
from timon_core.backends.live.rights import Rights
from timon_core.backends.live_driver import LiveDriver
from timon_core.backends.turn_rights import Turn
from timon_core.rules.confinement.policy import Needs


class AcpDriver(LiveDriver):
    def __init__(self, name: str, command: str) -> None:
        self.title, self._argv = name, shlex.split(command)
        self._agent = agent_of(self._argv)

    @property
    def variables(self) -> Sequence[str]:
        return self._agent.variables

    def state(self) -> Sequence[Path]:
        return self._agent.state()

    def needs(self, env: Mapping[str, str]) -> Needs:
        return self._agent.needs(env)

    def invocation(self, turn: Turn) -> Invocation:
        agent, rights = self._agent, Rights.of_turn(turn)
        argv, env = agent.start(self._argv, turn)
        servers = turn.mcp_servers if agent.takes_servers else {}
        opening = {
            "cwd": str(turn.cwd),
            "readable": [*map(str, turn.readable)],
            "instructions": instructions_of(turn, rights.policy.rules or ()),
            "prompt": turn.prompt,
            "resume": turn.resume,
            "model": turn.model,
            "default_model": env.get(agent.model_variable),
            "servers": {name: _both_ways(name, each, env) for name, each in servers.items()},
            "server_names": [*turn.mcp_servers],
            "excluded": [*turn.excluded_tools, *agent.withheld(turn)],
            "rights": rights.stored(),
            "habits": asdict(agent.habits),
        }
        return Invocation(argv, env, "", live=Live("acp", opening))


def _both_ways(name: str, server: Mapping[str, Any], env: Mapping[str, str]) -> Mapping[str, Any]:
    """Timon's own servers also get a command, for an agent that takes none over HTTP."""
    program = shutil.which("timon", path=env.get("PATH", ""))
    if not program or server.get("url") != f"{env.get('TIMON_URL')}/mcp/{name}":
        return server
    way_in = {key: env[key] for key in ("TIMON_URL", "TIMON_TOKEN")}
    return {**server, "command": program, "args": ["mcp", "serve", "--server", name], "env": way_in}
