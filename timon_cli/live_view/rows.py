"""What the live view says: a row for each open chain, and the totals."""

import contextlib
from datetime import datetime
from typing import NamedTuple

from timon_cli.terminal import Styled
from timon_cli.views.budgets import cost
from timon_core import Forbidden, NotFound, Timon
from timon_core.records import QueueStatus, Used, Why


class Row(NamedTuple):
    id: int
    title: str
    stage: Styled
    doing: str
    cost: str = ""
    working: bool = False
    since: datetime | None = None  # When its present step began.
    until: datetime | None = None


class Glance(NamedTuple):
    """The board at one moment. `at` is by the board's clock, which may be another machine's."""

    at: datetime
    rows: list[Row]
    open: int  # Chains, with a row or without.
    totals: list[Styled]


class Reader:
    """Uses operations alone, so it reads a server as it does a home."""

    def __init__(self, timon: Timon, since: datetime) -> None:
        self._timon, self._since = timon, since
        self._costs: dict[int, str] = {}  # The status has none for a chain between two steps.

    def glance(self, most: int) -> Glance:
        board = self._timon.queue.status()
        self._costs |= {each.chain_id: _spent(each.used) for each in board.usage}
        rows = [self._working(why) for why in board.working[:most]]
        waiting = sorted(board.waiting, key=lambda why: not why.needs_person)
        rows += [self._waiting(why) for why in waiting[: most - len(rows)]]
        count = len(board.working) + len(waiting) + board.unlisted
        return Glance(board.at, rows, count, self._totals(board))

    def _working(self, why: Why) -> Row:
        row = self._waiting(why)
        if why.needs_person:
            return row
        stage, doing, since = "working", why.reason, None
        # It may have been deleted since, and an agent's token may not read tiles.
        with contextlib.suppress(NotFound, Forbidden):
            head, *_ = tiles = self._timon.board.chain(why.task_id).items
            stage = (head.task.delivery or stage).replace("_", " ")
            if step := next((tile for tile in reversed(tiles) if tile.started_at), None):
                doing, since = step.why.reason if step.why else doing, step.started_at
        return row._replace(stage=Styled(stage, "cyan"), doing=doing, working=True, since=since)

    def _waiting(self, why: Why) -> Row:
        stage = Styled("needs you", "yellow") if why.needs_person else Styled("waiting", "dim")
        cost = self._costs.get(why.task_id, "")
        return Row(why.task_id, why.title, stage, why.reason, cost, until=why.until)

    def _totals(self, board: QueueStatus) -> list[Styled]:
        yours = sum(why.needs_person for why in (*board.working, *board.waiting))
        working = sum(not why.needs_person for why in board.working)
        waiting = sum(not why.needs_person for why in board.waiting)
        used = self._timon.budgets.usage(since=self._since, limit=1).total
        totals = [
            Styled("paused" * board.paused, "yellow"),
            Styled(f"{yours} for you" * bool(yours), "yellow"),
            Styled(f"{working} working"),
            Styled(f"{waiting} waiting" * bool(waiting)),
            Styled(f"{board.unlisted} others" * bool(board.unlisted)),
            Styled(f"{spent} this run" if used.turns and (spent := _spent(used)) else ""),
        ]
        return [each for each in totals if each.text]


def _spent(used: Used) -> str:
    """As short as a column needs: ~ marks an estimate, and + a sum that lacks some turns."""
    if used.cost_usd is None:
        return f"{used.tokens:,} tokens" if used.tokens else ""
    return "~" * used.cost_estimated + cost(used.cost_usd) + "+" * used.cost_partial
