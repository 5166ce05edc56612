"""A project's semantic index. It is a file of its own, since all in it can be made again."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.host.delivery.git.commands import Git, printable
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.team import embedding
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import StorageFailed
from timon_core.rules.team.semantic_index import (
    Index,
    Match,
    as_words,
    is_worth_indexing,
    pieces_of,
)

_SCHEMA = """
    PRAGMA foreign_keys = ON;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS state (model TEXT NOT NULL, tip TEXT);
    CREATE TABLE IF NOT EXISTS file (path TEXT PRIMARY KEY, blob TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS vector (text TEXT PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS piece (
        path TEXT NOT NULL REFERENCES file ON DELETE CASCADE,
        start_line INTEGER NOT NULL,
        end_line INTEGER NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS piece_path ON piece (path);
"""


def grepai_server(cwd: str | None) -> dict[str, Any] | None:
    """The real grepai, if it is installed and has been set up in the project's folder."""
    program = shutil.which("grepai")
    if not (program and cwd and Path(cwd, ".grepai").is_dir()):
        return None
    # It finds its index from its folder, and a task's worktree has none.
    words = ["-c", 'cd "$0" && exec "$1" mcp-serve', cwd, program]
    return {"type": "stdio", "command": "/bin/sh", "args": words, "env": {}}


class IndexFile:
    def __init__(self, home: Home, project: str) -> None:
        self._project = project
        self._path = home.indexes / f"{project}.db"
        self._lock = home.lock(f"index-{project}")
        self._models = home.models

    def exists(self) -> bool:
        return self._path.exists()

    def delete(self) -> None:
        with locked(self._lock):
            self._path.unlink(missing_ok=True)

    def record(self, embedded: int | None = None) -> Index:
        with self._open() as db:
            model, tip = db.execute("SELECT * FROM state").fetchone() or (None, None)
            files, pieces = db.execute(
                "SELECT COUNT(DISTINCT path), COUNT(*) FROM piece"
            ).fetchone()
        return Index(
            project=self._project,
            engine="built-in",
            model=model,
            commit=tip,
            files=files,
            pieces=pieces,
            embedded=embedded,
        )

    def follow(self, repository: Repository, model: str) -> int:
        """Catch up with the base, and say how many pieces were new.

        Each file is committed by itself, so an update that is cut off loses little.
        """
        git, tip = repository.git.at(repository.top / repository.prefix), repository.base_tip()
        self._embed(["ready"], model)  # A model that cannot be had must change nothing.
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        with locked(self._lock), self._open() as db:
            known_model, known_tip = db.execute("SELECT * FROM state").fetchone() or (None, None)
            if (known_model, known_tip) == (model, tip):
                return 0
            wanted = set(_files(git, tip))
            with db:
                for table in ("state",) if model == known_model else ("state", "file", "vector"):
                    db.execute(f"DELETE FROM {table}")
                db.execute("INSERT INTO state VALUES (?, NULL)", [model])
                held = set(db.execute("SELECT path, blob FROM file"))
                db.executemany("DELETE FROM file WHERE path = ? AND blob = ?", held - wanted)
            embedded = sum(self._add(db, git, model, *file) for file in sorted(wanted - held))
            with db:
                db.execute("DELETE FROM vector WHERE text NOT IN (SELECT text FROM piece)")
                db.execute("UPDATE state SET tip = ?", [tip])
        return embedded

    def search(self, query: str, model: str, limit: int) -> tuple[Match, ...]:
        (wanted,) = self._embed([query], model)
        with self._open() as db:
            rows = db.execute("SELECT * FROM piece JOIN vector USING (text)").fetchall()
        return tuple(
            Match(path=path, start_line=start, end_line=end, score=score, text=text)
            for place, score in embedding.nearest(wanted, [row[-1] for row in rows], limit)
            for path, start, end, text, _ in [rows[place]]
        )

    def _add(self, db: sqlite3.Connection, git: Git, model: str, path: str, blob: str) -> int:
        """A piece that only moved, also to another file, keeps its vector."""
        pieces = list(pieces_of(printable(git("cat-file", "blob", blob)).removeprefix("\ufeff")))
        known = "SELECT 1 FROM vector WHERE text = ?"
        new = [t for t in {each.text for each in pieces} if not db.execute(known, [t]).fetchone()]
        vectors = self._embed(new, model)
        with db:
            db.execute("INSERT OR REPLACE INTO file VALUES (?, ?)", [path, blob])
            db.executemany("INSERT INTO vector VALUES (?, ?)", zip(new, vectors, strict=True))
            db.executemany("INSERT INTO piece VALUES (?, ?, ?, ?)", ((path, *p) for p in pieces))
        return len(new)

    def _embed(self, texts: list[str], model: str) -> list[bytes]:
        return embedding.embed([as_words(text) for text in texts], model, self._models)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as db:
                db.executescript(_SCHEMA)
                yield db
        except sqlite3.DatabaseError as error:
            raise StorageFailed(
                f"The index {self._path} cannot be used: {error}.",
                Hint(
                    "Run {}, and build it again.", action("indexes.delete", project=self._project)
                ),
            ) from error


def _files(git: Git, commit: str) -> Iterator[tuple[str, str]]:
    """The path and blob of each file below git's folder."""
    for entry in git.paths("ls-tree", "-r", "--long", commit):
        about, _, path = entry.partition("\t")
        mode, _, blob, size = about.split()
        if is_worth_indexing(path, mode, size):
            yield printable(path), blob
