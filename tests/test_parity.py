"""Every surface plays one script, from the same state, and must give the same answers."""

import contextlib
import shutil
from typing import NamedTuple

import pytest

from tests.kit import surfaces
from tests.kit.repository import Repo
from tests.kit.server import gunicorn
from tests.kit.stage import Stage
from timon_core import Timon


class Case(NamedTuple):
    operation: str
    arguments: dict
    code: str | None
    caller: str


def ok(operation, /, *, by="owner", **arguments):
    return Case(operation, arguments, None, by)


def refused(code, operation, /, *, by="owner", **arguments):
    return Case(operation, arguments, code, by)


# The tasks that the world starts with, and then those that the script creates.
LANDED, REVIEW, MERGE, UNCHANGED, FIRST, SECOND, CHORE, SPARE = range(1, 9)
MISSING = 999
REPO = "<the repository's folder>"

# In order: a case sees what those before it did. `by` is owner, viewer or stranger.
SCRIPT = [
    ok("projects.create", slug="beta", cwd=REPO, check="true", copy=[".env", "*.key"]),
    refused("conflict", "projects.create", slug="acme", cwd=REPO),
    ok("projects.get", slug="beta"),
    refused("not_found", "projects.get", slug="nope"),
    ok("projects.find", cwd=REPO),
    refused("not_found", "projects.find", cwd="/"),
    ok("projects.list", limit=1),
    refused("invalid_input", "projects.list", limit=0),
    ok("projects.update", slug="beta", setup="true", copy=None),
    refused("forbidden", "projects.update", slug="beta", check="false", by="viewer"),
    ok("projects.verify", slug="beta"),
    refused("not_found", "projects.verify", slug="nope"),
    ok("backends.add", name="mine", command="cat -", closes_on_exit=True),
    refused("conflict", "backends.add", name="claude", command="cat"),
    ok("backends.list"),
    refused("invalid_input", "backends.list", colour="red"),
    ok("agents.create", name="beta.coder", project="beta", backend="mine", model="small"),
    refused("not_found", "agents.create", name="lost", backend="nope"),
    ok("agents.update", name="beta.coder", model=None, allowed_tools=["Bash(make:*)"]),
    refused("invalid_input", "agents.update", name="beta.coder", permission_mode="reckless"),
    ok("agents.get", name="beta.coder"),
    refused("not_found", "agents.get", name="nobody"),
    ok("agents.list", project="beta"),
    refused("not_found", "agents.list", project="nope"),
    ok("tasks.create", title='-v: "Grüße" & 100% 🎉', project="acme", description="a\n\nb\n"),
    ok("tasks.create", title="007", project="acme", depends_on=[FIRST, LANDED], model="small"),
    ok("tasks.create", title="Tidy", project="acme", type="chore", start_at="2040-01-31T09:00Z"),
    ok("tasks.create", title="Spare", project="acme", idempotency_key="once"),
    ok("tasks.create", title="Spare", project="acme", idempotency_key="once"),
    refused("invalid_input", "tasks.create", title="T", project="acme", priority=9),
    refused("invalid_input", "tasks.create", title="", project="acme"),
    refused("not_found", "tasks.create", title="T", project="nope"),
    refused("forbidden", "tasks.create", title="T", project="acme", by="viewer"),
    ok("tasks.get", id=LANDED, by="viewer"),
    refused("not_found", "tasks.get", id=MISSING),
    refused("invalid_input", "tasks.get", id="first"),
    ok("tasks.list", status="PENDING", limit=2),
    ok("tasks.list", chain_id=LANDED),
    refused("invalid_input", "tasks.list", status="SOON"),
    ok("tasks.update", id=SECOND, priority=5, model=None),
    refused("dependency_cycle", "tasks.update", id=FIRST, depends_on=[SECOND]),
    ok("tasks.why", id=SECOND),
    refused("not_found", "tasks.why", id=MISSING),
    ok("tasks.log", id=LANDED),
    refused("invalid_input", "tasks.log", id=LANDED, cursor="end"),
    refused("not_found", "worktrees.info", id=FIRST),
    ok("worktrees.create", id=FIRST),
    refused("conflict", "worktrees.create", id=CHORE),
    ok("worktrees.info", id=FIRST),
    ok("worktrees.dispose", id=FIRST),
    refused("not_found", "worktrees.dispose", id=SECOND),
    ok("worktrees.land", id=MERGE),
    refused("conflict", "worktrees.land", id=FIRST),
    ok("tasks.block", id=SECOND, reason="It needs a key."),
    refused("conflict", "tasks.block", id=REVIEW, reason="Too late."),
    ok("tasks.done", id=CHORE, summary="Tidied.", comment="All of it."),
    refused("conflict", "tasks.done", id=CHORE),
    ok("tasks.mark_merged", id=FIRST, sha="1234567"),
    refused("conflict", "tasks.mark_merged", id=LANDED, sha="1234567"),
    ok("tasks.release", id=UNCHANGED),
    refused("conflict", "tasks.release", id=LANDED),
    ok("tasks.delete", id=SPARE, chain=True),
    refused("not_found", "tasks.delete", id=SPARE),
    ok("missions.list", task_id=REVIEW),
    refused("invalid_input", "missions.list", cursor="next"),
    ok("missions.get", id=1),
    refused("not_found", "missions.get", id=MISSING),
    ok("queue.pause", project="acme"),
    refused("not_found", "queue.pause", project="nope"),
    ok("queue.stop"),
    refused("forbidden", "queue.stop", by="viewer"),
    refused("conflict", "queue.resume", project="acme"),
    ok("queue.resume"),
    ok("queue.status"),
    refused("unauthenticated", "queue.status", by="stranger"),
    ok("config.set", key="max_running", value=7),
    refused("invalid_input", "config.set", key="max_running", value="many"),
    ok("config.get", key="max_running"),
    refused("not_found", "config.get", key="colour"),
    ok("config.list"),
    refused("unauthenticated", "config.list", by="stranger"),
    ok("config.reset", key="max_running"),
    refused("forbidden", "config.reset", key="max_running", by="viewer"),
    ok("users.create", name="ci", role="member"),
    refused("conflict", "users.create", name="ci"),
    ok("users.list"),
    refused("forbidden", "users.list", by="viewer"),
    ok("users.me", by="viewer"),
    refused("unauthenticated", "users.me", by="stranger"),
    ok("tokens.create", user="ci", label="Nightly"),
    refused("forbidden", "tokens.create", user="owner", by="viewer"),
    ok("tokens.list", user="ci"),
    refused("not_found", "tokens.list", user="nobody"),
    ok("tokens.revoke", id=1),
    refused("not_found", "tokens.revoke", id=MISSING),
    ok("events.wait", cursor="3", seconds=5),
    ok("events.wait", seconds=0),
    refused("invalid_input", "events.wait", seconds=61),
    refused("not_found", "events.list", project="nope"),
    ok("events.list", limit=1000),  # Last, because it shows all that the script has changed.
]


