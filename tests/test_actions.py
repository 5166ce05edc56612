"""Each action is a valid call, and each surface shows it in its own way."""

import ast
import json
import pickle
import shlex
from pathlib import Path
from unittest import mock

import pytest

import timon_core
from timon_cli.commands import COMMANDS
from timon_cli.main import main
from timon_core import Conflict, InvalidInput, NotFound, Timon, TimonError
from timon_core.rules.action_names import NAMES
from timon_core.rules.actions import Hint, action, command
from timon_core.rules.missions.quoting import with_output
from timon_http.web import cures
from timon_http.web.site import PAGES
from timon_http.web.text import sentence
from timon_mcp.tools import call_tool

AWKWARD = """Bob's "big" {launch} $HOME"""


def calls_of(name):
    for path in Path(timon_core.__file__).parent.rglob("*.py"):
        if f"{name}(" in (source := path.read_text("utf-8")) and path.name != "actions.py":
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Call) and getattr(node.func, "id", "") == name:
                    yield node


def test_every_action_in_the_source_fits_its_operation_and_its_label():
    used = set()
    for call in *calls_of("action"), *calls_of("partial_action"):
        operation, given = Timon.operation(call.args[0].value), {each.arg for each in call.keywords}
        required = {name for name, each in operation.parameters.items() if each.required}
        assert required <= given - {None} <= operation.parameters.keys(), ast.unparse(call)
        assert action(operation.name, "Own" * len(call.args[1:]), **dict.fromkeys(given - {None}))
        used.add(operation.name)

    assert used == NAMES.keys()


def test_no_value_is_written_into_the_words_of_a_hint():
    calls = list(calls_of("Hint"))

    assert calls
    assert not [ast.unparse(call) for call in calls if isinstance(call.args[0], ast.JoinedStr)]


def test_commands_are_those_of_the_command_line():
    for name, names in NAMES.items():
        words, *places = names.command.split(" {")
        bare = [each.name for each in Timon.operation(name).parameters.values() if each.positional]
        assert (COMMANDS[words], [place.rstrip("}") for place in places]) == (name, bare)


@pytest.mark.parametrize(
    "cure",
    [
        action("queue.resume", series=AWKWARD),
        action("queue.resume", series="--project"),
        action("tasks.update", id=3, depends_on=None, status="PENDING"),
        action("tasks.create", project="acme", title=AWKWARD, depends_on=[1, 2]),
        action("users.update", name="ann", disabled=False),
        action("tasks.delete", id=3, chain=True),
        action("config.set", key="allowed_hosts", value="a b"),
    ],
    ids=str,
)
def test_command_makes_the_same_call(timon, cure):
    with mock.patch.object(Timon, "call", side_effect=Conflict("Seen.", "")) as call:
        main(shlex.split(command(cure))[1:])

    call.assert_called_with(cure.operation, cure.arguments)


def test_hint_keeps_the_actions_of_its_parts_and_leaves_values_alone():
    first, second = action("tasks.release", id=1), action("queue.resume")

    hint = Hint("{} Or, for {}, run {}.", Hint("Run {}.", first), "{}", second)

    assert hint == "Run `timon task release 1`. Or, for {}, run `timon resume`."
    assert hint.actions == pickle.loads(pickle.dumps(Conflict("No.", hint))).actions
    assert hint.actions == (first, second)


@pytest.fixture
def paused(stage):
    stage.timon.queue.pause(series=AWKWARD)
    return stage.add(series=AWKWARD)


def test_cure_of_the_boards_pause_lifts_no_other(stage, paused):
    other = stage.add()
    stage.timon.queue.pause()

    (cure,) = stage.why(other).actions
    stage.timon.call(cure.operation, cure.arguments)

    assert (stage.why(other).kind, stage.why(paused).kind) == ("ready", "paused")
    with pytest.raises(InvalidInput, match="Both board_only and acme"):
        stage.timon.queue.resume(project="acme", board_only=True)


@pytest.mark.parametrize("attempts", [None, 2])
def test_pause_hides_no_decision_and_holds_what_is_decided(stage, attempts):
    id = stage.add(approval="all", attempts=attempts)
    stage.run()
    asked = stage.why(id)
    stage.timon.queue.pause()

    assert stage.why(id) == asked
    stage.timon.call(asked.actions[-1].operation, asked.actions[-1].arguments)
    stage.run()

    assert (stage.why(id).kind, stage.task(id).merged_sha) == ("paused", None)


