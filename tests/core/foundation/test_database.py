import shutil
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from timon_core import NewerDatabase, StorageFailed, Timon, Unavailable
from timon_core.foundation import database
from timon_core.foundation.database import MIGRATIONS, SCHEMA_VERSION
from timon_core.foundation.rows import Row


def sql(home, statement):
    with closing(sqlite3.connect(home / "timon.db")) as connection, connection:
        return connection.execute(statement).fetchall()


def test_home_is_private_and_uses_wal(timon, home):
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert sql(home, "PRAGMA journal_mode") == [("wal",)]


def test_migrations_make_the_tables_that_the_models_describe(timon, home):
    Timon.catalog()
    rows = [each for base in Row.__subclasses__() for each in base.__subclasses__() or [base]]
    models = {m._meta.table_name: set(m._meta.columns) for m in rows}
    del models["remark_index"]  # A virtual table, whose columns are hidden.

    names = sql(
        home, "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    )
    tables = {name: {c[1] for c in sql(home, f"PRAGMA table_info({name})")} for (name,) in names}

    assert tables == models
    assert len(list(MIGRATIONS.glob("*.sql"))) == SCHEMA_VERSION


REBUILD_TASK = """
{create};
INSERT INTO new_task ({columns}) SELECT {columns} FROM task {where};
DROP TABLE task;
ALTER TABLE new_task RENAME TO task;
"""


@pytest.fixture
def upgrade(stage, home, tmp_path, monkeypatch):
    """Opens the home with a later release, whose migration rebuilds the table of tasks."""
    first = stage.add()
    stage.timon.attachments.add(stage.add(depends_on=[first]), name="a.txt", content=b"Kept")
    ((create,),) = sql(home, "SELECT sql FROM sqlite_schema WHERE name = 'task'")
    columns = ", ".join(f'"{column[1]}"' for column in sql(home, "PRAGMA table_info(task)"))

    def upgrade(where=""):
        later = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
        new = create.replace("TABLE task", "TABLE new_task")
        (later / "9999.sql").write_text(
            REBUILD_TASK.format(create=new, columns=columns, where=where)
        )
        monkeypatch.setattr(database, "MIGRATIONS", later)
        monkeypatch.setattr(database, "SCHEMA_VERSION", SCHEMA_VERSION + 1)
        return Timon.open(home)

    return upgrade


def test_rebuilding_a_table_keeps_the_rows_that_refer_to_it(upgrade, home):
    with upgrade() as timon:
        task = timon.tasks.get(2)
        timon.tasks.delete(2)

    assert (task.depends_on, [each.name for each in task.attachments]) == ((1,), ["a.txt"])
    assert sql(home, "SELECT * FROM attachment") == []  # Foreign keys are in force again.


def test_migration_that_breaks_a_foreign_key_is_undone(upgrade, home):
    with pytest.raises(StorageFailed, match="dependency refers to a missing task"):
        upgrade("WHERE id <> 1")

    assert sql(home, "PRAGMA user_version") == [(SCHEMA_VERSION,)]
    assert sql(home, "SELECT id FROM task ORDER BY id") == [(1,), (2,)]


def test_database_of_a_newer_release_is_refused_untouched(timon, home):
    timon.close()
    sql(home, f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    before = (home / "timon.db").read_bytes()

    with pytest.raises(NewerDatabase):
        Timon.open(home)
    with pytest.raises(NewerDatabase):  # A handle that was open before the upgrade.
        timon.config.set("max_running", 1)

    assert (home / "timon.db").read_bytes() == before


def test_file_that_is_no_database_is_named(home):
    home.mkdir()
    (home / "timon.db").write_text("Not a database. " * 100)

    with pytest.raises(StorageFailed, match=r"timon\.db"):
        Timon.open(home)


def test_home_that_is_a_file_is_named(home):
    home.touch()

    with pytest.raises(Unavailable, match="TIMON_HOME"):
        Timon.open(home)


def test_processes_may_race_to_create_a_home(home):
    script = "import os; from timon_core import Timon; Timon.open().users.create(f'u{os.getpid()}')"

    racers = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(6)]

    assert [racer.wait() for racer in racers] == [0] * 6
    assert len(Timon.open(home).users.list().items) == 7


def test_two_handles_never_mix_across_threads(tmp_path):
    handles = {name: Timon.open(tmp_path / name) for name in "ab"}
    names = [f"{home}{number}" for number in range(100) for home in handles]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: handles[name[0]].users.create(name), names))

    for home, handle in handles.items():
        made = [user.name[0] for user in handle.users.list(limit=1000).items[1:]]
        assert made == [home] * 100


def test_database_itself_refuses_a_merge_that_is_done_without_a_commit(stage, home):
    stage.add()

    with pytest.raises(sqlite3.IntegrityError):
        sql(home, "UPDATE task SET type = 'merge', status = 'DONE'")


def test_importing_the_core_touches_no_file_and_no_heavy_package(home):
    script = "import sys, timon_core; print({'peewee', 'git', 'mcp', 'falcon'} & set(sys.modules))"

    printed = subprocess.check_output([sys.executable, "-c", script], text=True)

    assert (printed, home.exists()) == ("set()\n", False)
