import json
import re
import select
import signal

import pytest

from tests.kit.clock import wait_for
from timon_cli.layout import text_of

CODER = """
if grep -q '^# Task.*Repair' "$PROMPT"; then
    echo hello > greeting.txt
elif grep -q '^# Task.*Greet' "$PROMPT"; then
    echo helo > greeting.txt; echo '- greeting' >> README.md
elif grep -q '^# Task.*Count' "$PROMPT"; then
    echo '- counting' >> README.md
else
    cp greeting.txt loud.txt
fi
timon task done "$TIMON_TASK_ID" --summary Written.
"""
REVIEWER = """
if grep -qs helo greeting.txt; then verdict=changes_requested; else verdict=approved; fi
echo 'Mind the spelling.' | timon task done "#$TIMON_TASK_ID" --verdict $verdict --comment-file -
"""
MERGER = "sed -i.bak '/^[<=>]\\{7\\}/d' README.md && rm README.md.bak"
SLOW = "echo early; signal started; await go; echo late; echo work > work.txt"


def read_until(process, *texts):
    """Reads while the process runs, which shows that it has flushed."""
    seen = ""
    while not all(text in seen for text in texts):
        line = process.stdout.readline()
        assert line, seen + process.stderr.read()
        seen += line
    return seen


def test_three_tasks_land_through_a_repair_and_a_conflict(cli, stage, repo, monkeypatch):
    stage.cast("coder", CODER, closes_on_exit=False)
    stage.cast("reviewer", REVIEWER)
    stage.cast("merger", MERGER)
    monkeypatch.chdir(repo.path)
    cli.text("project", "update", "acme", "--check", "! grep -r '<<<<' *")
    cli.text("task", "create", "--title", "Greet")
    cli.text("task", "create", "--title", "Count")
    cli.text("task", "create", "--title", "Shout", "--depends-on", "1")

    progress, _, summary = cli.text("run", "--until-idle").partition("\nLanded\n")

    assert "asks for changes: Mind the spelling." in progress
    assert "conflicts with main in README.md" in progress
    assert progress.count("passed the check") == progress.count("landed on main") == 3
    assert "worktree" not in progress
    commits = dict(re.findall(r"#(\d)  ([0-9a-f]{10})  ", summary))
    assert commits.keys() == {"1", "2", "3"}
    assert all(map(repo.holds, commits.values()))
    assert "not checked" not in summary
    assert repo.read("loud.txt") == "hello\n"
    assert (len(repo.worktrees()), repo.refs("refs")) == (1, ["refs/heads/main"])


def test_the_summary_says_what_landed_what_finished_and_what_is_left(cli, stage):
    stage.cast("worker", "close summary=Swept.")
    stage.cast("researcher", 'timon task block "$TIMON_TASK_ID" --reason "No library card."')
    stage.add("Greet")
    stage.add("Sweep", type="chore")
    stage.add("Read", type="research")

    result = cli("run", "--until-idle")

    assert result.code == 1
    landed, finished, left = result.out.split("\n\n")[1:]
    assert re.search(r"#1 .* Greet +not checked", landed)
    assert re.search(r"#2 +Sweep +Swept\.", finished)
    assert "No library card." in left
    assert "`timon task update 3 --status PENDING`" in left


def test_json_is_the_summary_alone(cli, stage):
    stage.add()
    summary = cli.json("run", "--until-idle")
    assert [task["merged_sha"] for task in summary["landed"]] == [stage.repo.tip()]


def test_it_says_until_when_it_waits_for_a_start_time(cli, stage, spawn):
    first = stage.add("Now")
    stage.add("Later", depends_on=[first], start_at="2040-01-31T09:00")
    process = spawn("run", "--until-idle")
    seen = read_until(process, "#2 waits until 2040-01-31 09:00:00: Later")
    assert stage.task(first).merged_sha  # The line that says so comes from another thread.

    process.terminate()
    seen += process.stdout.read()
    assert ("#1 landed" in seen, "--clear start_at" in seen, process.wait()) == (True, True, 1)
    impatient = cli("run", "--until-idle", "--max-wait", "60")
    assert impatient.code == 1
    assert "waits until" not in impatient.out


def test_it_says_until_when_it_waits_for_a_retry(stage, spawn):
    stage.timon.config.set("retry_delay_ms", 3_600_000)
    stage.cast("coder", "exit 3")
    stage.add()

    seen = read_until(spawn("run", "--until-idle"), "#1 failed", "#1 waits until")

    assert text_of(stage.why(1).until) in seen


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_says_what_still_runs_and_leaves_it_running(cli, stage, spawn, number):
    stage.cast("coder", SLOW)
    stage.add("Slow")
    process = spawn("run")
    read_until(process, "#1 started")
    wait_for(lambda: stage.signalled("started"))

    process.send_signal(number)

    out, err = process.communicate()
    assert (process.returncode, err) == (0, "")
    assert "Still running\n  #1 Slow" in out
    assert "`timon stop`" in out
    stage.signal("go")
    assert "#1 landed" in cli.text("run", "--until-idle")
    assert stage.runs() == ["code", "review"]


def test_a_second_run_follows_the_first(stage, spawn):
    stage.cast("coder", SLOW)
    stage.add()
    read_until(spawn("run"), "#1 started")
    second = spawn("run", "--until-idle")
    read_until(second, "follows")
    notify = stage.timon.notifications.send  # It says so a moment before it hears events.
    wait_for(
        lambda: notify("Is it following yet?") and select.select([second.stdout], [], [], 0)[0]
    )
    stage.signal("go")
    assert "#1 landed" in second.communicate()[0]
    assert second.returncode == 0


def test_once_starts_work_and_does_not_wait_for_it(cli, stage):
    stage.cast("coder", SLOW)
    stage.add()
    assert "Still running" in cli.text("run", "--once")
    assert "Stopped #1." in cli.text("stop")


def test_a_followed_log_ends_when_the_task_has_landed(stage, spawn):
    stage.cast("coder", SLOW)
    stage.add()
    plain, as_json = (spawn("task", "log", "1", "--follow", *more) for more in ([], ["--json"]))
    spawn("run", "--until-idle")
    read_until(plain, "early")
    stage.signal("go")

    assert "late" in plain.stdout.read()
    pages = [json.loads(line) for line in as_json.stdout]
    said = [entry["text"] for page in pages for entry in page["items"] if entry["kind"] == "text"]
    assert said == ["early", "late"]
    assert (plain.wait(), as_json.wait()) == (0, 0)


def test_a_person_gets_a_long_log_whole(cli, stage):
    stage.cast("worker", "seq 2500")
    stage.add(type="chore")
    stage.run()
    assert cli.text("task", "log", "1").splitlines()[1:] == [str(n + 1) for n in range(2500)]
    assert cli.json("task", "log", "1")["next_cursor"]
