"""Only a mission that a person drives may put a question, a plan or a command to them."""

from timon_core.rules.errors import Forbidden


def check_asker(*, driven: bool, started_by: str | None) -> None:
    if not driven:
        ask = f"Ask {started_by}, which started you, with agent_send_message or in your answer."
        raise Forbidden(
            "No person is talking to you, so nobody would answer.",
            ask if started_by else "Decide on your own, and state your assumption.",
        )


def check_planner(*, driven: bool) -> None:
    if not driven:
        raise Forbidden(
            "The planner opens only in a mission that a person drives. Yours has its scope.",
            "Do the work here.",
        )


def refusal_to_ask(*, driven: bool) -> str | None:
    """For a command that needs leave. It is a ruling, and no error."""
    return None if driven else "No person is there to allow it. Take another way."
