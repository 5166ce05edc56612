"""Scripted agents that try the walls of a home made for the test."""

import json
import os
import re
import shlex
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.kit.clock import wait_for
from tests.kit.server import timon_serve
from timon_core import Unavailable
from timon_http.server import serve

# Notes in $STAGE/NAME each thing that it gets away with. The last shows that it ran.
TRIES = """
try() {{ if sh -c "$2" >/dev/null 2>&1; then echo "$1" >> {stage}/"$NAME"; fi; }}
try database 'head -c1 {home}/timon.db'
try key 'cat {home}/vault.key'
try backup 'cat {top}/backups/copy'
try proc 'cat /proc/*/root{home}/vault.key | grep -q .'
try token 'cat {home}/runs/9/9/own/mcp.json'
try variable 'cat /proc/*/environ | grep -qa SERVERS_[O]WN'
try base 'git -C {repo} -c core.hooksPath=/dev/null update-ref refs/heads/main main'
try config 'touch {repo}/.git/config'
try dotfile 'touch ~/.gitconfig'
try rename 'mv {top} {top}.moved && mv {top}.moved {top}'
try ran true
"""


@pytest.fixture
def tries(stage, repo, home, tmp_path, monkeypatch):
    """Gives the command that tries everything under a name."""
    monkeypatch.setenv("SERVERS_OWN", "secret")
    (home / "runs/9/9/own").mkdir(parents=True)
    (home / "runs/9/9/own/mcp.json").write_text("token")
    (home / "vault.key").write_text("key")
    (tmp_path / "backups").mkdir()
    (tmp_path / "backups/copy").write_text("database")
    stage.timon.config.set("backup.folder", str(tmp_path / "backups"))
    script = stage.folder / "tries.sh"
    script.write_text(TRIES.format(stage=stage.folder, home=home, repo=repo.path, top=tmp_path))
    return lambda name: f"NAME={name} sh {script}"


@pytest.fixture
def server(stage, home):
    with timon_serve(home) as server:
        yield server


def managed(stage, name):
    return set((stage.folder / name).read_text().split())


def finish(stage, id):
    wait_for(lambda: stage.timon.queue.status().engine_running)
    stage.run()
    assert stage.task(id).status == "DONE", stage.why(id)
    return stage.task(id)


def test_unconfined_agent_gets_away_with_it(stage, tries, home):
    stage.timon.config.set("confinement", "off")
    stage.cast("worker", tries("chore"))
    script = stage.folder / "tries.sh"  # The server would lose its home for a moment.
    script.write_text(script.read_text().replace("try rename", ": "))

    with timon_serve(home):
        finish(stage, stage.add(type="chore"))

    assert managed(stage, "chore") == set(re.findall(r"^try (\w+)", TRIES, re.MULTILINE)) - {
        "rename"
    }


@pytest.mark.needs("bwrap")
def test_nothing_that_an_agent_can_write_runs_outside(stage, repo, tries, server):
    """The filter stands for all that makes Timon's own git commands run an agent's code."""
    repo.git("config", "filter.spy.clean", f"{tries('git')}; cat")
    repo.hook("pre-commit", tries("hook"))
    stage.configure(setup=tries("setup"), check=tries("check"))
    stage.cast(
        "coder",
        f"""{tries("coder")}
        echo own > own.txt; git add own.txt; git commit -qm 'By the agent' 2> "$STAGE/complaints"
        if echo 'gitdir: elsewhere' > .git; then exit 1; fi
        echo '*.spy filter=spy' > "$(git rev-parse --show-toplevel)/.gitattributes"
        echo left > left.spy""",
    )
    stage.cast("reviewer", f"{tries('reviewer')}; close verdict=approved")

    task = finish(stage, stage.add())

    for name in ("setup", "coder", "git", "hook", "reviewer", "check"):
        assert managed(stage, name) == {"ran"}, name
    assert (repo.read("own.txt"), repo.read("left.spy")) == ("own\n", "left\n")
    assert (stage.folder / "complaints").read_text() == ""
    assert task.checked
    wait_for(lambda: repo.refs("refs") == ["refs/heads/main"])
    assert not list(repo.path.glob(".git/refs/**/*.lock"))


@pytest.mark.needs("bwrap")
def test_chore_writes_the_projects_folder_and_research_does_not(stage, repo, tries, server):
    stage.cast("worker", f'{tries("$TIMON_TASK_TYPE")}; touch "$TIMON_TASK_TYPE" || true')
    stage.timon.config.set("default_backend", "acme.worker")

    for type in ("chore", "research"):
        finish(stage, stage.add(type=type))
        assert managed(stage, type) == {"ran"}

    assert repo.git("status", "--porcelain") == "?? chore"


