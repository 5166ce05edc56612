"""What an update has changed, for its event."""

from collections.abc import Mapping
from typing import Any

import attrs

from timon_core.rules.errors import show

_UNASKED = {"updated_at", "next_runs", "problem", "revision", "state", "done", "icon_url"}
# Only these are spelt out: others are long, or more private than an event is.
_PLAIN = {
    *("agent", "agent_name", "backend", "cron", "enabled", "memory_scope", "mode", "model"),
    *("permission_mode", "progress", "role", "task_type", "timezone", "urgency"),
}


def updated(before: Any, after: Any, also: Mapping[str, object] | None = None) -> str:
    """The two are records. `also` names what changed and is in neither, if its value is true."""
    names = [each.name for each in attrs.fields(type(after)) if each.name not in _UNASKED]
    values = {name: (getattr(before, name), getattr(after, name)) for name in names}
    told = [
        f"{name} from {_spelt(old)} to {_spelt(new)}" if name in _PLAIN else name
        for name, (old, new) in values.items()
        if old != new
    ]
    told += [name for name, changed in (also or {}).items() if changed]
    return f"updated: {', '.join(told)}" if told else "saved with no change"


def _spelt(value: object) -> str:
    return "none" if value is None else show(value)
