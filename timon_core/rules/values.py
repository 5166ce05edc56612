"""The vocabulary of signatures. A limit written here is both enforced and put in the schema."""

import enum
import re
from typing import Annotated, Any, Final, Generic, TypeVar

from timon_core.rules.lazy import frozen

T = TypeVar("T")


class Unset(enum.Enum):
    """The default of an update's field: leave it as it is."""

    UNSET = enum.auto()


UNSET: Final = Unset.UNSET


@frozen
class Between:
    low: int
    high: int

    @property
    def expects(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}"

    def admits(self, value: int) -> bool:
        return self.low <= value <= self.high


@frozen
class Text:
    longest: int
    pattern: str | None = None
    shape: str = "text"
    concealed: bool = False  # A secret: no message repeats it, and no command line carries it.

    @property
    def expects(self) -> str:
        return f"{self.shape}, at most {self.longest:,} characters"

    def admits(self, value: str) -> bool:
        if len(value) > self.longest:
            return False
        return self.pattern is None or re.fullmatch(self.pattern, value) is not None


@frozen
class AtMost:
    items: int

    @property
    def expects(self) -> str:
        return f"a list of at most {self.items:,} items"

    def admits(self, value: tuple[object, ...]) -> bool:
        return len(value) <= self.items


def not_empty(longest: int) -> Text:
    return Text(longest, r"\s*\S[\s\S]*", "text that is not empty")


def _line(longest: int) -> Text:
    return Text(longest, r"\s*\S[^\r\n]*\s*", "one line of text that is not empty")


Id = Annotated[int, Between(1, 2**53)]
Line = Annotated[str, _line(500)]
Label = Annotated[str, Text(100, r"\S([^\r\n]*\S)?", "a name with no space at either end")]
Prose = Annotated[str, Text(1_000_000)]
Reason = Annotated[str, not_empty(1_000_000)]
CommitMessage = Annotated[str, not_empty(10_000)]
Folder = Annotated[str, _line(4096)]
ShellCommand = Annotated[str, Text(10_000, r"\s*\S[\s\S]*", "a command that is not empty")]
Name = Annotated[
    str,
    Text(100, r"[A-Za-z0-9][A-Za-z0-9._-]*", "a name made of letters, digits, '.', '_' and '-'"),
]
Slug = Annotated[
    str, Text(64, r"[A-Za-z0-9][A-Za-z0-9_-]*", "a name made of letters, digits, '_' and '-'")
]
Model = Annotated[str, Text(200, r"[^\s-]\S*", "a model's name, without spaces")]
Sha = Annotated[
    str, Text(64, r"[0-9a-fA-F]{7,64}", "a commit's hexadecimal id, as `git rev-parse` prints it")
]
Grant = Annotated[
    str,
    Text(
        500,
        r"Bash\([^\r\n()]+\)|WebFetch|WebSearch",
        "a grant such as 'Bash(npm test:*)', WebFetch or WebSearch",
    ),
]
Search = Annotated[str, Text(500)]
Pairs = dict[str, str]  # Headers or variables. No message repeats their values.
Limit = Annotated[int, Between(1, 1000)]
Cursor = Annotated[str, Text(18, r"[0-9]+", "the `next_cursor` of the page before")]


@frozen
class Page(Generic[T]):
    """One page of a list. Pass `next_cursor` back as `cursor` until it is null."""

    items: tuple[T, ...]
    next_cursor: str | None = None


def clip(text: str, most: int) -> str:
    """Shorten from the middle: output says what it is at the start and what broke at the end."""
    if len(text) <= most:
        return text
    head = most // 4
    return f"{text[:head]}\n[{len(text) - most:,} characters left out]\n{text[head - most :]}"


def given(**fields: object) -> dict[str, Any]:
    """The fields that an update sets. `UNSET` is true, so `value or ()` only replaces a None."""
    return {name: value for name, value in fields.items() if value is not UNSET}


def searched_words(search: str | None) -> list[str]:
    """Each must be found, in any order. Quotes keep words together, and a 21st is left out."""
    found = re.findall(r'"([^"]+)"|(\S+)', search or "")
    return [*dict.fromkeys(phrase or word for phrase, word in found)][:20]


def searched_id(text: str) -> int:
    """The id that a search such as `12` or `#12` means. No record has the id 0."""
    return int(found[1]) if (found := re.fullmatch(r"#?([0-9]{1,15})", text)) else 0
