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
        told = "; ".join(_told(name, fields[name]) for name in changed)
        raise Outdated(
            f"Nothing was saved, since this was changed meanwhile: {told}.",
            "The form now has that, unless you changed the same. Look it over, and save again.",
        )


def _told(name: str, value: object) -> str:
    """What is too long to say in a line is only named."""
    label = name.replace("_", " ")
    match value:
        case None | "" | []:
            return f"{label} to nothing"
        case bool():
            return f"{label} to {'on' if value else 'off'}"
        case list() if all(isinstance(each, str | int) for each in value):
            return f"{label} to {some(map(show, value))}"
        case str() | int() | float() if "\n" not in str(value):
            return f"{label} to {show(value)}"
    return f"its {label}"
