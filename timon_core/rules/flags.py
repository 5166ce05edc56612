"""What the guards find in a change."""

from typing import Literal

from timon_core.rules.lazy import frozen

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


@frozen(kw_only=True)
class Flag:
    """One thing that a guard found. `paths` are from the top of the repository."""

    code: FlagCode
    message: str
    paths: tuple[str, ...]
