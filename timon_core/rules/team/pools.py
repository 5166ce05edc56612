"""Pools: groups of other machines that take turns of tasks."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated

from timon_core.rules.actions import Action, Hint
from timon_core.rules.board.wait_reasons import Wait
from timon_core.rules.errors import InvalidInput, some
from timon_core.rules.lazy import frozen
from timon_core.rules.team.agents import BUILT_IN_BACKENDS
from timon_core.rules.team.doctor import Finding
from timon_core.rules.values import Text

Pool = Annotated[
    str,
    Text(64, r"[a-z0-9][a-z0-9_-]*", "a name of small letters, digits, - and _, such as gpu-1"),
]
GET_THE_EXTRA = "Install Timon again with its extra temporal, as in: pip install '.[temporal]'."


@frozen(kw_only=True)
class Worker:
    """A process that takes turns. It is `alive` while it checks in within `worker_timeout_ms`.

    `backends` are the agent CLIs that it offers. Every worker takes command backends.
    """

    name: str
    pool: str
    alive: bool
    slots: int
    backends: tuple[str, ...]
    task_ids: tuple[int, ...]
    seen_at: datetime


@frozen
class Lack:
    """Why a pool can take no turn, and the cure."""

    reason: str
    cure: str


def can_travel(*, in_repository: bool, pipeline: str | None) -> bool:
    """Code travels through git. A code-self agent works with the gate, which is on this machine."""
    return in_repository and pipeline != "code-self"


def check_travels(pool: str, *, in_repository: bool, pipeline: str | None) -> None:
    if not can_travel(in_repository=in_repository, pipeline=pipeline):
        which = "A code-self task" if in_repository else "A task outside a git repository"
        raise InvalidInput(f"{which} cannot run on the pool {pool}.", "Leave the pool out.")


def lack_of(pool: str, *, has_extra: bool, address: str, workers: int) -> Lack | None:
    if not has_extra:
        return Lack(f"The pool {pool} needs temporalio, which is not installed.", GET_THE_EXTRA)
    if address == "none":
        cure = "Give the setting temporal_address the HOST:PORT of a Temporal server."
        return Lack(f"The pool {pool} needs Temporal, and no server is set.", cure)
    if not workers:
        cure = f"Start one with: timon worker --temporal {address} --pool {pool} --url TIMON_URL."
        return Lack(f"The pool {pool} has no worker.", cure)
    return None


def lack_of_backend(pool: str, backend: str, offers: Mapping[str, Sequence[str]]) -> Lack | None:
    """Any worker of a pool may be handed any of its turns, so all must have the CLI."""
    without = [worker for worker, backends in offers.items() if backend not in backends]
    if not without or backend not in BUILT_IN_BACKENDS:
        return None
    return Lack(
        f"In the pool {pool}, {backend} is missing or signed out on {some(without)}.",
        "Install it and sign in there, then start that worker again.",
    )


def wait_for(lack: Lack, *, leave_pool: Action) -> Wait:
    hint = Hint("{} To run it here instead, run {}.", lack.cure, leave_pool)
    return Wait("pool", lack.reason, hint, needs_person=True)


def full(pool: str, slots: int) -> Wait:
    reason = f"The pool {pool} has {slots} slot{'s' * (slots > 1)}, and none is free."
    return Wait("capacity", reason, "Wait, or start another worker for it.")


def finding(pool: str, lack: Lack | None, *, slots: Sequence[int], used: bool) -> Finding:
    name = f"pool {pool}"
    if lack is None:
        return Finding(
            name=name, status="ok", detail=f"Workers: {len(slots)}. Slots: {sum(slots)}."
        )
    return Finding(
        name=name,
        status="failed" if used else "note",
        detail=lack.reason,
        switches_off="Its tasks wait." if used else None,
        hint=lack.cure,
    )
