"""A repair in its coder's session. The CLI is a plugin's, and keeps each session in a file."""

from pathlib import Path

import pytest

from tests.kit.plugins import installing
from timon_core.engine.housekeeping import forget_the_old

PLUGIN = """
import attrs
from pathlib import Path
from timon_core.plugin import CommandDriver, Ending, Manifest, PluginBackend

KINDS = {0: "finished", 9: "session_lost", 75: "usage_limit"}

class Diarist(CommandDriver):
    def state(self):
        return [Path.home() / ".diarist"]

    def invocation(self, turn):
        env = {**turn.env, "RESUME": turn.resume or ""}
        return super().invocation(attrs.evolve(turn, env=env))

    def ending(self, output):
        kind = KINDS.get(output.exit_code, "crashed")
        return Ending(kind, "It ended.", answer="Done.", session_id=next(iter(output.lines), None))

backend = PluginBackend(command=COMMAND, driver=Diarist, closes_on_exit=True)
manifest = Manifest(description="Keeps sessions.", backends={"diarist": backend})
"""
# `sessions` gets a line for each turn, with the tasks that its session has seen.
CODER = """
mkdir -p ~/.diarist/sessions; cd ~/.diarist/sessions
[ -z "$RESUME" ] || [ -e "$RESUME" ] || exit 9
echo "${RESUME:=of-$TIMON_MISSION_ID}"
echo "$TIMON_TASK_ID" >> "$RESUME"
echo $(cat "$RESUME") >> "$STAGE/sessions"
cd "$OLDPWD"
echo more >> task.txt
"""
TWO_REPAIRS = (
    "if first one || first two; then close verdict=changes_requested comment=Again.; "
    "else close verdict=approved; fi"
)


@pytest.fixture
def chain(stage, timon, tmp_path):
    """Gives a task whose reviewer wants two repairs, which will be the tasks 3 and 5."""
    command = f"sh {stage.folder}/acme.coder.sh"
    with installing(tmp_path / "site", diarist=PLUGIN.replace("COMMAND", repr(command))):
        timon.plugins.set_enabled("diarist")
        cast_coder(stage)
        stage.cast("reviewer", TWO_REPAIRS)
        yield stage.add(description="Write a line.")


def cast_coder(stage, then=""):
    stage.cast("coder", CODER + then)
    stage.timon.agents.update("acme.coder", backend="diarist")


def sessions(stage):
    return (stage.folder / "sessions").read_text().splitlines()


@pytest.mark.needs("bwrap")
def test_repairs_carry_on_the_session_whose_state_stays_until_the_last_is_old(
    confined, stage, chain, home
):
    def forget(task_id):
        stage.query(f"UPDATE run SET ended_at = '2000-01-01T00:00:00Z' WHERE task_id = {task_id}")
        forget_the_old(stage.timon._port)
        return [file.name for file in home.glob("runs/*/mission-*/0/sessions/*")]

    stage.run()

    assert stage.task(chain).merged_sha
    assert sessions(stage) == ["1", "1 3", "1 3 5"]
    resumed = [e.task_id for e in stage.events("task.started") if "earlier session" in e.message]
    assert sorted(resumed) == [3, 5]
    for told in ("# Task #5 ", "Again.", "Write a line.", "kanban_mark_as_done with id 5,"):
        assert told in stage.prompt(5)
    assert "Earlier findings" not in stage.prompt(5)
    assert [forget(1), forget(3), forget(5)] == [["of-1"], ["of-1"], []]


def test_lost_session_costs_no_failure_and_the_next_repair_has_the_new_one(stage, chain):
    stage.cast("reviewer", f"rm -f {Path.home()}/.diarist/sessions/of-1; {TWO_REPAIRS}")

    stage.run()

    assert sessions(stage) == ["1", "3", "3 5"]
    assert stage.task(3).failures == 0
    assert stage.prompt(3).startswith("# Task #3 ")
    assert "The report of #1" in stage.prompt(3)
    assert "You carry on" not in stage.prompt(3)


def test_repair_that_fails_in_the_session_is_tried_again_afresh(stage, chain):
    cast_coder(stage, '[ "$TIMON_TASK_ID" != 3 ] || ! first crash')

    stage.run()

    assert sessions(stage) == ["1", "1 3", "3", "3 5"]


def test_usage_limit_does_not_cost_a_repair_its_session(stage, chain, timon):
    cast_coder(stage, 'if [ "$TIMON_TASK_ID" = 3 ] && first limit; then exit 75; fi')
    stage.tick_until(lambda: stage.events("task.deferred"))
    timon.backends.reopen("diarist")

    stage.run()

    assert sessions(stage) == ["1", "1 3", "1 3 3", "1 3 3 5"]


@pytest.mark.parametrize(
    "change",
    ["agent_id = 1", "account_id = 2", "backend = 'claude'", "pool = 'farm'", "folder = '/moved'"],
)
def test_session_of_another_party_or_place_is_not_resumed(stage, chain, timon, change):
    timon.users.create("ada")
    stage.query(
        "CREATE TRIGGER other AFTER INSERT ON task WHEN new.id = 3 BEGIN "
        f"UPDATE mission SET {change} WHERE id = 1; END"
    )

    stage.run()

    assert sessions(stage) == ["1", "3", "3 5"]
