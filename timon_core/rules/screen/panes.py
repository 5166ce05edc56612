"""What islands show of the machine: a terminal's screen, and a file."""

from typing import Annotated

from timon_core.rules.board.attachments import MB
from timon_core.rules.lazy import frozen
from timon_core.rules.values import Between, Text

MAX_FILE = 1 * MB

Cells = Annotated[int, Between(2, 500)]
Window = Annotated[int, Between(0, 10_000)]
Typed = Annotated[str, Text(100_000)]
# Only these, since tmux types any other word as it is, and takes a `;` for a command's end.
_KEYS = (
    r"Enter|Tab|BSpace|Escape|Space|Up|Down|Left|Right|Home|End|PPage|NPage|IC|DC|F[1-9]|F1[0-2]"
)
Key = Annotated[
    str, Text(20, rf"([CMS]-)*({_KEYS}|[a-z0-9\[\]\\_.])", "a key such as Enter, Up or C-c")
]


@frozen(kw_only=True)
class TerminalScreen:
    """A terminal's last lines, with their ANSI colours. The cursor counts from 0 in those.

    They are those of one `window`. A command that is pasted into an open terminal gets its own.
    """

    open: bool
    lines: tuple[str, ...] = ()
    cursor_line: int | None = None
    cursor_column: int | None = None
    window: int | None = None
    windows: tuple[int, ...] = ()
