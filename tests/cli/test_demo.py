import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.kit.repository import Repo
from timon_core import Timon
from timon_core.host.team import sample_repository


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "temp folder"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def test_the_demo_lands_three_tasks_whatever_the_user_has_set(cli, scratch, home, monkeypatch):
    monkeypatch.setenv("TIMON_URL", "not-a-server")
    monkeypatch.setenv("TIMON_TOKEN", "not-a-token")
    monkeypatch.setenv("TIMON_DEFAULT_BACKEND", "claude")
    (Path.home() / ".gitconfig").write_text(
        "[commit]\ngpgsign = true\n[merge]\nconflictStyle = diff3\n[init]\ndefaultBranch = trunk\n"
    )

    shown = cli.text("demo")

    for step in ("is scripted", "asks for changes", "Repair:", "conflicts with main", "merger"):
        assert step in shown
    assert shown.count("passed the check") == shown.count("landed on main") == 3
    assert "Nothing is left to do." in shown
    repo = Repo(next(scratch.glob("*/home/samples/textkit")))
    assert f"{repo.tip()[:7]} Add a command line" in shown
    assert [line[:5] for line in repo.read("CHANGELOG.md").splitlines()[2:]] == ["- Add"] * 4
    assert (len(repo.worktrees()), repo.refs("refs")) == (1, ["refs/heads/main"])
    assert not home.exists()

    tour = "\n".join(re.findall(r":  +(.*)", shown.rpartition("\n\n")[2]))
    seen = subprocess.run(["sh", "-ec", tour], capture_output=True, text=True, check=True).stdout
    assert "landed" in seen
    assert "scripted agent, not a model" in seen
    assert list(scratch.iterdir()) == []


def test_the_demo_exits_1_unless_everything_lands(cli, monkeypatch):
    monkeypatch.setattr(sample_repository, "CHECK", "false")
    result = cli("demo", "--json")
    summary = json.loads(result.out)
    assert (result.code, summary["landed"]) == (1, [])
    assert {why["task_id"] for why in summary["left"]} == {1, 2, 3}


def test_ctrl_c_leaves_no_agent_behind(spawn, scratch):
    process = spawn("demo")
    assert any("#1 started" in line for line in process.stdout)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    assert (process.returncode, err) == (1, "")
    assert "Still running" not in out
    with Timon.open(next(scratch.glob("*/home"))) as timon:
        assert timon.queue.status().counts.in_progress == 0


def test_a_real_backend_is_said_to_spend_tokens(cli):
    """The `claude` on the tests' PATH is a script that fails at once."""
    result = cli("demo", "--backend", "claude")
    assert "spends tokens" in result.out
    assert "on claude" in result.out
    assert result.code == 1


def test_a_missing_program_is_named_before_anything_is_made(cli, scratch, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    assert "git is not on the PATH" in cli("demo").err
    assert list(scratch.iterdir()) == []
