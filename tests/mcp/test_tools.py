import json

import jsonschema
import pytest

from timon_core import Timon
from timon_mcp.tool_list import ASK_TOOLS, INDEX_TOOLS, NO_TOOL, TOOLS
from timon_mcp.tool_search import FINDERS
from timon_mcp.tools import call_tool, describe, list_tools


def schemas_in(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    for each in [*inner, *([schema["items"]] if "items" in schema else [])]:
        yield from schemas_in(each)


def assert_plain(root):
    jsonschema.Draft202012Validator.check_schema(root)
    assert root["type"] == "object"
    assert "anyOf" not in root
    for schema in schemas_in(root):
        assert not [key for key in schema if key.startswith("$")]
        assert schema.get("type") != "array" or "items" in schema


def hints(name):
    return next(tool["annotations"] for tool in list_tools() if tool["name"] == name)


def test_every_operation_has_one_tool_unless_it_is_for_people():
    offered = [operation.name for operation in Timon.catalog() if not operation.people_only]

    assert sorted(
        [*TOOLS.values(), *ASK_TOOLS.values(), *INDEX_TOOLS.values(), *NO_TOOL]
    ) == sorted(offered)


@pytest.mark.parametrize("tool", list_tools(), ids=lambda tool: tool["name"])
def test_schema_is_plain_and_inline(tool):
    root = tool["inputSchema"]

    assert_plain(root)
    assert root["properties"].keys() == Timon.operation(TOOLS[tool["name"]]).parameters.keys()
    assert all(each["description"] for each in root["properties"].values())


def test_schemas_of_the_other_servers_and_of_the_finders_are_plain_too():
    others = (ASK_TOOLS | INDEX_TOOLS).items()

    for tool in [*FINDERS, *(describe(name, Timon.operation(target)) for name, target in others)]:
        assert_plain(tool["inputSchema"])


def test_list_costs_a_few_hundred_tokens_a_tool():
    assert len(json.dumps(list_tools(), separators=(",", ":"))) < 900 * len(TOOLS)


def test_hints_tell_reading_from_adding_from_destroying():
    assert hints("kanban_get") == hints("kanban_log") == {"readOnlyHint": True}
    assert hints("kanban_add") == {"readOnlyHint": False, "destructiveHint": False}
    for name in ("kanban_delete", "kanban_update", "worktree_dispose"):
        assert hints(name) == {"readOnlyHint": False, "destructiveHint": True}


def test_a_bug_is_logged_and_reaches_the_model_without_its_details(caplog):
    result = call_tool(lambda name, arguments: {}["inner detail"], "kanban_list", {})

    assert result["isError"]
    assert result["structuredContent"]["code"] == "error"
    assert "inner detail" not in json.dumps(result)
    assert "inner detail" in caplog.text
