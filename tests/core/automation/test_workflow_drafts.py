import json

import pytest

from tests.kit.missions import talking
from tests.kit.workflows import graph, node, publish, say
from timon_core import Conflict, Forbidden, InvalidInput, NotFound
from timon_core.foundation.json_values import to_json
from timon_core.operations.automation.nodes import CATALOGUE
from timon_core.operations.automation.nodes.kind import Kind, Leave
from timon_core.records import NodePort, NodeSetting, NodeType
from timon_core.rules.automation.workflows.files import read_file


def alone(bad):
    return graph("start > x", x=bad)


def call(**settings):
    return alone(node("http", **{"url": "https://example.com", **settings}))


FAULTS = {
    "Node x: There is no type 'sleep'": alone(node("sleep")),
    "Node x: seconds is missing": alone(node("wait")),
    "Node x: '5m' is not a valid seconds": alone(node("wait", seconds="5m")),
    "Node x: 0 is not a valid seconds": alone(node("wait", seconds=0)),
    "Node x: The type wait has no setting 'minutes'": alone(node("wait", minutes=5)),
    "Node x: 101 is not a valid times": alone(node("loop", times=101)),
    "Node x: message has '{{inputs.a}}'": alone(say("{{inputs.a}}")),
    "Node x: It reads nodes.y.output, and no node 'y'": alone(say("{{nodes.y.output}}")),
    "Node x: It reads nodes.start.out, which": alone(say("{{nodes.start.out}}")),
    "Node x: '{{input.who}}' is not a valid agent": alone(
        node("agent", prompt="Go", agent="{{input.who}}")
    ),
    "Node x: It has the port done already": alone(node("agent", prompt="Go", routes=["done"])),
    "Node x: The test 'env=prod' starts with": alone(node("condition", when=["env=prod"])),
    "Node x: It leads nowhere": alone(node("condition", when=["input.a"])),
    "Node x: The host of": call(url="https://{{input.host}}/a"),
    "Node x: 'example.com' is not a plain http": call(url="example.com"),
    "Node x: The body is not JSON": call(method="POST", body='{"a": {{input.a}}}'),
    "Node x: A GET has no body": call(body="{}"),
    "Node x: The header Authorization would show": call(headers=["Authorization: Bearer x"]),
    "Node x: headers takes no place": call(headers=["X-Name: {{input.a}}"]),
    "Node x: The edge x (yes) → y leaves by": graph("start > x, x.yes > y", x=say("A"), y=say("B")),
    "Node y: No way leads to it": graph("start > x", x=say("A"), y=say("B")),
    "Node x: It lies on a circle": graph("start > x, x > y, y > x", x=say("A"), y=say("B")),
    "Node l: It lies on a circle": graph("start > l, l > l", l=node("loop", times=2)),
    "Node x: It is a second start": graph("start > y, x > y", x=node("start"), y=say("B")),
    "names the node y, and there is none": graph("start > y"),
    "leads back to the start": graph("start > x, x > start", x=say("A")),
    "Two nodes have the id a": {"nodes": [{"id": "a", "type": "start"}] * 2},
    "There is no start": {"nodes": []},
}


def test_bad_definition_is_refused_by_its_node_and_stores_nothing(timon):
    for message, definition in FAULTS.items():
        with pytest.raises(InvalidInput) as refusal:
            timon.workflows.create(slug="bad", definition=definition)
        assert message in refusal.value.message

    assert timon.workflows.list().items == ()


def test_draft_is_built_piece_by_piece_and_published_only_when_whole(timon):
    timon.workflows.create(slug="flow")
    draft = timon.workflow_drafts.node_add("flow", "nap", type="wait", settings={"seconds": 5})
    assert [problem.node_id for problem in draft.problems] == ["start", "nap"]
    with pytest.raises(InvalidInput, match=r"Node start: It leads nowhere\. Also at fault: nap"):
        timon.workflows.publish("flow")

    whole = timon.workflow_drafts.edge_add("flow", "start", "nap")
    with pytest.raises(Conflict, match="you have read revision"):
        timon.workflows.publish("flow", revision=draft.revision)
    first = timon.workflows.publish("flow", revision=whole.revision)
    assert timon.workflows.publish("flow") == first

    edited = timon.workflow_drafts.node_update("flow", "nap", settings={"seconds": 9})
    assert edited.unpublished
    assert timon.workflows.version("flow") == first


def test_publishing_checks_the_names(timon):
    with pytest.raises(NotFound, match="Node x: There is no agent"):
        publish(timon, "start > x", x=node("agent", agent="nobody", prompt="Go"))
    with pytest.raises(InvalidInput, match="Node x: Its task would have no project"):
        publish(timon, "start > x", x=node("task", title="Build"))


def test_draft_is_overwritten_only_when_asked(timon):
    publish(timon, "start > x", x=say("Mine"))

    with pytest.raises(Conflict, match="give replace"):
        timon.workflows.create(slug="FLOW", definition=alone(say("Other")))
    kept = timon.workflows.create(slug="flow", description="Says so", replace=True)

    assert kept.draft.nodes[-1].settings == {"message": "Mine"}


@pytest.fixture
def proposal(timon):
    publish(timon, "start > x", x=say("Old"))
    better = graph("start > x, x > nap", x=say("New"), nap=node("wait", seconds=5))
    return talking(timon).workflow_proposals.create("flow", definition=better, rationale="Rest")


