"""What became of a branch's work, as far as the base's history shows it."""

from collections.abc import Sequence
from typing import NamedTuple

from timon_core.host.delivery.git.commands import Git, printable
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.git.trees import merged_tree, tree_of
from timon_core.rules.delivery.landings import Arrival

# The user's `grep.patternType` and `log.follow` would change which commits are listed.
_LOG = ("log", "--no-show-signature", "--basic-regexp", "--no-follow")
_MOST_SUSPECTS = 200


class Found(NamedTuple):
    sha: str
    certain: bool


def _line_since(ours: str, base: str, files: Sequence[str]) -> list[str]:
    """For `git log`: the commits of the base's own line that `ours` lacks, and that change a file.

    With two dots, git would pass over a merge whose first parent is where the two part.
    """
    paths = [f":(literal){path}" for path in files[:200]]
    return ["--first-parent", "--right-only", f"{ours}...{base}", "--", *paths]


def own_commits(repository: Repository, branch: str) -> list[str]:
    """The commits made on the branch and still in it, newest first.

    They tell a branch whose work is in the base from one that merely followed the base. They are
    matched by author time and subject, which a rebase keeps.
    """
    git, ref = repository.git, f"refs/heads/{branch}"
    made = [
        f"--grep-reflog=^{move}:" for move in ("commit", "commit (amend)", "cherry-pick", "revert")
    ]
    own = set(git(*_LOG, "-g", *made, "--format=%at %s", ref, "--").splitlines())
    if not own:
        return []
    since = f"--since=@{min(int(line.split()[0]) for line in own) - 1}"
    history = git(*_LOG, since, "--topo-order", "--format=%H %at %s", ref, "--").splitlines()
    return [sha for sha, _, mark in (line.partition(" ") for line in history) if mark in own]


def bringer(repository: Repository, commit: str) -> str:
    """The commit with which one that is in the base arrived there: its merge, or itself."""
    git, refs = repository.git, repository.base_refs()
    span = f"{commit}..{next((ref for ref in refs[:-1] if git.holds(ref, commit)), refs[-1])}"
    descendants = set(git("rev-list", "--ancestry-path", span).split())
    line = [sha for sha in git("rev-list", "--first-parent", span).split() if sha in descendants]
    return commit if not line or git.commit(f"{line[-1]}^") == commit else line[-1]


def span_of(
    repository: Repository, branch: str, *, squash: str | None = None
) -> tuple[str, str] | None:
    """Two commits of the base that differ by just the branch's work, if there are any."""
    git = repository.git
    tip = git.find_tip(branch)
    own = own_commits(repository, branch) if tip else []
    if tip is None or not own:
        return None
    if not repository.in_base(tip):
        before = squash and git.commit(f"{squash}^")
        if not (squash and before):
            return None
        is_whole = git.changed(before, squash) == git.changed(f"{before}...{tip}")
        return (before, squash) if is_whole else None
    if (merge := bringer(repository, tip)) != tip:
        start = git("merge-base", f"{merge}^", tip)
        return None if git.holds(start, own[-1]) else (start, tip)
    start = git("rev-parse", f"{own[-1]}^")
    return (start, tip) if git("rev-list", f"{start}..{tip}").split() == own else None


def span_of_rewrite(repository: Repository, tip: str, sha: str) -> tuple[str, str] | None:
    """As `span_of`, for work up to `tip` that arrived with `sha`: merged, squashed or rebased."""
    git = repository.git
    rebased = git("rev-list", "--count", "--no-merges", f"{sha}..{tip}")
    for before in filter(None, (git.commit(f"{sha}^"), git.commit(f"{sha}~{rebased}"))):
        whole = _merge_gives(git, before, tip, sha)
        if whole and git.changed(before, sha) == git.changed(f"{before}...{tip}") and sha != tip:
            return before, sha
    return None


def find_squash(repository: Repository, commit: str) -> Found | None:
    """The first commit of the base that already holds all that `commit` would bring.

    It is certain only if the base still does, and no merge driver could have made it look so.
    """
    found = (_squash_in(repository, ref, commit) for ref in repository.base_refs())
    return next(filter(None, found), None)


def _squash_in(repository: Repository, base: str, commit: str) -> Found | None:
    git = repository.git
    files = git.changed(f"{base}...{commit}")
    if not files:  # An empty branch would pass every test.
        return None
    by_hand = ("--invert-grep", "--grep=^Timon-Task: ")
    flags = ("--reverse", "--format=%H", *by_hand)
    suspects = git(*_LOG, *flags, *_line_since(commit, base, files)).split()

    def already_holds(other: str) -> bool:
        return _merge_gives(git, other, commit, other)

    squash = next(filter(already_holds, suspects[:_MOST_SUSPECTS]), None)
    if squash is None:
        return None
    drivers = git.paths("check-attr", "merge", "--", *files[:1000])[2::3]
    plain = set(drivers) <= {"unspecified", "set", "unset", "text", "binary"}
    return Found(squash, certain=plain and already_holds(base))


