"""Codex, through its app server."""

from collections.abc import Iterator

from timon_core.backends.probes.rpc import Channel, Cli, names, records
from timon_core.backends.streams import time_of
from timon_core.rules.team.agents import Gauge
from timon_core.rules.team.probes import Answer

_WINDOWS = {"300": "five_hour", "10080": "seven_day"}  # By minutes, and named as Claude's are.


def ask(cli: Cli) -> Answer:
    with cli.talk("app-server") as pipes:
        server = Channel(pipes)
        server.call("initialize", clientInfo={"name": "timon", "version": "0"})
        server.send({"method": "initialized"})
        signed_in = None  # With a provider of the user's own, only a turn would tell.
        match server.call("account/read"):
            case {"requiresOpenaiAuth": True, "account": dict()}:
                signed_in = True
            # The server overlooks this key, which a turn uses.
            case {"requiresOpenaiAuth": True} if not cli.env.get("CODEX_API_KEY"):
                signed_in = False
        listed = records(server.call("model/list", limit=500), "data")
        limits = server.call("account/rateLimits/read") if signed_in else None
    defaults = names([each for each in listed if each.get("isDefault")], "model")
    return Answer(
        signed_in=signed_in,
        models=names([each for each in listed if not each.get("hidden")], "model"),
        default_model=next(iter(defaults), None),
        quota=tuple(gauges(limits)),
    )


def gauges(result: object) -> Iterator[Gauge]:
    match result:
        case {"rateLimits": dict(limits)}:
            for name in ("primary", "secondary"):
                match limits.get(name):
                    case {"usedPercent": int(used) | float(used), **window}:
                        yield Gauge(
                            name=_WINDOWS.get(str(window.get("windowDurationMins")), name),
                            used_percent=float(used),
                            resets_at=time_of(window.get("resetsAt")),
                        )
