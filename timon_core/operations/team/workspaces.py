"""Workspaces."""

from timon_core.foundation.operation import read
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.rules.access.permissions import Caller
from timon_core.rules.errors import NotFound, show, some
from timon_core.rules.team.projects import Workspace
from timon_core.rules.values import Page
from timon_core.store.team.projects import ProjectRow, WorkspaceRow, within


class Workspaces(Area):
    """Named groups of projects."""

    @read("kanban:read")
    def list(self) -> Page[Workspace]:
        """List the workspaces with their projects."""
        projects = ProjectRow.where(*within(self._tx.caller, ProjectRow.id))
        return Page(
            tuple(
                Workspace(
                    name=row.name,
                    projects=tuple(each.slug for each in projects if each.workspace_id == row.id),
                )
                for row in _known_to(self._tx.caller)
            )
        )


def workspace_named(tx: Transaction, name: str, *, create: bool) -> WorkspaceRow:
    """A new one is made only on request, so that a slip of the pen starts none."""
    if row := WorkspaceRow.first(WorkspaceRow.key == name.casefold()):
        return row
    if not create:
        raise NotFound(
            f"There is no workspace {show(name)}.",
            f"Use one of {some(row.name for row in _known_to(tx.caller))}, "
            "or ask for it to be created (--create-workspace).",
        )
    made = WorkspaceRow.create(name=name, key=name.casefold())
    news = f"Workspace {name} created"  # Its first project may be private.
    tx.record("workspace.created", news, private_to=tx.caller.account_id, workspace=name)
    return made


def _known_to(caller: Caller) -> list[WorkspaceRow]:
    """One that holds only hidden projects may be named after them. The first is everyone's."""
    projects = ProjectRow.where()
    hidden = {each.workspace_id for each in projects if each.id in caller.hidden_projects}
    hidden -= {each.workspace_id for each in projects if each.id not in caller.hidden_projects}
    first, *others = WorkspaceRow.where()
    return [first, *(row for row in others if row.id not in hidden)]