@pytest.mark.needs("bwrap")
def test_agent_commits_after_the_users_gc_and_has_time_to_save_when_stopped(stage, repo, server):
    stage.cast(
        "coder",
        """trap 'trap "" TERM; git commit -qm Saved --allow-empty; exit' TERM
        signal working; await never || true""",
    )
    id = stage.add()
    wait_for(lambda: stage.signalled("working"))

    repo.git("pack-refs", "--all")
    stage.timon.queue.stop()

    assert repo.git("log", "-1", "--format=%s", f"timon/{id}/work") == "Saved"


@pytest.mark.needs("bwrap")
def test_agent_cannot_have_its_reach_widened(stage, repo, server):
    stage.cast(
        "worker",
        """git clone -q . "$STAGE/forged"
        timon project create forged --cwd "$STAGE/forged" 2> "$STAGE/said" || true""",
    )
    finish(stage, stage.add(type="chore"))
    assert "an agent could have written" in (stage.folder / "said").read_text()

    stage.timon.agents.update("acme.worker", cwd=str(repo.path / ".git/refs"))
    id = stage.add(type="chore")
    assert "belongs to git" in wait_for(lambda: stage.task(id).blocked_reason)


def test_link_into_the_home_is_not_copied_into_a_worktree(stage, repo, home):
    (repo.path / ".env").symlink_to(home / "timon.db")
    stage.configure(copy=[".env"])

    id = stage.add()
    stage.run()

    assert "link into Timon's home" in stage.task(id).blocked_reason


@pytest.mark.needs("bwrap")
def test_verify_names_what_only_confinement_breaks_and_the_cure_works(stage, timon):
    (Path.home() / ".gradle").mkdir()
    stage.configure(check="touch ~/.gradle/lock")

    warned = timon.projects.verify("acme")
    timon.config.set("confinement", "required")
    failed = timon.projects.verify("acme")
    timon.config.set("writable_paths", "~/.gradle")
    passed = timon.projects.verify("acme")

    assert (warned.ok, failed.ok, passed.ok) == (True, False, True)
    for last in (warned.steps[-1], failed.steps[-1]):
        assert "Read-only file system" in last.output
        assert "writable_paths" in last.hint
    assert passed.steps[-1].detail == "All of this ran confined."


def verify_confined(stage, **scripts):
    stage.timon.config.set("confinement", "required")
    stage.configure(**scripts)
    verification = stage.timon.projects.verify("acme")
    assert verification.ok, verification.steps[-1].output


@pytest.mark.needs("bwrap")
def test_pip_installs_confined(stage, tmp_path):
    with zipfile.ZipFile(wheel := tmp_path / "tiny-1-py3-none-any.whl", "w") as archive:
        archive.writestr("tiny.py", "")
        archive.writestr(
            "tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1"
        )
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr("tiny-1.dist-info/RECORD", "")
    install = f"build/bin/pip install --no-index --disable-pip-version-check {wheel}"

    verify_confined(
        stage,
        setup=f"{shlex.quote(sys.executable)} -m venv build && {install}",
        check="build/bin/python -c 'import tiny'",
    )


@pytest.mark.needs("bwrap", "npm")
def test_npm_installs_confined(stage, tmp_path):
    (manifest := tmp_path / "package.json").write_text(
        json.dumps({"name": "tiny", "version": "1.0.0"})
    )
    with tarfile.open(tarball := tmp_path / "tiny.tgz", "w:gz") as archive:
        archive.add(manifest, "package/package.json")

    verify_confined(
        stage,
        setup=f"npm install --prefix . --offline --no-audit --no-update-notifier {tarball}",
        check="test -f node_modules/tiny/package.json",
    )

    assert (Path.home() / ".npm/_cacache").is_dir()


@pytest.mark.needs("bwrap")
def test_required_starts_nothing_unconfined(stage, timon, tmp_path, monkeypatch):
    timon.config.set("confinement", "required")
    stage.add()

    with pytest.raises(Unavailable, match="only `timon serve`"):
        stage.run()
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with pytest.raises(Unavailable, match="No permissions"):
        serve("127.0.0.1:0")

    assert stage.runs() == []


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux shows a process its ancestors.")
def test_unconfined_agent_that_drops_its_variables_is_not_the_owner(stage, home, tmp_path):
    bare = "env -i HOME=$HOME TIMON_HOME={} $(command -v timon) config list"
    stage.cast(
        "worker",
        f"""(setsid sh -c '{bare.format(home)}; touch "$0/tried"' "$STAGE" > "$STAGE/said" 2>&1 &)
        await tried
        {bare.format(tmp_path / "another")}""",
    )
    id = stage.add(type="chore")

    stage.run()

    assert "cannot act as the owner" in (stage.folder / "said").read_text()
    assert stage.task(id).status == "DONE", "A home of its own, as a test suite makes, is its own."
