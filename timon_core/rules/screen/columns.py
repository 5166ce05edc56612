"""The two columns beside a chat. Each of their tabs is a zone."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import attrs
from attrs import evolve

from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.screen.catalog import ZoneName, zone_title
from timon_core.rules.values import AtMost, Between, Text

ColumnName = Literal["missions", "aside"]
Width = Annotated[int, Between(200, 800)]  # Pixels.
TabName = Annotated[str, Text(40, r"\s*\S[^\r\n]*", "a tab's name on one line")]


@frozen(kw_only=True)
class ColumnTab:
    """A tab of a chat's column. Without a `name`, it is called after its zone."""

    zone: ZoneName
    name: TabName | None = None

    @property
    def title(self) -> str:
        return self.name or zone_title(self.zone)


@frozen(kw_only=True)
class ChatColumn:
    """A column beside a chat. With `second`, the zone NAME-second stands next to it."""

    name: ColumnName
    collapsed: bool = False
    width: int
    tabs: tuple[ColumnTab, ...]
    shown: str
    second: bool = False
    second_width: int = 300

    @property
    def zones(self) -> list[str]:
        return [tab.zone for tab in self.tabs] + [f"{self.name}-second"] * self.second


@frozen(kw_only=True)
class ColumnChange:
    """What is left out stays as it is. `tabs` are all that the column will have."""

    name: ColumnName
    side: Literal["left", "right"] | None = None
    collapsed: bool | None = None
    width: Width | None = None
    tabs: Annotated[Sequence[ColumnTab], AtMost(8)] | None = None
    shown: ZoneName | None = None
    second: bool | None = None
    second_width: Width | None = None


ColumnChanges = Annotated[Sequence[ColumnChange], AtMost(2)]
Columns = tuple[ChatColumn, ...]  # The left one first.

FIRST_COLUMNS = (
    ChatColumn(name="missions", width=280, tabs=(ColumnTab(zone="missions"),), shown="missions"),
    ChatColumn(name="aside", width=370, tabs=(ColumnTab(zone="work"),), shown="work"),
)


def changed(columns: Columns, changes: Sequence[ColumnChange]) -> Columns:
    if changes and not columns:
        raise InvalidInput("Only a chat has columns.", "Give the view chat, or leave columns out.")
    sides = [change.side for change in changes if change.side]
    if len(set(sides)) < len(sides):
        raise InvalidInput(f"Both columns are put on the {sides[0]}.", "Give the side of one.")
    for change in changes:
        columns = tuple(_edited(c, change) if c.name == change.name else c for c in columns)
        if change.side and (columns[0].name == change.name) != (change.side == "left"):
            columns = columns[::-1]
    return columns


def _edited(column: ChatColumn, change: ColumnChange) -> ChatColumn:
    fields = attrs.asdict(change, recurse=False, filter=lambda _, value: value is not None)
    fields.pop("side", None)
    column = evolve(column, **fields)
    if not (zones := [tab.zone for tab in column.tabs]):
        raise InvalidInput(f"The column {column.name} is left with no tab.", "Collapse it instead.")
    if column.shown in zones:
        return column
    if change.shown:
        raise InvalidInput(
            f"The column {column.name} has no tab {show(change.shown)}.",
            f"Show one of {some(zones)}.",
        )
    return evolve(column, shown=zones[0])


def in_words(before: Columns, after: Columns) -> Iterator[str]:
    if before and before[0].name != after[0].name:
        yield "Swap the two columns"
    earlier = {column.name: column for column in before}
    for side, new in zip(("left", "right"), after, strict=False):
        yield from _differences(earlier[new.name], new, f"the {side} column")


def _differences(old: ChatColumn, new: ChatColumn, column: str) -> Iterator[str]:
    was, now = ({tab.zone: tab.title for tab in each.tabs} for each in (old, new))
    if old.collapsed != new.collapsed:
        yield f"{'Collapse' if new.collapsed else 'Expand'} {column}"
    if old.width != new.width:
        yield f"Make {column} {new.width} pixels wide"
    for zone, title in (was | now).items():
        if zone not in was:
            yield f"Open the tab “{title}” in {column}"
        elif zone not in now:
            yield f"Close the tab “{title}” in {column}"
        elif was[zone] != title:
            yield f"Rename the tab “{was[zone]}” to “{title}”"
    if [zone for zone in was if zone in now] != [zone for zone in now if zone in was]:
        yield f"Reorder the tabs of {column}"
    if old.shown != new.shown:
        yield f"Show the tab “{now[new.shown]}”"
    if old.second != new.second:
        yield f"{'Open a' if new.second else 'Close the'} second column beside {column}"
    if new.second and old.second_width != new.second_width:
        yield f"Make the second column beside {column} {new.second_width} pixels wide"
