"""The planner: an agent proposes parts, a person chooses how they run, and Timon sets them up."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

from attrs import asdict

from timon_core.rules.board.plans import (
    MAX_GROUPS,
    MAX_PARTS,
    Edit,
    Part,
    brief_of,
    groups_of,
    series_of,
)
from timon_core.rules.board.presets import Assignments, RoleModel
from timon_core.rules.cards.cards import Choice, Settled
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Label, Line, Slug


class Mode(NamedTuple):
    label: str
    roles: tuple[str, ...]  # Those whose model the form offers.


MODES = {
    "here": Mode("Sequential, here", ("orchestrator",)),
    "new-mission": Mode("Sequential, new mission", ("orchestrator", "mission")),
    "full": Mode("Kanban, full pipeline", ("orchestrator", "coder", "reviewer", "merger", "docs")),
    "code-self": Mode("Kanban, code-self", ("orchestrator", "coder", "docs")),
    "code-group": Mode("Kanban, code-group", ("orchestrator", "coder", "merger", "docs")),
}
ON_THE_KANBAN = ("full", "code-self", "code-group")
CHOICES = (*(Choice(name, mode.label) for name, mode in MODES.items()), Choice("cancel", "Cancel"))


@frozen(kw_only=True)
class Settings:
    """The two columns of the form. In each, a model that is named wins over the preset's."""

    models: Assignments = ()
    fallbacks: Assignments = ()
    preset: Label | None = None
    fallback_preset: Label | None = None


@frozen(kw_only=True)
class GroupSettings(Settings):
    name: Label


@frozen(kw_only=True)
class Answer(Settings):
    groups: Annotated[Sequence[GroupSettings], AtMost(MAX_GROUPS)] = ()
    project: Slug | None = None
    drop: Annotated[Sequence[Line], AtMost(MAX_PARTS)] = ()
    edit: Annotated[Sequence[Edit], AtMost(MAX_PARTS)] = ()


@frozen(kw_only=True)
class Columns:
    models: Sequence[RoleModel] = ()
    fallbacks: Sequence[RoleModel] = ()


@frozen(kw_only=True)
class Job:
    """A plan as it was answered. `columns` are by group, and the general ones under None."""

    card_id: int
    title: str
    parts: Sequence[Part]
    dropped: Sequence[str]
    is_edited: bool
    mode: str
    agent: str
    project: str | None
    columns: Mapping[str | None, Columns]

    @property
    def series(self) -> str:
        return series_of(self.title, self.card_id)


def check_groups(parts: Sequence[Part], named: Sequence[str]) -> None:
    known = groups_of(parts)
    for name in named:
        if name not in known:
            raise InvalidInput(
                f"The plan has no group {show(name)}.", f"Its groups are: {some(known) or 'none'}."
            )
        if named.count(name) > 1:
            raise InvalidInput(f"The group {show(name)} is given twice.", "Give it once.")


def roles_shown(mode: str, *, in_group: bool, fallback: bool) -> list[str]:
    """The orchestrator is running already, and drives every group."""
    if in_group and mode not in ON_THE_KANBAN:
        return []
    hidden = "orchestrator" if in_group or not fallback else ""
    return [role for role in MODES[mode].roles if role != hidden]


def settle(job: Job, skipped: Sequence[str], task_ids: Sequence[int]) -> Settled:
    news = f"The user has chosen: {MODES[job.mode].label}. "
    if job.mode == "here":
        news += "Do the parts yourself, in order. Create no task."
    elif job.mode == "new-mission":
        news += "Run the command as given, then wait for that mission with mission_wait."
    else:
        news += "Timon has created the tasks. Add none, and end your turn: the returns wake you."
    if job.dropped:
        news += f" They have dropped these parts: {some(map(show, job.dropped), MAX_PARTS)}."
    if job.is_edited:
        news += " They have edited the plan: go by `parts`."
    if commands := [shlex.join(_spawn(job))] if job.mode == "new-mission" else []:
        news += " If your shell cannot run timon, call the matching tool with the same values."
    chosen = [
        {"group": group, "role": each.role, "purpose": purpose}
        | {"backend": each.backend, "model": each.model}
        for group, columns in job.columns.items()
        for purpose, column in (("primary", columns.models), ("fallback", columns.fallbacks))
        for each in column
    ]
    series = job.series if job.mode in ON_THE_KANBAN else None
    plan = {"mode": job.mode, "project": job.project, "series": series, "models": chosen}
    if job.is_edited or job.dropped:
        plan["parts"] = [asdict(part) for part in job.parts]
    return Settled(
        news, plan | {"skipped": list(skipped), "commands": commands, "tasks": list(task_ids)}
    )


def _spawn(job: Job) -> list[str]:
    steps = (f"{n}. {part.title}\n{brief_of(part)}".strip() for n, part in enumerate(job.parts, 1))
    prompt = "\n\n".join([f"{job.title}. Do these parts in order.", *steps])
    words = ["timon", "spawn", job.agent, *_flags(project=job.project, title=job.title)]
    general = job.columns[None]
    for each in general.models:
        words += _flags(backend=each.backend, model=each.model)
    for each in (each for each in general.fallbacks if each.role == "mission"):
        words += _flags(fallback_backend=each.backend, fallback_model=each.model)
    return words + _flags(idempotency_key=f"plan-{job.card_id}", prompt=prompt)


def _flags(**values: str | None) -> list[str]:
    """A value that starts with a dash is joined to its flag, or it could be taken for one."""
    words = []
    for name, value in values.items():
        if text := (value or "").strip():
            flag = f"--{name.replace('_', '-')}"
            words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return words
