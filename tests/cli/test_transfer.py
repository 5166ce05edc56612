import shutil
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "core/backlogs/samples"


def test_repository_is_searched_for_its_backlog_and_the_hint_resumes_it(cli, acme):
    shutil.copytree(SAMPLES / "backlog", acme.path / "backlog")

    assert "Would import 6 tasks into acme" in cli.text("import", ".", "--dry-run")
    said = cli.text("import", "backlog/tasks")
    assert "Already there: 6." in cli.text("import", "backlog")

    assert cli.json("status")["paused_series"] == ["acme-import-1"]
    cli.text(*said.split("`")[1].split()[1:])
    assert cli.json("status")["paused_series"] == []


def test_folder_with_no_backlog_or_two_is_refused(cli, acme):
    assert "holds no backlog" in cli("import", ".").err
    assert "'gone.csv' cannot be read" in cli("import", "gone.csv").err
    assert "holds both" in cli("import", SAMPLES).err


def test_export_through_a_file_gives_the_same_board(cli, acme, tmp_path, monkeypatch):
    cli.text("import", SAMPLES / "jira.csv")
    board = cli.json("task", "list")
    assert '"Format yen"' in cli.text("task", "export")
    (tmp_path / "timon.json").write_text(cli.text("export"))

    monkeypatch.setenv("TIMON_HOME", str(tmp_path / "new"))

    assert "run `timon resume`" in cli.text("import", tmp_path / "timon.json")
    assert cli.json("task", "list") == board
