"""The Copilot CLI, through the server that GitHub's SDK talks to."""

import contextlib
from collections.abc import Iterator
from datetime import UTC, datetime

from timon_core.backends.probes.rpc import Channel, Cli, names, records
from timon_core.rules.team.agents import Gauge
from timon_core.rules.team.probes import Answer

# With other kinds of sign-in, such as that of `gh`, the account's record may hold the token.
_TELL_NO_TOKEN = ("user", "env")


def ask(cli: Cli) -> Answer:
    default = cli.env.get("COPILOT_MODEL")
    if cli.env.get("COPILOT_PROVIDER_BASE_URL"):  # Its turns use no GitHub account.
        return Answer(models=(default,) if default else (), default_model=default, quota=())
    # It keeps a quota for as long as it runs, so each probe starts it afresh.
    with cli.talk("--headless", "--stdio", "--no-auto-update", "--log-level", "error") as pipes:
        server = Channel(pipes, framed=True)
        server.call("connect")
        match server.call("auth.getStatus"):
            case {"isAuthenticated": False}:
                return Answer(signed_in=False, default_model=default)
            case {"isAuthenticated": True, **status}:
                if not (models := _models(server)):  # GitHub is out of reach, or there is no seat.
                    return Answer(signed_in=True, problem="it listed no models for the account")
                reset = _reset(server) if status.get("authType") in _TELL_NO_TOKEN else None
                return Answer(
                    signed_in=True,
                    models=models,
                    models_complete=True,
                    default_model=default,
                    quota=tuple(_gauges(server, reset)),
                )
    return Answer(problem="it did not say whether it is signed in")


def _models(server: Channel) -> tuple[str, ...]:
    enabled = []
    for model in records(server.call("models.list"), "models"):
        match model:
            case {"policy": {"state": "disabled"}}:
                continue
        enabled.append(model)
    return names(enabled, "id")


def _gauges(server: Channel, reset: datetime | None) -> Iterator[Gauge]:
    match server.call("account.getQuota"):
        case {"quotaSnapshots": dict(snapshots)}:
            for name, snapshot in snapshots.items():
                match snapshot:
                    case {"isUnlimitedEntitlement": True} | {"entitlementRequests": 0}:
                        continue
                    case {"remainingPercentage": int(left) | float(left)}:
                        used = round(100.0 - left, 1)
                        yield Gauge(name=name, used_percent=used, resets_at=reset)


def _reset(server: Channel) -> datetime | None:
    """A snapshot's own `resetDate` is when it was taken. Only this field of the account is kept."""
    match server.call("account.getCurrentAuth"):
        case {"authInfo": {"copilotUser": {"quota_reset_date_utc": str(text)}}}:
            with contextlib.suppress(ValueError):
                moment = datetime.fromisoformat(text)
                return moment.replace(tzinfo=moment.tzinfo or UTC)
    return None
