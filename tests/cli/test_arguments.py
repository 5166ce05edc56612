import json
import subprocess

import pytest

from tests.kit.repository import Repo


def test_flags_become_arguments(cli, acme):
    for title in ("One", "Two"):
        cli.json("task", "create", "--title", title)
    task = cli.json(
        *("task", "create", "--title", "-v is broken", "--priority", "5", "--type", "doc"),
        *("--depends-on", "1", "--depends-on", "#2", "--start-at", "2040-01-31T09:00+01:00"),
    )
    assert (task["title"], task["priority"], task["type"]) == ("-v is broken", 5, "doc")
    assert task["depends_on"] == [1, 2]

    cleared = cli.json("task", "update", "#3", "--clear", "depends-on", "--clear", "start_at")
    assert (cleared["depends_on"], cleared["start_at"], cleared["priority"]) == ([], None, 5)


def test_json_goes_anywhere_and_can_be_a_value(cli, acme):
    assert json.loads(cli.text("task", "--json", "create", "--title=--json"))["title"] == "--json"
    assert cli.json("task", "list", "--limit", "1").keys() == {"items", "next_cursor"}


def test_switches_and_bare_words(cli):
    assert cli.json("backend", "add", "a", "--command", "x", "--closes-on-exit")["closes_on_exit"]
    assert not cli.json("backend", "add", "b", "--command", "x")["closes_on_exit"]
    assert cli.json("config", "set", "max_running", "7")["value"] == 7


def test_a_file_from_windows_reads_like_a_clean_one(cli, acme, tmp_path):
    (tmp_path / "brief.md").write_bytes("\ufeffCafé\r\n\r\nau lait\r\n".encode())
    task = cli.json("task", "create", "--title", "T", "--description-file", tmp_path / "brief.md")
    assert task["description"] == "Café\n\nau lait\n"


def test_a_dash_reads_standard_input(cli, acme, spawn):
    cli.json("task", "create", "--title", "T")
    process = spawn("task", "block", "1", "--reason-file", "-", "--json", stdin=subprocess.PIPE)
    out, _ = process.communicate("\ufeffNo key.\r\nAsk for one.")
    assert json.loads(out)["blocked_reason"] == "No key.\nAsk for one."


@pytest.mark.parametrize(
    ("words", "value", "cure"),
    [
        (["task", "create", "--title", "T", "--project", "nope"], "'nope'", "acme"),
        (["task", "create", "--title", "T", "--priority", "9"], "9", "from 1 to 5"),
        (["task", "create", "--title", "T", "--priority", "high"], "'high'", "from 1 to 5"),
        (["task", "create", "--title", "T", "--type", "bug"], "'bug'", "code, review"),
        (["task", "create", "--title", "T", "--start-at", "soon"], "'soon'", "ISO 8601"),
        (["task", "create", "--title", ""], "''", "not empty"),
        (["task", "create", "--title", "caf\udce9"], "caf", "UTF-8"),
        (["task", "create", "--title", "T", "--description-file", "gone.md"], "gone.md", "path"),
        (["task", "create", "--title", "T", "--description-file", "../16.md"], "16.md", "UTF-8"),
        (["task", "create", "--title", "T", "--description-file", "../big.md"], "xx", "1,000,000"),
        (["task", "get", "9" * 5000], "999", "whole number"),
        (["project", "create", "new", "--cwd", "missing"], "missing'", "existing folder"),
        (["project", "create", "new", "--cwd", ""], "''", "not empty"),
        (["project", "create", "new", "--cwd", "../unborn"], "unborn", "commit"),
        (["run", "--until-idle", "--max-wait", "-1"], "-1", "0 or more"),
        (["demo", "--backend", "abacus"], "'abacus'", "claude"),
    ],
)
def test_bad_input_names_the_value_and_the_cure(cli, acme, timon, tmp_path, words, value, cure):
    (tmp_path / "16.md").write_text("Café", "utf-16-le")
    (tmp_path / "big.md").write_text("x" * 2_000_000)
    Repo(tmp_path).git("init", "-q", "unborn")
    before = timon.events.list()

    plain, as_json = cli(*words), cli(*words, "--json")

    assert (plain.code, plain.out) == (as_json.code, as_json.out) == (1, "")
    error = json.loads(as_json.err)
    assert error["code"] in ("invalid_input", "not_found")
    assert value in error["message"]
    assert cure in error["hint"]
    assert plain.err == f"error: {error['message']}\nhint: {error['hint']}\n"
    assert timon.events.list() == before


@pytest.mark.parametrize(
    ("words", "title"),
    [
        (["Add a --version flag"], "Add a --version flag"),
        (["--priority", "4", "Between flags", "--type", "chore"], "Between flags"),
        (["--priority", "4", "After a flag"], "After a flag"),
        (["--title", "Flagged"], "Flagged"),
        (["-v is broken"], "-v is broken"),
        (["--priority is ignored"], "--priority is ignored"),
        (["--priority", "4", "--", "--help"], "--help"),
        (["--", "--json"], "--json"),
    ],
)
def test_a_title_needs_no_flag(cli, acme, words, title):
    assert cli.json("task", "create", *words)["title"] == title


def test_two_titles_are_both_named_and_create_nothing(cli, acme):
    refused = cli("task", "create", "One", "--title", "Two")

    assert refused.code == 2
    assert "two titles, 'One' and --title 'Two'" in refused.err.replace('"', "'")
    assert cli.json("task", "list")["items"] == []


def test_flags_and_values_complete_after_a_bare_title(cli):
    line = "completion", "bash", "--", "timon", "task", "create", "'Add paging'"

    assert cli.text(*line, "--prio") == "--priority\n"
    assert cli.text(*line, "--type", "ch") == "chore\n"
