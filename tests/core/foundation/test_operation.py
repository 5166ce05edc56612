import json

import pytest

from timon_core import Conflict, InvalidInput, Timon, records
from timon_core.foundation.json_values import read_result, to_json
from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.schema import arguments_schema, schema_of
from timon_core.foundation.session import Area, Session

every_operation = pytest.mark.parametrize("operation", Timon.catalog(), ids=lambda each: each.name)


@every_operation
def test_operation_is_documented_and_has_a_schema(operation):
    assert operation.summary.endswith(".")
    assert all(parameter.doc.endswith(".") for parameter in operation.parameters.values())
    assert '"$' not in json.dumps([arguments_schema(operation), schema_of(operation.result)])
    assert getattr(records, operation.result.__name__)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"title": ""}, "'' is not a valid title"),
        ({"title": " \t"}, "not empty"),
        ({"title": "two\nlines"}, "one line"),
        ({"title": "x" * 501}, "at most 500"),
        ({"title": None}, "None is not a valid title"),
        ({"title": 7}, "7 is not a valid title"),
        ({"title": "\ud800"}, "UTF-8"),
        ({"title": "a\0b"}, "NUL"),
        ({"priority": 9}, "9 is not a valid priority. Give a whole number from 1 to 5"),
        ({"priority": "3"}, "'3' is not a valid priority"),
        ({"priority": True}, "True is not a valid priority"),
        ({"priority": 10**5000}, "a huge number"),
        ({"depends_on": "12"}, "Give a list"),
        ({"depends_on": [2**70]}, "not a valid depends_on"),
        ({"depends_on": [1] * 501}, "at most 500"),
        ({"description": "x" * 1_000_001}, "1,000,000"),
        ({"type": "bug"}, "'bug' is not a valid type. Give one of code, review"),
        ({"start_at": "tomorrow"}, "ISO 8601"),
        ({"model": "--yolo"}, "not a valid model"),
        ({"titel": "x"}, "no argument 'titel'"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_argument_is_named_with_its_cure_and_changes_nothing(stage, arguments, named):
    before = stage.events()

    with pytest.raises(InvalidInput, match=named) as refusal:
        stage.add(**arguments)

    assert len(str(refusal.value)) < 400
    assert stage.events() == before


def test_idempotency_key_makes_one_task_and_refuses_another_request(stage):
    first = stage.add("Once", idempotency_key="k")

    assert stage.add("Once", idempotency_key="k") == first
    with pytest.raises(Conflict, match="different request"):
        stage.add("Twice", idempotency_key="k")
    assert len(stage.timon.tasks.list().items) == 1


def test_result_from_a_later_release_is_still_read(stage):
    sent = to_json(stage.task(stage.add())) | {"new_field": 1, "type": "new_type"}

    assert read_result(sent, records.Task).type == "new_type"


class Nested(Area):
    @write("kanban:change")
    def record(self) -> None:
        self._tx.record("test", "Written")

    @staged("kanban:read")
    def slow(self) -> None:
        pass

    @read("kanban:read")
    def write_in_read(self) -> None:
        self.record()

    @write("kanban:change")
    def staged_in_write(self) -> None:
        self.record()
        self.slow()


@pytest.mark.parametrize("name", ["write_in_read", "staged_in_write"])
def test_wrong_nesting_raises_and_commits_nothing(timon, home, name):
    with pytest.raises(RuntimeError):
        getattr(Nested(Session.open(home, None)), name)()

    assert timon.events.list().items == ()
