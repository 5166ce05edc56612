"""A preset is a named set of models, one for each role."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Literal, get_args

from timon_core.rules.access.escalation import may_choose_backend
from timon_core.rules.access.permissions import Caller
from timon_core.rules.board.agent_choice import ROLE_OF_TYPE
from timon_core.rules.board.model_choice import NO_FALLBACK, Role, canonical_role, offers
from timon_core.rules.errors import Conflict, InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.team.agents import Backend
from timon_core.rules.team.probes import lack
from timon_core.rules.values import AtMost, Text

MAX_PRESETS = 50

Purpose = Literal["primary", "fallback"]
_Assignment = Annotated[
    str, Text(400, r"\w+=[\w.-]+(:[^\s-]\S*)?", "ROLE=BACKEND or ROLE=BACKEND:MODEL")
]
Assignments = Annotated[Sequence[_Assignment], AtMost(20)]


@frozen
class RoleModel:
    role: str
    backend: str
    model: str | None


@frozen
class Skipped:
    role: str
    reason: str


@frozen(kw_only=True)
class Preset:
    """A set of models that belongs to one account. Those `unavailable` now would be skipped."""

    name: str
    models: tuple[RoleModel, ...]
    unavailable: tuple[Skipped, ...] = ()
    updated_at: datetime


@frozen(kw_only=True)
class PresetApplied:
    """The roles that a preset set, and those that it could not."""

    applied: tuple[RoleModel, ...]
    skipped: tuple[Skipped, ...]


def read_assignments(assignments: Sequence[str]) -> list[RoleModel]:
    models: dict[str, RoleModel] = {}
    for assignment in assignments:
        name, _, choice = assignment.partition("=")
        backend, _, model = choice.partition(":")
        role = canonical_role(name.lower())
        if role not in get_args(Role):
            raise InvalidInput(f"{show(name)} is not a role.", f"Use {some(get_args(Role))}.")
        if role in models:
            raise InvalidInput(f"The role {role} is given twice.", "Give one model for each role.")
        models[role] = RoleModel(role, backend, model or None)
    if not models:
        raise InvalidInput("A preset needs a model.", "Give one such as coder=claude:opus.")
    return list(models.values())


def name_key(name: str) -> str:
    return name.strip().casefold()


def check_saving(name: str, *, taken_as: str | None, count: int, replace: bool) -> None:
    if taken_as is not None and not replace:
        raise Conflict(
            f"You already have a preset {show(taken_as)}.",
            "Choose another name, or ask for it to be replaced (--replace).",
        )
    if taken_as is None and count >= MAX_PRESETS:
        raise Conflict(
            f"{show(name)} would be one more than the {MAX_PRESETS} presets that you may keep.",
            "Delete one first, or replace one.",
        )


def apply(
    models: Sequence[RoleModel],
    backends: Mapping[str, Backend],
    caller: Caller,
    *,
    purpose: Purpose,
    to_group: bool,
) -> PresetApplied:
    """A role that cannot be set is skipped with its reason, and the others still apply."""

    def problem(each: RoleModel) -> str | None:
        if to_group and each.role not in ROLE_OF_TYPE.values():
            return "A group has models only for the roles that run its tasks."
        if each.role == "orchestrator" and purpose == "primary":
            return "The orchestrator keeps the model that it is running on."
        if each.backend == NO_FALLBACK:
            return None if purpose == "fallback" else "Only a fallback can be none."
        if each.backend not in backends:
            return f"The backend {each.backend} no longer exists."
        if lacking := lack(backends[each.backend], each.model):
            state = "installed" if lacking == "missing" else "signed in"
            return f"{each.backend} is not {state}. See `timon doctor`."
        if each.model and not offers(backends[each.backend], each.model):
            return f"{each.backend} no longer offers {each.model}."
        if not may_choose_backend(caller, each.backend):
            return f"Your account may not choose the backend {each.backend}."
        return None

    reasons = {each.role: problem(each) for each in models}
    return PresetApplied(
        applied=tuple(each for each in models if not reasons[each.role]),
        skipped=tuple(Skipped(role, reason) for role, reason in reasons.items() if reason),
    )
