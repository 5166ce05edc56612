"""Commits and files, read by object id: no checkout, attribute or diff setting has a say."""

import os
import posixpath
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, NamedTuple

from timon_core.host.delivery.git.commands import QUIET, Git, Reply, printable

LARGEST_READ = 16 * 1024 * 1024
_LINK, _SUBMODULE = "120000", "160000"


class TreeEntry(NamedTuple):
    mode: str
    id: str


class Edit(NamedTuple):
    path: str
    before: TreeEntry | None
    after: TreeEntry | None
    old_path: str


class Commit(NamedTuple):
    tree: str
    message: str


class Blobs:
    """One git process answers for all objects."""

    def __init__(self, git: Git, asking: IO[bytes], answers: IO[bytes]) -> None:
        self._git, self._asking, self._answers = git, asking, answers

    def run(self, command: str, *arguments: str, stdin: str = "", highest: int = 0) -> Reply:
        """`highest` is the greatest exit code that is still an answer."""
        done = subprocess.run(
            _command(self._git, command, *arguments),
            input=os.fsencode(stdin),
            capture_output=True,
            env=_environment(),
        )
        reply = Reply(
            done.returncode, os.fsdecode(done.stdout), printable(os.fsdecode(done.stderr))
        )
        if not 0 <= reply.code <= highest:
            raise self._git.failure(command, reply)
        return reply

    def size(self, entry: TreeEntry) -> int:
        return 0 if entry.mode == _SUBMODULE else self._ask("info", entry.id)

    def text(self, entry: TreeEntry) -> str:
        """What cannot be read stands as a binary file that equals only itself."""
        if entry.mode == _SUBMODULE or self.size(entry) > LARGEST_READ:
            return f"\0{entry.id}"
        return self._contents(entry.id).removeprefix("\ufeff")

    def commit(self, id: str) -> Commit:
        header, _, message = self._contents(id).partition("\n\n")
        return Commit(header.split()[1], message)

    def entries(self, tree: str) -> dict[str, TreeEntry]:
        rows = self.run("ls-tree", "-r", "-z", "--full-tree", tree).out.split("\0")[:-1]
        return {
            path: TreeEntry(about[:6], about.rpartition(" ")[2])
            for about, path in (row.split("\t", 1) for row in rows)
        }

    def edits(self, commits: Sequence[Sequence[str]], *options: str) -> list[list[Edit]]:
        """For each commit, which is followed by those to compare it with, what differs from all."""
        asked = "".join(f"{' '.join(ids)}\n" for ids in commits)
        fields = iter(
            self._differences("--stdin", "--always", "--root", "-c", *options, stdin=asked)
        )
        found: list[list[Edit]] = []
        for field in fields:
            if field.startswith(":"):
                found[-1].append(_edit(field, fields))
            else:
                found.append([])
        return found

    def between(self, old: str, new: str, *options: str) -> list[Edit]:
        fields = iter(self._differences(*options, old, new))
        return [_edit(field, fields) for field in fields]

    def _differences(self, *arguments: str, stdin: str = "") -> list[str]:
        plain = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
        return self.run("diff-tree", *plain, *arguments, stdin=stdin).out.split("\0")[:-1]

    def _contents(self, id: str) -> str:
        size = self._ask("contents", id)
        return self._answers.read(size + 1)[:-1].decode(errors="surrogateescape")

    def _ask(self, what: str, id: str) -> int:
        try:
            self._asking.write(f"{what} {id}\n".encode())
            self._asking.flush()
            return int(self._answers.readline().split()[2])
        except (BrokenPipeError, IndexError):
            raise self._git.failure("cat-file", Reply(1, "", f"cannot read {id}")) from None


class Tree(Mapping[str, str]):
    """Text by path, read when asked for. A link gives the text of the file that it leads to."""

    def __init__(self, blobs: Blobs, entries: Mapping[str, TreeEntry]) -> None:
        self._blobs, self._entries = blobs, entries
        self._small: dict[TreeEntry, str] = {}

    def __getitem__(self, path: str) -> str:
        entry = self._entries[path]
        for _ in range(8):  # Links may form a ring.
            text = self._small[entry] if entry in self._small else self._blobs.text(entry)
            if len(text) < 100_000:
                self._small[entry] = text
            if entry.mode != _LINK:
                break
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), text))
            if path not in self._entries:
                break
            entry = self._entries[path]
        return text

    def __contains__(self, path: object) -> bool:
        return path in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


@contextmanager
def blobs_of(git: Git) -> Iterator[Blobs]:
    with subprocess.Popen(
        _command(git, "cat-file", "--batch-command"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=_environment(),
    ) as process:
        assert process.stdin
        assert process.stdout
        yield Blobs(git, process.stdin, process.stdout)


def _edit(field: str, rest: Iterator[str]) -> Edit:
    """`:mode mode id id status`, with one more colon, mode and id for each further parent."""
    *words, status = field.lstrip(":").split()
    modes, ids = words[: len(words) // 2], words[len(words) // 2 :]
    before, after = (TreeEntry(modes[at], ids[at]) if int(modes[at]) else None for at in (0, -1))
    old_path = next(rest)
    moved = len(ids) == 2 and status.startswith("R")
    return Edit(next(rest) if moved else old_path, before, after, old_path)


def _command(git: Git, *arguments: str) -> list[str]:
    # A ref under refs/replace would show other contents than those that land.
    return ["git", "-C", str(git.folder), "--no-replace-objects", *QUIET, *arguments]


def _environment() -> dict[str, str]:
    redirecting = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
    kept = {name: value for name, value in os.environ.items() if name not in redirecting}
    return {**kept, "GIT_TERMINAL_PROMPT": "0"}
