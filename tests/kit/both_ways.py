"""One story, told under `timon run` and confined under `timon serve`."""

import contextlib

import pytest

from tests.kit.clock import wait_for
from tests.kit.server import timon_serve

both_ways = pytest.mark.parametrize(
    "confined", [False, pytest.param(True, marks=pytest.mark.needs("bwrap"))], ids=["free", "bwrap"]
)


def finish(stage, confined=False):
    """Run the board until it is idle, and the worktrees of finished tasks are gone."""
    with timon_serve(stage.home) if confined else contextlib.nullcontext():
        if confined:
            wait_for(lambda: stage.timon.queue.status().engine_running)
        stage.run()
        wait_for(lambda: not stage.query("SELECT 1 FROM worktree WHERE state = 'spent'"))


def paths_since(repo, start):
    """Every path that any commit of the base has touched since `start`."""
    return set(
        repo.git("log", "--format=", "--name-only", "--no-renames", f"{start}..main").split()
    )


def assert_nothing_is_left(stage):
    assert stage.repo.refs("refs/timon/rescue") == []
    assert len(stage.repo.worktrees()) == 1
    assert list(stage.home.glob("runs/*/output")) == []
