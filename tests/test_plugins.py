"""The plugins of the manual, installed as they are printed."""

import json
import os
import subprocess
import sys

import pytest

from tests.kit import surfaces
from tests.kit.plugins import examples, installing
from tests.kit.server import gunicorn
from tests.kit.workflows import node, path_of, publish, say
from timon_cli.main import main
from timon_core import Conflict, NotFound, Timon, TimonError, Unavailable
from timon_mcp.tools import call_tool, tools_for

PARROT, STANDUP, WIDGET, *_ = examples()
OTHER = (STANDUP + WIDGET).replace("Standup", "Other").replace("standup", "other")
(LOOKUP,) = (code for code in examples() if "class Lookup" in code)
PROGRAM = """#!/bin/sh
cat > /dev/null
echo "Starting up"
printf '{"say": "%s with %s", "id": "s1", "cost": 0.25}\\n' "$*" "$PARROT_KEY"
"""


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def parrot(tmp_path, monkeypatch):
    (program := tmp_path / "bin/parrot").parent.mkdir()
    program.write_text(PROGRAM)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.setenv("PARROT_KEY", "seeds")


def plugin(timon, name):
    return next(each for each in timon.plugins.list().items if each.name == name)


def test_backend_runs_a_task_with_its_own_flags_log_and_cost(stage, timon, site, parrot):
    with installing(site, parrot=PARROT):
        assert "parrot" not in [each.name for each in timon.backends.list().items]
        assert timon.plugins.set_enabled("parrot").backends == ("parrot",)
        id = stage.add(type="chore", backend="parrot", model="grey")
        stage.run()

        said = "--json --model grey with seeds"
        assert (stage.task(id).status, stage.task(id).comment) == ("DONE", said)
        assert [each.text for each in timon.tasks.log(id).items if each.kind == "text"] == [said]
        assert stage.query("SELECT cost_usd, session_id FROM spend") == [(0.25, "s1")]


def test_uninstalled_plugin_blocks_its_tasks_with_the_cure_and_can_be_switched_off(
    stage, timon, site
):
    with installing(site, parrot=PARROT):
        timon.plugins.set_enabled("parrot")
    id = stage.add(type="chore", backend="parrot")
    stage.run()

    assert "needs the plugin parrot" in stage.task(id).blocked_reason
    assert plugin(timon, "parrot").problem.startswith("It is not installed")
    timon.plugins.set_enabled("parrot", enabled=False)
    assert "parrot" not in [each.name for each in timon.backends.list().items]


def test_plugin_and_user_never_replace_each_others_backend(timon, site):
    with installing(site, parrot=PARROT):
        timon.backends.add("Parrot", command="mine")
        with pytest.raises(Conflict, match="that name is taken"):
            timon.plugins.set_enabled("parrot")
        assert timon.backends.remove("parrot").command == "mine"

        timon.plugins.set_enabled("parrot")
        with pytest.raises(Conflict, match="set-enabled parrot --no-enabled"):
            timon.backends.add("parrot", command="mine")
        with pytest.raises(Conflict, match="set-enabled parrot --no-enabled"):
            timon.backends.remove("parrot")


def test_operation_reaches_all_four_surfaces(stage, timon, home, site, capsys):
    timon.tasks.block(stage.add("Stuck"), reason="No key")
    expected = {"titles": ["Stuck"]}

    with installing(site, standup=STANDUP), gunicorn(home) as server:
        timon.plugins.set_enabled("standup")

        assert timon.standup.blocked_tasks(project="acme").titles == ("Stuck",)
        assert Timon.connect(server.url, server.token).standup.blocked_tasks().titles == ("Stuck",)
        with surfaces.rest(server, server.token) as call:
            assert call(Timon.operation("standup.blocked_tasks"), {}) == {"result": expected}
        _, _, document = server.request("GET", "/api/openapi.json")
        assert "/api/operations/standup.blocked_tasks" in document["paths"]
        assert "standup_blocked_tasks" in [tool["name"] for tool in tools_for(timon.call)]
        assert call_tool(timon.call, "standup_blocked_tasks", {})["structuredContent"] == expected
        assert main(["standup", "blocked-tasks", "--project", "acme", "--json"]) == 0
        assert json.loads(capsys.readouterr().out) == expected
        assert main(["--help"]) == 0
        assert "\n  Plugins      standup\n" in capsys.readouterr().out


def test_command_says_so_when_its_result_is_empty(timon, home, site, capsys, monkeypatch):
    monkeypatch.setenv("TIMON_HOME", str(home))
    with installing(site, standup=STANDUP):
        timon.plugins.set_enabled("standup")

        assert main(["standup", "blocked-tasks"]) == 0

    assert capsys.readouterr().out == "Nothing to show.\n"


