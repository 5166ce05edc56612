import contextlib
import json
import os
import pty
import signal
import subprocess
import sys
import termios
from typing import NamedTuple

import pytest

from timon_cli.main import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


class Cli:
    """`timon`, in this process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *words):
        code = main([str(word) for word in words])
        return Result(code, *self._capsys.readouterr())

    def text(self, *words):
        result = self(*words)
        assert result.code == 0, result.err
        return result.out

    def json(self, *words):
        result = self("--json", *words)
        assert (result.code, result.err) == (0, "")
        return json.loads(result.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Cli(capsys)


@pytest.fixture
def acme(cli, repo, monkeypatch):
    """A project, whose folder is the current one."""
    cli.text("project", "create", "acme", "--cwd", repo.path)
    monkeypatch.chdir(repo.path)
    return repo


@pytest.fixture
def spawn():
    """Starts `timon` as a process of its own."""
    started = []
    # A suite that a script starts with `&` ignores SIGINT, and its children would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)

    def spawn(*words, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-m", "timon_cli", *map(str, words)]
        started.append(subprocess.Popen(command, **streams | options))
        return started[-1]

    yield spawn
    signal.signal(signal.SIGINT, before)
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def on_terminal(spawn):
    def run(*words, columns=60, **variables):
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, columns))
        process = spawn(*words, stdout=theirs, env={**os.environ, **variables})
        os.close(theirs)
        printed = b""
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with an error.
            while chunk := os.read(ours, 4096):
                printed += chunk
        os.close(ours)
        assert process.wait() == 0
        return printed.decode()

    return run
