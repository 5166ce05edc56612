import difflib
import random

import pytest

from timon_core import InvalidInput
from timon_core.rules.board.attempts import runners
from timon_core.rules.delivery.comments import excerpt, moved


def test_line_is_followed_through_any_edit_that_leaves_it():
    dice = random.Random(1)
    for _ in range(200):
        old = [f"{number}\n" for number in range(1, 13)]
        new = [line for line in old if dice.random() < 0.7]
        for number in range(dice.randrange(4)):
            new.insert(dice.randint(0, len(new)), f"new {number}\n")
        patch = "".join(difflib.unified_diff(old, new, n=0))

        wanted = [new.index(line) + 1 if line in new else None for line in old]
        assert [moved(number, patch) for number in range(1, 13)] == wanted


def test_excerpt_counts_lines_as_git_does():
    assert excerpt("a", "one\x0cstill one\r\ntwo", 2) == "  1  one\x0cstill one\n> 2  two"
    with pytest.raises(InvalidInput, match="a has 0 lines"):
        excerpt("a", "", 1)


@pytest.mark.parametrize(
    ("count", "given", "wanted"),
    [
        (None, [], []),
        (1, [], []),
        (2, ["codex"], [("codex", None), (None, None)]),
        (None, ["a:b:c", "d"], [("a", "b:c"), ("d", None)]),
    ],
)
def test_each_attempt_gets_its_runner(count, given, wanted):
    assert runners(count, given) == wanted
