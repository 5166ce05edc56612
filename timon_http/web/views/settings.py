"""The installation: settings, backends, plugins, backups and notifications."""

from functools import partial
from typing import Literal

from timon_core import Timon
from timon_core.records import Setting
from timon_core.rules.team.agents import BUILT_IN_BACKENDS
from timon_http.web.text import counted
from timon_http.web.view import Names
from timon_http.web.views import lookups

# A setting is in the last group that has a start of its key.
_GROUPS = {
    "Execution": ("",),
    "Budgets": ("budget.",),
    "Security": (
        "allowed_hosts",
        "private_addresses",
        "confinement",
        "readable_paths",
        "writable_paths",
    ),
    "Storage": ("retention.", "backup."),
    "Programs": ("host.",),
}
_UNITS = {"hour": 3_600_000, "minute": 60_000, "second": 1000, "millisecond": 1}


def settings(timon: Timon, *, search: str = "") -> Names:
    groups: dict[str, list[Setting]] = {name: [] for name in _GROUPS}
    for each in timon.config.list().items:
        if lookups.has_words(f"{each.key} {each.variable} {each.description}", search):
            *_, group = (name for name, starts in _GROUPS.items() if each.key.startswith(starts))
            groups[group].append(each)
    filled = {name: members for name, members in groups.items() if members}
    return {"groups": filled, "search": search, "spelt": spelt}


def spelt(key: str, value: int | str) -> str:
    if isinstance(value, str):
        return value
    if key.endswith("_ms") and value:
        unit = next(unit for unit, size in _UNITS.items() if value % size == 0)
        return counted(value // _UNITS[unit], unit)
    return f"{value:,}"


def setting(timon: Timon, *, name: str = "") -> Names:
    return {"setting": timon.config.get(name), "spelt": partial(spelt, name)}


def backends(timon: Timon) -> Names:
    return {
        "backends": timon.backends.list().items,
        "default": timon.config.get("default_backend").value,
        "built_in": BUILT_IN_BACKENDS,
    }


def backend(timon: Timon, *, name: str = "") -> Names:
    listed = timon.backends.list().items
    found = lookups.named(listed, name, "backend") if name else None
    return {"backend": found, "taken": [each.name for each in listed]}


def plugins(timon: Timon) -> Names:
    return {"plugins": timon.plugins.list().items}


def backups(timon: Timon) -> Names:
    return {"status": timon.backups.status()}


def notifications(timon: Timon, *, cursor: str = "") -> Names:
    forwarding = None
    if "settings:manage" in timon.users.me().permissions:  # A refusal would be audited.
        forwarding = timon.notifications.forward()  # With no argument it changes nothing.
    latest = timon.notifications.list(limit=25, cursor=cursor or None)
    return {"forwarding": forwarding, "latest": latest, "cursor": cursor}


def forwarding(timon: Timon, *, channel: Literal["webhook", "command"] = "webhook") -> Names:
    return {"channel": channel}
