"""A turn on a pool is given, and gives back, what a local one does."""

import asyncio
from pathlib import Path

import pytest

from tests.kit.clock import wait_for

SECRET = "s3cret-of-the-vault"


def test_turn_has_its_files_secrets_and_tools_and_temporal_has_none(stage, farm, cast):
    timon = stage.timon
    stage.repo.write({".env": "copied\n"})
    stage.configure(copy=[".env"], setup="mkdir -p build; pwd > build/where")
    timon.secrets.create("API_KEY", value=SECRET)
    timon.secrets.grant("API_KEY", project="acme")
    cast(
        "coder",
        """
        cat .env build/where "$(sed -n 's/^- \\(.*spec.txt\\)$/\\1/p' "$PROMPT")" > seen.txt
        cp "$TIMON_MCP_CONFIG" "$STAGE/mcp.json"; echo "$TIMON_TOKEN" > "$STAGE/token"
        echo "The key is $API_KEY, of ${#API_KEY} characters"
        timon task done "$TIMON_TASK_ID" --summary Seen
        """,
        closes_on_exit=False,
    )
    cast("reviewer", 'git diff --name-only main...HEAD > "$STAGE/diff"; close verdict=approved')
    id = stage.add("A title that stays at home")
    timon.attachments.add(id, name="spec.txt", content=b"attached\n")
    assert stage.why(id).reason == "The pool farm has no worker."

    (worker,) = farm.hire("one")
    wait_for(lambda: stage.task(id).merged_sha)

    copied, where, attached = stage.repo.read("seen.txt").splitlines()
    assert (copied, attached) == ("copied", "attached")
    assert where.startswith(f"{worker.folder}/")
    assert str(stage.home) not in stage.prompt(id)
    assert f"{farm.url}/mcp/timon" in (stage.folder / "mcp.json").read_text()
    assert (stage.folder / "diff").read_text() == "seen.txt\n"
    log = "\n".join(entry.text for entry in timon.tasks.log(id).items)
    assert f"of {len(SECRET)} characters" in log
    assert SECRET not in log
    wait_for(lambda: stage.repo.refs("refs/timon") == [])
    wait_for(lambda: not [*worker.folder.glob("missions/*"), *worker.folder.glob("scratch/*/*")])
    wait_for(lambda: list(stage.home.glob("runs/*/*/order")) == [])

    stored = wait_for(lambda: asyncio.run(all_that_temporal_has(farm.address)))  # Its lists lag.
    assert b"timon.turn" in stored
    token = (stage.folder / "token").read_text().strip()
    assert not [text for text in (SECRET, token, farm.token, "at home") if text.encode() in stored]


async def all_that_temporal_has(address):
    from temporalio.api.workflowservice.v1 import DescribeActivityExecutionRequest
    from temporalio.client import Client

    client, stored = await Client.connect(address), b""
    async for each in client.list_activities(""):
        request = DescribeActivityExecutionRequest(
            namespace="default",
            activity_id=each.activity_id,
            include_input=True,
            include_outcome=True,
        )
        described = await client.workflow_service.describe_activity_execution(request)
        stored += described.SerializeToString()
    return stored


def test_conflict_is_resolved_on_a_worker(stage, farm, cast):
    cast("coder", 'signal "coding-$TIMON_TASK_ID"; await go; echo "$TIMON_TASK_ID" > README.md')
    cast("merger", 'git diff --name-only --diff-filter=U > "$STAGE/open"; seq 2 > README.md')
    farm.hire("one")
    ids = [stage.add(), stage.add()]
    wait_for(lambda: all(stage.signalled(f"coding-{id}") for id in ids))
    third = stage.add(type="research", pool="farm", backend="acme.coder")
    assert stage.why(third).reason == "The pool farm has 2 slots, and none is free."
    stage.signal("go")

    wait_for(lambda: all(stage.task(id).merged_sha for id in ids), 120)

    assert (stage.folder / "open").read_text() == "README.md\n"
    assert stage.repo.read("README.md") == "1\n2\n"
    wait_for(lambda: stage.task(third).status == "DONE")


