"""Conditions on a payload, such as `payload.action=opened or payload.number>100`."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Annotated, NamedTuple

from timon_core.rules.automation.templates import as_text, look_up
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.values import UNSET, AtMost, Line

Conditions = Annotated[Sequence[Line], AtMost(20)]

_ORDERS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?")
_PATH_START = r"(?:payload|input|nodes|run)\."
_HARDLY_TEXT = rf"^[<>=!]|\s(?i:and|or)\s|&&|\|\||\b{_PATH_START}[\w.*-]+\s*[=!~<>]"
# Only a path makes a word join two tests, so `title~salt and pepper` stays one.
_JOINT = rf"\s+(?i:and|or)\s+(?={_PATH_START}|event\s*[=!~])"
_TEST = re.compile(
    rf"""(?P<path>[\w*-]+(?:\.[\w*-]+)*)
    (?:\s*(?P<sign>==?|!=|!?~|[<>]=?)\s*?(?P<value>\s*".*?"|\s*'.*?'|.*?))?
    (?P<joint>{_JOINT}|$)""",
    re.VERBOSE,
)


class _Test(NamedTuple):
    path: str
    sign: str
    wanted: str
    quoted: bool
    after_or: bool
    at: int


def check(condition: str) -> None:
    """Refuses what would read as text, though it was hardly meant so."""
    for test in _read(condition):
        if test.sign in _ORDERS and not _NUMBER.fullmatch(test.wanted):
            raise InvalidInput(
                f"{show(condition)} compares with {show(test.wanted)}, which is no number.",
                f"Give one, as in {test.path}{test.sign}3.",
            )
        if not test.quoted and re.search(_HARDLY_TEXT, f"{test.wanted} "):
            raise InvalidInput(
                f"{show(condition)} would look for the very text {show(test.wanted)}.",
                f"Give each test its path, as in {test.path}=a or {test.path}=b. "
                "If you mean that text, put it in quotes.",
            )


def check_filter(conditions: Sequence[str]) -> None:
    for condition in conditions:
        check(condition)
        if any(
            path != "event" and not path.startswith("payload.") for path in paths_in([condition])
        ):
            raise InvalidInput(
                f"The filter {show(condition)} is about neither `event` nor the payload.",
                f"Write payload.{condition.strip()}",
            )


def paths_in(conditions: Sequence[str]) -> list[str]:
    return [test.path for condition in conditions for test in _read(condition)]


def with_paths(condition: str, change: Callable[[str], str]) -> str:
    text = condition.strip()
    for test in reversed(_read(condition)):
        text = text[: test.at] + change(test.path) + text[test.at + len(test.path) :]
    return text


def first_unmet(conditions: Sequence[str], values: Mapping[str, object]) -> str | None:
    """Raises InvalidInput where text is compared with a number: neither answer would be true."""
    return next((each for each in conditions if not _holds(each, values)), None)


def _holds(condition: str, values: Mapping[str, object]) -> bool:
    """`and` binds more tightly than `or`."""
    holds = True
    for test in _read(condition):
        if test.after_or and holds:
            return True
        holds = (holds or test.after_or) and _passes(test, values)
    return holds


def _passes(test: _Test, values: Mapping[str, object]) -> bool:
    texts = [as_text(value) for value in _at(values, test.path) if value is not UNSET]
    if not test.sign:
        return any(texts)
    if order := _ORDERS.get(test.sign):
        return any(order(_number(test, text), _number(test, test.wanted)) for text in texts if text)
    if "~" in test.sign:
        matches = any(test.wanted.casefold() in text.casefold() for text in texts)
    else:
        matches = test.wanted.strip() in map(str.strip, texts)
    return matches != test.sign.startswith("!")


def _number(test: _Test, text: str) -> Decimal:
    if not _NUMBER.fullmatch(text.strip()):
        raise InvalidInput(
            f"{test.path} is {show(text)}, which cannot be compared with {test.wanted}.",
            "Give it a plain number, such as 1500.",
        )
    return Decimal(text.strip())


def _read(condition: str) -> list[_Test]:
    text, tests, at, after_or = condition.strip(), list[_Test](), 0, False
    while not tests or at < len(text):
        if not (parts := _TEST.match(text, at)):
            raise InvalidInput(
                f"{show(condition)} is not a valid filter.",
                "Give a path alone, or with =, !=, ~, !~, > or < and a value, as in "
                "payload.action=opened. Join such tests with `and` or `or`, and no brackets.",
            )
        value = (parts["value"] or "").strip()
        wanted = re.sub(r"""^(["'])(.*)\1$""", r"\2", value)
        tests.append(
            _Test(parts["path"], parts["sign"] or "", wanted, wanted != value, after_or, at)
        )
        at, after_or = parts.end(), "or" in parts["joint"].lower()
    return tests


def _at(values: object, path: str) -> Iterator[object]:
    """A `*` stands for every item of a list."""
    key, _, rest = path.partition(".")
    found = values if key == "*" and isinstance(values, list) else [look_up(values, key)]
    for each in found:
        yield from _at(each, rest) if rest else [each]
