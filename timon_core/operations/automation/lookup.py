"""Records that are asked for by their id or their name."""

from typing import Any, TypeVar

from timon_core.foundation.json_values import read_argument
from timon_core.foundation.rows import Row
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation.ownership import IdOrName
from timon_core.rules.errors import NotFound, show
from timon_core.rules.values import Label, searched_id

R = TypeVar("R", bound=Row)

_LISTS = {
    "pipeline": action("pipelines.list"),
    "routine": action("routines.list"),
    "trigger": action("triggers.list"),
}


def found(table: type[R], noun: str, id: IdOrName, *visible: Any) -> R:
    text, columns = read_argument("id", str(id), Label), table._meta.fields
    if row := table.first((table.id == searched_id(text)) | (columns["name"] == text), *visible):
        return row
    raise NotFound(f"There is no {noun} {show(text)}.", Hint("See {}.", _LISTS[noun]))
