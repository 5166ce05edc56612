"""Values to and from JSON: strict with arguments, lenient with results."""

import binascii
import functools
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import PurePath
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import attrs
import cattrs

from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.json_objects import check_plain
from timon_core.rules.values import Pairs

T = TypeVar("T")
_Hook = Callable[[Any, Any], Any]


class _Rejected(Exception):
    def __init__(self, value: object, expects: str) -> None:
        self.value = value
        self.expects = expects


class _TooMany(_Rejected):
    """Its value is the length of a list. The items are not at fault, and may be large."""


def _text(value: object, _: object) -> str:
    if isinstance(value, PurePath):
        value = str(value)
    if not isinstance(value, str):
        raise _Rejected(value, "text")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise _Rejected(value, "text in valid UTF-8") from None
    if "\0" in value:
        raise _Rejected(value, "text without NUL characters")
    return value


def _whole(value: object, _: object) -> int:
    if type(value) is not int or abs(value) > 2**53:
        raise _Rejected(value, "a whole number")
    return value


def _flag(value: object, _: object) -> bool:
    if not isinstance(value, bool):
        raise _Rejected(value, "true or false")
    return value


def _time(value: Any, _: object) -> datetime:
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)
    except (TypeError, ValueError):
        moment = None
    if moment is None or not 1970 < moment.year < 9999:
        raise _Rejected(value, "an ISO 8601 time, such as 2030-01-31T09:00+01:00")
    return moment


def _bytes(value: Any, _: object) -> bytes:
    try:
        return value if isinstance(value, bytes) else binascii.a2b_base64(value, strict_mode=True)
    except (TypeError, ValueError):
        raise _Rejected(value, "bytes, which JSON carries as base64") from None


def _choice(value: object, choices: Any) -> str:
    """`to test`, `To-Test` and `to_test` are one word."""
    options: tuple[str, ...] = get_args(choices)
    for option in options:
        if isinstance(value, str) and _letters(value) == _letters(option):
            return option
    raise _Rejected(value, f"one of {', '.join(options)}")


def _letters(word: str) -> str:
    return re.sub(r"[\s_-]", "", word[:100]).casefold()


def _several(value: object, sequence: Any) -> tuple[Any, ...]:
    if not isinstance(value, list | tuple):
        raise _Rejected(value, "a list")
    return tuple(_strict.structure(item, get_args(sequence)[0]) for item in value)


def _object(value: object, hint: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _Rejected(value, "an object")
    if hint != Pairs:
        return value
    pairs = {_text(name, str): _text(text, str) for name, text in value.items()}
    if sum(len(name) + len(text) + 1 for name, text in pairs.items()) > 64_000:
        raise _Rejected(value, "at most 64,000 characters in all")
    return pairs


def _text_or_object(value: object, _: object) -> object:
    return value if isinstance(value, dict) else _text(value, str)


def _limited(value: object, annotated: Any) -> Any:
    base, limit = get_args(annotated)
    if isinstance(value, list | tuple) and get_origin(base) is Sequence and not limit.admits(value):
        raise _TooMany(len(value), limit.expects)
    try:
        read = _strict.structure(value, base)
    except _Rejected as rejected:
        raise _Rejected(value, limit.expects) if base is int else rejected from None
    if not limit.admits(read):
        raise _Rejected(value, limit.expects)
    return read


def _record(value: object, record: Any) -> Any:
    """A field that is null counts as left out."""
    given = _object(to_json(value) if isinstance(value, record) else value, record)
    given = {name: each for name, each in given.items() if each is not None}
    fields, hints = attrs.fields_dict(record), _hints_of(record)
    for name in given.keys() - fields.keys():
        raise _Rejected(value, f"an object without {show(name)}. It may have {some(fields)}")
    for name, field in fields.items():
        if field.default is attrs.NOTHING and name not in given:
            raise _Rejected(value, f"an object with {name}")
    return record(**{name: read_argument(name, each, hints[name]) for name, each in given.items()})


@functools.cache
def _hints_of(record: type) -> dict[str, Any]:
    return get_type_hints(record, include_extras=True)


def _whole_or_text(value: object, _: object) -> int | str:
    if isinstance(value, float):  # Such as a cap of 2.5. The operation judges it as it would text.
        return str(value)
    return _whole(value, int) if isinstance(value, int) else _text(value, str)


def _converter(classes: dict[Any, _Hook], origins: dict[Any, _Hook]) -> cattrs.Converter:
    converter = cattrs.Converter(
        detailed_validation=False, unstruct_collection_overrides={tuple: list}
    )
    for cls, hook in classes.items():
        converter.register_structure_hook(cls, hook)
    converter.register_structure_hook_factory(
        lambda hint: get_origin(hint) in origins, lambda hint: origins[get_origin(hint)]
    )
    converter.register_structure_hook(bytes, _bytes)
    converter.register_unstructure_hook(
        bytes, lambda raw: binascii.b2a_base64(raw).decode().strip()
    )
    converter.register_unstructure_hook(datetime, datetime.isoformat)
    return converter


# cattrs alone would turn None into "None" and "false" into True.
_strict = _converter(
    {str: _text, int: _whole, bool: _flag, datetime: _time, int | str: _whole_or_text},
    {Literal: _choice, Sequence: _several, Annotated: _limited, dict: _object},
)
_strict.register_structure_hook(str | dict[str, Any], _text_or_object)
_strict.register_structure_hook_func(attrs.has, _record)
# A later server may add fields and values; an earlier client must still read its results.
_lenient = _converter(
    {
        datetime: lambda text, _: datetime.fromisoformat(text),
        **dict.fromkeys((int | str, int | float | None), lambda value, _: value),
    },
    {Literal: lambda value, _: value},
)


def read_argument(name: str, value: object, hint: Any) -> Any:
    try:
        read = _strict.structure(value, hint)
    except _TooMany as rejected:
        count = f"{name} has {rejected.value:,} items."
        raise InvalidInput(count, f"Give {rejected.expects}.") from None
    except _Rejected as rejected:
        value = "What was given" if hint == Pairs or is_concealed(hint) else show(rejected.value)
        raise InvalidInput(f"{value} is not a valid {name}.", f"Give {rejected.expects}.") from None
    if isinstance(read, dict):
        check_plain(name, read)
    return read


def is_concealed(hint: Any) -> bool:
    return any(getattr(limit, "concealed", False) for limit in get_args(hint))


def read_result(data: object, hint: type[T]) -> T:
    return _lenient.structure(data, hint)


def to_json(value: object) -> Any:
    """A record as plain dicts, lists and scalars."""
    return _lenient.unstructure(value)
