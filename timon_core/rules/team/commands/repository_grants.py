"""What a repository allows and denies its agents, in Claude Code's settings file."""

import json
import re

from timon_core.rules.errors import InvalidInput
from timon_core.rules.lazy import frozen

FILE = ".claude/settings.json"
_GRANT = re.compile(r"Bash(\(.+\))?|WebSearch|WebFetch(\(domain:[\w.*-]+\))?")
_EVERY_USE = re.compile(r"\((:?\*|domain:\*)\)$")


@frozen
class Permissions:
    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()

    @property
    def instructions(self) -> str:
        """Not every backend can refuse all that the file denies."""
        told = f"\n\nThe repository denies you these. Do not work round it: {', '.join(self.deny)}."
        return told if self.deny else ""


def read(text: str, where: str, *, asks: bool) -> Permissions:
    """Unless the CLI `asks` a person, what the file leaves to one is denied."""
    try:
        settings = json.loads(text.lstrip("\ufeff").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise _unreadable(where, f"is not JSON: {error}") from None
    permissions = settings.get("permissions", {}) if isinstance(settings, dict) else None
    if not isinstance(permissions, dict):
        raise _unreadable(where, "has no object for its permissions")

    def listed(key: str) -> list[str]:
        rules = permissions.get(key, [])
        if not isinstance(rules, list) or not all(isinstance(rule, str) for rule in rules):
            raise _unreadable(where, f"has a permissions.{key} that is not a list of texts")
        return [_EVERY_USE.sub("", rule.strip()) for rule in rules]

    allow = ("Bash(*)" if rule == "Bash" else rule for rule in listed("allow"))
    deny = [*listed("deny"), *([] if asks else listed("ask"))]
    return Permissions(tuple(filter(_GRANT.fullmatch, allow)), tuple(deny))


def _unreadable(where: str, fault: str) -> InvalidInput:
    """To go on without the file would drop its deny list."""
    return InvalidInput(f"{where} {fault}.", "Mend the file and commit it.")
