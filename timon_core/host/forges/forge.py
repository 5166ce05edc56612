"""What Timon asks of a forge."""

from abc import ABC, abstractmethod

from timon_core.host.forges.client import Client
from timon_core.rules.delivery.chains import MergeStyle
from timon_core.rules.forges.locations import Place
from timon_core.rules.forges.records import (
    CiJob,
    Issue,
    Labelling,
    MergeAnswer,
    Note,
    PullRequest,
    Rights,
)


class Forge(ABC):
    """One repository, for one look at it. An adapter translates, and decides nothing.

    Any method may raise `ForgeFailed` or `ForgeRefused`. None repeats a write.
    """

    def __init__(self, place: Place, client: Client) -> None:
        self.place, self._client = place, client

    @staticmethod
    @abstractmethod
    def api_of(url: str) -> str:
        """The root of the API, from the address of the front page."""

    @abstractmethod
    def rights(self) -> Rights: ...

    @abstractmethod
    def can_write(self, user: str) -> bool:
        """Whether they may push to the repository. False for an account that is gone."""

    @abstractmethod
    def open_pulls(self) -> dict[int, str]:
        """The number of each, and a stamp that changes with a push, a comment or a review."""

    @abstractmethod
    def pulls_from(self, branch: str) -> list[PullRequest]:
        """Those of this branch in any state, and none from a fork."""

    @abstractmethod
    def pull(self, number: int) -> PullRequest: ...

    @abstractmethod
    def open_pull(self, branch: str, base: str, title: str, body: str) -> PullRequest: ...

    @abstractmethod
    def describe_pull(self, number: int, body: str) -> None: ...

    @abstractmethod
    def close_pull(self, number: int) -> None: ...

    @abstractmethod
    def jobs(self, commit: str, pull: int | None = None) -> list[CiJob]:
        """Every kind of CI result that the commit has, as the tip of `pull` if that is given."""

    @abstractmethod
    def log(self, job: CiJob) -> str:
        """What more the forge gives of a failed job than its `detail`. It may be nothing."""

    @abstractmethod
    def notes(self, number: int) -> list[Note]:
        """A pull request's comments and reviews, the oldest first, without drafts and events."""

    @abstractmethod
    def answer(self, number: int, note: Note | None, text: str) -> None:
        """Write in the note's thread, or else in the conversation. `notes` shows it at once."""

    @abstractmethod
    def merge(self, pull: PullRequest, style: MergeStyle) -> MergeAnswer:
        """Merge just `pull.head` now, or join the merge queue, if the base's protection is met.

        It must refuse also where the account would be let past that protection.
        """

    @abstractmethod
    def leave_queue(self, pull: PullRequest) -> None: ...

    @abstractmethod
    def labelled(self, label: str) -> list[Issue]:
        """The open issues that have the label, and no pull requests."""

    @abstractmethod
    def issue(self, number: int) -> Issue | None:
        """None if it has been deleted, or moved to another repository."""

    @abstractmethod
    def labelling(self, number: int, label: str) -> Labelling | None:
        """The latest time that the issue was given the label."""

    @abstractmethod
    def issue_notes(self, number: int) -> list[Note]:
        """The oldest first, without events and without what only members may read."""

    @abstractmethod
    def write_on_issue(self, number: int, text: str, replacing: Note | None) -> None: ...

    @abstractmethod
    def close_issue(self, number: int) -> None: ...
