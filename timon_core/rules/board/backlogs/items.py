"""What every reader makes of its format, and the words that trackers have in common."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from attrs import field

from timon_core.rules.board.backlogs import languages
from timon_core.rules.board.backlogs.limits import LONGEST_TITLE, check_length
from timon_core.rules.board.task_types import TaskType
from timon_core.rules.board.transfer import Format
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.lazy import frozen

State = Literal["open", "held", "done"]

_CANCELLED = "canceled cancelled wontdo wontfix duplicate rejected notplanned obsolete abandoned"
_STATES: dict[State, str] = {
    "open": "open todo pending new backlog triage ready selectedfordevelopment planned notstarted "
    "unstarted inprogress started doing review inreview reopened false no n 0",
    "held": "blocked deferred onhold paused draft drafts hold later icebox parked postponed "
    "suspended waiting someday pinned archive archived",
    "done": "done closed complete completed resolved finished fixed shipped released merged "
    f"true yes y x 1 {_CANCELLED} {languages.CANCELLED}",
}
_PRIORITIES = {
    5: "5 p0 urgent critical blocker highest",
    4: "4 p1 high major",
    3: "3 p2 medium normal nopriority none",
    2: "2 p3 low minor",
    1: "1 p4 lowest trivial someday",
}
_STATE_OF = {
    word: state
    for state, words in _STATES.items()
    for word in f"{words} {languages.STATES[state]}".split()
}
_PRIORITY_OF = {
    word: level
    for level, words in _PRIORITIES.items()
    for word in f"{words} {languages.PRIORITIES[level]}".split()
}
_CANCELLED_WORDS = {*_CANCELLED.split(), *languages.CANCELLED.split()}
_SHORT_TITLE = 120


def one_line(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


@frozen(kw_only=True)
class Item:
    """One entry of a backlog. Others name it by `ref`: its id there, or else its title."""

    place: str = field(eq=False)  # Such as "Row 4", for messages.
    ref: str = field(converter=one_line)
    title: str = field(converter=one_line)
    description: str = ""
    status: str = ""
    priority: str = ""
    type: TaskType = "code"
    needs: tuple[str, ...] = ()
    follows: tuple[str, ...] = ()  # Implied by its place, so these give way to any that are stated.
    blocks: tuple[str, ...] = ()
    parent: str = ""
    group: str = ""
    link: str = ""
    born: str = ""  # Tells apart two entries that were given one id in turn.
    hold: str = ""  # Why a person must look at it before it runs, whatever its status.
    remark: str = ""  # What the result says of it, as the end of a sentence that starts "These".

    def __attrs_post_init__(self) -> None:
        if not self.title:
            raise InvalidInput(f"{self.place} has no title.", "Give it one, or remove it.")
        if len(self.title) > LONGEST_TITLE:
            object.__setattr__(self, "description", f"{self.title}\n\n{self.description}".strip())
            object.__setattr__(self, "title", f"{self.title[:_SHORT_TITLE].rsplit(' ', 1)[0]}…")
            object.__setattr__(self, "remark", "have a shortened title, which their text has whole")
        check_length(self.place, self.title, self.description)
        texts = (self.ref, self.title, self.description, self.status, self.group, self.link)
        refs = (*self.needs, *self.blocks, self.parent, self.born)
        if re.search(r"[\0\ud800-\udfff]", "".join((*texts, *refs))):
            raise InvalidInput(f"{self.place} holds a character that is not text.", "Remove it.")

    @property
    def key(self) -> str:
        return f"{key_of(self.ref)} {self.born}".strip()

    @property
    def name(self) -> str:
        """For notes. A ref that is a title may be of any length."""
        return self.ref if len(self.ref) <= 60 else f"{self.ref[:59]}…"

    @property
    def state(self) -> State:
        return state_of(self.status) or "open"

    @property
    def level(self) -> int:
        return priority_of(self.priority) or 3


@frozen(kw_only=True)
class Backlog:
    format: Format
    items: list[Item]
    # A tracker's ids hold from one export to the next, and an export may be only a part of it.
    # Any other file is complete, and its ids mean something only in the file named `source`.
    tracker: bool
    source: str = ""
    notes: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # A note on each entry that could not be read.
    # The file's name, if an earlier import may have passed over its column of ids.
    once_without_ids: str = ""


def key_of(ref: str) -> str:
    """A column with gaps may have been through floats, which makes 7.0 of 7."""
    return re.sub(r"^#|(?<=[0-9])\.0+$", "", _folded(ref))


def ref_by_title(title: str, seen: Counter[str]) -> str:
    """The ref of an entry that has no id. `seen` counts the titles so far, by their key."""
    seen[key := key_of(title)] += 1
    return title if seen[key] == 1 else f"{title} (no. {seen[key]})"


def letters(word: str) -> str:
    """`Won't Do`, `wont-do` and `WONT_DO` are one word."""
    return re.sub(r"[\W_]", "", _folded(word))


def _folded(text: str) -> str:
    """NFKC makes plain letters and digits of the wide ones that East Asian keyboards type."""
    return one_line(unicodedata.normalize("NFKC", text)).casefold()


def state_of(status: str) -> State | None:
    if status.strip() in ("✓", "✔", "✅", "☑"):
        return "done"
    return _STATE_OF.get(letters(status))


def is_cancelled(status: str) -> bool:
    return letters(status) in _CANCELLED_WORDS


def priority_of(word: str) -> int | None:
    """`High`, `P1`, `P1 - High` and `4.0` all count. Beside a word, a bare number does not."""
    parts = re.findall(r"[^\W\d]\w*", word)
    whole = letters(word) if parts else re.sub(r"[.,]0+$", "", word.strip())
    return next(filter(None, map(_PRIORITY_OF.get, [whole, *map(letters, parts[:1])])), None)


def note(what: str, names: Iterable[str]) -> tuple[str, ...]:
    """One that lists the names, if there are any."""
    listed = some(names)
    return (f"{what}: {listed}.",) if listed else ()


def unknown_words(items: list[Item]) -> list[str]:
    """Notes on the statuses and priorities that had to be taken for the default."""
    statuses = {one_line(i.status): None for i in items if i.status and not state_of(i.status)}
    levels = {i.priority: None for i in items if i.priority and not priority_of(i.priority)}
    found = {"statuses count as open": statuses, "priorities count as 3": levels}
    return [f"These {rule}: {some(map(show, words))}." for rule, words in found.items() if words]


def sections(opening: str, **named: str) -> str:
    """A description, with each further text that is not empty under its heading."""
    headed = (
        f"## {name.replace('_', ' ').capitalize()}\n\n{text.strip()}"
        for name, text in named.items()
        if text.strip()
    )
    return "\n\n".join(filter(None, (opening.strip(), *headed))).replace("\r\n", "\n")