def test_operation_is_refused_and_unlisted_while_its_plugin_is_off(timon, site):
    with installing(site, standup=STANDUP):
        with pytest.raises(Conflict, match="`timon plugin set-enabled standup`"):
            timon.standup.blocked_tasks()
        assert "standup_blocked_tasks" not in [tool["name"] for tool in tools_for(timon.call)]


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("manifest = 3", "3 is not a timon_core.plugin.Manifest"),
        (STANDUP.replace("Standup", "Tasks"), "tasks is Timon's own"),
        (STANDUP.replace("Standup", "Other").replace(" -> Trouble", ""), "no usable annotation"),
        (STANDUP, "the plugin standup has an area standup too"),
        (LOOKUP.replace('"lookup"', '"wait"'), "wait is Timon's own"),
        ("raise SystemExit('Set a key')", "SystemExit: Set a key"),
        (OTHER.replace('Widget("blocked"', 'Widget("My list"'), "'My list' is not a valid widget"),
        (OTHER.replace("str | None = None", "str"), "has no project to give its operation"),
    ],
    ids=["import", "manifest", "area", "annotation", "twice", "node", "exit", "widget", "argument"],
)
def test_broken_plugin_is_listed_with_its_problem_and_spoils_no_other(timon, site, source, problem):
    with installing(site, standup=STANDUP, wreck=source):
        assert problem in plugin(timon, "wreck").problem
        with pytest.raises(Unavailable, match=problem):
            timon.plugins.set_enabled("wreck")

        timon.plugins.set_enabled("standup")
        assert timon.standup.blocked_tasks().titles == ()


def test_bug_in_an_operation_names_its_plugin_and_a_refusal_stays_one(timon, site):
    with installing(site, standup=STANDUP.replace("return Trouble", "return 1 / 0 or Trouble")):
        timon.plugins.set_enabled("standup")

        with pytest.raises(Unavailable, match=r"plugin standup failed.*by zero.*--no-enabled"):
            timon.standup.blocked_tasks()
    with installing(site / "2", other=OTHER.replace("project=project", "project='gone'")):
        timon.plugins.set_enabled("other")

        with pytest.raises(NotFound, match="no project 'gone'"):
            timon.other.blocked_tasks()


def test_list_gives_all_that_a_plugin_adds_and_nothing_that_it_prints(timon, site, capsys):
    with installing(site, standup=f"print('Hi')\n{STANDUP}{WIDGET}", lookup=LOOKUP):
        assert main(["plugin", "list", "--json"]) == 0
        listed = {each["name"]: each for each in json.loads(capsys.readouterr().out)["items"]}

    assert (listed["standup"]["widgets"], listed["lookup"]["nodes"]) == (["blocked"], ["lookup"])


def test_narrow_terminal_is_given_the_whole_problem(timon, site, capsys, monkeypatch):
    monkeypatch.setattr("timon_cli.terminal.width", lambda: 60)
    with installing(site, wreck="import not_installed"):
        assert main(["plugin", "list"]) == 0

    assert "'not_installed'" in capsys.readouterr().out


def publish_lookup(timon):
    timon.plugins.set_enabled("lookup")
    look, tell = node("lookup", text="{{input.text}}"), say("It is #{{nodes.look.output}}")
    publish(timon, "start > look, look.found > tell", look=look, tell=tell)


def finished(timon, id):
    timon.engine.run(until_idle=True)
    return timon.workflows.status(id)


def test_node_routes_a_workflow_and_hands_on_its_output(stage, timon, site):
    timon.tasks.block(task := stage.add("Mend the login"), reason="No key")
    with installing(site, lookup=LOOKUP):
        assert "lookup" not in [each.name for each in timon.workflows.node_types().items]
        publish_lookup(timon)
        hit, miss = (timon.workflows.run("flow", input={"text": t}).id for t in ("login", "logo"))

        assert finished(timon, hit).nodes[-1].output == f"It is #{task}"
        assert path_of(timon, miss) == ["start.done", "look.none"]


@pytest.mark.parametrize(
    ("fault", "reason"), [('Leave("lost")', "no port 'lost'"), ("1 / 0", "division by zero")]
)
def test_faulty_node_fails_its_run_with_the_reason(timon, site, fault, reason):
    with installing(site, lookup=LOOKUP.replace('Leave("none")', fault)):
        publish_lookup(timon)

        assert reason in finished(timon, timon.workflows.run("flow", input={"text": "x"}).id).reason


def test_workflow_whose_plugin_is_off_or_gone_can_be_read_and_not_run(timon, site):
    with installing(site, lookup=LOOKUP):
        publish_lookup(timon)
        id = timon.workflows.run("flow", input={"text": "x"}).id
        timon.plugins.set_enabled("lookup", enabled=False)
        with pytest.raises(TimonError, match="`timon plugin set-enabled lookup`"):
            timon.workflows.run("flow", input={"text": "x"})

    assert "plugin that is not loaded" in finished(timon, id).reason
    assert timon.workflows.get("flow").slug == "flow"


def test_ordinary_command_does_not_look_for_plugins(stage, timon, site):
    script = "import sys, timon_cli.main as cli; assert cli.main() == 0; print(*sys.modules)"
    words = ["task", "create", "--title", "T", "--project", "acme", "--backend", "parrot"]
    with installing(site, parrot=PARROT):
        timon.plugins.set_enabled("parrot")
        loaded = subprocess.check_output([sys.executable, "-c", script, *words], text=True).split()

    assert "timon_core.store.team.backends" in loaded
    assert "timon_parrot" not in loaded
    assert "importlib.metadata" not in loaded
