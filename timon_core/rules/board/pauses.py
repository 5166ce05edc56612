"""Which pause holds a piece of work: the board's, its project's or its series'."""

from collections.abc import Mapping
from typing import NamedTuple

from timon_core.rules.actions import Action, Hint, action
from timon_core.rules.board.wait_reasons import Wait


class Pauses(NamedTuple):
    board: bool
    projects: Mapping[int | None, str]  # Their slugs, by id.
    series: set[str]

    def holding(self, project_id: int | None, series: str | None = None) -> Wait | None:
        """The widest one that does."""
        if self.board:
            return _paused("The board", resuming_board(others=bool(self.projects or self.series)))
        if slug := self.projects.get(project_id):
            resume = action("queue.resume", f"Resume {slug}", project=slug)
            return _paused(f"The project {slug}", resume)
        for name in self.series:
            if name.lower() == (series or "").lower():
                resume = action("queue.resume", f"Resume {name}", series=name)
                return _paused(f"The series {name}", resume)
        return None


def resuming_board(*, others: bool) -> Action:
    """A plain resume would lift the `others` too, such as the pause of an imported backlog."""
    return action("queue.resume", board_only=True) if others else action("queue.resume")


def _paused(what: str, resume: Action) -> Wait:
    return Wait("paused", f"{what} is paused.", Hint("Run {}.", resume), needs_person=True)
