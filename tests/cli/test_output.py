import json
import re
import shlex

HOSTILE = "a\x1b]0;title\x07b\x1b[2Jc\x9b1md\x08e\u202ef"


def test_each_next_step_can_be_typed_as_shown(cli, stage, repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    add = re.search(r"timon (task create .*)", cli.text())[1]
    created = cli.text(*shlex.split(add))
    run = re.search(r"`timon (run .*)`", cli.text())[1]
    assert run in created
    assert "Landed" in cli.text(*run.split())
    assert "timon task create" in cli.text()


def test_a_new_home_points_to_the_demo_and_a_new_project_to_its_first_task(cli, repo):
    assert "timon demo" in cli.text()
    said = cli.text("project", "create", "acme", "--cwd", repo.path, "--check", "true")
    steps = re.findall(r":  +timon (.*)", said)
    assert len(steps) == 2
    assert [cli(*shlex.split(step)).code for step in steps] == [0, 0]


def test_the_overview_says_what_waits_for_a_person(cli, acme):
    cli.json("task", "create", "--title", "Deploy")
    cli.json("task", "block", "1", "--reason", "No key.")
    yours = cli.text().partition("Needs you")[2]
    assert "No key." in yours
    assert "`timon task update 1 --status PENDING`" in yours
    assert cli.json()["counts"]["blocked"] == 1


def test_done_code_does_not_look_landed(cli, stage):
    stage.cast("reviewer", 'timon task block "$TIMON_TASK_ID" --reason Away')
    stage.add("Greet")
    stage.run()
    listed = cli.text("task", "list")
    _, only = listed.splitlines()
    assert re.match(r"1 +DONE +not landed: reviewing +#2 BLOCKED ", only)
    for flag in ("--no-fold", "--search=2", "--status=BLOCKED"):
        assert re.search(r"^2 +BLOCKED +step of #1 ", cli.text("task", "list", flag), re.MULTILINE)
    assert len(cli.json("task", "list")["items"]) == 2


def test_every_kind_of_result_has_a_view(cli, stage):
    stage.add("Greet")
    stage.run()
    stage.add("Next")
    for command, shown in {
        "task get 1": stage.task(1).merged_sha,
        "task why 1": "landed on main",
        "task log 1": "acme.reviewer",
        "task update 4 --priority 5": "#4 is PENDING",
        "worktree create 4": "timon/4/work",
        "worktree dispose 4": "timon/4/work",
        "task list --limit 1": "Next",
        "task delete 4": "Deleted #4.",
        "task list --status BLOCKED": "No tasks.",
        "project list": "main",
        "agent list": "acme.coder",
        "backend list": "copilot",
        "mission list": "completed",
        "mission reindex": "Rebuilt the search index.",
        "trace backfill": "Every ended turn has its trace.",
        "event list": "#1 landed",
        "user list": "owner",
        "config list": "max_running",
        "config set max_running 2": "max_running is 2.",
        "pause --project acme": "Paused: acme.",
        "pause --series v2": "Paused: acme, the series v2.",
        "task count": "0 pending, 0 in progress, 0 blocked, 3 done.",
        "worktree land 1": f"#1 landed in {stage.task(1).merged_sha}",
        "task revert 1": "Revert: Greet",
        "project create notes": "It has no folder",
        "project demo-create": "timon project verify demo",
        "workspace list": "acme, notes, demo",
        "plugin set-enabled todo-outcomes": "todo-outcomes is on.",
        "plugin set-enabled todo-outcomes --no-enabled": "todo-outcomes is off.",
        "plugin list": "todo-outcomes\nenabled      no",
        "backend reopen claude": "may start on claude",
        "backend remove acme.coder": "Removed the backend acme.coder.",
    }.items():
        assert shown in cli.text(*command.split()), command


def test_an_attachment_is_described_on_a_terminal_and_not_printed(cli, acme, on_terminal):
    cli.json("task", "create", "--title", "T")
    (acme.path / "notes.txt").write_text(HOSTILE)
    cli.json("task", "attach", "1", "notes.txt")
    printed = on_terminal("attachment", "read", "1", NO_COLOR="1")
    assert "`> FILE`" in printed
    assert "\x1b" not in printed


def test_a_new_token_is_all_that_is_on_standard_output(cli, timon):
    assert timon.acting_as(cli.text("token", "create").strip()).users.me().name == "owner"


def test_verify_exits_1_with_the_output_of_the_step_that_failed(cli, acme):
    cli.json("project", "update", "--check", "echo two $((1 + 1)); false")
    plain, as_json = cli("project", "verify"), cli("project", "verify", "--json")
    assert plain.code == as_json.code == 1
    assert re.search(r"FAILED +check", plain.out)
    assert "two 2" in plain.out
    assert json.loads(as_json.out)["ok"] is False


def test_nobodys_text_can_steer_the_terminal(cli, stage):
    stage.cast("worker", 'cat "$PROMPT"; timon task block 1 --reason-file "$PROMPT"')
    printed = [
        cli("task", "create", "--project", "acme", "--type", "chore", "--title", HOSTILE),
        cli("task", "update", "1", "--description", f"{HOSTILE}\rover"),
        cli("run", "--until-idle"),
        cli(),
        cli("task", "list"),
        cli("event", "list"),
        *(cli("task", view, "1") for view in ("get", "why", "log")),
    ]
    for _, out, _ in printed:
        assert r"a\x1b]0;title\x07b" in out
        assert out.replace("\n", "").isprintable()
    assert cli("task", "get", "1", "--json").out.isascii()
    assert cli.json("task", "get", "1")["title"] == HOSTILE


def test_a_table_fits_a_terminal_and_is_whole_in_a_pipe(cli, acme, on_terminal):
    title = "漢字 " * 40 + "end"
    cli.json("task", "create", "--title", title)
    row = on_terminal("task", "list", NO_COLOR="1").splitlines()[1]
    assert row.endswith("…")
    assert 58 <= len(row) + len(re.findall("[漢字]", row)) <= 60
    assert title in cli.text("task", "list")


def test_wrapping_keeps_a_command_on_one_line(cli, acme, on_terminal):
    cli.json("task", "create", "--title", "T", "--start-at", "2040-01-01T00:00")
    lines = on_terminal("task", "why", "1", columns=45, NO_COLOR="1").splitlines()
    assert "`timon task update 1 --clear start_at`." in lines


def test_colour_is_for_terminals_that_want_it(cli, on_terminal):
    assert "\x1b[" in on_terminal("config", "list")
    assert "\x1b" not in on_terminal("config", "list", NO_COLOR="1")
    assert "\x1b" not in cli.text("config", "list")
