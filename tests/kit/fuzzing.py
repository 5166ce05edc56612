"""What the fuzz tests share. TESTS_FUZZ=N makes them N times as deep, from a new seed."""

import copy
import json
import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

DEPTH = int(os.environ.get("TESTS_FUZZ", 0))


def examples(count):
    return settings(
        max_examples=count * (DEPTH or 1),
        derandomize=not DEPTH,
        suppress_health_check=list(HealthCheck),
    )


def nested(levels):
    return json.loads('{"a":' * levels + "1" + "}" * levels)


AWKWARD = st.sampled_from(
    [
        *(None, True, 0, -1, 0.5, 2**63, 10**30, 10**400, 1e308, float("inf"), float("nan")),
        *("", " ", "x", "0", "٣", "²", "\0", "\ud800", "a\nb", "{{", "9" * 5000, "0000-00-00"),
        *([], [None], [{}], [[]], ["x"], {}, {"x": []}, {"\ud800": "\ud800"}, nested(40)),
    ]
).map(copy.deepcopy)


def places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


@st.composite
def damaged(draw, document):
    """A JSON document with a few of its values replaced, or left out."""
    found = list(places(document := copy.deepcopy(document)))
    chosen = st.lists(st.integers(0, len(found) - 1), min_size=1, max_size=1 + len(found) // 8)
    for holder, key in map(found.__getitem__, draw(chosen) if found else ()):
        holder[key] = draw(AWKWARD)
        if isinstance(holder, dict) and draw(st.integers(0, 5)) == 5:
            del holder[key]
    return document


@st.composite
def spliced(draw, content, pieces):
    """Text or bytes with a few stretches replaced."""
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 0, 1, 5, 50]))
        content = content[:start] + draw(pieces) + content[end:]
    return content