class World:
    """A home and a repository with some history, put back at the same path for each play."""

    def __init__(self, folder):
        self.live, self.saved = folder / "live", folder / "saved"
        self.repo, self.home = Repo.create(self.live / "repo"), self.live / "home"
        with Timon.open(self.home) as timon:
            timon.tokens.create(label="To be revoked")
            timon.users.create("guest", role="viewer")
            self.tokens = {"viewer": timon.tokens.create(user="guest").token, "stranger": "made-up"}
            stage = Stage(timon, self.repo, self.home, self.live / "stage")
            for script in ("echo Working; echo work > work.txt", "true"):
                stage.cast("coder", script)
                stage.add()
                stage.run()
        self.live.rename(self.saved)

    def play(self, surface):
        """The answers to the script. What the surface does not offer is done in Python."""
        shutil.rmtree(self.live, ignore_errors=True)
        shutil.copytree(self.saved, self.live, ignore=shutil.ignore_patterns("engine.bell"))
        answers, callers = [], {}
        with gunicorn(self.home) as server, contextlib.ExitStack() as stack:
            tokens = self.tokens | {"owner": server.token}
            for case in SCRIPT:
                operation = Timon.operation(case.operation)
                way = surface if surfaces.offers(surface, operation) else surfaces.python
                if (way, case.caller) not in callers:
                    callers[way, case.caller] = stack.enter_context(
                        way(server, tokens[case.caller])
                    )
                arguments = {
                    name: str(self.repo.path) if value == REPO else value
                    for name, value in case.arguments.items()
                }
                answers += [steady(callers[way, case.caller](operation, arguments))]
        return answers


def steady(data, key=""):
    """Without what differs from one play to the next: the time of day, and new secrets."""
    if isinstance(data, dict):
        return {key: steady(value, key) for key, value in data.items()}
    if isinstance(data, list):
        return [steady(each) for each in data]
    varies = key in ("at", "token") or (key.endswith("_at") and key != "start_at")
    return type(data) if varies else data


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return World(tmp_path_factory.mktemp("world").resolve())


@pytest.fixture(scope="module")
def in_python(world):
    return world.play(surfaces.python)


def test_every_operation_has_a_success_and_a_refusal():
    names = {operation.name for operation in Timon.catalog()}

    assert {case.operation for case in SCRIPT if case.code is None} == names
    assert {case.operation for case in SCRIPT if case.code is not None} == names


def test_script_goes_as_written(in_python):
    for case, answer in zip(SCRIPT, in_python, strict=True):
        assert answer.get("error", {}).get("code") == case.code, (case, answer)


@pytest.mark.parametrize(
    "surface",
    [
        surfaces.python_connected,
        surfaces.rest,
        surfaces.cli,
        surfaces.cli_connected,
        surfaces.mcp_stdio,
        surfaces.mcp_http,
    ],
)
def test_surface_answers_as_python_does(world, in_python, surface):
    for case, answer, expected in zip(SCRIPT, world.play(surface), in_python, strict=True):
        assert answer == expected, case