def test_wrong_pick_is_told_the_attempts_that_failed(stage):
    stage.configure(check="test ! -e bug")
    stage.cast("coder", "touch bug")
    id = stage.add(attempts=2)
    stage.run()
    (pick,) = stage.why(id).partial_actions

    with pytest.raises(InvalidInput, match="Give one of these as attempt: 1, 2"):
        stage.timon.call(pick.operation, pick.arguments | {"attempt": 3})


def test_output_in_a_reason_is_shown_as_code_even_when_cut_short():
    reason = with_output("It failed.", "<b>```\n#1")
    shown = 'It failed.<code class="output">&lt;b&gt;```\n#1</code>'

    assert sentence(reason) == sentence(reason.removesuffix("\n``````")) == shown


def test_python_call_ends_the_wait(stage, paused):
    (cure,) = stage.why(paused).actions

    eval(str(cure), {"timon": stage.timon})

    assert stage.why(paused).kind == "ready"


def test_tool_call_in_the_hint_ends_the_wait(stage, paused):
    stage.timon.queue.resume(series=AWKWARD)
    stage.timon.tasks.block(paused, reason="Not yet.")
    why = call_tool(stage.timon.call, "kanban_why", {"id": paused})["structuredContent"]

    tool, arguments = why["hint"].split("`")[1].split(" ", 1)
    call_tool(stage.timon.call, tool, json.loads(arguments))

    assert stage.why(paused).kind == "ready"


def test_page_names_the_button_only_for_those_who_get_it(stage, paused):
    why = stage.why(paused)

    (button,) = cures.buttons(why.actions, can=lambda _: True)

    assert (button.label, button.arguments) == (f"Resume {AWKWARD}", {"series": AWKWARD})
    assert cures.with_labels(why.hint, why.actions, lambda _: True) == f"Run “{button.label}”."
    assert cures.with_labels(why.hint, why.actions, lambda _: False) == why.hint


def test_partial_action_is_a_command_and_a_tool_call_with_a_blank(stage):
    id = stage.add()
    with pytest.raises(TimonError) as refusal:
        stage.timon.tasks.update(id, status="BLOCKED")
    (cure,) = refusal.value.partial_actions
    told = call_tool(stage.timon.call, "kanban_update", {"id": id, "status": "BLOCKED"})

    assert (refusal.value.actions, cure.missing) == ((), {"reason": "TEXT"})
    assert str(cure) == "timon.tasks.block(id=1, reason=...)"
    assert refusal.value.hint == "Use `timon task block 1 --reason TEXT`."
    assert '`kanban_mark_as_failed {"id": 1, "reason": "<TEXT>"}`' in told["content"][0][
        "text"
    ].replace("\\", "")
    stage.timon.call(cure.operation, cure.arguments | {"reason": "Later."})
    assert stage.task(id).blocked_reason == "Later."


def test_cure_in_the_reason_of_a_blocked_task_is_an_action(stage):
    stage.configure(setup="false")
    id = stage.add()
    stage.run()

    retry, verify = stage.why(id).actions

    assert (retry.operation, verify) == ("tasks.update", action("projects.verify", slug="acme"))
    stage.timon.tasks.block(id, reason="Not now.")
    assert stage.why(id).actions == (retry,)


def test_every_link_leads_to_a_page():
    assert {*cures.PAGES.values()} <= PAGES.keys()
    assert cures.PAGES.keys() <= NAMES.keys()


def test_error_has_its_actions(timon):
    with pytest.raises(NotFound) as refusal:
        timon.tasks.get(9)

    assert refusal.value.as_json()["actions"] == [
        {"label": "List the tasks", "operation": "tasks.list", "arguments": {}}
    ]


def test_refusal_names_no_task_of_a_private_project(stage, tmp_path):
    timon = stage.timon
    timon.users.create("ann", role="member")
    (folder := tmp_path / "payroll").mkdir()
    timon.projects.create("payroll", cwd=str(folder), members=["owner"])
    public = stage.add()
    stage.add(project="payroll", type="chore", depends_on=[public])

    with pytest.raises(Conflict, match="some of that is private") as refusal:
        stage.account("ann").tasks.delete(public)

    assert (refusal.value.actions, "#2" in str(refusal.value)) == ((), False)
