import ast
import json
import re
import shlex
from importlib.metadata import version
from pathlib import Path

import pytest

import timon_core
from timon_cli.commands import COMMANDS, PROGRAMS
from timon_cli.find_command import prepare
from timon_core import Timon


def test_every_operation_has_a_command():
    assert set(COMMANDS.values()) == {operation.name for operation in Timon.catalog()}


def test_no_command_hides_another():
    names = [*COMMANDS, *PROGRAMS]
    assert len(set(names)) == len(names)
    hidden = [name for name in names if any(other.startswith(f"{name} ") for other in names)]
    assert hidden == ["worker"]  # It takes only flags, so `worker list` can mean nothing else.


def test_help_describes_every_command_and_creates_no_home(cli, home):
    for name in [*COMMANDS, *PROGRAMS]:
        assert f"usage: timon {name}" in cli.text(*name.split(), "--help")
    assert "Delete a pending" in cli.text("task", "-h")
    assert "From 1 (someday) to 5" in cli.text("help", "task", "create")
    assert cli.text("--version") == f"timon {version('timon')}\n"
    assert not home.exists()


def test_help_never_acts(cli, acme):
    assert "usage:" in cli.text("task", "create", "--title", "Act", "--help")
    assert "usage:" in cli.text("task", "create", "--title", "--help")
    assert cli.json("task", "list")["items"] == []


def test_a_new_command_of_three_words_costs_one_row(cli, monkeypatch):
    monkeypatch.setitem(COMMANDS, "team member add", "users.create")
    assert re.search(r"role +viewer", cli.text("team", "member", "add", "kim", "--role", "viewer"))
    assert "Add an account." in cli.text("team", "member", "--help")
    assert "`timon team member add`" in cli("team", "member", "ad").err


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("tsk list", "`timon task`"),
        ("task lst", "`timon task list`"),
        ("skill delete x", "`timon skill rm`"),
        ("why", "`timon task why`"),
        ("task", "create, list"),
        ("task list --stauts DONE", "--status"),
        ("task create", "`timon task create --help`"),
        ("task create --title Add a flag", "quotes"),
        ("task create Add a flag", "quotes"),
        ("task create One --title Two", "Give one of them"),
        ("task create --version", "goes last, after --"),
        ("task get 1 2", "`timon task get --help`"),
        ("task update 1 --clear title", "depends_on"),
        ("task update 1 --model m --clear model", "Leave one"),
        ("task done 1 --comment a --comment-file b", "`timon task done --help`"),
        ("project verify", "`timon project list`"),
        ("run --max-wait 5", "--until-idle"),
        ("run --once --until-idle", "`timon run --help`"),
    ],
)
def test_wrong_usage_exits_2_with_a_way_out(cli, words, hint):
    plain, as_json = cli(*words.split()), cli(*words.split(), "--json")
    assert (plain.code, plain.out) == (as_json.code, as_json.out) == (2, "")
    error = json.loads(as_json.err)
    assert error["code"] == "invalid_input"
    assert hint in error["hint"]
    assert plain.err == f"error: {error['message']}\nhint: {error['hint']}\n"


def hints():
    """Every `timon …` in the core's strings, with 1 for each value that is filled in."""

    def text(node):
        if isinstance(node, ast.JoinedStr):
            return "".join(map(text, node.values))
        if isinstance(node, ast.FormattedValue):
            name = ast.unparse(node.value).rpartition(".")[2]
            return {"flags": "", "needs": "", "noun": "routine"}.get(name, "1")
        return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""

    found = set()
    for path in Path(timon_core.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            found.update(re.findall(r"`timon ([^`]+?)(?: [>|] [^`]+)?`", text(node)))
    assert "task why 1" in found
    return sorted(found)


@pytest.mark.parametrize("hint", hints())
def test_the_cores_hints_are_commands(cli, hint):
    words = shlex.split(hint)
    if any(hint.startswith(name) for name in PROGRAMS):
        assert callable(prepare(words, as_json=False))  # Running these would not return.
    else:
        result = cli(*words)
        assert result.code in (0, 1) or "names no project" in result.err, result.err
        assert "bug" not in result.err
