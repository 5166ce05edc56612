import pytest

from tests.kit.missions import token_of
from tests.kit.repository import Repo


@pytest.fixture
def other(cli, acme, tmp_path):
    Repo.create(tmp_path / "other")
    assert cli.json("project", "create", "other", "--cwd", "../other")["cwd"] == str(
        (tmp_path / "other").resolve()
    )


def titles(page):
    return {task["title"] for task in page["items"]}


def test_a_command_in_a_projects_folder_means_that_project(cli, acme, other, monkeypatch):
    (acme.path / "src").mkdir()
    monkeypatch.chdir(acme.path / "src")
    assert cli.json("task", "create", "--title", "Here")["project"] == "acme"
    assert (
        cli.json("task", "create", "--title", "There", "--project", "other")["project"] == "other"
    )

    assert titles(cli.json("task", "list")) == {"Here"}
    assert "--all-projects" in cli("task", "list").err
    assert titles(cli.json("task", "list", "--all-projects")) == {"Here", "There"}
    assert cli.json("project", "update", "--check", "true")["slug"] == "acme"
    assert cli.json("project", "update", "--check", "true", "other")["slug"] == "other"
    assert cli.json("project", "find", "--cwd", ".")["slug"] == "acme"


def test_an_agent_that_was_named_brings_its_own_project(cli, other):
    cli.json("agent", "create", "other.coder", "--project", "other")
    assert cli.json("agent", "create", "roamer", "--no-project")["project"] is None
    create = ("task", "create", "--title", "T", "--agent")
    assert cli.json(*create, "other.coder")["project"] == "other"
    assert cli.json(*create, "roamer")["project"] == "acme"


def test_audit_log_keeps_what_belongs_to_no_project(cli, acme):
    cli.json("token", "create")

    (entry,) = cli.json("audit", "--kind", "token")["items"]
    assert entry["kind"] == "token.created"


def test_days_budget_is_one_projects_and_offers_no_view_of_all(cli, acme):
    assert "--all-projects" not in cli("budget", "day", "get").err
    assert "with no project" in cli.text("budget", "day", "get", "--no-project")


def test_pause_and_resume_mean_the_whole_board(cli, acme):
    assert cli.json("pause")["paused"]
    assert not cli.json("resume")["paused"]
    assert "`timon resume`" in cli.text("stop")
    assert not cli.json("resume")["paused"]
    assert cli.json("pause", "--project", "acme")["paused_projects"] == ["acme"]
    told = " ".join(cli.text("pause", "--series", "v 2").split())
    assert "`timon resume --project acme` or `timon resume --series 'v 2'`" in told
    assert cli.json("resume")["paused_projects"] == []


def test_an_agent_works_in_its_own_project_wherever_it_stands(cli, stage, tmp_path):
    elsewhere = Repo.create(tmp_path / "other").path
    cli.json("project", "create", "other", "--cwd", elsewhere)
    later = "--start-at 2040-01-01T00:00"
    stage.cast("worker", f"cd '{elsewhere}' && timon task create --title Later {later}")
    stage.add(type="chore")
    stage.run(max_wait=0)
    assert (stage.task(2).title, stage.task(2).project) == ("Later", "acme")


def test_a_deleted_current_folder_is_in_no_project(cli, acme, tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    assert cli.json("task", "list")["items"] == []
    assert "names no project" in cli("task", "create", "--title", "T").err
    assert "There is no folder '.'" in cli("project", "create", "new", "--cwd", ".").err
    assert cli.json("project", "verify", "acme")["ok"]


def test_an_agent_that_makes_the_sample_project_is_told_that_it_did(cli, timon, monkeypatch):
    token = token_of(timon, timon.missions.spawn("main", prompt="Set me up").id)
    monkeypatch.setenv("TIMON_TOKEN", token)

    assert "Registered demo" in cli.text("project", "demo-create")
