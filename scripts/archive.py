"""A folder that holds `home` and `repo`, as three text files that name no path of this machine."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

import timon_core

_DATABASE, _COMMITS, _FILES = "database.sql", "commits.fast-export", "files.yaml"
# What the other two files stand for, and what git or Timon writes again.
_LEFT_OUT = (
    *("home/timon.db*", "repo/.git/objects"),
    *("**/.git/hooks", "**/.git/**/index", "**/.git/**/timon-python-*"),
)


def _places(root: Path) -> dict[str, str]:
    source = Path(timon_core.__file__).parent.parent
    return {"@ROOT@": str(root), "@PYTHON@": sys.executable, "@SOURCE@": str(source)}


def portable(text: str, root: Path) -> str:
    for mark, path in _places(root).items():
        text = text.replace(path, mark)
    return text


def placed(text: str, root: Path) -> str:
    for mark, path in _places(root).items():
        text = text.replace(mark, path)
    return text


def pack(root: Path, archive: Path) -> None:
    with contextlib.closing(sqlite3.connect(root / "home/timon.db")) as database:
        (archive / _DATABASE).write_text(portable("\n".join(_dump(database)) + "\n", root), "utf-8")

    left_out = {path for pattern in _LEFT_OUT for path in root.glob(pattern)}
    files: dict[str, object] = {}
    for path in sorted(root.rglob("*")):
        if left_out.isdisjoint([path, *path.parents]):
            name = f"{path.relative_to(root)} {path.stat().st_mode & 0o777:o}"
            if path.is_file():
                files[name] = portable(path.read_text("utf-8"), root).splitlines(keepends=True)
            elif path.is_dir():
                files[name] = None
    (archive / _FILES).write_text(yaml.dump(files, default_style='"', width=10_000), "utf-8")

    # Also the commits that no branch holds, such as a merge that is being checked.
    objects = _git(root / "repo", "cat-file", "--batch-all-objects", "--batch-check")
    commits = [line.split()[0] for line in objects.splitlines() if " commit " in line]
    refs = "".join(f"create refs/stored/{commit} {commit}\n" for commit in commits)
    _git(root / "repo", "update-ref", "--stdin", given=refs)
    stream = _git(root / "repo", "fast-export", "--glob=refs/stored/*")
    (archive / _COMMITS).write_text(stream, "utf-8")


def _dump(database: sqlite3.Connection) -> Iterator[str]:
    """`iterdump` would hold a full-text index as blobs, and in a form that it cannot load."""
    yield "PRAGMA user_version = {};".format(*database.execute("PRAGMA user_version").fetchone())
    kinds = {row[1]: row[2] for row in database.execute("PRAGMA main.table_list")}
    schema = database.execute("SELECT name, sql FROM sqlite_schema WHERE sql NOT NULL").fetchall()
    for table, sql in schema:
        if kinds.get(table) == "table" and not table.startswith("sqlite_"):
            yield f"{sql};"
            yield from _rows(database, table)
    yield "DELETE FROM sqlite_sequence;"
    yield from _rows(database, "sqlite_sequence")
    # Triggers come after the rows, which they have already acted on.
    for name, sql in schema:
        if kinds.get(name) not in ("table", "shadow"):
            yield f"{sql};"
        if kinds.get(name) == "virtual":
            yield f"INSERT INTO {name} ({name}) VALUES ('rebuild');"


def _rows(database: sqlite3.Connection, table: str) -> Iterator[str]:
    columns = [row[1] for row in database.execute(f'PRAGMA table_info("{table}")')]
    quoted = ", ".join(f'quote("{column}")' for column in columns)
    for row in database.execute(f'SELECT {quoted} FROM "{table}"'):
        yield f'INSERT INTO "{table}" VALUES ({", ".join(row)});'


def unpack(archive: Path, root: Path) -> None:
    (repo := root / "repo").mkdir(parents=True)
    _git(repo, "init", "--quiet", "--object-format=sha1")
    _git(repo, "fast-import", "--quiet", given=(archive / _COMMITS).read_text("utf-8"))
    shutil.rmtree(repo / ".git/refs")

    for entry, lines in yaml.safe_load((archive / _FILES).read_text("utf-8")).items():
        name, _, mode = entry.rpartition(" ")
        if lines is None:
            (root / name).mkdir(exist_ok=True)
        else:
            (root / name).write_text(placed("".join(lines), root), "utf-8")
        (root / name).chmod(int(mode, 8))
    for checkout in root.rglob(".git"):
        _git(checkout.parent, "read-tree", "HEAD")
        _git(checkout.parent, "status")  # Which refreshes the index.

    with contextlib.closing(sqlite3.connect(root / "home/timon.db")) as database:
        dump = placed((archive / _DATABASE).read_text("utf-8"), root)
        database.executescript(f"PRAGMA journal_mode = wal; BEGIN; {dump} COMMIT;")


def _git(folder: Path, *arguments: str, given: str = "") -> str:
    return subprocess.check_output(["git", *arguments], cwd=folder, input=given, encoding="utf-8")
