"""Arguments of which the OpenAPI document says only that they are objects, damaged from good ones.

No engine runs, so no node of a workflow calls anything.
"""

import contextlib
import json

import pytest
from hypothesis import Phase, given, settings

from scripts import archive, stored_home
from tests.kit.fuzzing import damaged, examples
from tests.kit.missions import talking
from tests.kit.workflows import graph, node, say
from timon_core import Conflict, Forbidden, InvalidInput, NotFound, Timon
from timon_core.foundation.json_values import to_json

STEPS = [
    {"id": "a", "title": "Look at {{input.x}}", "type": "research", "priority": 2},
    {"id": "b", "title": "Mend it", "description": "Now", "agent": "main", "depends_on": ["a"]},
]
FLOW = graph(
    "start > ask, ask.approved > nap, nap > do, do > tell",
    ask=node("approval", question="Ship {{input.tag}}?"),
    nap=node("wait", seconds=1),
    do=node("agent", agent="main", prompt="Go"),
    tell=say("{{input.tag}}"),
)
VALUES = {"x": "the login", "title": "Hi", "tag": {"list": [1, "v1"]}}
PANES = {
    "split": "row",
    "children": [{"tabs": [{"kind": "page"}]}, {"tabs": [{"kind": "terminal"}]}],
}
ASKED = {"command": "make", "file_path": "a"}
# The operation, its object and a good value for that, and its other arguments.
CALLS = [
    ("pipelines.create", "definition", {"steps": STEPS}, {"name": "mend", "replace": True}),
    ("pipelines.run", "input", VALUES, {"id": "look", "project": "notebook"}),
    ("triggers.test", "payload", VALUES, {"id": "lab"}),
    ("workflows.create", "definition", FLOW, {"slug": "ship", "replace": True}),
    ("workflows.run", "input", VALUES, {"slug": "gate"}),
    (
        "workflow_drafts.node_update",
        "settings",
        {"question": "So?"},
        {"id": "gate", "node_id": "ask"},
    ),
    ("workflow_proposals.create", "definition", FLOW, {"id": "gate", "rationale": "Longer"}),
    ("islands.arrange", "arrangement", PANES, {"view": "chat"}),
    ("proposals.islands", "arrangement", PANES, {"view": "chat"}),
    ("forms.approve", "input", ASKED, {"tool_name": "Bash", "seconds": 0}),
]
BY_AN_AGENT = ("workflow_proposals", "proposals", "forms")


@pytest.fixture(params=CALLS, ids=lambda call: call[0])
def call(request, tmp_path):
    """Gives the good value, and a function that makes the call with another."""
    operation, name, good, others = request.param
    archive.unpack(max(stored_home.HOMES.iterdir()), root := tmp_path.resolve() / "root")
    with Timon.open(root / "home") as owner:
        caller = talking(owner) if operation.startswith(BY_AN_AGENT) else owner
        yield good, lambda value: to_json(caller.call(operation, {**others, name: value}))


def test_damaged_object_is_taken_or_refused(call):
    good, send = call
    send(good)

    @settings(examples(40), phases=[Phase.generate])
    @given(damaged(good))
    def attempt(value):
        with contextlib.suppress(InvalidInput, NotFound, Conflict, Forbidden):
            json.dumps(send(value), allow_nan=False, ensure_ascii=False).encode()

    attempt()
