import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.kit.clock import wait_for
from tests.kit.previews import APP, COMMAND, ask, held_task
from timon_core import Conflict, Forbidden
from timon_core.host.missions.jobs import Job

both_ways = pytest.mark.parametrize(
    "confined", [False, pytest.param(True, marks=pytest.mark.needs("bwrap"))], indirect=True
)


def ended(timon, id):
    wait_for(lambda: timon.previews.status(id).state in ("stopped", "failed"))
    return timon.previews.status(id)


def processes_of(home, id):
    return list(Job(home / f"previews/{id}/run")._marked_processes())


@both_ways
def test_preview_follows_the_worktree_changes_nothing_and_ends_with_the_landing(
    confined, timon, stage, home
):
    id = held_task(stage)
    worktree = Path(timon.worktrees.info(id).path)
    (worktree / "draft.txt").write_text("uncommitted")
    preview = timon.previews.start(stage.steps(id)[-1].id)

    assert (preview.task_id, preview.state, preview.confined) == (id, "running", confined)
    assert ask(preview, f"/page-{id}.txt").text == "first\n"
    assert ask(preview, "/draft.txt").text == "uncommitted"
    assert ask(preview, "/away").headers["Location"] == f"{preview.url}README.md"

    large = "0123456789" * 300_000
    for path in ("/data.txt", f"/page-{id}.txt"):
        assert ask(preview, path, large).text == "Written"
    assert ask(preview, "/data.txt").text == large
    assert timon.worktrees.info(id).changes == ("draft.txt",)

    (worktree / "draft.txt").unlink()
    (worktree / "new").mkdir()
    (worktree / "new/later.txt").write_text("later")
    wait_for(lambda: ask(preview, "/new/later.txt").text == "later")
    assert ask(preview, "/draft.txt").status == 404
    (worktree / "new/later.txt").unlink()

    stage.run()
    assert timon.previews.start(id).url == preview.url
    assert processes_of(home, id)
    timon.tasks.approve(id)
    stage.run()

    assert stage.repo.git("show", f"main:page-{id}.txt") == "first"
    assert "data.txt" not in stage.repo.git("ls-files")
    assert not processes_of(home, id)
    assert not list((home / "previews").iterdir())
    assert timon.previews.status(id).state == "stopped"
    with pytest.raises(Conflict, match="has ended"):
        timon.previews.start(id)


@pytest.mark.needs("bwrap")
def test_confined_app_writes_only_its_copy_and_is_reached_only_by_its_link(
    confined, timon, stage, home
):
    id = held_task(stage, f"readlink /proc/self/ns/net; ls {home}; {COMMAND}")
    preview = timon.previews.start(id)

    for path in (home / f"previews/{id}/source/x", stage.repo.path / "x"):
        assert ask(preview, f"/{path}", "x").status == 409
    assert ask(preview, f"/{stage.repo.path}/.git/worktrees/{id}/index", "x").status == 409
    network, *seen = preview.output.split()
    assert network.startswith("net:")
    assert network != str(Path("/proc/self/ns/net").readlink())
    assert "previews" in seen
    assert "timon.db" not in seen
    assert ask(preview, "/port").text == str(preview.port)
    assert ask(preview, "/port", Host=f"localhost:{preview.port}").status == 403
    assert ask(preview, "/port", Origin="http://other.test").status == 403


def test_those_who_ask_at_once_get_one_preview_and_a_stop_ends_it(timon, stage, home):
    id = held_task(stage)
    with ThreadPoolExecutor() as threads:
        (url,) = {each.url for each in threads.map(timon.previews.start, [id] * 3)}
    ask(timon.previews.status(id), "/data.txt", "x")

    stopped = timon.previews.stop(id)

    assert (stopped.state, stopped.url, stopped.reason) == ("stopped", None, "It was stopped.")
    assert not processes_of(home, id)
    assert timon.previews.stop(id) == stopped
    assert [e.kind for e in stage.events("preview.")] == ["preview.started", "preview.stopped"]
    assert (again := timon.previews.start(id)).url != url
    assert ask(again, "/data.txt").status == 404
    timon.queue.stop()
    assert not processes_of(home, id)


