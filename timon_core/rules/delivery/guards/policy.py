"""What the guards need to know of a project."""

from collections.abc import Mapping, Sequence

from attrs import field

from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class Policy:
    check: str | None = None
    setup: str | None = None
    prefix: str = ""  # The project's folder below the repository's top, such as "apps/web/".
    protect: Sequence[str] = ()  # Globs, from the project's folder.
    secrets: Mapping[str, str] = field(factory=dict, repr=False)  # The vault, by name.
    every_commit: bool = True  # False where only the net change lands, as in a squash.
