"""Each release's mid-flight home, opened and finished by this code. So is one stored just now."""

import contextlib
import json
import re
import sqlite3
from datetime import datetime
from types import SimpleNamespace

import pytest

from scripts import archive, stored_home
from tests.kit.repository import Repo
from timon_core import Timon
from timon_core.foundation.json_values import to_json

RELEASED = sorted(stored_home.HOMES.iterdir())
each_release = pytest.mark.parametrize("stored", RELEASED, ids=lambda path: path.name)


def unpacked(stored, root):
    archive.unpack(stored, root)
    expected = json.loads(archive.placed((stored / "expected.json").read_text(), root))
    return SimpleNamespace(**expected, root=root, home=root / "home", repo=Repo(root / "repo"))


@pytest.fixture
def old(stored, tmp_path):
    return unpacked(stored, tmp_path.resolve() / "old")


def query(home, sql):
    with contextlib.closing(sqlite3.connect(home / "timon.db")) as database:
        return database.execute(sql).fetchall()


def known_part(now, then):
    """A later release may add fields to a record, and built-in items to a list."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: known_part(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list):
        kept = [old for old in then if any(known_part(new, old) == old for new in now)]
        return kept if kept == then else now
    return now


@each_release
def test_it_reads_as_it_did(old):
    with Timon.open(old.home, clock=lambda: datetime.fromisoformat(old.stored_at)) as timon:
        for asked in old.answers:
            answer = to_json(timon.call(asked["operation"], asked["arguments"]))

            assert known_part(answer, asked["result"]) == asked["result"], asked["operation"]
        assert timon.acting_as(old.guest_token).users.me().name == "guest"


@each_release
def test_migrations_give_it_the_schema_of_a_new_home(old, timon, home):
    def schema(of):
        rows = query(of, "SELECT name, sql FROM sqlite_schema WHERE sql NOT NULL")
        return {name: re.sub(r"--.*", "", sql).split() for name, sql in rows}

    Timon.open(old.home).close()

    assert schema(old.home) == schema(home), (
        "Was a migration edited? See docs/design/compatibility.md."
    )


@each_release
def test_it_is_finished(old):
    finish(old)


def test_home_that_is_stored_now_is_finished(tmp_path):
    folder = tmp_path.resolve()
    stored_home.store(folder / "first", folder / "archive")

    assert [p.name for p in (folder / "archive").iterdir() if str(folder) in p.read_text()] == []
    finish(unpacked(folder / "archive", folder / "second"))


def finish(old):
    ids, first_tip = old.tasks, old.repo.tip()
    left = old.home / f"worktrees/acme/{ids['coded']}/task-{ids['coded']}.txt"
    assert Repo(left.parent).git("status", "--porcelain") == f"?? {left.name}"
    uncommitted = left.read_text()
    (old.root / "stage/go").touch()

    with Timon.open(old.home) as timon:
        landed = [stage for stage, id in ids.items() if timon.tasks.get(id).merged_sha]
        timon.workflow_nodes.approve(old.workflow_run)
        try:
            timon.engine.run(until_idle=True)
        finally:
            timon.queue.stop()
        merges = {stage: timon.tasks.get(id).merged_sha for stage, id in ids.items()}
        assert all(merges.values()), [timon.tasks.why(id).reason for id in ids.values()]
        assert timon.workflows.status(old.workflow_run).state == "done"

    assert (landed, merges["landed"]) == (["landed"], first_tip)
    on_base = old.repo.git("rev-list", "--first-parent", "main").split()[:-1]
    assert sorted(on_base) == sorted(merges.values())
    assert old.repo.holds(merges["coded"], merges["waiting"])
    assert old.repo.read(left.name) == uncommitted
    assert all(old.repo.read(f"task-{id}.txt") for id in ids.values())
    assert old.repo.git("status", "--porcelain") == ""
    assert list(old.home.glob("worktrees/*/*")) == old.repo.refs("refs/heads/timon") == []
    assert query(old.home, "PRAGMA integrity_check") == [("ok",)]
    assert query(old.home, "PRAGMA foreign_key_check") == []


@each_release
def test_it_names_no_path_of_the_machine_that_stored_it(stored):
    for path in stored.iterdir():
        assert not re.findall(r"(?<![\w@.])/(?:tmp|home|root|Users|var|opt)/\S*", path.read_text())
