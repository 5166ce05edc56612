"""One story, told confined and unconfined."""

import pytest

_WAYS = [False, pytest.param(True, marks=pytest.mark.needs("bwrap"))]


def both_ways(test):
    marked = pytest.mark.parametrize("confined", _WAYS, ids=["free", "bwrap"], indirect=True)(test)
    return pytest.mark.usefixtures("confined")(marked)


def paths_since(repo, start):
    """Every path that any commit of the base has touched since `start`."""
    return set(
        repo.git("log", "--format=", "--name-only", "--no-renames", f"{start}..main").split()
    )


def assert_nothing_is_left(stage):
    assert stage.repo.refs("refs/timon/rescue") == []
    assert len(stage.repo.worktrees()) == 1
    assert list(stage.home.glob("runs/*/output")) == []
