"""Buttons for the commands in a hint, so that the web app offers the cure that the core names."""

import re
from typing import NamedTuple


class Cure(NamedTuple):
    label: str
    operation: str
    arguments: dict[str, object]
    question: str = ""  # Asked first.


_ID, _NAME = r"(?P<id>\d+)", r"[\w.-]+"
_CAPS = r"( --cost-usd (?P<cost_usd>[\d.]+))?( --tokens (?P<tokens>\d+))?( --turns (?P<turns>\d+))?"

# A command's groups become arguments, and fill the label.
_CURES = {
    rf"task update {_ID} --status PENDING": Cure(
        "Retry #{id}", "tasks.update", {"status": "PENDING"}
    ),
    rf"task update {_ID} --clear start_at": Cure(
        "Start #{id} now", "tasks.update", {"start_at": None}
    ),
    rf"task release {_ID}": Cure("Release the dependents of #{id}", "tasks.release", {}),
    rf"task approve {_ID} --commit (?P<commit>[0-9a-f]+)": Cure(
        "Approve #{id}", "tasks.approve", {}
    ),
    rf"task delete {_ID} --chain": Cure(
        "Delete the whole chain",
        "tasks.delete",
        {"chain": True},
        "Delete #{id} with its reviews, repairs and merge?",
    ),
    rf"worktree dispose {_ID}": Cure("Detach the worktree", "worktrees.dispose", {}),
    rf"worktree land {_ID}": Cure("Try the merge again", "worktrees.land", {"wait": 0}),
    r"resume": Cure("Resume the board", "queue.resume", {}),
    rf"resume --project (?P<project>{_NAME})": Cure("Resume {project}", "queue.resume", {}),
    r"resume --series '?(?P<series>[^']+)'?": Cure("Resume {series}", "queue.resume", {}),
    rf"backend reopen (?P<name>{_NAME})": Cure("Try {name} again", "backends.reopen", {}),
    r"config set (?P<key>max_running|max_checks) (?P<value>\d+)": Cure(
        "Allow {value} at once", "config.set", {}
    ),
    rf"budget chain set {_ID}{_CAPS}": Cure("Raise the budget of #{id}", "budgets.chain_set", {}),
    rf"budget day set --project (?P<project>{_NAME}){_CAPS}": Cure(
        "Raise the daily budget of {project}", "budgets.day_set", {}
    ),
}


def cures(hint: str) -> list[Cure]:
    return [
        Cure(
            cure.label.format_map(found.groupdict()),
            cure.operation,
            cure.arguments | {name: text for name, text in found.groupdict().items() if text},
            cure.question.format_map(found.groupdict()),
        )
        for command in re.findall(r"`timon ([^`]+)`", hint)
        for pattern, cure in _CURES.items()
        if (found := re.fullmatch(pattern, command))
    ]
