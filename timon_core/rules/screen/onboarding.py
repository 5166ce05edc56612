"""The first steps: the setup conversation, the profile and the guided tour."""

from typing import Annotated, Literal

from timon_core.rules.access.permissions import Caller
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Forbidden
from timon_core.rules.lazy import frozen
from timon_core.rules.values import Text

Profile = Literal["developer", "automation", "beginner"]
SetupState = Literal["pending", "done", "skipped"]
TourState = Literal["waiting", "offered", "declined", "running", "ended"]
Objective = Annotated[str, Text(2000, r"\s*\S[\s\S]*", "a sentence or two")]

SOUL, OBJECTIVE = "SOUL.md", "OBJECTIVE.md"


@frozen(kw_only=True)
class OnboardingProfile:
    """Who the user said they are, or null if they have not."""

    profile: Profile | None


@frozen(kw_only=True)
class SetupStatus:
    """The setup conversation. There is one for the home, since there is one main agent."""

    state: SetupState
    agent: str
    mission_id: int | None


@frozen(kw_only=True)
class TourStatus:
    """An account's guided tour. It is `waiting` until the setup is over, and then offered once."""

    state: TourState
    mission_id: int | None


def tour_state(stored: TourState | None, setup: SetupState) -> TourState:
    return stored or ("waiting" if setup == "pending" else "offered")


def check_in_setup(caller: Caller, setup: SetupStatus) -> None:
    if setup.state != "pending":
        raise Forbidden(
            f"The setup conversation is {setup.state}, and its tools work only there.",
            Hint(
                "The character is now an identity doc: see {}.",
                action("identity.list", name=setup.agent),
            ),
        )
    if caller.mission_id is None or caller.mission_id != setup.mission_id:
        raise Forbidden(
            f"{caller.name} is not in the setup conversation, and its tools work only there.",
            Hint("A person opens it with {}.", action("setup.start")),
        )
