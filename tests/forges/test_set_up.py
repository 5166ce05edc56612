import os

import pytest

from tests.forges.kit.team import on_one_forge
from timon_core import Conflict, Forbidden, InvalidInput


def trial(timon, name):
    return next(step for step in timon.projects.verify("acme").steps if step.name == name)


def test_verify_tries_the_tokens_rights(team, site, timon):
    assert timon.projects.verify("acme").ok
    assert "timon may write" in trial(timon, "forge").detail

    timon.secrets.set("FORGE", value=site.tokens["stranger"])
    assert "stranger may not write" in trial(timon, "forge").detail

    timon.secrets.set("FORGE", value="expired-long-ago")
    failed = trial(timon, "forge")
    assert (failed.ok, "refuses the token" in failed.detail) == (False, True)
    assert "expired-long-ago" not in ascii(failed)


@on_one_forge
def test_verify_finds_the_token_in_a_remotes_address(team, site, repo, timon):
    token = site.tokens["timon"]
    repo.git("remote", "add", "mirror", f"https://timon:{token}@example.invalid/a/b.git")

    found = trial(timon, "token")

    assert (found.ok, ".git/config" in found.detail, token in ascii(found)) == (False, True, False)


def test_place_is_read_from_the_remote(stage, repo, timon):
    with pytest.raises(InvalidInput, match="git remote add"):
        stage.configure(forge="github")
    with pytest.raises(InvalidInput, match="--forge github"):
        stage.configure(issue_label="timon")
    repo.git("remote", "add", "origin", "git@git.example.invalid:acme/app.git")

    project = timon.projects.update("acme", forge="gitea", issue_label="timon")
    assert (project.remote, project.forge_repo) == ("origin", "acme/app")
    assert project.forge_url == "https://git.example.invalid"
    with pytest.raises(InvalidInput, match="not both"):
        stage.configure(publish="true")
    with pytest.raises(Conflict, match="two tasks"):
        timon.projects.create("twin", cwd=str(repo.path), forge="gitea", issue_label="Timon")

    project = timon.projects.update("acme", forge=None)
    assert (project.forge_url, project.issue_label, project.remote) == (None, None, "origin")


@on_one_forge
def test_token_comes_from_the_vault_a_variable_or_the_forges_program(
    team, stage, site, timon, tmp_path, monkeypatch
):
    monkeypatch.setenv("GITLAB_TOKEN", site.tokens["mate"])
    assert trial(timon, "forge").detail.startswith("timon ")
    stage.configure(forge_secret=None)
    assert trial(timon, "forge").detail.startswith("mate ")
    monkeypatch.delenv("GITLAB_TOKEN")
    assert "glab auth login" in trial(timon, "forge").hint

    (program := tmp_path / "bin" / "glab").parent.mkdir()
    program.write_text(f"#!/bin/sh\necho {site.tokens['admin']}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    assert trial(timon, "forge").detail.startswith("admin ")


@on_one_forge
def test_no_agent_gets_the_token_or_may_redirect_it(team, stage, site, timon, home, monkeypatch):
    with pytest.raises(Conflict, match="within reach of agents"):
        timon.secrets.grant("FORGE", project="acme")
    timon.secrets.set("ELSEWHERE", value="a-secret-value", hosts=["api.example.invalid"])
    with pytest.raises(Conflict, match="is for api"):
        stage.configure(forge_secret="ELSEWHERE")
    with pytest.raises(Conflict, match="within reach of agents"):
        stage.configure(forge_secret=None, pass_env=["GITLAB_TOKEN"])

    stage.configure(forge_secret=None, check="env")
    monkeypatch.setenv("GITLAB_TOKEN", token := site.tokens["timon"])
    stage.cast("coder", "env; touch work.txt")
    team.publish()
    assert [f for f in home.rglob("*") if f.is_file() and token.encode() in f.read_bytes()] == []

    _, agent = stage.agent_at_work()
    with pytest.raises(Forbidden):
        agent.projects.update("acme", forge_url="https://other.example.invalid")


@on_one_forge
def test_work_that_was_published_before_gets_its_pull_request(team, stage, site):
    stage.configure(forge=None, push=True)
    id = stage.add()
    stage.run()
    assert site.pulls() == []

    stage.configure(forge=site.kind, forge_url=site.url, forge_repo=site.repo, forge_secret="FORGE")
    team.run()

    assert (team.pull(id).branch, stage.runs()) == (stage.task(id).branch, ["code", "review"])


@pytest.mark.parametrize("forge", [None, "github"])
def test_copilot_does_not_get_the_variable_that_holds_a_forges_token(
    stage, timon, repo, tmp_path, monkeypatch, forge
):
    (program := tmp_path / "copilot").write_text(f"#!/bin/sh\nenv >> {tmp_path}/seen\n")
    program.chmod(0o755)
    (seen := tmp_path / "seen").touch()
    timon.config.set("host.binaries.copilot", str(program))
    monkeypatch.setenv("GH_TOKEN", "the-forges-token")
    repo.git("remote", "add", "origin", repo.path)
    if forge:  # With no label and nothing published, it is never asked.
        stage.configure(forge=forge, forge_url="https://example.invalid", forge_repo="a/b")

    stage.add(backend="copilot")
    stage.tick_until(lambda: stage.events("task.failed"))

    assert ("PATH=" in seen.read_text(), "the-forges-token" in seen.read_text()) == (
        True,
        not forge,
    )
