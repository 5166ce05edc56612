"""The planner: an agent proposes parts, a person chooses how they run, and commands follow."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, NamedTuple

from timon_core.rules.board.presets import Assignments, RoleModel
from timon_core.rules.cards.cards import Choice, Settled
from timon_core.rules.errors import Forbidden, InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Label, Line, Slug, Text

MAX_GROUPS = 6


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
class Part:
    title: Line
    description: Annotated[str, Text(20_000)] = ""
    group: Label | None = None
    after: Annotated[Sequence[Line], AtMost(50)] = ()


Parts = Annotated[Sequence[Part], AtMost(50)]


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
    mode: str
    agent: str
    project: str | None
    columns: Mapping[str | None, Columns]

    @property
    def series(self) -> str:
        """Its own, so that no choice of an earlier plan with this title carries over."""
        return f"{self.title[:80].strip()}, plan {self.card_id}"


def check_planner(*, driven: bool) -> None:
    if not driven:
        raise Forbidden(
            "The planner opens only in a mission that a person drives. Yours has its scope.",
            "Do the work here.",
        )


def groups_of(parts: Sequence[Part]) -> list[str]:
    return list(dict.fromkeys(part.group for part in parts if part.group))


def check_parts(parts: Sequence[Part]) -> None:
    if not parts:
        raise InvalidInput("The plan has no part.", "Give at least one.")
    if len(groups := groups_of(parts)) > MAX_GROUPS:
        raise InvalidInput(
            f"The parts are in {len(groups)} groups: {some(groups)}.",
            f"Sort them into {MAX_GROUPS} at most.",
        )
    earlier: list[str] = []
    for part in parts:
        if (title := part.title.strip()) in earlier:
            raise InvalidInput(f"Two parts are called {show(title)}.", "Give each its own title.")
        for needed in part.after:
            if needed.strip() not in earlier:
                raise InvalidInput(
                    f"{show(title)} comes after {show(needed)}, which is no earlier part.",
                    "Give the exact title of a part that is listed before it.",
                )
        earlier.append(title)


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


def settle(job: Job, skipped: Sequence[str]) -> Settled:
    news = f"The user has chosen: {MODES[job.mode].label}. "
    if job.mode == "here":
        news += "Do the parts yourself, in order. Create no task."
    elif job.mode == "new-mission":
        news += "Run the command as given, then wait for that mission with mission_wait."
    else:
        news += "Run the commands in order, as given. Then end your turn: the returns wake you."
    if commands := [shlex.join(words) for words in _commands(job)]:
        news += " If your shell cannot run timon, call the matching tools with the same values."
    chosen = [
        {"group": group, "role": each.role, "purpose": purpose}
        | {"backend": each.backend, "model": each.model}
        for group, columns in job.columns.items()
        for purpose, column in (("primary", columns.models), ("fallback", columns.fallbacks))
        for each in column
    ]
    series = job.series if job.mode in ON_THE_KANBAN else None
    plan = {"mode": job.mode, "project": job.project, "series": series, "models": chosen}
    return Settled(news, plan | {"skipped": list(skipped), "commands": commands})


def _commands(job: Job) -> Iterator[list[str]]:
    if job.mode == "new-mission":
        yield _spawn(job)
    elif job.mode in ON_THE_KANBAN:
        yield from _choices(job)
        yield from _tasks(job)


def _spawn(job: Job) -> list[str]:
    steps = (
        f"{n}. {part.title}\n{part.description}".strip() for n, part in enumerate(job.parts, 1)
    )
    prompt = "\n\n".join([f"{job.title}. Do these parts in order.", *steps])
    words = ["timon", "spawn", job.agent, *_flags(project=job.project, title=job.title)]
    general = job.columns[None]
    for each in general.models:
        words += _flags(backend=each.backend, model=each.model)
    for each in (each for each in general.fallbacks if each.role == "mission"):
        words += _flags(fallback_backend=each.backend, fallback_model=each.model)
    return words + _flags(idempotency_key=f"plan-{job.card_id}", prompt=prompt)


def _choices(job: Job) -> Iterator[list[str]]:
    for group, columns in job.columns.items():
        for noun, column in (("role", columns.models), ("fallback", columns.fallbacks)):
            for each in (each for each in column if each.role != "orchestrator"):
                where = _flags(series=job.series, group=group, role=each.role)
                what = _flags(backend=each.backend, model=each.model)
                yield ["timon", "series", noun, "set", *where, *what]


def _tasks(job: Job) -> Iterator[list[str]]:
    """Tasks are named by title, as no id exists yet. Each has a key, so that it is made once."""

    def create(key: object, after: Sequence[str], **own: str | None) -> list[str]:
        words = ["timon", "task", "create", *_flags(project=job.project, series=job.series)]
        words += _flags(idempotency_key=f"plan-{job.card_id}-{key}", **own)
        return words + [word for title in after for word in _flags(after=title)]

    for number, part in enumerate(job.parts, 1):
        yield create(
            number,
            part.after,
            pipeline=job.mode,
            plan_group=part.group,
            title=part.title,
            description=part.description,
        )
    if job.mode == "code-group":
        every = [part.title for part in job.parts]
        yield create("merge", every, type="merge", title=f"Merge: {job.title}"[:500])


def _flags(**values: str | None) -> list[str]:
    """A value that starts with a dash is joined to its flag, or it could be taken for one."""
    words = []
    for name, value in values.items():
        if text := (value or "").strip():
            flag = f"--{name.replace('_', '-')}"
            words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return words
