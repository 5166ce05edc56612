"""Reading the objects of JSON or YAML in a file's text."""

import io
import json
import re
from typing import Any

from timon_core.rules.board.backlogs.limits import check_count
from timon_core.rules.errors import InvalidInput, show

_VISIBLE = re.compile(r"\S")


def json_values(name: str, text: str) -> list[tuple[int, Any]]:
    """Each JSON value of the text with its line: one document, or one on each line."""
    decoder, values, end, line = json.JSONDecoder(), [], 0, 1
    try:
        while visible := _VISIBLE.search(text, end):
            start = visible.start()
            line += text.count("\n", end, start)
            value, end = decoder.raw_decode(text, start)
            values.append((line, value))
            line += text.count("\n", start, end)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(
            f"{show(name)} is not JSON: {error}.", "Mend it there, or export it again."
        ) from None
    return values


def json_lines(text: str) -> list[tuple[int, Any]]:
    """Each line's value. A line that is not JSON gives its text."""
    values: list[tuple[int, Any]] = []
    for number, line in enumerate(io.StringIO(text), 1):
        check_count(f"Line {number}", len(values))
        try:
            values.append((number, json.loads(line)))
        except (ValueError, RecursionError):
            values += [(number, line.strip())] if line.strip() else []
    return values


def several(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


class Fields:
    """An object whose fields are checked as they are read.

    One that is missing is empty. So is one of the wrong shape, which `flaw` then tells of.
    """

    def __init__(self, place: str, value: object, flaws: list[str] | None = None) -> None:
        if not isinstance(value, dict):
            raise InvalidInput(
                f"{place} is {show(value)}, where an object with fields belongs.",
                "Mend it there, or export it again.",
            )
        self.place = place
        self.values: dict[str, Any] = value
        self._flaws = [] if flaws is None else flaws

    def flaw(self) -> str:
        """The first among the fields that were read so far."""
        return next(iter(self._flaws), "")

    def text(self, name: str) -> str:
        return self._scalar(name, self.values.get(name))

    def id(self, name: str = "id") -> str:
        if id := self.text(name).strip():
            return id
        raise InvalidInput(f"{self.place} has no {name}.", "Export it again, with that field.")

    def reference(self, name: str) -> str:
        """The id of another entry."""
        if not (id := self.text(name).strip()):
            self._flaws.append(f"one of its links has no {name}")
        return id

    def texts(self, name: str) -> tuple[str, ...]:
        texts = (self._scalar(name, each).strip() for each in several(self.values.get(name)))
        return tuple(filter(None, texts))

    def objects(self, name: str, bare: str = "") -> list["Fields"]:
        """A text in an object's place counts as its field `bare`."""
        found = []
        for each in several(self.values.get(name)):
            value = {bare: each} if bare and isinstance(each, str | int) else each
            if isinstance(value, dict):
                found.append(Fields(self.place, value, self._flaws))
            else:
                self._unread(name, value)
        return found

    def _scalar(self, name: str, value: object) -> str:
        if isinstance(value, dict | list):
            if value:
                self._unread(name, value)
            return ""
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return "" if value is None else str(value)

    def _unread(self, name: str, value: object) -> None:
        if not self._flaws:
            self._flaws.append(f"{show(value)} in its {name} could not be read")
