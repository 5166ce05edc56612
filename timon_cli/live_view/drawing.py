"""From a glance at the board to lines that fit a terminal."""

import io
from datetime import datetime, timedelta

from rich.console import Console
from rich.table import Table
from rich.text import Text

from timon_cli.live_view.rows import Glance, Row
from timon_cli.terminal import Styled, harmless

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_LONGEST = 200  # Characters of a text that are worth measuring.
_GAP = 2
_LEAST_TITLE, _LEAST_DOING, _USUAL_TITLE = 12, 20, 40


def room_for_rows(height: int) -> int:
    """Half of the screen is left to the events. The heads and the totals take four lines."""
    return max(height // 2 - 4, 1 if height > 5 else 0)


def lines(
    glance: Glance,
    *,
    now: datetime,
    notes: list[Styled],
    width: int,
    height: int,
    colour: bool,
    unicode: bool = True,
) -> list[str]:
    console = Console(
        file=(drawn := io.StringIO()),
        width=width,
        height=height,
        force_terminal=True,
        color_system="standard" if colour else None,
    )
    rows = glance.rows[: room_for_rows(height)]
    if rows:
        mark = _SPINNER[int(now.timestamp() * 4) % len(_SPINNER)] if unicode else "*"
        console.print(_table([_cells(row, now, mark) for row in rows], width))
        if more := glance.open - len(rows):
            console.print(Text(f"  and {more} more", "dim"), no_wrap=True)
    totals = Text(", ").join(_text(*each) for each in [*glance.totals, *notes])
    console.print(totals, no_wrap=True, overflow="ellipsis")
    text = drawn.getvalue()
    return (text if unicode else text.replace("…", "~")).splitlines()


def clock(span: timedelta) -> str:
    minutes, seconds = divmod(max(int(span.total_seconds()), 0), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24} days"
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def _cells(row: Row, now: datetime, mark: str) -> dict[str, Text]:
    time = clock(now - row.since) if row.since else ""
    return {
        "": Text.assemble((mark if row.working else " ", "cyan"), (f" #{row.id}", "bold")),
        "TASK": _text(row.title),
        "STAGE": _text(*row.stage),
        "TIME": _text(f"in {clock(row.until - now)}" if row.until else time),
        "COST": _text(row.cost),
        "NOW": _text(row.doing, "dim"),
    }


def _table(rows: list[dict[str, Text]], width: int) -> Table:
    widths = _fitted(
        {name: max(len(name), *(row[name].cell_len for row in rows)) for name in rows[0]}, width
    )
    table = Table(box=None, pad_edge=False, header_style="dim")
    for name, each in widths.items():
        is_figure = name in ("TIME", "COST")
        table.add_column(name, width=each, no_wrap=True, justify="right" if is_figure else "left")
    for row in rows:
        table.add_row(*(row[name] for name in widths))
    return table


def _fitted(wanted: dict[str, int], width: int) -> dict[str, int]:
    """The two texts share what the other columns leave. Those give way before the title does."""
    widths = wanted | {"TASK": min(wanted["TASK"], _LEAST_TITLE), "NOW": 0}

    def spare() -> int:
        return width - sum(each + _GAP for each in widths.values() if each) + _GAP

    for name in ("COST", "TIME", "STAGE"):
        if spare() < 0:
            widths[name] = 0
    widths["TASK"] = max(min(wanted["TASK"], _USUAL_TITLE, widths["TASK"] + spare()), 1)
    if spare() - _GAP >= _LEAST_DOING:
        widths["NOW"] = min(wanted["NOW"], spare() - _GAP)
    widths["TASK"] = max(min(wanted["TASK"], widths["TASK"] + spare()), 1)
    return {name: each for name, each in widths.items() if each}


def _text(text: str, style: str = "plain") -> Text:
    """rich reads no markup in a `Text`, but would pass an escape sequence on."""
    return Text(" ".join(harmless(text[:_LONGEST]).split()), "" if style == "plain" else style)
