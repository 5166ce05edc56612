"""What a turn's events add up to, for the drivers of the JSON-lines CLIs."""

import re
from typing import Any

from attrs import Factory, define

from timon_core.backends.driver import Output
from timon_core.rules.missions.turns import Ending, Spend
from timon_core.rules.team.agents import Closure, Gauge
from timon_core.rules.values import clip

_MOST_REFUSALS = 20
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


@define
class Tally:
    output: Output
    answered: bool = False  # The CLI said that the turn was complete.
    answer: str = ""
    error: str | None = None
    closure: Closure | None = None
    retry_after: int | None = None
    session_id: str | None = None
    session_lost: bool = False
    spend: Spend = Factory(Spend)
    refused: list[str] = Factory(list)
    quota: tuple[Gauge, ...] = ()

    @property
    def stderr(self) -> str:
        return _COLOURS.sub("", self.output.stderr_tail).strip()

    def add_tokens(self, read: int, written: int, cost: float | None = None) -> None:
        so_far = self.spend
        self.spend = Spend(
            (so_far.input_tokens or 0) + read,
            (so_far.output_tokens or 0) + written,
            so_far.cost_usd if cost is None else (so_far.cost_usd or 0) + cost,
        )

    def set_session_total(self, read: int, written: int, cost: float | None = None) -> None:
        """This turn's share. A total that has gone down was counted afresh, and is all its own."""
        before = self.output.before
        if read < (before.input_tokens or 0):
            before = Spend()
        self.spend = Spend(
            read - (before.input_tokens or 0),
            max(written - (before.output_tokens or 0), 0),
            None if cost is None else max(round(cost - (before.cost_usd or 0), 9), 0),
        )

    def ending(self, cli: str) -> Ending:
        code, kind = self.output.exit_code, self.closure or "crashed"
        said = clip(self.error or self.stderr, 2000)
        facts: dict[str, Any] = {
            "answer": self.answer,
            "session_id": self.session_id,
            "spend": self.spend,
            "refused": tuple(clip(each, 2000) for each in self.refused[:_MOST_REFUSALS]),
            "quota": self.quota,
        }
        if self.answered and code == 0:
            return Ending("finished", **facts)
        if self.session_lost:
            return Ending("session_lost", said, **facts)
        how = "failed" if self.error else "stopped without answering"
        report = f"{cli} {how} (exit code {code}){': ' + said if said else '.'}"
        return Ending(kind, report, self.retry_after, **facts)
