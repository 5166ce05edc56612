"""What one poll of a project's forge has at hand, and asks for only once."""

from functools import cache, cached_property

from timon_core.foundation.sealing import unseal
from timon_core.foundation.session import Session
from timon_core.host.delivery.remote_base import SharedRepository
from timon_core.host.forges.forge import Forge
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.forges import pulls
from timon_core.rules.forges.failures import ForgeFailed
from timon_core.rules.forges.records import CiState
from timon_core.rules.team.redaction import Scrubber
from timon_core.rules.values import clip
from timon_core.store.team.projects import ProjectRow
from timon_core.store.team.secrets import SecretRow


class PollContext:
    """A `thorough` one trusts no stamp and keeps no schedule."""

    def __init__(self, session: Session, project: ProjectRow, forge: Forge, *, thorough: bool):
        self.session, self.project, self.forge, self.thorough = session, project, forge, thorough
        repository = repository_of(session.home, project)
        assert isinstance(repository, SharedRepository), "A forge needs a remote."
        self.repository = repository
        self.may_write = cache(forge.can_write)
        self._jobs_of = cache(forge.jobs)
        self._fetched = False

    @cached_property
    def user(self) -> str:
        return self.forge.rights().user

    def fetch(self, *, again: bool = False) -> None:
        if (again or not self._fetched) and (said := self.repository.fetch()):
            message = f"{self.project.remote} cannot be fetched: {clip(said, 1000)}"
            raise ForgeFailed("outage", message, "Check the network, and git's sign-in.")
        self._fetched = True

    def ci_of_base(self) -> dict[str, CiState]:
        last = ("--first-parent", f"--max-count={pulls.BASE_DEPTH}", self.repository.base_tip())
        commits = self.repository.git("rev-list", *last).split()
        return pulls.on_base([self._jobs_of(commit) for commit in commits])

    def without_credentials(self, text: str | None) -> str:
        """An agent's words may quote a key, and anyone may read a forge."""
        from timon_core.rules.delivery.guards.credentials import MESSAGE, in_text

        if not text:
            return ""
        with self.session.reading():
            rows = SecretRow.having("sealed")
        known = [unseal(self.session.home, row.sealed) for row in rows]
        return Scrubber([*known, *(each.text for each in in_text(MESSAGE, text, {}))])(text)
