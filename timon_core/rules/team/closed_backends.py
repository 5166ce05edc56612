"""A backend that cannot work is closed for every task, so that it burns no retries."""

from datetime import datetime, timedelta
from typing import get_args

from timon_core.rules.actions import Blank, Hint, action, partial_action
from timon_core.rules.missions.turns import Ending
from timon_core.rules.team.agents import INSTALL, SIGN_IN, WITHOUT_KEYRING, Closure

CLOSURES: tuple[Closure, ...] = get_args(Closure)
NEED_A_PERSON: tuple[Closure, ...] = ("no_credit", "signed_out", "missing")

_STATE: dict[Closure, str] = {
    "usage_limit": "has met its usage limit",
    "no_credit": "has no credit left",
    "unavailable": "cannot reach its service",
    "signed_out": "is not signed in",
    "missing": "is not installed",
}
LONGEST = timedelta(days=40)


def reopens_in(ending: Ending) -> timedelta:
    """The CLI's own word, or else the time after which one more try is worth its cost."""
    if ending.retry_after is not None:
        return min(timedelta(seconds=max(ending.retry_after, 1)), LONGEST)
    minutes = {"usage_limit": 15, "unavailable": 5}.get(ending.kind, 60)
    return timedelta(minutes=minutes)


def state(backend: str, closure: Closure, until: datetime, pool: str | None = None) -> str:
    moment = until.isoformat(timespec="seconds")
    when = f"until {moment}" if closure == "usage_limit" else f"and is tried again at {moment}"
    where = f" on the pool {pool}" if pool else ""
    return f"{backend}{where} {_STATE[closure]} {when}."


def cure(backend: str, closure: Closure, pool: str | None = None) -> str:
    reopen = action("backends.reopen", name=backend)
    match closure:
        case "missing":
            return Hint("{} Then run {}.", how_to_install(backend), reopen)
        case "signed_out":
            who = "on each of its workers" if pool else "as the user who runs Timon"
            note = f" {WITHOUT_KEYRING[backend]}" if backend in WITHOUT_KEYRING else ""
            how = f"with `{SIGN_IN[backend]}`" if backend in SIGN_IN else "to its program"
            return Hint("Sign in {} {}, then run {}.{}", how, who, reopen, note)
        case "no_credit":
            return Hint("Add credit to its account, then run {}.", reopen)
    return Hint("If it is open again already, run {}.", reopen)


def how_to_install(backend: str) -> str:
    if backend not in INSTALL:
        return Hint(
            "Install the program that {} shows for it, or add it anew.", action("backends.list")
        )
    key = f"host.binaries.{backend}"
    give = partial_action("config.set", "Give its path", key=key, value=Blank("PATH"))
    return Hint("Install it with `{}`, or give its path with {}.", INSTALL[backend], give)
