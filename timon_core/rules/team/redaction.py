"""Finding secrets and tokens in text that is about to be shown or kept."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus

MASK = "***"
# One of Timon's own. The capital tells it from a long identifier.
_TOKEN = r"timon_(?=[a-z0-9_-]{0,42}[A-Z])[A-Za-z0-9_-]{43}(?![A-Za-z0-9_-])"


class Scrubber:
    """Knows these values, as they are and as programs commonly encode them, and every token."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        forms = {form for value in values for form in _forms(value) if form}
        longest_first = sorted(forms, key=len, reverse=True)
        self._forms = forms
        self.reach = max(map(len, forms), default=0)
        self.pattern = re.compile("|".join([*map(re.escape, longest_first), _TOKEN]))

    def __call__(self, text: str) -> str:
        return self.pattern.sub(MASK, text)

    def by_line(self, text: str) -> str:
        """Of code, whose lines keep their numbers."""
        return "\n".join(map(self, text.split("\n"))) if self.pattern.search(text) else text

    def so_far(self, text: str) -> str:
        """Of a text that is still being written: whole words, and none that may begin a secret."""
        text = self(text)
        end = max(text.rfind(" "), text.rfind("\n"), 0)
        for form in self._forms:
            at = text.find(form[0], max(len(text) - len(form), 0), end)
            while at >= 0 and not form.startswith(text[at:]):
                at = text.find(form[0], at + 1, end)
            end = end if at < 0 else at
        return text[:end]

    def start_of(self, text: str, most: int) -> str:
        """`text` must go on for `reach` past the cut, so that no half of a secret is left."""
        across = (each for each in self.pattern.finditer(text) if each.start() < most < each.end())
        return self(text[: next((each.end() for each in across), most)])


def distinctive(values: Iterable[str]) -> list[str]:
    """A shorter piece of text turns up by chance."""
    return [value for value in values if len(value) >= 8]


def _forms(value: str) -> Iterator[str]:
    # Logs are read line by line, and a key file has many.
    import html

    yield from distinctive(line.strip() for line in value.splitlines())
    in_json = json.dumps(value)[1:-1]
    yield from (value, in_json, in_json.replace("/", r"\/"), json.dumps(in_json)[1:-1])
    yield json.dumps(value, ensure_ascii=False)[1:-1]
    yield from (quote(value), quote(value, safe=""), quote_plus(value), html.escape(value))
    yield base64.b64encode(value.encode()).decode().rstrip("=")
