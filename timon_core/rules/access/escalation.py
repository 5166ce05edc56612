"""Nobody hands out more than they hold. A value that is already there is never refused."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from attrs import Factory

from timon_core.rules.access.permissions import Caller
from timon_core.rules.board.model_choice import NO_FALLBACK
from timon_core.rules.errors import Forbidden, some
from timon_core.rules.lazy import frozen
from timon_core.rules.team.agents import TRUST_OF, Trust

# The others fix an agent's rights at launch, or are commands on this machine.
_ASKING_BACKENDS = ("claude",)
_ASK_AN_ADMIN = "ask an admin: it needs the permission agents:privileged-config."


@frozen(kw_only=True)
class Rights:
    """What an agent may do, and where. A field that is left out asks for nothing."""

    backend: str | None = None
    mode: str | None = None
    tools: Sequence[str] = ()
    excluded_tools: Sequence[str] | None = None
    skills: Mapping[str, Sequence[str]] = Factory(dict)  # Each with the tools that it allows.
    mcp_servers: Sequence[str] = ()
    cwd: str | None = None  # With its links resolved.


NOTHING = Rights()


@frozen
class Giver:
    """A caller, with what its mission runs with, and the folders of the projects that it sees."""

    caller: Caller
    own: Rights = NOTHING
    folders: Sequence[str] = ()

    @property
    def privileged(self) -> bool:
        return self.caller.holds("agents:privileged-config")

    @property
    def unbounded(self) -> bool:
        """A person, or a mission that may run anything as it is."""
        return self.own.mode is None or TRUST_OF[self.own.mode] is Trust.ALL


def check(giver: Giver, asked: Rights, held: Rights = NOTHING, target: Rights = NOTHING) -> None:
    """`held` is what the record has now, and `target` what the agent that will run it has."""
    for refusal in refusals(giver, asked, held, target):
        raise refusal


def refusals(
    giver: Giver, asked: Rights, held: Rights = NOTHING, target: Rights = NOTHING
) -> Iterator[Forbidden]:
    name, own = giver.caller.name, giver.own
    if asked.backend not in (None, held.backend, target.backend, *_ASKING_BACKENDS, NO_FALLBACK):
        cure = f"Use {some(_ASKING_BACKENDS)}, leave it out"
        yield from _unless_privileged(giver, f"choose the backend {asked.backend}", cure)

    if asked.mode is not None and asked.mode != held.mode:
        if is_above(asked.mode, own.mode):
            yield Forbidden(
                f"{name} runs in {own.mode}, and cannot hand out {asked.mode}.",
                f"Use {own.mode} or a lower mode.",
            )
        if is_above(asked.mode, "default") and asked.mode != target.mode:
            action = f"choose the mode {asked.mode}"
            yield from _unless_privileged(giver, action, "Use plan or default")

    for tool, what in _new_tools(asked, held, target):
        if not giver.unbounded and tool not in own.tools:
            yield Forbidden(
                f"{name} does not hold {what}, and cannot hand it out.",
                "Leave it out, or ask the user to give it.",
            )
        yield from _unless_privileged(giver, f"grant {what}")

    for tool in held.excluded_tools or ():
        if asked.excluded_tools is not None and tool not in asked.excluded_tools:
            if tool in (own.excluded_tools or ()):
                yield Forbidden(
                    f"{name} may not use {tool}, and cannot give it back to an agent.",
                    "Keep it among the excluded tools.",
                )
            yield from _unless_privileged(giver, f"give {tool} back", "Keep it excluded")

    for server in asked.mcp_servers:
        if server not in (*held.mcp_servers, *target.mcp_servers):
            yield from _unless_privileged(giver, f"give the MCP server {server}")

    if asked.cwd is not None and asked.cwd != held.cwd and not _may_work_in(giver, asked.cwd):
        yield Forbidden(
            f"The folder {asked.cwd} lies in no project that {name} may work in.",
            "Register it first with project_create, or give a folder inside a project.",
        )


def _unless_privileged(
    giver: Giver, action: str, cure: str = "Leave it out"
) -> Iterator[Forbidden]:
    if not giver.privileged:
        yield Forbidden(f"{giver.caller.name} may not {action}.", f"{cure}, or {_ASK_AN_ADMIN}")


def _new_tools(asked: Rights, held: Rights, target: Rights) -> list[tuple[str, str]]:
    """Each tool that would be gained, and how a refusal names it."""
    named = [(tool, tool) for tool in asked.tools]
    for skill, tools in asked.skills.items():
        if skill not in (*held.skills, *target.skills):
            named += [(tool, f"{tool}, which the skill {skill} allows") for tool in tools]
    return [(tool, what) for tool, what in named if tool not in (*held.tools, *target.tools)]


def _may_work_in(giver: Giver, cwd: str) -> bool:
    is_admin = giver.privileged and not giver.caller.is_mission
    return is_admin or any(PurePath(cwd).is_relative_to(folder) for folder in giver.folders)


def may_choose_backend(caller: Caller, backend: str) -> bool:
    return not any(refusals(Giver(caller), Rights(backend=backend)))


def is_above(mode: str, ceiling: str | None) -> bool:
    return ceiling is not None and TRUST_OF[mode] > TRUST_OF[ceiling]


def lowest(mode: str, *ceilings: str | None) -> str:
    """Whoever instructs an agent uses its rights, so it runs no higher than they do."""
    return min((mode, *filter(None, ceilings)), key=TRUST_OF.__getitem__)


def first_mode(giver: Giver) -> str:
    """The mode of a new agent for which none is asked."""
    return lowest("acceptEdits" if giver.privileged else "default", giver.own.mode)


def check_rewriter(caller: Caller, task_id: int, account_id: int) -> None:
    """A task's mission acts for the task's account, whose permissions its brief would command."""
    if caller.is_mission and account_id != caller.account_id and not caller.holds("users:manage"):
        raise Forbidden(
            f"{caller.name} may not rewrite task #{task_id}, which belongs to another account.",
            "Create a task of your own, or ask the user to change this one.",
        )


def check_project_folder(caller: Caller, cwd: str, home: str) -> None:
    """Agents may write in a project's folder, and Timon's home holds every token and secret."""
    overlaps = PurePath(cwd).is_relative_to(home) or PurePath(home).is_relative_to(cwd)
    if caller.is_mission and overlaps:
        raise Forbidden(
            f"{caller.name} may not register {cwd}, which overlaps Timon's home {home}.",
            "Give the project's own folder, or ask the user to register this one.",
        )


def check_host_settings(giver: Giver, fields: Sequence[str], *, under_review: bool) -> None:
    """These run on this machine whatever an agent's mode, or decide what lands."""
    if fields and (under_review or not giver.unbounded or not giver.privileged):
        raise Forbidden(
            f"{giver.caller.name} may not set a project's {some(fields)}.",
            "Leave that out, and ask an admin to set it with `timon project update`.",
        )
