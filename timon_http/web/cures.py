"""Buttons for the commands in a hint, so that the web app offers the cure that the core names."""

import re
from typing import NamedTuple


class Cure(NamedTuple):
    label: str
    operation: str
    arguments: dict[str, object]
    question: str = ""  # Asked first.


_ID, _NAME = r"(?P<id>\d+)", r"[\w.-]+"

# A command's groups become arguments, and fill the label.
_CURES = {
    rf"task update {_ID} --status PENDING": Cure(
        "Retry #{id}", "tasks.update", {"status": "PENDING"}
    ),
    rf"task update {_ID} --clear start_at": Cure(
        "Start #{id} now", "tasks.update", {"start_at": None}
    ),
    rf"task release {_ID}": Cure("Release the dependents of #{id}", "tasks.release", {}),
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
    rf"budget chain set {_ID} --turns (?P<turns>\d+)": Cure(
        "Allow {turns} turns", "budgets.chain_set", {}
    ),
    rf"budget chain set {_ID} --tokens (?P<tokens>\d+)": Cure(
        "Allow {tokens} tokens", "budgets.chain_set", {}
    ),
    rf"budget chain set {_ID} --cost-usd (?P<cost_usd>\d+)": Cure(
        "Allow ${cost_usd}", "budgets.chain_set", {}
    ),
}


def cures(hint: str) -> list[Cure]:
    return [
        Cure(
            cure.label.format_map(found.groupdict()),
            cure.operation,
            cure.arguments | found.groupdict(),
            cure.question.format_map(found.groupdict()),
        )
        for command in re.findall(r"`timon ([^`]+)`", hint)
        for pattern, cure in _CURES.items()
        if (found := re.fullmatch(pattern, command))
    ]
