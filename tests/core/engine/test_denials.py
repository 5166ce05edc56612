"""What the wall denies is named with its cure, and costs no round."""

import shlex
import sys
from pathlib import Path

import pytest

from tests.kit.service import Service

pytestmark = [pytest.mark.needs("bwrap"), pytest.mark.usefixtures("confined")]


def fetch(host):
    """The proxy refuses a name without looking it up."""
    program = f"import urllib.request as web; web.urlopen('https://{host}/')"
    return shlex.join([sys.executable, "-ISc", program])


def take(timon, action):
    timon.call(action.operation, action.arguments)


@pytest.fixture
def licence():
    (file := Path.home() / "a licence").write_text("granted")
    return file


def test_check_that_is_denied_waits_for_the_grant_and_uses_no_round(stage, timon, licence):
    stage.configure(check=f"{fetch('telemetry.invalid')}; test ! -e needs || cat '{licence}'")
    stage.cast("coder", "touch needs")
    id = stage.add()

    stage.run()

    why = stage.why(id)
    (grant,) = why.actions
    assert (why.kind, why.needs_person) == ("denied", True)
    assert f"{licence} is hidden" in why.hint
    assert grant.arguments == {"key": "readable_paths", "value": str(licence)}
    assert {each.target for each in why.denied} == {str(licence), "telemetry.invalid:443"}
    logged = "\n".join(each.text for each in timon.tasks.log(id).items if each.kind == "refused")
    assert "`timon project update acme --allow-host telemetry.invalid`" in logged

    take(timon, grant)
    stage.run()

    assert stage.task(id).checked
    assert (stage.rounds(id), stage.runs()) == (1, ["code", "review"])


def test_denial_that_the_base_meets_too_does_not_excuse_a_failure(stage):
    stage.configure(check=f"{fetch('telemetry.invalid')}; test ! -e bug")
    stage.cast("coder", "if first round; then touch bug; else mv bug mended; fi")
    id = stage.add()

    stage.run()

    assert (stage.task(id).checked, stage.rounds(id)) == (True, 2)


def test_base_that_needs_a_local_database_goes_on_once_its_port_is_allowed(stage, timon):
    with Service() as database:
        port = database.server_port
        connect = f"import socket; socket.create_connection(('127.0.0.1', {port}))"
        check = shlex.join([sys.executable, "-ISc", connect])
        stage.configure(check=f"echo Using localhost:{port}; {check}")
        id = stage.add()
        stage.run()
        why = stage.why(id)
        assert (why.kind, why.actions[0].label) == ("base_fails", f"Allow 127.0.0.1:{port}")

        take(timon, why.actions[0])
        stage.tick_until(lambda: stage.task(id).merged_sha)

    assert stage.rounds(id) == 1


@pytest.mark.parametrize("where", ["set-up", "hook"])
def test_set_up_or_hook_that_is_denied_blocks_with_the_grant(stage, timon, repo, licence, where):
    if where == "hook":
        repo.hook("pre-commit", f"cat '{licence}'")
    else:
        stage.configure(setup=f"cat '{licence}'")
    id = stage.add()
    stage.run()
    why = stage.why(id)
    assert (why.kind, stage.rounds(id)) == ("blocked", 1)
    assert f"{licence} is hidden" in why.reason

    for action in why.actions:
        take(timon, action)
    stage.run()

    assert stage.task(id).merged_sha


def test_hook_that_passes_for_want_of_its_rules_is_told_of(stage, repo, licence):
    repo.hook("pre-commit", f"if grep -qf '{licence}' *.txt; then exit 1; fi")
    id = stage.add()

    stage.run()

    assert [each.target for each in stage.why(id).denied] == [str(licence)]
    assert str(licence) in stage.events("task.denied")[0].message


def test_agent_is_told_of_the_wall_and_of_what_it_was_denied(stage, repo):
    (repo.path / ".git/info/exclude").write_text(".env\n")
    (repo.path / ".env").write_text("KEY=1")
    script = f"""
        {fetch("docs.invalid")} 2> "$STAGE/said" || timon task why "$TIMON_TASK_ID" > "$STAGE/why"
        cat .env || timon task block "$TIMON_TASK_ID" --reason 'No key'"""
    stage.cast("worker", script)
    id = stage.add(type="chore")

    stage.run()

    assert "You are confined" in stage.prompt(id)
    for told in ("said", "why"):
        assert "update acme --allow-host docs.invalid" in (stage.folder / told).read_text()
    labels = [each.label for each in stage.why(id).actions]
    assert labels == ["Allow docs.invalid", "Copy .env", f"Retry #{id}"]


def test_verify_fails_what_fails_confined_and_its_cure_works(stage, timon, home):
    (Path.home() / ".pyenv").mkdir()
    stage.configure(check=f"cat {home}/timon.db; touch ~/.pyenv/lock")

    failed = timon.projects.verify("acme")
    never, write = failed.steps[-1].denied
    take(timon, *write.actions)

    assert (failed.ok, never.hint, write.kind) == (False, "Nothing opens it.", "write")
    assert f"config set writable_paths {stage.folder}:{Path.home()}/.pyenv" in write.hint
    assert timon.projects.verify("acme").steps[-1].detail == "All of this ran confined."