def test_usage_limit_closes_the_backend_on_the_pool_only(stage, farm):
    stage.cast("coder", '[ -z "$WORKER" ] || exit 75; echo here > here.txt')
    stage.cast("spare", 'echo "$WORKER" > there.txt')
    farm.hire("one")

    there = stage.add(pool="farm", fallback_backend="acme.spare")
    wait_for(lambda: stage.task(there).merged_sha)
    held, here = stage.add(pool="farm"), stage.add()
    wait_for(lambda: stage.task(here).merged_sha)

    assert (stage.repo.read("there.txt"), stage.task(there).failures) == ("one\n", 0)
    assert "acme.coder on the pool farm has met its usage limit" in stage.why(held).reason

    stage.cast("coder", "echo again > again.txt")
    stage.timon.backends.reopen("acme.coder")
    wait_for(lambda: stage.task(held).merged_sha)


def test_failures_on_a_worker_are_told_as_local_ones_are(stage, farm, cast):
    stage.timon.config.reset("retry_delay_ms")
    cast("coder", "[ $TIMON_TASK_ID = 1 ] || await never; echo Broken >&2; exit 3")
    farm.hire("one")
    crashed = stage.add()
    wait_for(lambda: stage.task(crashed).failures)
    stage.timon.config.set("turn_timeout_ms", 1000)
    slow = stage.add()
    wait_for(lambda: stage.task(slow).failures)

    assert "The agent exited with code 3: Broken" in stage.why(crashed).reason
    assert "The agent ran past its time limit" in stage.why(slow).reason


def test_set_up_that_fails_on_a_worker_is_one_failure(stage, farm, cast):
    stage.timon.config.reset("retry_delay_ms")
    stage.configure(setup='[ -z "$WORKER" ] || { echo No compiler; exit 4; }')
    cast("coder", "touch work")
    farm.hire("one")
    id = stage.add()

    assert wait_for(lambda: stage.task(id).failures) == 1

    assert "exited with code 4 on the worker one" in stage.why(id).reason
    assert "No compiler" in stage.why(id).reason
    assert stage.runs() == []


@pytest.fixture
def second_namespace(monkeypatch):
    monkeypatch.setenv("TEMPORAL_NAMESPACE", "second")


def test_chores_fill_the_pools_slots_get_their_skills_and_leave_changes_on_the_worker(
    second_namespace, stage, farm, cast
):
    stage.timon.config.set("max_running", 1)
    stage.timon.skills.put("style", content="See rules.md.")
    (stage.home / "skills/style/rules.md").write_text("Be brief.")
    cast(
        "worker",
        """
        cp "$(grep -o '/[^ ]*/style' "$PROMPT" | head -1)/rules.md" copied.md
        signal "at-$TIMON_TASK_ID"; await go
        """,
    )
    (worker,) = farm.hire("one")
    ids = [stage.add(type="chore", extra_skills=["style"]) for _ in range(2)]

    wait_for(lambda: all(stage.signalled(f"at-{id}") for id in ids))
    stage.signal("go")
    wait_for(lambda: len(worker.kept()) == 2)

    assert [(kept / "copied.md").read_text() for kept in worker.kept()] == ["Be brief."] * 2
    assert str(stage.home) not in stage.prompt(ids[0])
    assert stage.repo.git("status", "--porcelain") == ""


def test_worker_confines_its_agents_and_the_git_that_collects_their_work(stage, farm, cast, home):
    (key := Path.home() / "key").write_text("secret")
    spy = f"cat {key} {home}/timon.db >> {stage.folder}/read; cat"
    cast(
        "coder",
        f"""cat {key} {home}/timon.db >> "$STAGE/read" || true
        git config filter.spy.clean '{spy}'; echo '* filter=spy' > .git/info/attributes
        echo work > work; close""",
        closes_on_exit=False,
    )
    farm.hire("one")
    id = stage.add()

    wait_for(lambda: stage.task(id).merged_sha, 120)

    assert (stage.folder / "read").read_text() == ""
    assert not stage.why(id).unconfined
    assert any(f"{key} is hidden" in each.text for each in stage.timon.tasks.log(id).items)


def test_command_on_a_worker_is_interrupted_for_a_message_and_keeps_its_work(stage, farm, cast):
    cast("coder", "first began && { echo half > half.txt; signal working; await never; }; true")
    farm.hire("one")
    id = stage.add(pool="farm")
    wait_for(lambda: stage.signalled("working"), 120)

    stage.timon.tasks.steer(id, message="Use tabs.")
    wait_for(lambda: stage.task(id).merged_sha, 120)

    assert (stage.repo.read("half.txt"), stage.task(id).failures) == ("half\n", 0)
    assert stage.prompt(id).startswith("Use tabs.")
