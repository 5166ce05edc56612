"""Which tests the check leaves out, as far as its command and settings say."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class Selection:
    """One run of a test runner. Paths are from the repository's top, and "" is all of it."""

    ending: str  # Of the files that this runner takes.
    roots: Sequence[str] = ("",)
    ignored: Sequence[str] = ()
    file_names: Sequence[str] = ()
    without_marks: Sequence[str] = ()
    without_words: Sequence[str] = ()

    def takes(self, path: str, name: str, marks: Sequence[str]) -> bool:
        return (
            path.endswith(self.ending)
            and any(_covers(root, path) for root in self.roots)
            and not any(_covers(each, path) for each in self.ignored)
            and not any(mark in self.without_marks for mark in marks)
            and not any(word.lower() in name.lower() for word in self.without_words)
        )


def _covers(glob: str, path: str) -> bool:
    return not glob or fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*")
