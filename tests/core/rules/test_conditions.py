import json

import pytest

from timon_core import InvalidInput
from timon_core.rules.automation.conditions import check, first_unmet, paths_in, with_paths


def test_filters():
    payload = json.loads('{"n": 7, "draft": false, "labels": [{"name": "a"}, {"name": "Big bug"}]}')
    hold = ["n=7", "n == 7", "n!=8", "draft=false", "draft", "gone!=x", "labels.*.name='Big bug'"]
    hold += ["labels.*.name~BUG", "labels.0.name!~bug"]
    fail = ["n=70", "gone", "gone=", "labels.*.name!=a", "labels.*.name=big bug", "n.*=7"]

    unmet = [each for each in hold + fail if first_unmet([f"payload.{each}"], {"payload": payload})]

    assert unmet == fail


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("input.env=prod", True),
        ("input.env=test or input.env=prod", True),
        ("input.env=prod OR input.env=test", True),
        ("input.env=test or input.env=staging", False),
        ("input.env=prod and input.n>9", True),
        ("input.env=prod and input.n>10", False),
        ("input.env=prod or input.n=1 and input.n=2", True),
        ("input.n=1 and input.env=prod or input.n=2", False),
        ("input.n=1 and input.n=2 or input.n >= 10", True),
        ("input.gone or input.env", True),
        ("input.gone= or input.n<10.5", True),
        ("input.gone>1", False),
        ("input.dish = 'salt or input.pepper' and input.n<=1e1", True),
        ('input.dish~"salt or"', True),
    ],
)
def test_tests_are_joined_and_numbers_compared(condition, holds):
    values = {"input": {"env": "prod ", "n": "10", "dish": "salt or input.pepper"}}

    check(condition)

    assert (first_unmet([condition], values) is None) == holds


@pytest.mark.parametrize(
    "condition",
    [
        "input.env=prod or staging",
        "input.env=prod or env=staging",
        "input.env=prod or",
        "input.env=prod || input.env=staging",
        "(input.env=prod or input.env=staging)",
        "input.env=prod, input.env=staging",
        "input.n=>5",
        "input.n>five",
        "input.n>",
    ],
)
def test_what_would_silently_never_hold_is_refused(condition):
    with pytest.raises(InvalidInput):
        check(condition)


def test_stored_text_with_a_joining_word_still_reads_as_text():
    assert first_unmet(["input.a=salt and pepper"], {"input": {"a": "salt and pepper"}}) is None


def test_text_is_neither_above_a_number_nor_below():
    with pytest.raises(InvalidInput, match="sum is '1,500'"):
        first_unmet(["input.sum>1000"], {"input": {"sum": "1,500"}})


def test_every_path_is_found_and_can_be_changed():
    condition = "nodes.a.output=nodes.a or nodes.a.route"

    assert paths_in([condition]) == ["nodes.a.output", "nodes.a.route"]
    assert with_paths(condition, str.upper) == "NODES.A.OUTPUT=nodes.a or NODES.A.ROUTE"
