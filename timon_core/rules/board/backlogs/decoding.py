"""Reading the objects of JSON or YAML in a file's text."""

import json
import re
from typing import Any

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


class Fields:
    """An object whose fields are checked as they are read. One that is missing is empty."""

    def __init__(self, place: str, value: object) -> None:
        if not isinstance(value, dict):
            raise InvalidInput(
                f"{place} is {show(value)}, where an object with fields belongs.",
                "Mend it there, or export it again.",
            )
        self.place = place
        self.values: dict[str, Any] = value

    def text(self, name: str) -> str:
        return self._scalar(name, self.values.get(name))

    def id(self, name: str = "id") -> str:
        if id := self.text(name).strip():
            return id
        raise InvalidInput(f"{self.place} has no {name}.", "Export it again, with that field.")

    def texts(self, name: str) -> tuple[str, ...]:
        return tuple(filter(None, (self._scalar(name, each) for each in self._several(name))))

    def objects(self, name: str) -> list["Fields"]:
        return [
            Fields(f"{self.place}, entry {number} of {name},", each)
            for number, each in enumerate(self._several(name), 1)
        ]

    def _several(self, name: str) -> list[Any]:
        value = self.values.get(name)
        return value if isinstance(value, list) else [value] if value else []

    def _scalar(self, name: str, value: object) -> str:
        if isinstance(value, dict | list):
            raise InvalidInput(
                f"{self.place} has {show(value)} in its {name}.", "Give text or a number there."
            )
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return "" if value is None else str(value)
