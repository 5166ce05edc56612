import os
import signal
import subprocess
import sys

import pytest

from timon_cli import calls

LOADED = """
import sys
from timon_cli.main import main
code = main()
print(*sys.modules, file=sys.stderr)
sys.exit(code)
"""
UNUSED = ["engine", "operations.delivery", "operations.access.config", "operations.access.events"]
UNUSED += ["backends", "records", "host.delivery.git.repository", "host.missions.confinement.wall"]


@pytest.mark.parametrize(
    ("command", "absent"),
    [
        ("task create --title T", UNUSED),
        ("task list --json", [*UNUSED, "operations.board.readiness"]),
        ("config list", ["engine", "operations.board", "operations.team", "host"]),
        ("serve --help", ["engine", "operations"]),
    ],
)
def test_a_command_imports_only_what_it_needs(acme, command, absent):
    done = subprocess.run(
        [sys.executable, "-c", LOADED, *command.split()], capture_output=True, text=True, check=True
    )
    loaded = set(done.stderr.split())
    assert "timon_core" in loaded
    assert loaded & {"mcp", "falcon", "gunicorn", "git", "ssl", "timon_http", "timon_mcp"} == set()
    assert "rich" not in loaded
    assert loaded & {f"timon_core.{name}" for name in absent} == set()


def test_a_closed_pipe_ends_the_command_quietly(spawn):
    reading, writing = os.pipe()
    os.close(reading)
    process = spawn("config", "list", stdout=writing)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == ("", 1)


def test_ctrl_c_ends_the_command_quietly(cli, acme, spawn):
    cli.json("task", "create", "--title", "T")
    process = spawn("task", "log", "1", "--follow")
    assert process.stderr.readline() == "Nothing has been printed yet.\n"
    process.send_signal(signal.SIGINT)
    assert (process.communicate(), process.returncode) == (("", ""), 130)


def test_text_that_the_terminal_cannot_encode_is_escaped(cli, acme, spawn):
    cli.json("task", "create", "--title", "Café")
    process = spawn("task", "list", env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert r"Caf\xe9" in process.communicate()[0]


def test_a_bug_is_a_message_and_no_traceback(cli, monkeypatch):
    monkeypatch.setattr(calls, "arguments_from", lambda *_: 1 / 0)
    result = cli("task", "list")
    assert result.code == 1
    assert "ZeroDivisionError" in result.err
    assert "Traceback" not in result.err
