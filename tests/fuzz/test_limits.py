"""Every argument of every operation, one step past its limit."""

import pytest

from tests.kit.fuzzing import nested
from tests.kit.server import gunicorn
from timon_core import InvalidInput, Timon
from timon_core.foundation.json_values import read_argument
from timon_core.foundation.schema import schema_of
from timon_core.rules.json_objects import DEEPEST

HINTS = {p.hint: p.name for each in Timon.catalog() for p in each.parameters.values()}
OBJECTS = [
    p
    for each in Timon.catalog()
    for p in each.parameters.values()
    if {"type": "object"} in schema_of(p.hint).get("anyOf", [schema_of(p.hint)])
]


def test_every_list_has_a_limit_and_no_long_list_or_text_is_taken():
    for hint, name in HINTS.items():
        match schema_of(hint, given=True):
            case {"type": "array"} as schema:
                value, limit = [None] * (schema["maxItems"] + 1), schema["maxItems"]
            case {"maxLength": limit}:
                value = "1" * (limit + 1)
            case _:
                continue
        with pytest.raises(InvalidInput, match=f"at most {limit:,} ") as refusal:
            read_argument(name, value, hint)
        assert len(str(refusal.value)) < 500


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (nested(DEEPEST + 1), "nested more than 50 deep"),
        ({"a": [float("inf")]}, "holds inf"),
        ({"a": {"\ud83d": 1}}, "ud83d"),
    ],
    ids=["deep", "infinite", "half an emoji"],
)
def test_object_that_could_not_be_written_again_is_refused(value, cause):
    assert len(OBJECTS) > 10
    for parameter in OBJECTS:
        assert read_argument(parameter.name, nested(DEEPEST), parameter.hint) == nested(DEEPEST)
        with pytest.raises(InvalidInput, match=cause):
            read_argument(parameter.name, value, parameter.hint)


def test_object_that_holds_itself_is_refused(timon):
    value = {}
    value |= dict.fromkeys("abcdefgh", value)

    with pytest.raises(InvalidInput, match="nested more than"):
        timon.workflows.run("any", input=value)


def test_nesting_near_pythons_own_limit_is_refused_over_rest_and_mcp(home):
    """Just under it, the body can be read, and then breaks whatever walks it from further down."""
    with gunicorn(home) as server:
        for levels in range(900, 1000, 7):
            deep = '{"a":' * levels + "1" + "}" * levels
            arguments = f'{{"view": "chat", "arrangement": {deep}}}'
            call = f'{{"name": "tool_call", "arguments": {arguments}}}'
            message = f'{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {call}}}'

            assert (
                server.request("POST", "/api/operations/islands.arrange", arguments).status == 400
            )
            assert server.request("POST", "/mcp/timon", message).status < 500
        assert "Traceback" not in server.output()
