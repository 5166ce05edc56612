"""Nobody hands out more than they hold. A value that is already there is never refused."""

from collections.abc import Iterable, Sequence

from timon_core.rules.access import Caller
from timon_core.rules.agents import TRUST_OF, Trust
from timon_core.rules.errors import Forbidden, some
from timon_core.rules.models import NO_FALLBACK

# The others fix an agent's rights at launch, or are commands on this machine.
_ASKING_BACKENDS = ("claude",)
_ASK_AN_ADMIN = "ask an admin: it needs the permission agents:privileged-config."


def may_choose_backend(caller: Caller, backend: str) -> bool:
    return backend in (*_ASKING_BACKENDS, NO_FALLBACK) or caller.holds("agents:privileged-config")


def check_backend(caller: Caller, backend: str) -> None:
    if not may_choose_backend(caller, backend):
        raise Forbidden(
            f"{caller.name} may not choose the backend {backend}.",
            f"Use {some(_ASKING_BACKENDS)}, leave it out, or {_ASK_AN_ADMIN}",
        )


def check_mode(caller: Caller, mode: str, own_mode: str | None) -> None:
    if own_mode is not None and TRUST_OF[mode] > TRUST_OF[own_mode]:
        raise Forbidden(
            f"{caller.name} runs in {own_mode}, and cannot hand out {mode}.",
            f"Use {own_mode} or a lower mode.",
        )
    if TRUST_OF[mode] > Trust.ASK and not caller.holds("agents:privileged-config"):
        raise Forbidden(
            f"{caller.name} may not choose the mode {mode}.",
            f"Use plan or default, or {_ASK_AN_ADMIN}",
        )


def check_grants(caller: Caller, grants: Iterable[str], own_grants: Sequence[str] | None) -> None:
    for grant in grants:
        if own_grants is not None and grant not in own_grants:
            raise Forbidden(
                f"{caller.name} does not hold {grant}, and cannot hand it out.", "Leave it out."
            )
        if not caller.holds("agents:privileged-config"):
            raise Forbidden(
                f"{caller.name} may not grant {grant}.", f"Leave it out, or {_ASK_AN_ADMIN}"
            )


def check_host_settings(caller: Caller, fields: Sequence[str]) -> None:
    """These run on this machine, or decide what lands. No task's agent sets them."""
    if fields and (caller.task_id is not None or not caller.holds("agents:privileged-config")):
        raise Forbidden(
            f"{caller.name} may not set a project's {some(fields)}.",
            "Leave that out, and ask an admin to set it with `timon project update`.",
        )
