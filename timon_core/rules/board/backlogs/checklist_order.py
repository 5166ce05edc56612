"""The order that a checklist gives in words: phases, and spec-kit's ids and marks."""

import re
from collections import defaultdict

import attrs

from timon_core.rules.board.backlogs.items import Item
from timon_core.rules.board.backlogs.limits import check_links

_ID = r"T[0-9]{1,6}[a-z]?\b"
_OWN_ID = re.compile(rf"[*`\[]*({_ID})")
_SPAN = re.compile(rf"({_ID})(?: ?(?:[-\u2013]|\.\.|to|through) ?({_ID}))?")
_WAITS = re.compile(
    r"\b(?i:depends on|depends|blocked by|requires|after):? "
    rf"((?:{_ID}(?:[ ,&+/\u2013-]|\.\.|and|to|through)*+)+)"
)


def in_order(items: list[Item], phases: dict[str, int]) -> list[Item]:
    """`phases` gives, by ref, the line of the phase's heading for each entry that is in one."""
    positions = defaultdict[str, list[int]](list)
    for at, item in enumerate(items):
        if id := _OWN_ID.match(item.title):
            positions[id[1]].append(at)
    follows = _by_phase([i for i in items if i.ref in phases and not i.parent], phases)
    ordered, links = [], 0
    for item in items:
        needs: list[str] = []
        # In a list without such ids, "after T1" is about something else.
        stated = _WAITS.findall(f"{item.title}\n{item.description}") if positions else ()
        for first, last in _SPAN.findall(" ; ".join(stated)):
            ends = [*positions.get(first, ()), *positions.get(last, ())]
            between = range(min(ends), max(ends) + 1) if last and ends else ends
            needs += [items[at].ref for at in between if items[at] is not item]
            needs += [id for id in (first, last) if id and id not in positions]
            check_links(links + len(needs))
        earlier = follows.get(item.ref, ())
        check_links(links := links + len(needs) + len(earlier))
        ordered += [attrs.evolve(item, needs=tuple(needs), follows=earlier)]
    return ordered


def _by_phase(items: list[Item], phases: dict[str, int]) -> dict[str, tuple[str, ...]]:
    """A phase follows the one before. In it, spec-kit's tasks go in turn unless marked [P]."""
    follows: dict[str, tuple[str, ...]] = {}
    before: tuple[str, ...] = ()
    phase, members, side_by_side = 0, list[str](), list[str]()
    # One that is done holds nobody, so the order must not pass through it.
    for item in (each for each in items if each.state != "done"):
        if phases[item.ref] != phase:
            phase, before, members, side_by_side = phases[item.ref], tuple(members), [], []
        members.append(item.ref)
        if "[P]" in item.title or not _OWN_ID.match(item.title):
            follows[item.ref] = before
            side_by_side.append(item.ref)
        else:
            follows[item.ref] = tuple(side_by_side) or before
            before, side_by_side = (item.ref,), []
    return follows
