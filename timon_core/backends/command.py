"""Any program as an agent: the prompt on its standard input, its answer on its output."""

import re
import shlex
from collections import deque
from collections.abc import Iterable, Mapping
from pathlib import Path

from timon_core.backends.driver import Invocation, Output, write_file
from timon_core.backends.turn_rights import Turn
from timon_core.rules.confinement.policy import Needs
from timon_core.rules.missions.turns import Ending, Entry

_USAGE_LIMIT = 75  # EX_TEMPFAIL
_LONGEST_ANSWER = 200_000


class CommandDriver:
    variables = ()

    def __init__(self, command: str) -> None:
        self._command = command

    def state(self) -> list[Path]:
        return []

    def needs(self, env: Mapping[str, str]) -> Needs:
        """It reads the files at the top of its folders, where a CLI keeps its sign-in."""
        return Needs(settings=[f for each in self.state() for f in each.glob("*") if f.is_file()])

    def invocation(self, turn: Turn) -> Invocation:
        config = write_file(turn.folder / "mcp.json", {"mcpServers": turn.mcp_servers})
        excluded = "\n".join(turn.excluded_tools)
        return Invocation(
            argv=shlex.split(self._command),
            env={**turn.env, "TIMON_MCP_CONFIG": str(config), "TIMON_EXCLUDED_TOOLS": excluded},
            stdin=f"{turn.prompt}\n{turn.instructions}",
        )

    def entries(self, line: str) -> Iterable[Entry]:
        return [Entry("text", line)]

    def ending(self, output: Output) -> Ending:
        if output.exit_code == 0:
            return Ending("finished", answer=_answer_in(output.lines))
        if output.exit_code == _USAGE_LIMIT:
            reset = re.search(r"(?im)^retry-after:\s*(\d{1,12})\s*\Z", output.stderr_tail)
            seconds = int(reset[1]) if reset else None
            return Ending("usage_limit", "The backend reported a usage limit.", seconds)
        code, detail = output.exit_code, output.stderr_tail.strip()
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return Ending("crashed", f"The agent {how}: {detail}" if detail else f"The agent {how}.")


def _answer_in(lines: Iterable[str]) -> str:
    """The end of an output, which may be too large to hold."""
    kept: deque[str] = deque()
    size = total = 0
    for line in lines:
        kept.append(f"{line}\n")
        size, total = size + len(line) + 1, total + len(line) + 1
        while size - len(kept[0]) >= _LONGEST_ANSWER:
            size -= len(kept.popleft())
    answer = "".join(kept)[-_LONGEST_ANSWER:]
    left_out = total - len(answer)
    return (f"[{left_out:,} characters left out]\n{answer}" if left_out else answer).strip()
