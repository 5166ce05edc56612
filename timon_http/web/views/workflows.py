"""Workflows: the list, the editor of a draft, a proposal and a run."""

from collections.abc import Mapping
from typing import Literal

from timon_core import Conflict, Timon
from timon_core.foundation.operation import Parameter
from timon_core.records import NodeSetting, NodeType, WorkflowDefinition, WorkflowEdge, WorkflowRun
from timon_core.rules.actions import Hint, action
from timon_core.rules.values import Cursor
from timon_http.web import flowchart
from timon_http.web.fields import Field, field_of
from timon_http.web.view import Names
from timon_http.web.views import lookups


def workflows(timon: Timon) -> Names:
    listed = list(lookups.every(timon.workflows.list))
    return {"workflows": listed, "waiting": timon.workflow_nodes.waiting().items}


def page(timon: Timon, *, slug: str = "") -> Names:
    return {"workflow": timon.workflows.get(slug)}


def workflow(timon: Timon, *, id: str = "") -> Names:
    found, writes = timon.workflows.get(id), "kanban:change" in timon.users.me().permissions
    mine = writes and lookups.may_change(timon)(found.owner)
    return {"workflow": found, "mine": mine}


def form(timon: Timon, *, id: str = "") -> Names:
    return {"workflow": timon.workflows.get(id) if id else None, **lookups.staff(timon)}


def editor(timon: Timon, *, id: str = "", node: str = "", cursor: Cursor | None = None) -> Names:
    names = workflow(timon, id=id)
    draft, types = names["workflow"].draft, _types(timon)
    chosen = next((each for each in draft.nodes if each.id == node), None)
    # A plugin that is off takes its types along. Their nodes can still be removed.
    for name in {each.type for each in draft.nodes} - types.keys():
        types[name] = NodeType(name=name, description="Its plugin is off.")
    settings = types[chosen.type].settings if chosen else ()
    return names | {
        **_picture(draft),
        **lookups.staff(timon),
        "types": types,
        "node": chosen,
        "fields": [_field(each, chosen.settings) for each in settings if chosen],
        "proposals": timon.workflow_proposals.list(id, state="pending").items,
        "runs": timon.workflows.runs(id, limit=10, cursor=cursor),
        "cursor": cursor,
    }


def new_node(timon: Timon, *, id: str = "", after: str = "", port: str = "") -> Names:
    types = _types(timon)
    return {
        **workflow(timon, id=id),
        **lookups.staff(timon),
        "types": types,
        "fields": {name: [_field(s, {}) for s in type.settings] for name, type in types.items()},
        "after": after,
        "port": port,
    }


def renaming(timon: Timon, *, id: str = "", node: str = "") -> Names:
    return {"workflow": timon.workflows.get(id), "node": node}


def proposal(timon: Timon, *, proposal_id: int = 0) -> Names:
    """What it removes is drawn too, beside what it keeps and adds."""
    found = timon.workflow_proposals.get(proposal_id)
    names = workflow(timon, id=found.workflow)
    new: WorkflowDefinition = found.definition
    old: WorkflowDefinition = names["workflow"].draft if found.state == "pending" else new
    nodes = {each.id: each for each in (*old.nodes, *new.nodes)}
    edges = dict.fromkeys((*new.edges, *old.edges))
    marks: dict[str | WorkflowEdge, str] = {
        c.node_id: "changed" for c in found.changes if c.node_id
    }
    before, after = _parts(old), _parts(new)
    marks |= dict.fromkeys(after - before, "added") | dict.fromkeys(before - after, "removed")
    both = WorkflowDefinition(nodes=tuple(nodes.values()), edges=tuple(edges))
    return names | _picture(both) | {"proposal": found, "marks": marks}


def run(timon: Timon, *, run_id: int = 0) -> Names:
    found = timon.workflows.status(run_id)
    definition = timon.workflows.version(found.workflow, number=found.version).definition
    taken = {(visit.node_id, visit.route) for visit in found.nodes if visit.ended_at}
    marks: dict[str | WorkflowEdge, str] = {}
    marks |= {edge: "taken" for edge in definition.edges if (edge.source, edge.port) in taken}
    marks |= {visit.node_id: "waiting" if visit.hint else visit.state for visit in found.nodes}
    return _picture(definition) | {"run": found, "marks": marks, "idle": _idle(timon, found)}


def answer(
    timon: Timon,
    *,
    run_id: int = 0,
    node_id: str = "",
    verb: Literal["approve", "reject"] = "reject",
) -> Names:
    for visit in timon.workflows.status(run_id).nodes:
        if visit.node_id == node_id and visit.hint:
            return {"visit": visit, "verb": verb}
    raise Conflict(f"Run {run_id} no longer waits at {node_id}.", "Look at its steps.")


def _idle(timon: Timon, run: WorkflowRun) -> Hint | None:
    """Why a run that could move does not."""
    if run.state != "running":
        return None
    status = timon.queue.status()
    if status.paused:
        return Hint("The board is paused. Run {}.", action("queue.resume", board_only=True))
    if run.project in status.paused_projects:
        resume = action("queue.resume", f"Resume {run.project}", project=run.project)
        return Hint("The project is paused. Run {}.", resume)
    return (
        None if status.engine_running else Hint("No engine is running. Start one with `timon run`.")
    )


def _parts(definition: WorkflowDefinition) -> set[str | WorkflowEdge]:
    return {*(node.id for node in definition.nodes), *definition.edges}


def _picture(definition: WorkflowDefinition) -> Names:
    nodes = sorted(definition.nodes, key=lambda node: node.type != "start")
    chart = flowchart.draw([node.id for node in nodes], definition.edges)
    return {"graph": {"nodes": nodes, "chart": chart, "size": (flowchart.WIDTH, flowchart.HEIGHT)}}


def _types(timon: Timon) -> Names:
    return {type.name: type for type in timon.workflows.node_types().items}


def _field(setting: NodeSetting, values: Mapping[str, object]) -> Field:
    parameter = Parameter(
        name=setting.name,
        hint=setting.hint,
        doc=setting.description,
        required=setting.required,
        default=setting.default,
        positional=False,
        nullable=setting.default is None and not setting.required,
        clearable=False,
    )
    return field_of(parameter, values.get(setting.name, setting.default))
