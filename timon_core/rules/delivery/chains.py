"""The steps of a chain: which comes first, and how many rounds its coder gets."""

from typing import Literal

CODE_ROUNDS = 3

MergeStyle = Literal["merge", "squash", "rebase"]


def first_step(pipeline: str | None, *, objected: bool) -> Literal["review", "group", "merge"]:
    """The full pipeline reviews, and so does any other once a review has `objected`."""
    if pipeline == "full" or objected:
        return "review"
    return "group" if pipeline == "code-group" else "merge"


def after_setback(rounds: int) -> Literal["repair", "block"]:
    """A review, a hook and a check all draw on the same three rounds."""
    return "repair" if rounds < CODE_ROUNDS else "block"