@both_ways
def test_idle_preview_ends_and_drops_its_copy_with_no_engine(confined, timon, stage, home):
    id = held_task(stage)
    timon.config.set("preview_idle_ms", 200)
    timon.previews.start(id)

    assert ended(timon, id).reason == "It ended because nobody used it."
    assert not processes_of(home, id)
    assert not list((home / f"previews/{id}/copy").iterdir())


@both_ways
def test_failures_come_with_the_commands_output(confined, timon, stage, home):
    id = held_task(stage, "echo No such module >&2; exit 7")
    with pytest.raises(Conflict, match=r"(?s)exited with code 7.*No such module"):
        timon.previews.start(id)

    stage.configure(preview=COMMAND)
    assert ask(timon.previews.start(id), "/crash").status == 502
    crashed = ended(timon, id)
    assert (crashed.state, crashed.reason) == ("failed", "The command exited with code 3.")
    assert "Out of luck" in crashed.output

    stage.configure(preview="sleep 600")
    timon.config.set("preview_start_ms", 300)
    with pytest.raises(Conflict, match=r"did not listen on \$PORT"):
        timon.previews.start(id)
    assert not processes_of(home, id)


@both_ways
def test_preview_whose_keeper_was_killed_has_failed_and_starts_again(confined, timon, stage, home):
    id = held_task(stage)
    timon.previews.start(id)
    os.kill(int((home / f"previews/{id}/run/started").read_text()), signal.SIGKILL)

    assert "was cut off" in ended(timon, id).reason
    assert not processes_of(home, id)
    assert ask(timon.previews.start(id), f"/page-{id}.txt").text == "first\n"


@both_ways
def test_app_runs_in_the_folder_of_a_project_inside_its_repository(confined, timon, stage):
    (stage.repo.path / "site").mkdir()
    (stage.repo.path / "site/app.py").write_text(APP)
    stage.repo.git("add", ".")
    stage.repo.git("commit", "-m", "Add the site")
    timon.projects.create("site", cwd=str(stage.repo.path / "site"), preview=COMMAND)
    stage.cast("coder", "true", project="site")
    stage.cast("reviewer", "true", project="site")
    timon.worktrees.create(id := stage.add(project="site"))

    assert ask(timon.previews.start(id), "/app.py").text == APP


def test_previews_are_bounded_and_disposing_of_a_worktree_makes_room(timon, stage, home):
    first, second = held_task(stage), held_task(stage)
    timon.config.set("max_previews", 1)
    timon.previews.start(first)

    with pytest.raises(Conflict, match=f"max_previews allows, which is 1: #{first}"):
        timon.previews.start(second)
    timon.worktrees.dispose(first)

    assert not processes_of(home, first)
    assert timon.previews.start(second).state == "running"


def test_preview_ends_with_a_cancel(timon, stage, home):
    id = held_task(stage)
    timon.previews.start(id)

    timon.rounds.cancel(id)

    assert timon.previews.status(id).state == "stopped"
    assert not processes_of(home, id)


def test_preview_needs_a_command_and_a_worktree_that_is_set_up(timon, stage):
    id = stage.add()
    with pytest.raises(Conflict, match="acme has no preview command"):
        timon.previews.start(id)
    stage.configure(preview=COMMAND, setup="true")
    with pytest.raises(Conflict, match="has no worktree to preview"):
        timon.previews.start(id)
    timon.worktrees.create(id)
    with pytest.raises(Conflict, match="set-up has not finished"):
        timon.previews.start(id)


def test_viewers_and_agents_get_no_link_and_a_member_sets_no_command(timon, stage):
    id = held_task(stage)
    timon.users.create("vic", role="viewer")
    timon.users.create("kim", role="member")
    url = stage.account("kim").previews.start(id).url

    for caller in (stage.account("vic"), stage.agent_at_work()[1]):
        for name in ("start", "status", "stop"):
            with pytest.raises(Forbidden):
                caller.call(f"previews.{name}", {"id": id})
    for field in ("check", "preview"):
        with pytest.raises(Forbidden):
            stage.account("kim").projects.update("acme", **{field: "true"})
    assert url[7:39] not in repr(stage.events())
