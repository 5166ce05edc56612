import re

from tests.kit.repository import Repo


def has_line(pattern, text):
    return re.search(f"^ *{pattern}", text, re.MULTILINE)


def test_report_gives_what_landed_and_the_cure_for_the_rest(cli, stage):
    assert "No task is open" in cli.text("report")
    landed = stage.add("Greet")
    stage.run()
    stuck = stage.add("Deploy")
    stage.timon.tasks.block(stuck, reason="No key.")

    shown = cli.text("report")

    sha = stage.task(landed).merged_sha[:10]
    facts = r"not checked +unconfined +1 +\+1 -0 +1 +unknown"
    assert has_line(f"1 +landed +{sha} +{facts} +acme +Greet", shown)
    assert has_line(f"{stuck} +needs you +acme +Deploy", shown)
    assert "No key." in shown
    assert f"`timon task update {stuck} --status PENDING`" in shown


def test_report_gives_the_coders_words_as_text_and_as_markdown(cli, stage):
    stage.cast("coder", "echo work > a.txt; close summary='Greets *all*.'")
    stage.add("Greet")
    stage.run()

    assert "#1 Greet\n    Greets *all*.\n" in cli.text("report")
    pasted = cli.text("report", "--markdown")
    assert "- **Task 1 in acme:** Greet\n  - Summary: Greets \\*all\\*.\n" in pasted


def test_scorecard_gives_each_figure_with_its_count(cli, stage):
    assert cli.text("scorecard") == "No code task has ended yet.\n"
    stage.add()
    stage.run()

    shown = cli.text("scorecard")

    figures = r"100% \(1\) +1.0 \(1\) +0% \(1\) +\d+ s \(1\) +- \(0\)"
    assert has_line(f"acme.coder +{figures}", shown)


def test_why_says_where_each_value_came_from(cli, acme):
    cli.text("project", "set-role", "acme", "code", "--backend", "claude")
    cli.text("series", "role", "set", "--series", "v2", "--model", "opus")
    cli.text("task", "create", "--title", "T", "--series", "v2", "--fallback-backend", "copilot")

    shown = cli.text("task", "why", "1")

    assert has_line(r"agent +acme.coder +\w", shown)
    assert has_line("backend +claude +from .*role", shown)
    assert has_line("model +opus +from the series v2", shown)
    assert has_line("fallback backend +copilot +from the task", shown)


def test_roles_are_those_of_the_current_folder(cli, acme):
    cli.text("agent", "create", "ace")
    assert has_line(
        "code +coder +ace +pinned", cli.text("project", "set-role", "acme", "code", "ace")
    )
    roles = cli("project", "roles")
    assert has_line("review +reviewer +acme.reviewer +created when needed", roles.out)
    assert roles.err == ""


def test_a_preset_names_the_roles_that_it_skipped(cli):
    assert cli.text("series", "role", "list", "--series", "v2") == "No choices.\n"
    cli.text("preset", "save", "Big", "--models=coder=claude:opus", "--models=orchestrator=claude")
    assert has_line("Big +coder=claude:opus, orchestrator=claude", cli.text("preset", "list"))

    applied = cli.text("preset", "apply", "big", "--series", "v2")

    assert has_line("set +coder: claude with opus", applied)
    assert has_line("skipped +orchestrator: .*keeps", applied)
    assert has_line("v2 +coder +claude +opus", cli.text("series", "role", "list", "--series", "v2"))
    assert cli.text("preset", "delete", "big") == "Deleted the preset Big.\n"


def test_an_idea_shows_how_much_of_it_has_landed(cli, stage):
    added = cli.text("project-todo", "add", "--title", "Dark", "--project=acme", "--urgency=bug")
    assert "Created #1 in acme" in cli.text(*re.search("`timon (.*)`", added)[1].split())
    later = ("--project=acme", "--start-at=2100-01-01T00:00Z")
    assert cli.json("task", "create", "--title", "More", "--todo", "1", *later)["todo_id"] == 1
    stage.run(max_wait=0)

    assert has_line("1 +bug +partial 1/2 +#1, #2 +acme +Dark", cli.text("project-todo", "list"))
    assert has_line("promoted to +#1", cli.text("project-todo", "get", "1"))
    assert cli.json("task", "update", "2", "--clear", "todo")["todo_id"] is None
    assert cli.text("project-todo", "delete", "1") == "Deleted idea 1: Dark\n"


def test_an_ideas_project_wins_over_the_current_folder(cli, acme, tmp_path):
    cli.json("project", "create", "beta", "--cwd", Repo.create(tmp_path / "beta").path)
    cli.json("project-todo", "add", "--title", "Theirs", "--project", "beta")
    cli.json("project-todo", "add", "--title", "Nobody's", "--no-project")

    assert [cli.json("project-todo", "promote", id)["project"] for id in (1, 2)] == ["beta", "acme"]
    assert "--all-projects" in cli("report").err
    assert len(cli.json("report", "--all-projects")["items"]) == 2


def test_commit_that_timon_could_not_find_never_passes_for_landed(cli, stage):
    id = stage.add()
    stage.timon.tasks.block(id, reason="Merged on the forge.")

    assert "not verified" in cli.text("task", "mark-merged", id, "--sha", "a" * 40)
    for command in ("report",), ("task", "list"), ("task", "get", id):
        assert "not verified" in cli.text(*command)
    assert cli.json("report")["items"][0]["verified"] is False


def test_held_work_shows_its_flags_until_it_is_approved(cli, stage):
    cli.json("project", "update", "acme", "--protect", "*.sql", "--merge-style", "squash")
    stage.cast("coder", "touch schema.sql")
    id = stage.add()
    stage.run()

    for command in ("report",), ("task", "why", id), ("task", "get", id):
        assert "Flag protected_path" in cli.text(*command)
    assert cli.json("task", "approve", id)["delivery"] == "merging"


def test_blocked_chain_shows_its_finding_its_size_and_what_detaching_keeps(cli, stage):
    stage.cast("coder", "echo more >> work")
    stage.cast("reviewer", "close verdict=changes_requested 'comment=It leaks.\n\nSee line 3.'")
    id = stage.add()
    stage.run()

    for command in "report", "status":
        assert "changes: It leaks. The rest is in" in " ".join(cli.text(command).split())
    assert has_line("chain of +6", cli.text("task", "get", id))
    assert f"timon/{id}/work is kept" in cli.text("worktree", "dispose", id)


def test_idea_without_a_project_says_that_promotion_needs_one(cli):
    assert "promote 1 --project SLUG`" in cli.text("project-todo", "add", "--title", "Dark")
