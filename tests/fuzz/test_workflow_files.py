"""Damaged files of workflows, as far as the database. Each becomes a draft or is refused."""

import contextlib
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.fuzzing import damaged, examples, spliced
from tests.kit.workflows import graph, node, say
from timon_core import InvalidInput, NotFound
from timon_core.foundation.json_values import to_json
from timon_core.rules.automation.workflows.files import read_file

FLOW = {"slug": "flow", "description": "Ship it"} | graph(
    "start > ask, ask.approved > nap, nap > test, test.then > tell",
    ask=node("approval", question="Ship {{input.tag}}?"),
    nap=node("wait", seconds=1),
    test=node("condition", when=["input.tag"]),
    tell=say("{{input.tag}}"),
)
TEXT = yaml.safe_dump(FLOW)
TAGS = "binary bool float int merge null omap pairs seq set str timestamp value map python/name"
# What YAML reads as something that JSON does not have, or fails to read.
VALUES = [
    *(f"!!{tag} {text}" for tag in TAGS.split() for text in ("x", '""', "{a}", "[{a: b}]")),
    *("2030-01-31", "2030-13-45", "0x_", "1:30", ".nan", "=", "{1: 2}", "{[a]: b}", "{~: a}"),
    *("&a [*a]", "&a {b: *a}", "*a", "{<<: 1}", '"\\ud800"', '"\\UFFFFFFFF"', "9" * 5000),
]
PIECES = st.sampled_from([*VALUES, *" \t\n\r\0\ufeff\u2028,:-?#&*\"'{}[]|>%", "---", "[" * 990])


@pytest.fixture
def load(timon):
    def attempt(text):
        with contextlib.suppress(InvalidInput, NotFound):
            arguments = {"slug": "flow", **read_file("flow", text.encode()), "replace": True}
            # A handle on a server sends them as JSON.
            sent = json.loads(json.dumps(to_json(arguments)))
            made = timon.call("workflows.create", arguments)
            assert timon.call("workflows.create", sent).draft == made.draft
            return json.dumps(to_json(made), allow_nan=False, ensure_ascii=False).encode()

    assert attempt(TEXT)
    return attempt


@pytest.mark.parametrize("old", ["Ship it", "'{{input.tag}}'"])
def test_yaml_with_a_value_of_any_type(load, old):
    assert old in TEXT
    for value in VALUES:
        load(TEXT.replace(old, value))


def test_yaml_with_other_text(load):
    @examples(40)
    @given(spliced(TEXT, PIECES))
    def check(text):
        load(text)

    check()


def test_json_with_other_values(load):
    @examples(40)
    @given(st.sampled_from([FLOW, {"draft": FLOW}, {"definition": FLOW}]).flatmap(damaged))
    def check(document):
        load(json.dumps(document))

    check()
