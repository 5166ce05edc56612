import contextlib
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.kit.clock import wait_for
from tests.kit.server import gunicorn
from timon_core import (
    Conflict,
    Forbidden,
    InvalidInput,
    NewerDatabase,
    NotFound,
    StorageFailed,
    Timon,
)
from timon_core.foundation.session import Session
from timon_core.operations.access.backups import back_up


def query(folder, sql):
    with contextlib.closing(sqlite3.connect(Path(folder, "timon.db"))) as database:
        return database.execute(sql).fetchall()


def titles(timon):
    return [task.title for task in timon.tasks.list().items]


def write_skill(home, text):
    (home / "skills/deploy").mkdir(parents=True, exist_ok=True)
    (home / "skills/deploy/SKILL.md").write_text(text)


@pytest.fixture
def backup(timon, home):
    """It has one task and the first skill. The home, now closed, has since gained more."""
    timon.projects.create("notes")
    timon.tasks.create(title="Before", project="notes", type="chore")
    timon.attachments.add(1, name="brief.txt", content=b"Read me")
    write_skill(home, "first")
    (home / "vault.key").write_text("the key")
    made = timon.backups.create()
    timon.tasks.create(title="After", project="notes", type="chore")
    write_skill(home, "second")
    timon.close()
    return Path(made.path)


def test_backup_under_write_load_restores_whole(timon, tmp_path):
    timon.projects.create("notes")
    written, enough = [], threading.Event()

    def write():
        with contextlib.closing(timon):
            while not enough.is_set():
                fields = {"project": "notes", "type": "chore", "description": "x" * 50_000}
                written.append(timon.tasks.create(title="Load", **fields).id)

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write) for _ in range(3)]
        try:
            wait_for(lambda: len(written) >= 50)
            before = set(written)
            made = timon.backups.create()
        finally:
            enough.set()
    assert [writer.exception() for writer in writers] == [None] * 3

    Timon.restore(made.path, new := tmp_path / "new")

    tasks = query(new, "SELECT id FROM task ORDER BY id")
    assert query(new, "PRAGMA integrity_check") == [("ok",)]
    assert query(new, "PRAGMA foreign_key_check") == []
    assert query(new, "PRAGMA journal_mode") == [("wal",)]
    assert query(new, "SELECT task_id FROM event WHERE kind = 'task.created' ORDER BY 1") == tasks
    assert before <= {id for (id,) in tasks}


def test_restore_brings_back_files_and_skills_and_can_be_undone(timon, home, backup):
    restored = Timon.restore(backup, home)

    assert titles(timon) == ["Before"]
    assert timon.attachments.read(1).content == b"Read me"
    assert (home / "skills/deploy/SKILL.md").read_text() == "first"
    assert timon.queue.status().paused
    assert timon.tasks.create(title="Third", project="notes", type="chore").id == 3
    assert sorted(path.name for path in backup.iterdir()) == ["skills", "timon.db"]
    assert (home / "vault.key").read_text() == "the key"

    timon.close()
    Timon.restore(restored.replaced, home)

    assert titles(timon) == ["Before", "After"]
    assert (home / "skills/deploy/SKILL.md").read_text() == "second"


def test_damaged_database_is_replaced_and_kept(home, backup):
    (home / "timon.db").write_bytes(b"damaged" * 1000)

    restored = Timon.restore(backup, home)

    assert Path(restored.replaced, "timon.db").read_bytes() == b"damaged" * 1000
    with Timon.open(home) as timon:
        assert titles(timon) == ["Before"]
        assert timon.tasks.create(title="Next", project="notes", type="chore").id == 10_002


