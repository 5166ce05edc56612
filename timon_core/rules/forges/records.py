"""What a forge holds, in words that fit all of them. A merge request is a pull request here."""

from datetime import datetime
from typing import Literal

from timon_core.rules.delivery.chains import MergeStyle
from timon_core.rules.lazy import frozen

PullState = Literal["open", "merged", "closed"]
CiState = Literal["pending", "passed", "failed", "stopped"]


@frozen(kw_only=True)
class Rights:
    """What the token's account may do in the repository, and what the repository offers."""

    user: str
    can_write: bool
    merge_styles: tuple[MergeStyle, ...]
    has_issues: bool


@frozen(kw_only=True)
class PullRequest:
    """`head` is the commit at its tip, and `merged_sha` the last that its merge gave the base."""

    number: int
    link: str
    state: PullState
    base: str
    head: str
    body: str = ""
    draft: bool = False
    queued: bool = False  # In the forge's own merge queue.
    merged_sha: str | None = None


@frozen(kw_only=True)
class CiJob:
    """The latest run of one job on a commit. Its `name` is the same on the base.

    One that was skipped, or is allowed to fail, has passed. One that was `stopped` gave no verdict.
    """

    name: str
    state: CiState
    detail: str = ""
    link: str = ""
    handle: str = ""  # By which its adapter finds the log.


@frozen(kw_only=True)
class Note:
    """A comment or a review. `key` is unique in its pull request or issue, and never changes.

    It `asks` for a change if it is on a line, opens or continues a thread that can be resolved, or
    is a review that requests changes, unless it has been resolved or dismissed. `code` is the piece
    of the diff that ends at its line, which is a line of `commit`.
    """

    key: str
    author: str
    at: datetime
    text: str
    asks: bool = False
    verdict: Literal["approved", "changes_requested"] | None = None
    thread: str | None = None  # Shared by the notes of one thread.
    path: str | None = None
    line: int | None = None
    commit: str | None = None
    code: str | None = None


@frozen
class MergeAnswer:
    """It has `joined` the merge queue, or was `queued` already. It is `behind` if the forge wants
    the base merged into it first. `reason` is a sentence.
    """

    outcome: Literal["merged", "joined", "queued", "behind", "refused"]
    reason: str = ""


@frozen(kw_only=True)
class Issue:
    """Its `stamp` changes whenever it does."""

    number: int
    link: str
    title: str
    text: str
    author: str
    is_open: bool
    labels: tuple[str, ...]
    stamp: str


@frozen
class Labelling:
    """Who gave an issue a label. `key` tells one time from another."""

    user: str
    key: str
