import pytest

from timon_core.rules.delivery.rescue import Move, left_behind, made_in, tips_of

# "base" is saved, so it is not listed.
UNSAVED = {"a": ["base"], "b": ["a"], "a2": ["base"]}


def moves(*entries):
    return [Move(*entry.split(" ", 1)) for entry in ("base ", "a commit: A", *entries)]


@pytest.mark.parametrize(
    ("then", "left"),
    [
        (["b commit: B"], set()),
        (["base reset: moving to HEAD~"], {"a"}),
        (["base checkout: moving from side to work"], {"a"}),
        (["a2 commit (amend): A"], set()),
        (["a2 commit (amend): A", "base reset: moving to HEAD~"], {"a2"}),
        (["base checkout: moving", "a checkout: moving", "a2 commit (amend): A"], set()),
        (["base rebase (start): checkout main", "a2 rebase (pick): A"], set()),
        (["base pull --rebase (start): checkout x", "a2 pull --rebase (pick): A"], set()),
        (["base rebase (start): x", "a rebase (abort): x", "base reset: moving"], {"a"}),
        (["base timon"], set()),
    ],
)
def test_commit_is_left_behind_unless_it_was_rewritten(then, left):
    assert left_behind(moves(*then), UNSAVED) == left


def test_commits_that_were_only_visited_were_not_made_here():
    visits = ["x checkout: moving", "x merge main: Fast-forward", "x rebase (start): checkout main"]
    made = ["b merge main: Merge made by the 'ort' strategy.", "a2 commit: Fix: Fast-forward"]

    assert made_in(moves(*visits, *made)) == {"a", "b", "a2"}


def test_tips_cover_the_rest():
    assert tips_of(UNSAVED, ["base", "a", "b", "a2", "b"]) == ["b", "a2"]
