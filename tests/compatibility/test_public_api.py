"""The public API against its snapshot, and that comparison against changes of each kind."""

from typing import Annotated, Literal
from unittest.mock import patch

import attrs
import pytest

import timon_core
from scripts import public_api
from scripts.breaks import breaks
from timon_cli import commands
from timon_cli.parser import Parser
from timon_core.foundation.operation import read
from timon_core.rules.values import Between
from timon_http.routes import ROUTES
from timon_mcp.tool_list import SERVER_TOOLS


def test_nothing_public_is_removed_or_changed():
    assert breaks(public_api.stored(), public_api.current()) == [], (
        "See docs/design/compatibility.md."
    )


def test_name_that_is_removed_is_caught_on_each_surface(monkeypatch):
    before = public_api.current()
    tool = next(name for name, op in SERVER_TOOLS["timon"].items() if op == "tasks.why")
    monkeypatch.setattr(timon_core, "__all__", set(timon_core.__all__) - {"NotMerged"})
    monkeypatch.delattr(timon_core.Timon, "restore")
    tools = SERVER_TOOLS["timon"]
    # Unlike monkeypatch, this restores each table's order.
    with patch.dict(commands.COMMANDS), patch.dict(ROUTES), patch.dict(tools):
        del commands.COMMANDS["task why"], ROUTES["GET /api/tasks/{id}/why"], tools[tool]
        after = public_api.current()

    assert [each for each in breaks(before, after) if " > " not in each] == [
        "class NotMerged is gone.",
        "class Timon.restore is gone.",
        "command timon task why is gone.",
        "name timon_core.NotMerged is gone.",
        "route GET /api/tasks/{id}/why is gone.",
        f"tool timon {tool} is gone.",
    ]


ARGUMENTS = "id: int, *, size: Size = 5, ink: Literal['red', 'blue'] = 'red', tag: Tag"
FIELDS = {"id": int, "text": str | None}


def api_of(arguments=ARGUMENTS, fields=FIELDS, tag=(("name", str),), largest=10, needs="read"):
    """The entries for a real operation, `notes.get`."""

    def record(name, hints):
        return attrs.frozen(type(name, (), {"__annotations__": dict(hints)}))

    names = {"Literal": Literal, "read": read, "Size": Annotated[int, Between(1, largest)]}
    names |= {"Note": record("Note", fields), "Tag": record("Tag", tag)}
    method = f"@read('kanban:{needs}')\n def get(self, {arguments}) -> Note: ..."
    exec(f"class Notes:\n {method}", names)
    return dict(public_api.operation(names["Notes"].get.operation))


def edited(old, new):
    assert old in ARGUMENTS
    return {"arguments": ARGUMENTS.replace(old, new)}


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (edited("size: Size = 5, ", ""), "notes.get > size is gone"),
        (edited("*,", "*, pen: str,"), "notes.get > pen is new and required"),
        (edited("Size = 5", "Size"), "size: `required` was False and is True"),
        (edited("id: int", "id: str"), "id: `takes` was ['int'] and is ['str']"),
        (edited("= 5", "= 6"), "size: `default` was 5 and is 6"),
        (edited("id: int, *,", "*, id: int,"), "id: `position` was 0 and is None"),
        (edited(", 'blue'", ""), "ink: `words` was ['red', 'blue'] and is ['red']"),
        (edited("id: int", "id: Size"), "id: `maximum` was None and is 10"),
        ({"largest": 9}, "size: `maximum` was 10 and is 9"),
        ({"needs": "change"}, "`needs` was 'kanban:read' and is 'kanban:change'"),
        ({"tag": {"name": str, "hue": str}}, "argument Tag > hue is new and required"),
        ({"fields": {"id": int}}, "record Note.text is gone"),
        ({"fields": FIELDS | {"id": str}}, "Note.id: `gives` was ['int'] and is ['str']"),
        ({"fields": FIELDS | {"id": int | None}}, "Note.id: `gives` was ['int'] and is ['None', "),
    ],
)
def test_incompatible_change_is_caught(change, told):
    assert told in "\n".join(breaks(api_of(), api_of(**change)))


@pytest.mark.parametrize(
    "change",
    [
        edited("*,", "*, pen: str | None = None,"),
        edited("id: int", "id: int | str"),
        edited("'blue'", "'blue', 'green'"),
        edited("Literal['red', 'blue']", "str"),
        {"largest": 11},
        {"fields": FIELDS | {"author": str}},
        {"fields": FIELDS | {"text": str}},
    ],
)
def test_addition_is_allowed(change):
    assert api_of(**change) != api_of()
    assert breaks(api_of(), api_of(**change)) == []


def test_new_operation_may_require_arguments():
    assert breaks({}, api_of()) == []


def test_flag_that_becomes_required_or_loses_its_value_is_caught():
    def command(**options):
        parser = Parser("note", "")
        parser.add_argument("--ink", **options)
        return dict(public_api.flags("note", parser))

    assert breaks(command(), command(required=True, action="store_true")) == [
        "note > --ink: `required` was False and is True.",
        "note > --ink: `takes` was ['one'] and is ['nothing'].",
    ]
