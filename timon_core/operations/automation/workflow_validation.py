"""Finding a workflow, and holding a definition against the catalogue."""

import contextlib
from collections.abc import Iterator
from typing import Any

import attrs

from timon_core.foundation.callers import AccountRow
from timon_core.foundation.json_values import read_argument, to_json
from timon_core.foundation.transaction import Transaction
from timon_core.operations.automation.nodes import kind_of, node_types, types_in
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation import ownership, templates
from timon_core.rules.automation.ownership import IdOrName
from timon_core.rules.automation.workflows import drafts, validation
from timon_core.rules.automation.workflows.definitions import (
    FIRST_DRAFT,
    WorkflowDefinition,
    WorkflowNode,
)
from timon_core.rules.automation.workflows.drafts import Workflow, WorkflowSummary
from timon_core.rules.automation.workflows.validation import WorkflowProblem
from timon_core.rules.errors import Conflict, NotFound, StorageFailed, TimonError, located, show
from timon_core.rules.values import Label, searched_id
from timon_core.store.automation.workflows import VersionRow, WorkflowRow
from timon_core.store.team.projects import slugs, within


def visible(tx: Transaction, id: IdOrName) -> WorkflowRow:
    text = read_argument("id", str(id), Label)
    named = (WorkflowRow.id == searched_id(text)) | (WorkflowRow.slug == text)
    if row := WorkflowRow.first(named, *within(tx.caller, WorkflowRow.project_id)):
        return row
    raise NotFound(f"There is no workflow {show(id)}.", Hint("See {}.", action("workflows.list")))


def own(tx: Transaction, id: IdOrName, revision: int | None = None) -> WorkflowRow:
    row = visible(tx, id)
    ownership.check_own(tx.caller, row.account_id, f"workflow {row.slug}")
    drafts.check_revision(row.slug, row.revision, revision)
    return row


def published(row: WorkflowRow) -> VersionRow:
    if version := row.published():
        return version
    raise Conflict(
        f"The workflow {row.slug} is only a draft.",
        Hint("A person publishes it with {}.", action("workflows.publish", id=row.slug)),
    )


def read_pieces(definition: WorkflowDefinition) -> WorkflowDefinition:
    """Refuses a faulty node or edge. Gives the definition as it is stored."""
    given: WorkflowDefinition = read_argument("definition", definition, WorkflowDefinition)
    definition = attrs.evolve(given, nodes=tuple(map(read_node, given.nodes)))
    validation.check_wiring(definition, node_types())
    return definition


def read_whole(definition: WorkflowDefinition) -> WorkflowDefinition:
    definition = read_pieces(definition)
    validation.check_whole(problems(definition))
    return definition


def problems(definition: WorkflowDefinition) -> Iterator[WorkflowProblem]:
    reads = {node.id: _reads(node, "nodes") for node in definition.nodes}
    return validation.gaps(definition, types_in(definition), reads)


def _reads(node: WorkflowNode, root: str) -> list[str]:
    kind = kind_of(node.type)
    others = (
        path for path in kind.reads(kind.type.settings_of(node)) if path.startswith(f"{root}.")
    )
    return [*validation.paths_read(node, kind.type, root), *others]


def admit(tx: Transaction, definition: WorkflowDefinition, project_id: int | None) -> None:
    """Whether the agents, projects, hosts and secrets that it names are the caller's to use."""
    project = slugs([project_id]).get(project_id)
    for node in definition.nodes:
        with _naming(node):
            kind = kind_of(node.type)
            kind.admit(tx, kind.type.settings_of(node), project)


def reread(node: WorkflowNode, old: str, new: str) -> WorkflowNode:
    """The node, reading from `new` what it read from the node `old`."""
    kind = kind_of(node.type)
    texts = {s.name: node.settings.get(s.name, "") for s in kind.type.settings if s.places}
    texts = {n: templates.moved(text, f"nodes.{old}", f"nodes.{new}") for n, text in texts.items()}
    others = kind.reread(kind.type.settings_of(node), old, new)
    return attrs.evolve(node, settings=node.settings | texts | others)


def read_node(node: WorkflowNode) -> WorkflowNode:
    """A setting that is empty or has its default is left out, so equal nodes compare equal."""
    with _naming(node):
        type = validation.type_of(node, node_types())
        given = {name: v for name, v in node.settings.items() if v not in (None, "", [], ())}
        validation.check_settings(attrs.evolve(node, settings=given), type)
        settings: dict[str, Any] = {}
        for each in (each for each in type.settings if each.name in given):
            value = given[each.name]
            if each.kind in ("lines", "names") and isinstance(value, str):
                value = [value]
            if (value := read_argument(each.name, value, each.hint)) != each.default:
                settings[each.name] = to_json(value)
        node = attrs.evolve(node, settings=settings)
        validation.check_places(node, type)
        kind_of(node.type).check(type.settings_of(node))
    return node


@contextlib.contextmanager
def _naming(node: WorkflowNode) -> Iterator[None]:
    try:
        yield
    except StorageFailed:
        raise
    except TimonError as error:
        raise located(f"Node {node.id}", error) from None


def redraft(tx: Transaction, row: WorkflowRow, draft: WorkflowDefinition) -> Workflow:
    if draft != row.draft:
        row.change(draft=draft, revision=row.revision + 1, updated_at=tx.now)
        announce(tx, row, "drafted", "has a new draft")
    return record(row)


def announce(tx: Transaction, row: WorkflowRow, kind: str, news: str, **data: Any) -> None:
    message = f"Workflow {row.slug} {news}"
    tx.record(f"workflow.{kind}", message, project_id=row.project_id, workflow=row.slug, **data)


def summary(row: WorkflowRow) -> WorkflowSummary:
    latest = row.published()
    return WorkflowSummary(
        id=row.id,
        slug=row.slug,
        description=row.description,
        project=slugs([row.project_id]).get(row.project_id),
        owner=AccountRow.by_id(row.account_id).name,
        version=latest.number if latest else None,
        unpublished=not latest or bool(drafts.difference(latest.definition, row.draft)),
        proposals=row.pending(),
        running=row.running(),
        updated_at=row.updated_at,
    )


def record(row: WorkflowRow) -> Workflow:
    latest = version.definition if (version := row.published()) else FIRST_DRAFT
    needed = validation.inputs_of(latest, types_in(latest))
    read = {path.removeprefix("input.") for node in latest.nodes for path in _reads(node, "input")}
    return Workflow(
        **attrs.asdict(summary(row)),
        draft=row.draft,
        revision=row.revision,
        problems=tuple(problems(row.draft)),
        inputs=tuple(needed),
        optional_inputs=tuple(sorted(read - {*needed, "input"})),
    )
