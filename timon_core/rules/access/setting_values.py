"""Reading a setting's value as it is typed, and which of its sources wins."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from timon_core.rules.access.host_names import read_hosts
from timon_core.rules.access.network_addresses import read_origins
from timon_core.rules.access.settings import ADDRESS, KEYS, Setting, variable_of
from timon_core.rules.board.budget_amounts import read_cap
from timon_core.rules.confinement.policy import CHOICES
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.values import Between

_WHOLE_PATH = r"~?/(?!.*[,; ]~?/)[^\0]*"  # Not several, with another separator between them.
_MILLISECONDS = {
    word: size
    for size, words in (
        (1, "ms millisecond"),
        (1000, "s sec second"),
        (60_000, "m min minute"),
        (3_600_000, "h hour"),
        (86_400_000, "d day"),
    )
    for word in words.split()
}
_DURATION = rf"([0-9]{{1,12}}(?:\.[0-9]+)?) *({'|'.join(_MILLISECONDS)})s?"


def read_value(key: str, given: int | str, *, called: str) -> int | str:
    """The value that `given` stands for. `called` is the key or variable that the user typed."""
    if key.startswith("budget."):
        return read_cap(given, called=called)
    if key == "allowed_hosts":
        return read_hosts(str(given), called=called)
    if key == "private_addresses":
        return read_origins(str(given))
    text = str(given).strip()
    within: Between | None = KEYS[key].metadata["within"]
    if within is not None:
        if key.endswith("_ms") and (found := re.fullmatch(_DURATION, text.lower())):
            text = str(round(float(found[1]) * _MILLISECONDS[found[2]]))
        if text.isdecimal() and len(text) < 20 and within.admits(int(text)):
            return int(text)
        expects = within.expects
        expects += " milliseconds, or a time such as 90s, 20 minutes or 2h" * key.endswith("_ms")
    elif key == "backup.enabled":
        if text.lower() in ("on", "off"):
            return text.lower()
        expects = "on or off"
    elif key == "timezone":
        if text == "local" or _is_zone(text):
            return text
        expects = "'local' or a zone such as Europe/Paris"
    elif key == "temporal_address":
        if text == "none" or re.fullmatch(ADDRESS, text):
            return text
        expects = "HOST:PORT, such as 127.0.0.1:7233, or none"
    elif key == "confinement":
        if text.lower() in CHOICES:
            return text.lower()
        expects = f"one of {some(CHOICES)}"
    elif key in ("readable_paths", "writable_paths"):
        paths = [path.strip() for path in text.split(":") if path.strip()]
        paths = ["~/" if path == "~" else path for path in paths]
        if any("*" in path for path in paths) or (key == "readable_paths" and "/" in paths):
            cure = "Name each folder in full, with no wildcard. `/` would open none that is hidden."
            raise InvalidInput(f"{show(given)} is not a valid {called}.", cure)
        if paths in ([], ["none"]) or all(re.fullmatch(_WHOLE_PATH, path) for path in paths):
            return ":".join(paths) or "none"
        expects = "whole paths with colons between them, such as ~/.gradle:/srv/cache, or none"
    elif text:
        return text
    else:
        expects = "text that is not empty"
    raise InvalidInput(f"{show(given)} is not a valid {called}.", f"Give {expects}.")


def _is_zone(name: str) -> bool:
    from zoneinfo import ZoneInfo

    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return True


def resolve(key: str, stored: Mapping[str, int | str], environ: Mapping[str, str]) -> Setting:
    """The variable wins over the stored value, and that over the default."""
    variable = variable_of(key)
    default: Any = KEYS[key].default
    source: Literal["default", "stored", "environment"]
    if environ.get(variable):
        value, source = read_value(key, environ[variable], called=variable), "environment"
    elif key in stored:
        value, source = stored[key], "stored"
    else:
        value, source = default, "default"
    return Setting(
        key=key,
        value=value,
        default=default,
        source=source,
        variable=variable,
        description=KEYS[key].metadata["doc"],
    )
