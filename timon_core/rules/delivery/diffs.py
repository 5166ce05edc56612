"""What a task changes in the code."""

from timon_core.rules.lazy import frozen

MOST_FILES = 1000
MOST_PATCHES = 100
LONGEST_PATCH = 3000  # Changed lines of one file.
ROOM = 500_000  # Characters of all patches together.


@frozen(kw_only=True)
class FileDiff:
    """A binary file has no counts. `patch` is null for one, and where the change is too large."""

    path: str
    old_path: str | None
    insertions: int | None
    deletions: int | None
    patch: str | None = None


@frozen(kw_only=True)
class Diff:
    """The difference between two commits. `unlisted` counts the files beyond the first thousand."""

    task_id: int
    before: str
    after: str
    files: tuple[FileDiff, ...]
    unlisted: int


def is_worth_a_patch(file: FileDiff) -> bool:
    if file.insertions is None or file.deletions is None:
        return False
    return file.insertions + file.deletions <= LONGEST_PATCH
