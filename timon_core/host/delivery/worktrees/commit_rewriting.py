"""Reading what commits change, and making them again with some files taken out."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from timon_core.host.delivery.git import staging
from timon_core.host.delivery.git.repository import Repository

_PEOPLE = {
    "GIT_AUTHOR_NAME": "%an",
    "GIT_AUTHOR_EMAIL": "%ae",
    "GIT_AUTHOR_DATE": "@%ad",
    "GIT_COMMITTER_NAME": "%cn",
    "GIT_COMMITTER_EMAIL": "%ce",
    "GIT_COMMITTER_DATE": "@%cd",
}
_LOG = ("log", "--no-show-signature", "--no-follow")

# From a path, its version in a commit and those in the parents, to the version that it should have.
Correction = Callable[[str, str, Sequence[str]], str]


class Commit(NamedTuple):
    id: str
    parents: list[str]
    changes: dict[str, tuple[str, str]]  # The versions before and after, against the first parent.


def commits_of(
    repository: Repository, tips: Iterable[str], *, beyond: Iterable[str] = (), walk: bool = True
) -> list[Commit]:
    """Parents come before their children. A tip that the repository lacks is passed over."""
    if not (names := "".join(f"{tip}\n" for tip in tips)):
        return []
    names += "".join(f"^{each}\n" for each in beyond)
    how = ["--raw", "--root", "--no-abbrev", "--no-renames", "--diff-merges=first-parent"]
    how += ["--no-relative", "--ignore-submodules=none", "-z", "--format=%H %P"]
    order = ("--topo-order", "--reverse") if walk else ("--no-walk",)
    listed = repository.git(*_LOG, *how, *order, "--ignore-missing", "--stdin", stdin=names)
    commits: list[Commit] = []
    fields = iter(listed.split("\0")[:-1])
    for field in fields:
        first, *rest = field.split()
        if first.startswith(":"):
            versions = staging.version(first[1:], rest[1]), staging.version(rest[0], rest[2])
            commits[-1].changes[next(fields)] = versions
        else:
            commits.append(Commit(first, rest, {}))
    return commits


def rewrite(
    repository: Repository,
    commits: Sequence[Commit],
    paths: Collection[str],
    correct: Correction,
    *flags: str,
    again: Collection[str] = (),
) -> dict[str, str]:
    """Gives the new id of each commit that has one. A commit that is left empty is dropped.

    Messages, authors and times stay. `flags` are for `git commit-tree`. Those in `again` are made
    again even if nothing in them changes.
    """
    git, new = repository.git, dict[str, str]()
    versions_in = cache(lambda commit: staging.in_commit(git, commit, paths))
    for commit in commits:
        parents = list(dict.fromkeys(new.get(each, each) for each in commit.parents))
        stays = parents == commit.parents and commit.id not in again
        if stays and commit.changes.keys().isdisjoint(paths):
            continue
        fixes = {}
        for path, found in versions_in(commit.id).items():
            inherited = [versions_in(parent)[path] for parent in parents] or [""]
            if (meant := correct(path, found, inherited)) != found:
                fixes[path] = meant
        if stays and not fixes:
            continue
        tree = _tree_with(repository, commit.id, fixes)
        if (
            commit.changes
            and len(parents) == 1
            and tree == git("rev-parse", f"{parents[0]}^{{tree}}")
        ):
            new[commit.id] = parents[0]
            continue
        format = f"--format={'%x00'.join(_PEOPLE.values())}%x00%B"
        *people, message = git(*_LOG, "-1", "--date=raw", format, commit.id, "--").split("\0", 6)
        links = [word for parent in parents for word in ("-p", parent)]
        env = dict(zip(_PEOPLE, people, strict=True))
        new[commit.id] = git("commit-tree", *links, *flags, tree, env=env, stdin=message)
    return new


def unsigned(repository: Repository, commits: Sequence[Commit]) -> list[str]:
    heads = {c.id: repository.git("cat-file", "commit", c.id).partition("\n\n")[0] for c in commits}
    return [id for id, head in heads.items() if "\ngpgsig" not in head]


def _tree_with(repository: Repository, commit: str, versions: dict[str, str]) -> str:
    with TemporaryDirectory(prefix="timon-", dir=repository.git_dir) as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        repository.git("read-tree", commit, env=env)
        staging.put(repository.git, versions, env)
        return repository.git("write-tree", env=env)