def test_proposal_changes_nothing_until_a_person_accepts_it(timon, proposal):
    assert [(each.change, each.subject) for each in proposal.changes] == [
        ("changed", "x.message"),
        ("added", "node nap"),
        ("added", "nap.seconds"),
        ("added", "edge x (done) → nap"),
    ]
    agent = talking(timon)
    for deed in (
        lambda: agent.workflow_proposals.accept(proposal.id),
        lambda: agent.workflows.publish("flow"),
        lambda: agent.workflow_drafts.node_remove("flow", "x"),
    ):
        with pytest.raises(Forbidden, match="Only a person"):
            deed()
    assert not timon.workflows.get("flow").unpublished

    accepted = timon.workflow_proposals.accept(proposal.id)

    workflow = timon.workflows.get("flow")
    assert (workflow.draft, workflow.version) == (proposal.definition, 1)
    assert accepted.changes == proposal.changes


def test_stale_proposal_undoes_no_edit_unseen(timon, proposal):
    edited = timon.workflow_drafts.node_update("flow", "x", settings={"message": "By hand"})

    with pytest.raises(Conflict, match=f"--revision {edited.revision}"):
        timon.workflow_proposals.accept(proposal.id)
    assert timon.workflow_proposals.get(proposal.id).changes[0].before == "By hand"

    accepted = timon.workflow_proposals.accept(proposal.id, revision=edited.revision)
    assert accepted.changes[0].before == "By hand", "What it replaced is kept."


def test_bad_proposal_is_not_recorded(timon, proposal):
    with pytest.raises(InvalidInput, match="Node x"):
        talking(timon).workflow_proposals.create("flow", definition=alone(node("x")), rationale="A")

    assert timon.workflow_proposals.list().items == (proposal,)


def test_one_entry_adds_a_type_of_node(timon, monkeypatch):
    class Shout(Kind):
        type = NodeType(
            name="shout",
            description="Capitals.",
            settings=(NodeSetting("text", "line", "What.", required=True, places=True),),
            ports=(NodePort("done", "At once."),),
        )

        def enter(self, walk, visit, settings):
            return Leave(output=walk.fill(settings["text"]).upper())

    monkeypatch.setitem(CATALOGUE, "shout", Shout())
    publish(timon, "start > x", x=node("shout", text="{{input.word}}"))

    id = timon.workflows.run("flow", input={"word": "hey"}).id
    timon.engine.tick()

    assert timon.workflows.node_types().items[-1] == Shout.type
    assert timon.workflows.status(id).nodes[-1].output == "HEY"


YAML = """\
slug: flow
nodes:
  - {id: start, type: start}
  - id: x
    type: notify
    settings:
      message: Café
edges:
  - {source: start, target: x}
"""


def test_file_gives_one_draft_however_it_was_saved(timon):
    first = timon.workflows.create(**read_file("a", YAML.encode()))
    version = timon.workflows.publish("flow")
    saved = [
        YAML.replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(to_json(first), indent="\t").encode(),
        json.dumps(to_json(version)).encode(),
    ]

    for content in saved:
        assert timon.workflows.create(**read_file("a", content), replace=True).revision == 1


def test_date_in_a_file_is_text(timon):
    made = timon.workflows.create(**read_file("a", YAML.replace("Café", "2030-01-31").encode()))

    assert made.draft.node("x").settings == {"message": "2030-01-31"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (YAML.replace("Café", "{{input.a}}").encode(), "needs quotes"),
        (YAML.encode("utf-16-le"), "not UTF-8"),
        (b"", "holds no workflow"),
        (b"#" * 2_000_001, "more than 2,000,000 bytes"),
    ],
    ids=["bare place", "UTF-16", "empty", "large"],
)
def test_bad_file_names_its_cause(content, message):
    with pytest.raises(InvalidInput, match=message):
        read_file("flow.yaml", content)


def sorting(look, route="bug"):
    return graph(
        f"start > {look}, {look}.{route} > look2, look2 > test, test.then > tell",
        **{look: node("agent", prompt="Look", routes=[route, "question"])},
        look2=node("agent", prompt="Again", continues=look),
        test=node("condition", when=[f"nodes.{look}.output~nodes.look", "nodes.look2.output"]),
        tell=say(f"look: {{{{ nodes.{look}.output }}}} {{{{nodes.look2.route}}}}"),
    )


def test_renamed_node_takes_along_its_edges_and_what_reads_it(timon):
    timon.workflows.create(slug="flow", definition=sorting("look"))

    renamed = timon.workflow_drafts.node_rename("flow", "look", to="sort")

    assert to_json(renamed.draft) == sorting("sort")


def test_renamed_route_keeps_its_edges_and_a_dropped_one_is_refused(timon):
    timon.workflows.create(slug="flow", definition=sorting("look"))

    def set_routes(*routes):
        return to_json(
            timon.workflow_drafts.node_update("flow", "look", settings={"routes": [*routes]}).draft
        )

    assert set_routes("defect", "question") == sorting("look", "defect")
    assert set_routes("question", "defect")["edges"] == sorting("look", "defect")["edges"]
    with pytest.raises(InvalidInput, match="a port that it does not have"):
        set_routes("question")
