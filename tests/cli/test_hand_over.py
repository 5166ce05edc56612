"""While an engine runs, its command server does a command's work, and nobody can tell."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import timon_cli
from tests.kit.clock import wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux hands over.")

# Its last line of errors says where the command ran.
CLIENT = """
import sys
from timon_cli.main import main
code = main()
print("here" if "timon_core" in sys.modules else "there", file=sys.stderr)
sys.exit(code)
"""


def start(*words, before=(), **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    argv = [*before, sys.executable, "-P", "-c", CLIENT, *map(str, words)]
    return subprocess.Popen(argv, **streams | options)


def run(*words, **options):
    """Where it ran, and its exit code, output and errors."""
    with start(*words, **options) as process:
        out, err = process.communicate()
    *errors, where = err.decode().splitlines()
    return where, (process.returncode, out, errors)


def start_engine(spawn, **options):
    engine = spawn("run", **options)
    wait_for(lambda: run("config", "get", "max_running", **options)[0] == "there")
    return engine


@pytest.fixture
def board(cli, acme):
    cli.text("pause")
    cli.text("task", "create", "Café")


@pytest.fixture
def engine(board, spawn):
    return start_engine(spawn)


def test_a_command_gives_what_it_would_in_its_own_process(cli, board, spawn, tmp_path):
    token = cli.json("token", "create")["token"]
    cli.text("user", "create", "guest", "--role", "viewer")
    guest = cli.json("token", "create", "--user", "guest")["token"]
    cases = [
        (["task", "list"], {}),
        (["task", "list"], {"cwd": tmp_path}),
        (["--json", "task", "list"], {"env": os.environ | {"TIMON_TOKEN": token}}),
        (["task", "list"], {"env": os.environ | {"PYTHONIOENCODING": "ascii"}}),
        (["config", "get", "max_running"], {"env": os.environ | {"TIMON_MAX_RUNNING": "7"}}),
        (["task", "create", "T"], {"env": os.environ | {"TIMON_TOKEN": guest}}),
        (["task", "create", "T"], {"env": os.environ | {"TIMON_MISSION_ID": "1"}}),
        (["task", "get", 99], {}),
        (["task", "list", "--nonsense"], {}),
        (["task", "list", "--help"], {}),
    ]
    alone = [run(*words, **options) for words, options in cases]
    start_engine(spawn)

    handed = [run(*words, **options) for words, options in cases]

    assert {where for where, _ in alone} == {"here"}
    assert handed == [("there", result) for _, result in alone]
    assert [code for _, (code, _, _) in handed] == [0, 0, 0, 0, 0, 1, 1, 1, 2, 0]


def test_it_has_the_callers_files_and_terminal(cli, acme, engine, on_terminal):
    acme.write({"why.txt": "Because."})
    cli.text("task", "update", 1, "--title", "Long " * 30)

    where, (_, out, _) = run("--json", "task", "create", "T", "--description-file", "why.txt")
    shown = on_terminal("task", "list", columns=70, TERM="xterm", NO_COLOR="1")

    assert (where, json.loads(out)["description"]) == ("there", "Because.")
    assert 60 < max(map(len, shown.splitlines())) <= 70


def test_what_needs_its_own_process_keeps_it(engine):
    for words in (
        ["task", "create", "T", "--description-file", "-"],
        ["task", "create", "T", "--description-file=/dev/stdin"],
        ["secret", "set", "A"],
        ["task", "log", 1],
        ["completion", "bash"],
    ):
        assert run(*words)[0] == "here", words


def test_an_agent_that_drops_its_variables_is_still_no_owner(stage, spawn):
    (stage.folder / "client.py").write_text(CLIENT)
    call = f"env -i TIMON_HOME={stage.home} {sys.executable} $STAGE/client.py pause"
    stage.cast("worker", f'{call} 2> "$STAGE/said" || true; signal called')
    start_engine(spawn)

    stage.add(type="chore")
    wait_for(lambda: stage.signalled("called"))

    said = (stage.folder / "said").read_text()
    assert "cannot act as the owner" in said
    assert said.endswith("there\n")


@pytest.mark.needs("bwrap")
def test_a_sandboxed_caller_gains_no_rights(cli, engine):
    read_only = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev"]

    where, (code, _, _) = run("task", "create", "T", before=read_only)

    assert (where, code, len(cli.json("task", "list")["items"])) == ("here", 1, 1)


def test_another_installation_runs_its_own_code(engine, tmp_path):
    shutil.copytree(Path(timon_cli.__file__).parent, tmp_path / "other/timon_cli")

    assert run("status", env=os.environ | {"PYTHONPATH": str(tmp_path / "other")})[0] == "here"


def test_an_upgrade_under_a_running_engine_takes_effect_at_once(board, spawn, tmp_path):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    [site] = venv.glob("lib/*/site-packages")
    shutil.copytree(Path(timon_cli.__file__).parent, site / "timon_cli")
    top = Path(timon_cli.__file__).parents[1]
    (site / "rest.pth").write_text("\n".join([*filter(None, sys.path), str(top)]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "executable", str(venv / "bin/python"))
        patch.chdir(tmp_path)
        start_engine(spawn)
        views = site / "timon_cli/views/__init__.py"

        views.write_text(views.read_text().replace('f"No {', 'f"Not any {'))

        assert run("secret", "list")[1][1] == b"Not any secrets.\n"
        wait_for(lambda: run("secret", "list") == ("there", (0, b"Not any secrets.\n", [])))


def test_a_killed_engine_leaves_commands_working(engine, home):
    engine.kill()

    wait_for(lambda: run("task", "list")[0] == "here")

    assert (home / "commands.sock").exists()
    assert run("task", "list")[1][0] == 0


def test_a_socket_that_never_answers_delays_a_command_and_runs_it_once(cli, board, home):
    with socket.socket(socket.AF_UNIX) as silent, pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        silent.bind("commands.sock")
        patch.undo()
        silent.listen()

        where, (code, _, _) = run("task", "create", "T")

    assert (where, code, len(cli.json("task", "list")["items"])) == ("here", 0, 2)


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_signal_to_the_caller_ends_the_command(cli, engine, tmp_path, number, code):
    os.mkfifo(fifo := tmp_path / "fifo")
    with start("task", "create", "T", "--description-file", fifo) as caller, fifo.open("w"):
        caller.send_signal(number)

        assert caller.communicate()[0] == b""  # It ends only once the runner has let go too.

    assert (caller.returncode, len(cli.json("task", "list")["items"])) == (code, 1)


def test_a_suspended_engine_is_not_waited_for(engine):
    engine.send_signal(signal.SIGSTOP)
    os.waitpid(engine.pid, os.WUNTRACED)
    try:
        assert run("task", "list")[0] == "here"
    finally:
        engine.send_signal(signal.SIGCONT)


def test_a_closed_output_is_no_error(engine):
    assert run("task", "get", 1, before=["sh", "-c", '"$@" >&-', "sh"])[1] == (0, b"", [])
