"""The dialogues on recorded output that has been damaged. What they give must be fit to store."""

import json

import pytest
from attrs import astuple
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.dialogues import RECORDED, recording, replay
from tests.kit.fuzzing import damaged, examples, places, spliced
from timon_core.foundation.json_values import to_json
from timon_core.rules.team.agents import BUILT_IN_BACKENDS
from timon_core.rules.team.closed_backends import CLOSURES, reopens_in

PIECES = st.sampled_from(
    [
        *'{}[]",:\\',
        "\\ud800",
        "\\u0000",
        "1e999",
        "9" * 400,
        "[" * 990,
        "again at Jan 1st, 0001 1:00 AM",
    ]
)


def read(cli, lines):
    desk = replay(f"{cli}/any", lines)
    ending, entries = desk.ending(), desk.log()

    json.dumps(desk.sent)
    "".join([*desk.spool, *desk.shown]).encode()
    assert all(isinstance(entry.text, str) for entry in entries)
    json.dumps(to_json([ending, *entries]), allow_nan=False, ensure_ascii=False).encode()
    assert all(0 <= figure < 2**63 for figure in astuple(ending.spend)[:3] if figure)
    assert "\0" not in (ending.session_id or "")  # It may go on the next command line.
    if ending.kind in CLOSURES:
        assert reopens_in(ending).total_seconds() > 0


def recordings(cli):
    return [path.read_text() for path in sorted(RECORDED.glob(f"{cli}/*.jsonl"))]


@pytest.mark.parametrize("cli", BUILT_IN_BACKENDS)
@examples(60)
@given(data=st.data())
def test_events_with_other_values(cli, data):
    text = data.draw(st.sampled_from(recordings(cli)))
    events = data.draw(damaged([json.loads(line) for line in text.splitlines()]))

    read(cli, list(map(json.dumps, events)))


@pytest.mark.parametrize("cli", BUILT_IN_BACKENDS)
@examples(60)
@given(data=st.data())
def test_torn_lines(cli, data):
    text = data.draw(st.sampled_from(recordings(cli)))

    read(cli, data.draw(spliced(text, PIECES)).split("\n"))


@pytest.mark.parametrize("cli", BUILT_IN_BACKENDS)
@pytest.mark.parametrize(
    "value", [float("nan"), 1e308, -0.5, 10**400, -(10**30), "a\ud800\0"], ids=range(6)
)
def test_each_figure_and_text_in_turn(cli, value):
    lines = recording(f"{cli}/helper")
    for number, line in enumerate(lines):
        for holder, key in places(event := json.loads(line)):
            old = holder[key]
            is_alike = isinstance(old, str) == isinstance(value, str)
            if is_alike and not isinstance(old, dict | list):
                holder[key] = value
                read(cli, [*lines[: min(number, 6)], json.dumps(event)])
                holder[key] = old
