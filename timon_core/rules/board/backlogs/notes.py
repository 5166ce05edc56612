"""What an import's result says of all that it left out, held back or had to assume."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

from timon_core.rules.board.backlogs.dependencies import Links
from timon_core.rules.board.backlogs.items import Backlog, is_cancelled, key_of, note, unknown_words
from timon_core.rules.board.backlogs.repeated_imports import Origin
from timon_core.rules.board.transfer import Destination

_MOST_LEFT_OUT = 100


def notes_on(
    backlog: Backlog,
    links: Links,
    holds: Mapping[int, str],
    known: Mapping[int, Origin],
    earlier: Container[str],
    into: Destination,
) -> tuple[str, ...]:
    """`known` entries were imported before, as were those with the keys `earlier`."""
    items = backlog.items
    new = [at for at in range(len(items)) if at not in known]
    found = defaultdict[str, list[str]](list)
    for what, name in _on_links(backlog, links, set(new), earlier):
        found[what].append(name)
    for at in new:
        if items[at].remark:
            found[f"These {items[at].remark}"].append(items[at].name)
        if into == "tasks" and holds.get(at):
            found[f"Blocked, since {holds[at]}"].append(items[at].name)
    for at, origin in known.items():
        name = f"{items[at].name} (#{origin.id})"
        if origin.title != items[at].title:
            found["These were imported under another title, and stay as they are"].append(name)
        if into == "tasks" and links.needs[at] - known.keys():
            what = "These were imported before, and do not wait for the new entries that they need"
            found[what].append(name)
    more = len(backlog.left_out) - _MOST_LEFT_OUT
    return (
        *backlog.left_out[:_MOST_LEFT_OUT],
        *([f"{more:,} more entries are left out."] if more > 0 else ()),
        *(backlog.notes if new or not items else ()),
        *unknown_words([items[at] for at in new if not holds.get(at)]),
        *(line for what, names in found.items() for line in note(what, names)),
    )


def _on_links(
    backlog: Backlog, links: Links, new: set[int], earlier: Container[str]
) -> Iterator[tuple[str, str]]:
    items = backlog.items
    lacking = "These dependencies are left out, since the file lacks their target"
    for at in sorted(new):
        item = items[at]
        for ref in links.outside.get(at, ()):
            if key_of(ref) not in earlier:
                yield lacking, f"{item.name} on {ref[:60]}"
        for need in links.circles.get(at, ()):
            circle = "These dependencies are left out, since each closes a circle"
            yield circle, f"{item.name} on {items[need].name}"
        parent = items[links.parents[at]] if at in links.parents else None
        finished = parent and parent.state == "done" and not is_cancelled(parent.status)
        if finished and item.state == "open":
            yield "These are still open, though their parent is done", item.name
    for at, ref in links.blocking_outside:
        if at in new:
            yield "These block an entry that the file lacks", f"{items[at].name} ({ref[:60]})"
    for at in sorted(links.orphans & new):
        yield "These stand alone, since the file lacks their parent", items[at].name
    for ats in links.namesakes:
        if not new.isdisjoint(ats):
            what = "Several entries have each of these ids. All are imported, and waited for"
            yield what, items[ats[0]].name
