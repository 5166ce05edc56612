"""Services, completion, MCP snippets and restoring: the commands that are no operation."""

import os
import plistlib
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from timon_cli.commands import COMMANDS, PROGRAMS

ODD = """it's 100% "$HOME" \\ é 🎉"""


@pytest.fixture
def odd_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TIMON_HOME", str(tmp_path / ODD))
    return str(tmp_path / ODD)


def test_unit_is_the_users_and_lets_agents_outlive_the_server(cli, tmp_path, odd_home):
    path = Path(cli.json("service", "install", "--manager", "systemd")["path"])

    assert path == tmp_path / "user/.config/systemd/user/timon.service"
    assert "\nKillMode=process\n" in path.read_text()


@pytest.mark.needs("systemd-analyze")
def test_unit_is_one_that_systemd_reads(cli, tmp_path, odd_home):
    path = cli.json("service", "install", "--manager", "systemd")["path"]

    # It only reads the file, and at this level prints what it has understood.
    env = os.environ | {"SYSTEMD_LOG_LEVEL": "debug", "XDG_RUNTIME_DIR": str(tmp_path)}
    command = ["systemd-analyze", "--user", "--generators=no", "--man=no", "verify", path]
    read = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
    assert f"Environment: TIMON_HOME={odd_home}\n" in read
    assert f"EnvironmentFile: -{odd_home}/service.env\n" in read
    assert " -m timon_cli serve --bind 127.0.0.1:3010\n" in read


def test_launch_agent_names_a_command_that_runs(cli, tmp_path, odd_home):
    cli.text("service", "install", "--manager", "launchd", "--bind", "127.0.0.1:4000")

    agent = plistlib.loads((tmp_path / "user/Library/LaunchAgents/timon.plist").read_bytes())
    command, env = agent["ProgramArguments"], agent["EnvironmentVariables"]
    assert command[-3:] == ["serve", "--bind", "127.0.0.1:4000"]
    assert env == {"TIMON_HOME": odd_home, "PATH": os.environ["PATH"]}
    assert b"usage: timon serve" in subprocess.check_output([*command, "--help"], env=env)


def test_edited_service_is_replaced_only_on_request(cli):
    path = Path(cli.json("service", "install")["path"])
    assert cli("service", "install").code == 0
    path.write_text("mine")

    assert "--replace" in cli("service", "install").err
    assert "not an address" in cli("service", "install", "--replace", "--bind", "3010").err
    assert path.read_text() == "mine"
    cli.text("service", "install", "--replace")
    assert "serve" in path.read_text()


@pytest.mark.parametrize("variable", ["TIMON_MISSION_ID", "TIMON_URL", "TIMON_TOKEN"])
def test_only_the_local_owner_installs_or_restores(cli, monkeypatch, variable):
    backup = cli.text("backup", "now").strip()
    monkeypatch.setenv(variable, "1")

    assert variable in cli("service", "install").err
    assert variable in cli("backup", "restore", backup).err


def test_restore_prints_its_own_undoing(cli, odd_home):
    backup = cli.text("backup", "now").strip()
    assert backup in cli.text("backup", "status")
    cli.text("user", "create", "ada")

    undo = cli.text("backup", "restore", backup).rpartition("timon backup")[2]
    assert "ada" not in cli.text("user", "list")

    cli.text("backup", *shlex.split(undo))
    assert "ada" in cli.text("user", "list")


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("backup re", "restore"),
        ("--json user role d", "delete"),
        ("task create --title x --pri", "--priority"),
        ("task create --type r", "review research"),
        ("task create --type = r", "review research"),
        ("task update 1 --clear dep", "depends_on"),
        ("user role update lead --grant audit", "audit:read"),
        ("user role update lead --grant audit :", "read"),
        ("user role update lead --grant kanban : ch", "change"),
        ("import tasks.csv --as =", "tasks ideas"),
        ("mcp install co", "codex copilot"),
        ("task create --description-file ''", ""),
        ("nonsense ''", ""),
    ],
)
def test_completion_offers_what_may_follow(cli, home, line, offered):
    said = cli.text("completion", "bash", "--", "timon", *shlex.split(line))

    assert said.split() == offered.split()
    assert not home.exists()


def test_bash_completes_every_command(cli):
    press_tab = 'COMP_WORDS=(timon ""); COMP_CWORD=1; _timon timon; echo "${COMPREPLY[@]}"'

    said = subprocess.check_output(["bash", "-c", cli.text("completion", "bash") + press_tab])

    assert set(said.decode().split()) == {name.split()[0] for name in (*COMMANDS, *PROGRAMS)}


def test_tab_completes_in_an_interactive_bash(cli):
    (Path.home() / "timon").symlink_to(shutil.which("timon"))
    lines = {
        "timon task create --type=res": "timon task create --type=research",
        "timon task create --type 'res": "timon task create --type research",
        "timon user role update a --grant audit:r": "timon user role update a --grant audit:read",
        "~/timon backup res": f"{Path.home()}/timon backup restore",
    }
    # After Tab, Ctrl-A goes to the start of the line, so that it is echoed and not run.
    keys = "".join(f"{line}\t\x01echo \n" for line in lines)
    script = cli.text("completion", "bash")

    shell = ["bash", "--norc", "-i"]
    keys = 'eval "$SCRIPT"\n' + keys
    env = os.environ | {"SCRIPT": script}
    ran = subprocess.run(
        shell, input=keys, env=env, capture_output=True, text=True, start_new_session=True
    )

    assert ran.stdout.splitlines() == list(lines.values())


def test_snippet_keeps_an_odd_path_and_never_shows_the_token(cli, odd_home, monkeypatch):
    codex = tomllib.loads(cli.text("mcp", "install", "codex"))
    assert codex["mcp_servers"]["timon"]["env"] == {"TIMON_HOME": odd_home}

    monkeypatch.setenv("TIMON_URL", "https://timon.example.com")
    monkeypatch.setenv("TIMON_TOKEN", "timon_secret")
    said = cli.text("mcp", "install")
    assert said.count("https://timon.example.com") == said.count("YOUR_TOKEN") == 4
    assert "timon_secret" not in said
