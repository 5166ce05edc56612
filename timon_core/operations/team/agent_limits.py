"""The one way in which a caller's choice of an agent's rights, backend and model is accepted."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.team.toolsets import grants_of, looked_up
from timon_core.rules.access import escalation
from timon_core.rules.access.escalation import NOTHING, Giver, Rights
from timon_core.rules.access.permissions import require_project
from timon_core.rules.board.model_choice import NO_FALLBACK, check_offered
from timon_core.rules.errors import InvalidInput, show
from timon_core.store.missions.missions import calling_mission
from timon_core.store.team.agents import AgentRow
from timon_core.store.team.backends import all_backends, backend_named
from timon_core.store.team.projects import ProjectRow, within


def give_rights(
    tx: Transaction, asked: Rights, held: Rights = NOTHING, *, target: AgentRow | None = None
) -> str | None:
    """Refuse what the caller may not give. Gives the ceiling of the work that it instructs.

    `held` is what the record has now. `target` is the agent that will run the work, where that is
    certain: what it has is not refused. Work that starts later stores the ceiling, and starts in
    `escalation.lowest(mode, agent.ceiling, ceiling)`.
    """
    require_project(tx.caller, target.project_id if target else None)
    giver = giver_of(tx)
    escalation.check(
        giver, looked_up(tx.home, asked, held), held, target.rights() if target else NOTHING
    )
    return giver.own.mode


def giver_of(tx: Transaction) -> Giver:
    own = Rights(mode=tx.caller.delegation.ceiling) if tx.caller.delegation else NOTHING
    if mission := calling_mission(tx.caller):
        excluded = mission.agent().excluded_tools
        tools = grants_of(tx.home, mission)
        own = Rights(mode=mission.permission_mode, tools=tools, excluded_tools=excluded)
    projects = ProjectRow.where(*within(tx.caller, ProjectRow.id))
    return Giver(tx.caller, own, [project.cwd for project in projects if project.cwd])


def chosen_backend(
    tx: Transaction,
    backend: str | None,
    model: str | None,
    *,
    held: str | None = None,
    fallback: bool = False,
) -> str | None:
    """The backend's own spelling of its name. `held` is the value that is being replaced."""
    if backend is None:
        return None
    if fallback and backend.casefold() == NO_FALLBACK:
        if model is not None:
            raise InvalidInput(
                f"The fallback none takes no model, and {show(model)} is set.", "Clear the model."
            )
        return NO_FALLBACK
    found = backend_named(backend)
    give_rights(tx, Rights(backend=found.name), Rights(backend=held))
    if model is not None:
        check_offered(all_backends(tx.now)[found.name], model)
    return found.name


def check_pair(
    tx: Transaction, changes: dict[str, object], row: object | None, prefix: str = ""
) -> None:
    """Accept the backend and model that `changes` would leave `row` with."""
    names = f"{prefix}backend", f"{prefix}model"
    if changes.keys().isdisjoint(names):
        return
    held = [getattr(row, name, None) for name in names]
    backend, model = (changes.get(name, value) for name, value in zip(names, held, strict=True))
    assert isinstance(backend, str | None)
    assert isinstance(model, str | None)
    changes[names[0]] = chosen_backend(tx, backend, model, held=held[0], fallback=bool(prefix))
