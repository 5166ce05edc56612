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


def test_subfolders_are_read_and_what_is_not_imported_is_named(cli, acme):
    for folder, number in (("tasks/web", 1), ("archive/tasks", 2)):
        (below := acme.path / "backlog" / folder).mkdir(parents=True)
        (below / f"task-{number}.md").write_text(f"---\nid: task-{number}\ntitle: Sow\n---\n")
    (acme.path / "backlog/tasks/gone.md").symlink_to("nowhere")

    result = cli.json("import", ".")

    assert [item["ref"] for item in result["items"]] == ["task-1"]
    for name in ("'tasks/web'", "'task-2.md'", "'tasks/gone.md'"):
        assert name in " ".join(result["notes"])


def test_refusal_of_a_table_names_the_flag_that_reads_it(cli, acme, tmp_path):
    (table := tmp_path / "työt.csv").write_text("Työ;Tila\nKylvä;Done\n", "utf-16")

    assert "--column title=HEADER" in cli("import", table).err
    result = cli.json("import", table, "--column", "title=Työ", "--column", "status=tila")

    assert [(item["title"], item["status"]) for item in result["items"]] == [("Kylvä", "DONE")]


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

    assert "run `timon resume --board-only`" in cli.text("import", tmp_path / "timon.json")
    assert cli.json("task", "list") == board
