"""What an editor saw of a record, so that saving undoes nobody else's change unseen."""

import hashlib
import json
from collections.abc import Mapping

from timon_core.rules.errors import Conflict, show, some

Version = Mapping[str, str]  # A digest of each field, by its name.


class Outdated(Conflict):
    """The record is no longer as its editor saw it."""


def version_of(fields: Mapping[str, object]) -> Version:
    """`fields` are as JSON gives them."""
    return {
        name: hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
        for name, value in fields.items()
    }


def check_unchanged(seen: Version, fields: Mapping[str, object]) -> None:
    """Only the fields that were seen count: the engine changes others all the time."""
    now = version_of(fields)
    if changed := [name for name in now if seen.get(name, now[name]) != now[name]]:
        told = "; ".join(f"{name.replace('_', ' ')} to {_told(fields[name])}" for name in changed)
        raise Outdated(
            f"Nothing was saved, since this was changed meanwhile: {told}.",
            "The form now has that, with your own changes on top. Look it over, and save again.",
        )


def _told(value: object) -> str:
    if value in (None, "", [], {}):
        return "nothing"
    return some(map(show, value)) if isinstance(value, list) else show(value)
