"""What the agent CLIs say about themselves, and how far that can be relied on."""

from datetime import datetime, timedelta

from timon_core.rules.lazy import frozen
from timon_core.rules.team.agents import Backend, Closure, Gauge

ASK_EVERY = timedelta(minutes=30)
_RELIED_ON_FOR = timedelta(hours=2)

TESTED_VERSIONS = {
    "claude": "2.1.358",
    "copilot": "1.0.102",
    "codex": "0.177.3",
    "opencode": "1.19.5",
}
DEFAULT_MODELS = {"claude": "default", "copilot": "auto"}
# Shown until a CLI gives its own list. All of opencode's depend on the user's providers.
FALLBACK_MODELS = {
    "claude": ("default", "opus", "fable", "sonnet", "haiku"),
    "copilot": (
        "auto",
        "claude-sonnet-5.5",
        "claude-opus-5.5",
        "claude-haiku-5.5",
        "gpt-6.1-sol",
        "gpt-5.5",
        "gpt-5-mini",
        "gemini-3.8-flash",
    ),
    "codex": ("gpt-6.3-astra", "gpt-5.5"),
    "opencode": (),
}
FREE_MODELS = "opencode/"  # Some of these run without an account.


@frozen(kw_only=True)
class Answer:
    """One probe's result. None stands for what the CLI did not tell."""

    version: str | None = None
    signed_in: bool | None = None
    models: tuple[str, ...] = ()
    models_complete: bool = False
    default_model: str | None = None
    quota: tuple[Gauge, ...] | None = None
    problem: str | None = None  # Why it did not answer in full, as the end of a sentence.
    broken: bool = False  # It does not even run.


def is_fresh(asked_at: datetime | None, now: datetime) -> bool:
    """An account gains models, so an old list refuses none."""
    return asked_at is not None and now - asked_at < _RELIED_ON_FOR


def is_due(asked_at: datetime | None, now: datetime) -> bool:
    return asked_at is None or not timedelta() <= now - asked_at < ASK_EVERY


def lack(backend: Backend, model: str | None = None) -> Closure | None:
    """What is known to keep the backend from running this model."""
    if backend.installed is False or backend.closed_for == "missing":
        return "missing"
    needs_account = not (model or "").startswith(FREE_MODELS)
    if backend.closed_for == "signed_out" or (backend.signed_in is False and needs_account):
        return "signed_out"
    return None


def reopens(before: Backend, answer: Answer) -> bool:
    """Whether an installed CLI's answer is news that ends its closure.

    A CLI whose key was refused still says that it is signed in, so only a change counts.
    """
    if before.closed_for == "missing":
        return answer.version is not None and answer.signed_in is not False
    return (
        before.closed_for == "signed_out" and before.signed_in is False and answer.signed_in is True
    )
