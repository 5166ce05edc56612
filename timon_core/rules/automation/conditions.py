"""Conditions on a payload, such as `payload.action=opened`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

from timon_core.rules.automation.templates import as_text, look_up
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.values import UNSET, AtMost, Line

Conditions = Annotated[Sequence[Line], AtMost(20)]

_CONDITION = re.compile(r"([\w*-]+(?:\.[\w*-]+)*)\s*(?:(==?|!=|~|!~)\s*(.*))?")


def check(conditions: Sequence[str]) -> None:
    for condition in conditions:
        path, _, _ = _read(condition)
        if path != "event" and not path.startswith("payload."):
            raise InvalidInput(
                f"The filter {show(condition)} is about neither `event` nor the payload.",
                f"Write payload.{condition.strip()}",
            )


def path_of(condition: str) -> str:
    return _read(condition)[0]


def first_unmet(conditions: Sequence[str], values: Mapping[str, object]) -> str | None:
    return next((each for each in conditions if not _holds(each, values)), None)


def _holds(condition: str, values: Mapping[str, object]) -> bool:
    path, test, wanted = _read(condition)
    texts = [as_text(value) for value in _at(values, path) if value is not UNSET]
    if not test:
        return any(texts)
    if "~" in test:
        matches = any(wanted.casefold() in text.casefold() for text in texts)
    else:
        matches = wanted in texts
    return matches != test.startswith("!")


def _read(condition: str) -> tuple[str, str, str]:
    if not (parts := _CONDITION.fullmatch(condition.strip())):
        raise InvalidInput(
            f"{show(condition)} is not a valid filter.",
            "Give a path alone, or with =, !=, ~ or !~ and a value, as in payload.action=opened.",
        )
    path, test, value = parts.groups("")
    return path, test, re.sub(r"""^(["'])(.*)\1$""", r"\2", value)


def _at(values: object, path: str) -> Iterator[object]:
    """A `*` stands for every item of a list."""
    key, _, rest = path.partition(".")
    found = values if key == "*" and isinstance(values, list) else [look_up(values, key)]
    for each in found:
        yield from _at(each, rest) if rest else [each]
