"""The drivers on recorded output that has been damaged. What they give must be fit to store."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.fuzzing import damaged, examples, places, spliced
from timon_core.backends import driver_for
from timon_core.backends.driver import Output
from timon_core.foundation.json_values import to_json
from timon_core.rules.team.agents import BUILT_IN_BACKENDS, Backend
from timon_core.rules.team.closed_backends import CLOSURES, reopens_in

RECORDED = Path(__file__).parent.parent / "core/backends/recorded"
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
    driver = driver_for(Backend(name=cli))
    output = Output(
        exit_code=1, lines=lines, stderr_tail="", folder=RECORDED, now=datetime.now(UTC)
    )
    ending = driver.ending(output)
    entries = [entry for line in lines for entry in driver.entries(line)]

    assert ending.kind != "finished"
    assert all(isinstance(entry.text, str) for entry in entries)
    json.dumps(to_json([ending, *entries]), allow_nan=False, ensure_ascii=False).encode()
    assert all(0 <= figure < 2**63 for figure in to_json(ending.spend).values() if figure)
    assert "\0" not in (ending.session_id or "")  # It goes on the next command line.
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
    for line in "\n".join(recordings(cli)).split("\n"):
        for holder, key in places(event := json.loads(line or "{}")):
            old = holder[key]
            if isinstance(old, str) == isinstance(value, str) and not isinstance(old, dict | list):
                holder[key] = value
                read(cli, [json.dumps(event)])
                holder[key] = old
