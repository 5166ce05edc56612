"""The machine that Timon runs on."""

from timon_core.foundation.operation import staged
from timon_core.foundation.session import Area
from timon_core.operations.team import probes
from timon_core.operations.team.doctor import CHECKS
from timon_core.rules.team.agents import BUILT_IN_BACKENDS
from timon_core.rules.team.doctor import Checkup, checkup


class Machine(Area):
    """What this machine has and lacks."""

    @staged("kanban:change")
    def doctor(self) -> Checkup:
        """Check the agent CLIs, git, the database and the engine, and give each cure.

        It asks each CLI afresh, and spends no tokens.
        """
        with self._session.reading() as tx:
            # An agent's environment lacks the other CLIs' keys, so they would seem signed out.
            may_ask = not tx.caller.is_mission
        if may_ask:
            probes.refresh(self._session, BUILT_IN_BACKENDS)
        return self._check(thorough=True)

    @staged("kanban:read")
    def health(self) -> Checkup:
        """Show how the machine stands, at once: the agent CLIs are as they last answered."""
        return self._check(thorough=False)

    def _check(self, *, thorough: bool) -> Checkup:
        return checkup([each for check in CHECKS for each in check(self._session, thorough)])
