"""Changes to what decides what the check runs."""

from collections.abc import Sequence
from typing import NamedTuple

from timon_core.rules.delivery.guards.change import Change, Files, listed
from timon_core.rules.delivery.guards.checks import commands
from timon_core.rules.delivery.guards.checks.steps import Part, Site
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.rules.delivery.guards.policy import Policy
from timon_core.rules.delivery.guards.selected_tests import Selection


class Followed(NamedTuple):
    parts: dict[tuple[str, str], Part]
    selections: Sequence[Selection]


def follow(files: Files, base: Files, policy: Policy) -> Followed:
    """The set-up counts too: it runs in the same tree, just before the check."""
    lines = [line for line in (policy.setup, policy.check) if line and policy.check]
    parts, selections = commands.follow(Site(files, base, policy.prefix.rstrip("/")), lines)
    return Followed({(part.folder, part.name): part for part in parts}, selections)


def flags(change: Change, before: Followed, after: Followed) -> list[Flag]:
    changed = set(change.paths)
    differing = [
        [part for part in pair if part]
        for key in {**before.parts, **after.parts}
        if _differs(*(pair := (before.parts.get(key), after.parts.get(key))))
    ]
    causes: dict[str, None] = {}
    paths: dict[str, None] = {}
    for parts in differing:
        if touched := [path for part in parts for path in part.paths if path in changed]:
            causes[parts[0].name] = None
            paths.update(dict.fromkeys(touched))
    if not differing:
        return []
    if not paths:  # Reached through a link, or by another way than before.
        causes = dict.fromkeys(parts[0].name for parts in differing)
        paths = dict.fromkeys(parts[0].paths[0] for parts in differing)
    message = f"The change alters what the check runs: {listed(causes)}."
    return [Flag(code="check_changed", message=message, paths=tuple(paths))]


def _differs(old: Part | None, new: Part | None) -> bool:
    was, now = (part.value or None if part else None for part in (old, new))
    ways = {part.may for part in (old, new) if part}
    if ways == {"shrink"}:
        return not _items(now) <= _items(was)
    if ways == {"grow"} and was and now:
        return not _items(was) <= _items(now)
    return was != now


def _items(value: object) -> set[str]:
    return set(value) if isinstance(value, list) else set()
