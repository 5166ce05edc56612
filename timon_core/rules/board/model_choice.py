"""On which backend and model a task runs, and what it falls back to."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal

from timon_core.rules.actions import Hint, action
from timon_core.rules.board.agent_choice import ROLE_OF_TYPE
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.team.agents import Backend

NO_FALLBACK = "none"

Role = Literal[
    "orchestrator", "mission", "coder", "reviewer", "merger", "docs", "worker", "researcher"
]
# People name a role, or the type of task that it runs.
RoleInput = Literal[Role, "code", "review", "merge", "doc", "chore", "research"]

# A CLI may sit behind a gateway with any names, so only what is plainly another's is ruled out.
_FOREIGN = {
    "claude": r"auto|(gpt|gemini|grok|codex)(-.*)?|o\d(-.*)?",
    "copilot": r"(opus|sonnet|haiku|opusplan|default|fable)(\[.*\])?",
    "codex": r"auto|(opus|sonnet|haiku|opusplan|fable)(\[.*\])?|(claude|gemini|grok)-.*",
    "opencode": r"[^/]*",  # Its models are named PROVIDER/MODEL.
}
_OWN_CHOICE = {
    "claude": "default",
    "copilot": "auto",
    "codex": "gpt-5.5",
    "opencode": "PROVIDER/MODEL",
}


@frozen
class Level:
    """What one level sets. `source` names it in a sentence, such as "the series v2"."""

    source: str
    backend: str | None
    model: str | None


@frozen(kw_only=True)
class Pick:
    """A backend and a model, with the level that each came from."""

    backend: str
    backend_from: str
    model: str | None = None
    model_from: str | None = None
    notes: tuple[str, ...] = ()
    clash: str | None = None


@frozen(kw_only=True)
class Plan:
    """Who would run a task now, on what, and where each of those values comes from."""

    agent: str
    agent_reason: str
    runs_on: Pick
    fallback: Pick | None
    pool: str | None = None


@frozen(kw_only=True)
class SeriesChoice:
    """A series' choice for one role, or for every role; in one group, or in general."""

    series: str
    group: str | None
    role: str | None
    backend: str | None
    model: str | None


@frozen(kw_only=True)
class ProjectRole:
    """Who runs one type of task in a project. `backend` and `model` are the role's own choice."""

    type: str
    role: str
    agent: str
    exists: bool
    pinned: bool
    backend: str | None
    model: str | None


def canonical_role(role: str) -> str:
    return ROLE_OF_TYPE.get(role, role)


def offers(backend: Backend, model: str) -> bool:
    if model in backend.models or _lists_all(backend):
        return model in backend.models
    foreign = _FOREIGN.get(backend.name)
    return foreign is None or re.fullmatch(foreign, model, re.IGNORECASE) is None


def _lists_all(backend: Backend) -> bool:
    """Most CLIs list only a few of the names that they accept."""
    return backend.models_complete or bool(backend.command and backend.models)


def a_model_of(backend: Backend) -> str:
    return backend.models[0] if backend.models else _OWN_CHOICE.get(backend.name, "default")


def check_offered(backend: Backend, model: str | None) -> None:
    if model is not None and not offers(backend, model):
        known = f"its own models, such as {a_model_of(backend)}"
        if _lists_all(backend):
            known = some(backend.models)
        cure = f"Give one of {known}, or another backend."
        if backend.models_complete and backend.signed_in:
            ask = action("backends.refresh")
            cure = Hint("{} If the account has just gained it, run {}.", cure, ask)
        raise InvalidInput(f"{backend.name} does not offer the model {show(model)}.", cure)


def choose(levels: Sequence[Level], backends: Mapping[str, Backend]) -> Pick | None:
    """Each level fills only what those before it left empty. None if no level sets a backend.

    A model that the backend does not offer is passed over where the backend's level outranks its
    own. Otherwise the two levels clash, and the task must not start.
    """
    rank, chosen = next(((n, each) for n, each in enumerate(levels) if each.backend), (0, None))
    if chosen is None or chosen.backend in (None, NO_FALLBACK):
        return None
    name = str(chosen.backend)
    pick = partial(Pick, backend=name, backend_from=chosen.source)
    if (backend := backends.get(name)) is None:
        return pick(clash=f"The backend {name}, from {chosen.source}, does not exist.")
    notes: list[str] = []
    for number, level in enumerate(levels):
        if level.model is None:
            continue
        meant_for_another = level.backend not in (None, name) and not _lists_all(backend)
        if offers(backend, level.model) and not meant_for_another:
            return pick(model=level.model, model_from=level.source, notes=tuple(notes))
        clash = (
            f"The model {level.model}, from {level.source}, is not one of "
            f"the backend {name}, from {chosen.source}."
        )
        if number <= rank:
            return pick(clash=clash)
        notes.append(f"{clash} It is passed over.")
    return pick(notes=tuple(notes))


def levels_of_series(
    series: str, choices: Sequence[SeriesChoice], group: str | None, role: str
) -> list[Level]:
    """The group before the series; in each, the task's own role before every role."""
    groups = ("", (group or "").lower())
    fitting = [c for c in choices if (c.group or "").lower() in groups and c.role in (None, role)]
    return [
        Level(f"the group {c.group}" if c.group else f"the series {series}", c.backend, c.model)
        for c in sorted(fitting, key=lambda c: (not c.group, not c.role))
    ]


def with_defaults(levels: Sequence[Level], orchestrator: Level, default: str) -> list[Level]:
    """Work follows an orchestrator that is not on Claude, unless some level says anything."""
    unset = not any(level.backend or level.model for level in levels)
    inherited = [orchestrator] if unset and orchestrator.backend not in (None, "claude") else []
    return [*levels, *inherited, Level("the setting default_backend", default, None)]
