import contextlib
import json
import os
import pty

import pytest

from tests.kit.repository import Repo

SERVERS = json.dumps({"mcpServers": {"docs": {"command": "serve", "env": {"KEY": "${DOCS_KEY}"}}}})
TO_IMPORT = {
    ".mcp.json": SERVERS,
    ".claude/agents/scout.md": "---\nname: scout\ntools: Read, mcp__docs__find\n---\nLook.",
    "TODO.md": "- [ ] Add a flag\n",
}


@pytest.fixture
def here(cli, repo, monkeypatch):
    """Its check is in a CI workflow, so that no build tool is needed."""
    workflow = "on: push\njobs:\n  a:\n    steps:\n      - run: sh test.sh\n"
    files = {".github/workflows/ci.yml": workflow, "test.sh": "touch made", "src/a": ""}
    repo.commit(files | {".gitignore": "made\n.env*\n"})
    monkeypatch.chdir(repo.path)
    return repo


@pytest.fixture
def typing(spawn):
    def run(*lines, flags=("--no-verify",)):
        ours, theirs = pty.openpty()
        process = spawn("init", *flags, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        os.write(ours, "".join(f"{line}\n" for line in lines).encode())
        printed = b""
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with an error.
            while chunk := os.read(ours, 4096):
                printed += chunk
        os.close(ours)
        return process.wait(), printed.decode()

    return run


def files_of(repo):
    """Without git's objects, among which the trial commit waits to be collected."""
    paths = (path for path in repo.path.rglob("*") if ".git/objects/" not in str(path))
    return {path: path.read_bytes() for path in paths if path.is_file()}


def day_cap(timon, project="repo"):
    return timon.budgets.day_get(project=project).caps[0].limit


def test_registers_verifies_and_writes_nothing_in_the_repository(cli, here, timon):
    here.write({".env.test": "PORT=1"})
    before = files_of(here)

    out = cli.text("init", "--yes")

    project = timon.projects.get("repo")
    assert (project.check, project.copy, day_cap(timon)) == ("sh test.sh", (".env.test",), 50)
    assert "sh test.sh  (.github/workflows/ci.yml)" in out
    assert out.index("Checked out") < out.index("Running the check") < out.index("sh` passed")
    assert out.count("sh` passed") == 1
    assert "timon task create 'TITLE'\n" in out
    assert files_of(here) == before


def test_a_step_is_shown_while_the_next_one_runs(here, spawn, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    here.commit({"test.sh": f"read word < {gate}; exit 3"})
    process = spawn("init", "--yes")

    assert any("Checked out" in line for line in process.stdout)
    gate.write_text("go\n")

    assert "timon project update repo --check 'COMMAND'" in process.stdout.read()
    assert process.wait() == 1


def test_yes_takes_no_risk_and_says_how_to(cli, here, timon, monkeypatch):
    monkeypatch.delenv("TIMON_CONFINEMENT")
    monkeypatch.setenv("DOCS_KEY", "made-up")
    here.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    here.write(TO_IMPORT | {".env": "TOKEN=made-up"})

    out = cli.text("init", "--yes", "--no-verify")

    project = timon.projects.get("repo")
    assert (project.forge, project.remote, project.push, project.copy) == (None, None, False, ())
    assert timon.config.get("confinement").source == "default"
    assert timon.mcp_servers.list().items == timon.tasks.list().items == ()
    assert timon.agents.list(project="repo").items == ()
    for command in (
        "project update repo --forge github",
        "project update repo --copy .env",
        "import TODO.md --project repo",
        "mcp-server import .mcp.json",
        "agent import .claude/agents --project repo",
    ):
        assert f"timon {command}" in out
        cli.text(*command.split())
    assert cli.json("init", "--yes", "--no-verify")["not_imported"] == []


def test_again_from_anywhere_keeps_what_was_set(cli, here, timon, tmp_path, monkeypatch):
    here.git("worktree", "add", "-b", "fix", str(tmp_path / "linked"))
    monkeypatch.chdir(tmp_path / "linked/src")
    first = cli.json("init", "--yes", "--no-verify")
    assert (first["project"]["cwd"], first["project"]["base"]) == (str(here.path), "main")
    assert "timon task create 'TITLE' --project repo" in first["next"]
    project = timon.projects.update("repo", check="true", merge_style="squash")
    timon.budgets.day_set(project="repo", cost_usd=7)
    monkeypatch.chdir(here.path / "src")

    out = cli.text("init", "--yes", "--no-verify")

    assert (timon.projects.list().items, day_cap(timon)) == ((project,), 7)
    assert "timon project update repo --check 'sh test.sh'" in out


def test_errors_name_the_cure(cli, repo, tmp_path, monkeypatch, timon):
    assert "git init" in cli("init", "--yes").err
    Repo(tmp_path).git("init", "empty")
    monkeypatch.chdir(tmp_path / "empty")
    assert "no commit" in cli("init", "--yes").err
    monkeypatch.chdir(repo.path)
    assert (refused := cli("init")).code == 2
    assert "Add --yes" in refused.err
    assert timon.projects.list().items == ()


def test_a_person_edits_and_a_wrong_answer_loses_no_other(here, typing, timon):
    first = ["My Shop", "shop", "nope", "", "true", "none", "'a", "", "squish", "squash"]

    code, out = typing("e", *first, "forgejo", "", "codx", "codex", "", "lots", "2.50")

    assert code == 0, out
    assert "has no branch 'nope'" in out
    project = timon.projects.get("shop")
    assert (project.setup, project.check, project.merge_style) == ("true", None, "squash")
    assert (day_cap(timon, "shop"), timon.config.get("default_backend").value) == (2.5, "codex")


def test_a_second_projects_backend_moves_no_other(here, typing, timon):
    timon.projects.create("first")

    assert typing("e", *[""] * 7, "codex", "", "")[0] == 0

    assert timon.config.get("default_backend").value == "claude"
    assert {role.backend for role in timon.roles.list("repo").items} == {"codex"}


def test_a_person_declines_or_takes_the_offers(here, typing, timon, monkeypatch):
    monkeypatch.setenv("DOCS_KEY", "made-up")
    here.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    here.write(TO_IMPORT)
    assert typing("n")[0] == 1
    assert timon.projects.list().items == ()

    code, out = typing("", "y", "y", "y", "y")

    assert code == 0, out
    assert timon.projects.get("repo").forge_repo == "acme/shop"
    assert timon.agents.get("repo.scout").mcp_servers == ("docs",)
    assert "It gets your DOCS_KEY" in out
    assert "made-up" not in out
    assert "Nothing starts until" in out
