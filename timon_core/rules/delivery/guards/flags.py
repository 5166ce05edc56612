"""What the guards find in a change, and who has to act on it."""

from collections.abc import Sequence
from typing import Annotated, Literal

from timon_core.rules.errors import some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Line

Approval = Literal["none", "risky", "all"]
Meant = Annotated[Sequence[Line], AtMost(100)]
FlagCode = Literal[
    "conflict_markers",
    "credential",
    "large_file",
    "ignored_file",
    "check_changed",
    "ci_changed",
    "hooks_changed",
    "protected_path",
    "tests_weakened",
    "assertions_removed",
    "side_dropped",
]
_FOR_THE_CODER = ("conflict_markers", "credential", "large_file", "ignored_file")
# Landing these unseen would publish a secret, or call work landed that is gone.
_ALWAYS_HELD = (*_FOR_THE_CODER, "side_dropped")


@frozen(kw_only=True)
class Flag:
    """One thing that a guard found. `paths` are from the top of the repository."""

    code: FlagCode
    message: str
    paths: tuple[str, ...]


def to_mend(flags: Sequence[Flag], meant: Sequence[str]) -> list[Flag]:
    """What goes back to the coder, who has not said that it is meant."""
    return [flag for flag in flags if flag.code in _FOR_THE_CODER and set(flag.paths) - set(meant)]


def after_guards(
    flags: Sequence[Flag], *, meant: Sequence[str], approval: str, approved: bool, has_check: bool
) -> Literal["send_back", "ask", "prove", "queue"]:
    """Where the only doubt is about tests, their version in the base is tried before a person."""
    codes = {flag.code for flag in flags}
    if approved:
        return "queue"
    if to_mend(flags, meant):
        return "send_back"
    if approval == "all" or codes.intersection(_ALWAYS_HELD):
        return "ask"
    if approval == "none" or not codes:
        return "queue"
    return "prove" if has_check and all(map(_can_be_tried, flags)) else "ask"


def _can_be_tried(flag: Flag) -> bool:
    """Rust keeps tests beside the code, and the base's file would bring the base's code back."""
    inline = (path.endswith(".rs") and "/tests/" not in f"/{path}" for path in flag.paths)
    return flag.code == "assertions_removed" and not any(inline)


def listed(flags: Sequence[Flag]) -> str:
    return "\n".join(f"- {flag.code} ({some(flag.paths)}): {flag.message}" for flag in flags)


def findings(flags: Sequence[Flag]) -> str:
    return (
        f"It cannot land as it is. {flags[0].message}\n\n{listed(flags)}\n\n"
        "If one of these is meant, such as a fixture's dummy key, leave it and say why. Give its "
        "path as `meant` (`--meant PATH`) when you close the task, and a person will decide."
    )


def for_reviewer(flags: Sequence[Flag]) -> str:
    if not flags:
        return ""
    return f"\n\nTimon's guards found the following. Judge each.\n\n{listed(flags)}"
