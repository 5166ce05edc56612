"""For every way that a task can wait: `task why` names it, and its cure ends it."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

from timon_core.rules.actions import command
from timon_core.rules.board.wait_reasons import WhyKind

WAITS = {}
WORK = 'echo work > "task-$TIMON_TASK_ID.txt"'


def wait(kind):
    def register(arrange):
        WAITS[arrange.__name__] = kind, arrange
        return arrange

    return register


def after_a_run(stage, **fields):
    id = stage.add(**fields)
    stage.run(max_wait=0)
    return id


@wait("ready")
def no_engine(stage):
    return stage.add()


@wait("running")
def engine_gone(stage):
    stage.cast("coder", f"await go; {WORK}")
    id = stage.add()
    stage.timon.engine.tick()
    stage.signal("go")
    return id


@wait("paused")
def board_paused(stage):
    stage.timon.queue.pause()
    return stage.add()


@wait("paused")
def project_paused(stage):
    stage.timon.queue.pause(project="acme")
    return stage.add()


@wait("paused")
def series_paused(stage):
    stage.timon.queue.pause(series="Q1 'launch'")
    return stage.add(series="Q1 'launch'")


@wait("scheduled")
def start_time(stage):
    return stage.add(start_at="2100-01-01T00:00Z")


@wait("retry")
def retry_delay(stage):
    stage.timon.config.reset("retry_delay_ms")
    stage.cast("coder", f"! first try || exit 1; {WORK}")
    return after_a_run(stage)


@wait("pool")
def task_for_a_pool_without_workers(stage):
    return after_a_run(stage, pool="farm")


@wait("pool")
def agent_of_a_pool_without_workers(stage):
    stage.timon.agents.update("acme.coder", pool="farm")
    return after_a_run(stage)


@wait("quota")
def usage_limit(stage):
    stage.cast("coder", f"! first try || exit 75; {WORK}")
    return after_a_run(stage)


@wait("backend")
def service_unavailable(stage):
    down = {"type": "assistant", "error": "server_error", "message": {"content": []}}
    cli = stage.folder / "claude"
    cli.write_text(f"#!/bin/sh\necho '{json.dumps(down)}'; exit 1\n")
    cli.chmod(0o755)
    stage.timon.config.set("host.binaries.claude", str(cli))
    id = after_a_run(stage, backend="claude")
    cli.write_text(f"#!/bin/sh\n{WORK}; timon task done $TIMON_TASK_ID\n")
    return id


@wait("budget")
def chain_at_its_cap(stage):
    stage.timon.config.set("budget.chain.turns", 1)
    return after_a_run(stage)


@wait("budget")
def chain_and_project_at_their_caps(stage):
    stage.timon.config.set("budget.day.turns", 1)
    return chain_at_its_cap(stage)


@wait("model_clash")
def model_not_offered(stage):
    command = next(each.command for each in stage.timon.backends.list().items if each.command)
    stage.timon.backends.add("acme.coder", command=command, closes_on_exit=True, models=["small"])
    stage.timon.series.role_set(series="v2", role="coder", model="large")
    return stage.add(series="v2")


@wait("capacity")
def every_slot_taken(stage):
    stage.timon.config.set("max_running", 1)
    stage.agent_at_work()
    return stage.add()


@wait("winding_down")
def earlier_agent_still_ending(stage):
    stage.cast("coder", f"if first try; then signal up; await never; fi; {WORK}")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("up"))
    stage.timon.tasks.update(id, status="PENDING")
    return id


@wait("blocked")
def blocked_task(stage):
    id = stage.add()
    stage.timon.tasks.block(id, reason="Not yet.")
    return id


@wait("blocked")
def blocked_review(stage):
    block = 'call tasks.block "$TIMON_TASK_ID" reason=Busy'
    stage.cast("reviewer", f"if first try; then {block}; else close verdict=approved; fi")
    return after_a_run(stage)


@wait("blocked")
def merge_behind_a_blocked_repair(stage):
    stage.configure(check="test ! -e bug")
    block = 'call tasks.block "$TIMON_TASK_ID" reason=Stuck'
    stage.cast(
        "coder", f"if first a; then touch bug; elif first b; then {block}; else mv bug ok; fi"
    )
    return stage.steps(after_a_run(stage))[1].id


@wait("dependency")
def blocked_dependency(stage):
    return stage.add(depends_on=[blocked_task(stage)])


@wait("dependency")
def dependency_without_changes(stage):
    stage.cast("coder", f"first try || {WORK}")
    return stage.add(depends_on=[after_a_run(stage)])


@wait("dependency")
def reverted_dependency(stage):
    landed = after_a_run(stage)
    stage.timon.tasks.revert(landed)
    stage.run()
    return stage.add(depends_on=[landed])


@wait("dependency")
def dependency_of_unknown_status(stage):
    old = stage.add()
    with closing(sqlite3.connect(stage.home / "timon.db")) as database, database:
        database.execute("UPDATE task SET status = 'SHELVED'")
    return stage.add(depends_on=[old])


@wait("cancelled")
def cancelled_task(stage):
    return stage.timon.rounds.cancel(stage.add()).id


@wait("dependency")
def cancelled_dependency(stage):
    return stage.add(depends_on=[cancelled_task(stage)])


@wait("taken_over")
def person_at_work(stage):
    taken = stage.timon.rounds.take_over(stage.add())
    Path(taken.path, "mine").touch()
    return taken.task.id


@wait("awaiting_pick")
def held_attempts(stage):
    return after_a_run(stage, attempts=2, approval="all")


@wait("group")
def group_without_a_merge(stage):
    stage.add(pipeline="code-group")
    return after_a_run(stage, pipeline="code-group")


@wait("base_fails")
def broken_base(stage):
    stage.configure(check="test -e mended")
    stage.cast(
        "coder", f'if grep -q "Make the check pass" "$PROMPT"; then touch mended; fi; {WORK}'
    )
    return after_a_run(stage)


@wait("awaiting_approval")
def change_to_ci(stage):
    stage.cast("coder", "echo 'jobs: {}' > .gitlab-ci.yml")
    return after_a_run(stage)


@wait("dropped")
def base_reset(stage):
    id = after_a_run(stage)
    stage.repo.git("reset", "-q", "--hard", "HEAD~")
    stage.run()
    return id


@wait("files_in_the_way")
def users_files(stage):
    stage.cast("coder", "echo theirs | tee README.md 'new file' .env; git add -f .env")
    stage.repo.commit({".gitignore": "build/\n"})
    stage.repo.write({".git/user-ignore": ".env\n"})
    stage.repo.git("config", "core.excludesFile", str(stage.repo.path / ".git/user-ignore"))
    stage.repo.write({"README.md": "edited", "new file": "untracked", ".env": "ignored"})
    return after_a_run(stage)


@wait("checkout_busy")
def users_bisect(stage):
    stage.repo.git("bisect", "start")
    return after_a_run(stage)


@wait("base_locked")
def stale_lock(stage):
    (stage.repo.path / ".git/index.lock").touch()
    return after_a_run(stage)


@wait("remote_failed")
def publishing_fails_once(stage):
    lands = 'git merge -q "$TIMON_BRANCH"'
    stage.configure(landing="manual", publish=f"! mkdir '{stage.folder}/failed' && {lands}")
    return after_a_run(stage)


@wait("pull_request")
def people_want_more(stage):
    lands = 'git merge -q "$TIMON_BRANCH"'
    stage.configure(landing="manual", publish=f"mkdir '{stage.folder}/asked' || {lands}")
    return after_a_run(stage)


@wait("torn")
def git_killed_mid_checkout(stage):
    here, once = f"[ \"$PWD\" != '{stage.repo.path}' ]", f"! mkdir '{stage.folder}/killed'"
    stage.repo.git("config", "filter.fatal.smudge", f"{here} || {once} || kill -9 $PPID; cat")
    stage.repo.commit({".gitattributes": "z.txt filter=fatal\n", "gone.txt": "x"})
    stage.cast("coder", "echo new > README.md; echo a > a.txt; echo z > z.txt; rm gone.txt")
    return after_a_run(stage)


# Their cure is to run an engine or git, or needs a person's words.
NO_ACTION = {"ready", "running", "winding_down", "pull_request"}
NO_ACTION |= {"files_in_the_way", "checkout_busy", "base_locked", "torn"}


@pytest.mark.parametrize("name", WAITS)
def test_cure_ends_the_wait(stage, name):
    kind, arrange = WAITS[name]
    id = arrange(stage)

    why = stage.why(id)
    assert (why.kind, bool(why.actions)) == (kind, kind not in NO_ACTION)
    changes = [
        each for each in why.actions if each.operation not in ("worktrees.diff", "tasks.get")
    ]
    for each in changes if kind == "budget" else changes[:1]:  # The others are other choices.
        assert f"`{command(each)}`" in why.hint
        # It would wait for an engine.
        waits = {"wait": 0} if each.operation == "worktrees.land" else {}
        stage.timon.call(each.operation, json.loads(json.dumps(each.arguments)) | waits)
    if kind == "pull_request":
        (cure,) = why.partial_actions
        stage.timon.call(cure.operation, cure.arguments | dict.fromkeys(cure.missing, "Say more."))
    elif not changes:
        printed = re.findall("`(.*?)`", why.hint)[0]
        subprocess.run(printed, shell=True, check=True, capture_output=True)

    assert stage.repo.holds(stage.tick_until(lambda: stage.task(id).merged_sha))


def test_every_kind_of_wait_is_tried():
    no_wait = {"done", "landed", "unverified"}
    # These are met as the cause behind a dependency, or behind a merge.
    causes = {"no_changes", "reverted", "closed", "approval", "attempts"}
    # Their cures need a folder, a disk, a venv or a wall. They are tried in core/engine.
    causes |= {"folder_gone", "disk_full", "check_misdirected", "confinement", "denied"}
    causes |= {"forge_busy", "forge_unreachable", "forge_refused"}  # Tried in forges/.

    assert {kind for kind, _ in WAITS.values()} == set(get_args(WhyKind)) - no_wait - causes
