"""How numbering goes on after a backup is put back."""

from collections.abc import Mapping

from timon_core.rules.lazy import frozen

_SKIPPED_IDS = 10_000


@frozen(kw_only=True)
class Restored:
    """`replaced` holds what the home had before, and can be restored in its turn."""

    backup: str
    replaced: str | None


def ids_after_restore(restored: Mapping[str, int], replaced: Mapping[str, int]) -> dict[str, int]:
    """The last id of each table. Branches and folders made since the backup keep their numbers.

    If the replaced database is lost, or is not the later one, nobody knows how many there are.
    """
    if replaced.get("event", 0) >= restored["event"]:
        return {table: max(last, replaced.get(table, 0)) for table, last in restored.items()}
    return {
        table: max(last + _SKIPPED_IDS, replaced.get(table, 0)) for table, last in restored.items()
    }