def test_bad_backup_changes_nothing(timon, home, backup):
    whole = (backup / "timon.db").read_bytes()

    with pytest.raises(NotFound):
        Timon.restore(backup / "timon.db", home)
    query(backup, "PRAGMA user_version = 99")
    with pytest.raises(NewerDatabase):
        Timon.restore(backup, home)
    for content in whole[: len(whole) // 2], whole[:-4096] + bytes(4096), b"":
        (backup / "timon.db").write_bytes(content)
        with pytest.raises(StorageFailed):
            Timon.restore(backup, home)

    assert titles(timon) == ["Before", "After"]
    assert not (home / "replaced").exists()


def test_restore_is_refused_under_an_engine(timon, home, backup):
    timon.queue.pause()
    with ThreadPoolExecutor() as pool:
        pool.submit(timon.engine.run)
        try:
            wait_for(lambda: timon.queue.status().engine_running)
            with pytest.raises(Conflict, match="An engine is running"):
                Timon.restore(backup, home)
        finally:
            timon.engine.shutdown()


def test_restore_is_refused_under_an_idle_server(home, backup):
    with gunicorn(home) as server:
        assert titles(server.connect()) == ["Before", "After"]
        with pytest.raises(Conflict, match="Another program has"):
            Timon.restore(backup, home)


def test_task_that_was_running_goes_on_after_a_restore(stage, timon, home):
    stage.cast("coder", "echo work > work.txt; if first once; then signal up; await never; fi")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("up"))
    made = timon.backups.create()
    with pytest.raises(Conflict, match="still at work"):
        Timon.restore(made.path, home)
    timon.queue.stop()
    timon.close()

    Timon.restore(made.path, home)

    assert stage.task(id).status == "PENDING"
    timon.queue.resume()
    stage.run()
    assert stage.repo.holds(stage.task(id).merged_sha)


def test_engine_backs_up_on_schedule_and_keeps_the_newest(timon, clock, tmp_path):
    (own := tmp_path / "nas/timon-before-upgrade").mkdir(parents=True)

    def after(hours):
        clock.advance(hours=hours)
        timon.engine.tick()
        return timon.backups.status().backups

    assert after(0) == ()
    timon.backups.enable(every_hours=6, keep=2, folder=own.parent)
    (first,) = after(0)
    assert after(5) == (first,)
    second, _ = after(1)
    assert after(6)[1:] == (second,)
    assert not Path(first.path).exists()
    assert own.exists()
    timon.backups.disable()
    assert after(48)[1:] == (second,)


def test_backups_by_hand_are_never_removed_and_remove_none(timon, clock):
    timon.backups.enable(every_hours=1, keep=1)
    timon.engine.tick()
    (scheduled,) = timon.backups.status().backups
    by_hand = []
    for _ in range(3):
        clock.advance(seconds=1)
        by_hand.insert(0, timon.backups.create())
    assert timon.backups.status().backups == (*by_hand, scheduled)

    clock.advance(hours=2)
    timon.engine.tick()

    latest, *older = timon.backups.status().backups
    assert (latest.by_hand, older) == (False, by_hand)


def test_failed_backup_is_told_and_tried_again_later(timon, home, clock):
    (home / "backups").touch()
    timon.backups.enable()

    timon.engine.tick(), timon.engine.tick()

    assert "Not a directory" in timon.backups.status().problem
    assert len(timon.audit.list(kind="backup.failed").items) == 1
    (home / "backups").unlink()
    clock.advance(minutes=15)
    timon.engine.tick()
    status = timon.backups.status()
    assert (status.problem, len(status.backups)) == (None, 1)


def test_folder_that_cannot_take_backups_is_refused_at_once(timon, tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(InvalidInput, match="file is no folder that Timon can write"):
        timon.backups.enable(folder=tmp_path / "file/backups")

    assert not timon.backups.status().enabled


def test_folder_of_backups_is_no_backup_and_its_newest_is_named(home, backup):
    with pytest.raises(NotFound) as refusal:
        Timon.restore(home / "backups", home)

    assert f"The newest is {backup}." in refusal.value.hint


def test_damaged_home_pushes_no_good_backup_out(timon, home, backup):
    timon.config.set("backup.keep", 1)
    backup = backup.rename(str(backup).removesuffix("-kept"))
    timon.close()
    ((page,),) = query(home, "SELECT rootpage FROM sqlite_master WHERE name = 'attachment'")
    with (home / "timon.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))

    session = contextlib.closing(Session.open(home, None))
    with session as opened, pytest.raises(StorageFailed, match="no sound copy"):
        back_up(opened, by_hand=False)

    assert list(backup.parent.iterdir()) == [backup]


def test_agent_may_switch_backups_on_and_not_thin_them_out(stage):
    _, mission = stage.agent_at_work()

    assert mission.backups.enable().enabled
    with pytest.raises(Forbidden, match=r"backup\.keep"):
        mission.backups.enable(keep=1)
