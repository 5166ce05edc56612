"""One repository on a forge, and all that people and CI do there. The suite runs on each kind.

Its accounts: `timon` (whose token the product gets) and `mate` may write, `stranger` may only read
and comment, and `admin` owns it. Nothing here goes through Timon's adapters.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple


class Said(NamedTuple):
    author: str
    text: str
    path: str | None = None  # Of the thread that it is in.


class Pull(NamedTuple):
    number: int
    state: str  # open, merged or closed
    branch: str
    head: str
    title: str
    body: str


class Site(ABC):
    """Made from the path of a git repository, whose `main` becomes its own.

    Each method returns once the forge shows what it did.
    """

    kind: str  # github, gitlab or gitea
    url: str  # For --forge-url.
    repo: str  # For --forge-repo.
    remote: str  # What git fetches from and pushes to, with no sign-in of its own to set up.
    tokens: dict[str, str]  # By account.

    @abstractmethod
    def protect(self, *, approvals=0, jobs=(), up_to_date=False):
        """Nobody pushes to `main`. A merge needs these approvals, and these jobs passed."""

    @abstractmethod
    def settle(self):
        """Wait until the forge has taken in every push, and knows what can be merged."""

    @abstractmethod
    def pulls(self) -> list[Pull]:
        """In any state, the oldest first."""

    @abstractmethod
    def report(self, commit, job, state, text=""):
        """CI says pending, passed or failed. `text` is its log, or the nearest that there is."""

    @abstractmethod
    def review(self, number, verdict, text="", lines=(), by="mate"):
        """`verdict` is approved, changes_requested or None. `lines` are (path, line, text)."""

    @abstractmethod
    def reply(self, number, path, text, by="mate"):
        """In the latest thread on this file."""

    @abstractmethod
    def comment(self, number, text, by="mate"):
        """In a pull request's conversation."""

    @abstractmethod
    def said(self, number) -> list[Said]:
        """Every comment of a pull request, on lines too, the oldest first."""

    @abstractmethod
    def merge(self, number, style="merge"):
        """By `mate`. Gives the new tip of `main`."""

    @abstractmethod
    def close_pull(self, number): ...

    @abstractmethod
    def open_issue(self, title, text="", by="stranger") -> int: ...

    @abstractmethod
    def label(self, number, label, by="mate"):
        """The label is made if need be. `stranger` gets to do it too, as a triager can."""

    @abstractmethod
    def unlabel(self, number, label): ...

    @abstractmethod
    def comment_on_issue(self, number, text, by="mate"): ...

    @abstractmethod
    def said_on_issue(self, number) -> list[Said]: ...

    @abstractmethod
    def is_open(self, number) -> bool:
        """Of an issue."""

    @abstractmethod
    def close_issue(self, number): ...