def carries(repository: Repository, sha: str, tip: str) -> bool:
    """Whether `sha`, a commit of the base, holds the work of the branch that ends in `tip`."""
    git = repository.git
    if git.holds(sha, tip):
        merge = bringer(repository, tip)
        return merge == tip or bool(git.changed(f"{merge}^", merge))  # `-s ours` brings nothing.
    related = git.attempt("merge-base", sha, tip).code == 0
    return related and bool(git.changed(f"{sha}...{tip}")) and _merge_gives(git, sha, tip, sha)


def grew_from(repository: Repository, tip: str, commit: str, base: str) -> bool:
    """Whether `tip` is still the work that `commit` adds to `base`, and not other work.

    People may have added to it, cut it short, rebased, amended or squashed it.
    """
    git = repository.git
    shared = git.attempt("merge-base", tip, commit).out
    if shared == commit or (shared and not git.holds(base, shared)):
        return True

    def marks(span: str) -> set[str]:  # A rebase or an amendment keeps them.
        return set(git(*_LOG, "--no-merges", "--format=%at %s", span, "--").splitlines())

    is_rewritten = not marks(f"{base}..{commit}").isdisjoint(marks(f"{commit}..{tip}"))
    return is_rewritten or carries(repository, tip, commit)


def find_rewritten(repository: Repository, before: str, after: str) -> Arrival | None:
    """Where work went that the base held as `before..after`, until its history was rewritten."""
    git = repository.git
    files = git.changed(before, after)
    if not files:
        return Arrival(git("rev-parse", repository.base_refs()[0]))
    marks = git(*_LOG, "--no-merges", "--format=%at %s", f"{before}..{after}", "--").splitlines()
    for base in repository.base_refs():
        flags = ("--reverse", "--format=%H %at %s")
        log = git(*_LOG, *flags, *_line_since(after, base, files)).splitlines()
        suspects = dict(line.split(" ", 1) for line in log)
        # A rebase keeps each commit's author time and subject.
        alike = [sha for sha, mark in suspects.items() if mark in marks]
        for sha in [*alike, *suspects][:_MOST_SUSPECTS]:
            tree = tree_of(git, sha)
            if merged_tree(git, sha, after, before) == tree:
                # The longest first: the last commit alone also completes the work.
                lengths = range(min(len(marks), _MOST_SUSPECTS), 0, -1)
                starts = filter(None, (git.commit(f"{sha}~{n}") for n in lengths))
                whole = (each for each in starts if merged_tree(git, each, after, before) == tree)
                span = next(((start, sha) for start in whole), None)
                return Arrival(sha, checked=tree == tree_of(git, after), span=span)
        is_whole = alike and {suspects[sha] for sha in alike} == set(marks)
        if is_whole and _survives(git, (before, after), (f"{alike[0]}^", alike[-1])):
            return Arrival(alike[-1])
    return None


def _survives(git: Git, work: tuple[str, str], rewritten: tuple[str, str]) -> bool:
    """Whether a rebase with conflicts, or an amendment, has kept every change of the work."""
    # Few commands get this far.
    from timon_core.host.delivery.git.blobs import Tree, blobs_of
    from timon_core.rules.delivery.guards.dropped_sides import Versions, lost_in

    if git.commit(rewritten[0]) is None:
        return False
    with blobs_of(git) as blobs:
        old, own, other, new = (Tree(blobs, blobs.entries(each)) for each in (*work, *rewritten))
        files = [
            Versions(
                path=path,
                ancestor=old.get(path),
                sides=(own.get(path), other.get(path)),
                merged=new.get(path),
                final=new.get(path),
            )
            for path in {*git.changed(*work), *git.changed(*rewritten)}
        ]
    return not lost_in(files, 0, [file.final for file in files])


def is_undone(repository: Repository, span: tuple[str, str] | None, commit: str) -> bool:
    """Whether `commit` has the work in its history only: taking it out would change nothing."""
    git = repository.git
    if span is None or not git.holds(commit, span[1]):
        return False
    return merged_tree(git, commit, span[0], span[1]) == tree_of(git, commit)


def changes_to(git: Git, files: Sequence[str], ours: str, theirs: str) -> list[list[str]]:
    """The id, subject and body of the latest commits in which `theirs` changed these files."""
    flags = ("--max-count=10", "--format=%H%n%s%n%b")
    log = git.paths(*_LOG, *flags, *_line_since(ours, theirs, files))
    return [printable(entry).split("\n", 2) for entry in log]


def _merge_gives(git: Git, ours: str, theirs: str, result: str) -> bool:
    """Whether the two merge cleanly, to the very tree of `result`."""
    merged = git.attempt("merge-tree", "--write-tree", "--no-messages", ours, theirs)
    return merged.code == 0 and merged.out == git("rev-parse", f"{result}^{{tree}}")
