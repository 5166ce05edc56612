"""The output of `gh issue list --json …`."""

import re
from typing import Any

from timon_core.rules.board.backlogs.decoding import Fields
from timon_core.rules.board.backlogs.items import Backlog, Item, letters, priority_of
from timon_core.rules.board.backlogs.limits import within_limit

_WAITS = re.compile(r"(?i)\b(?:depends on|blocked by):?((?:[ ,&]*(?:and )?#\d+)+)")


def read(values: list[Any]) -> Backlog:
    issues = [Fields(f"Issue {number} of the list", each) for number, each in enumerate(values, 1)]
    home = _repository(issues[0]) if issues else ""
    items = within_limit(_item(issue, home) for issue in issues)
    stateless = any(not {"state", "closed"} & issue.values.keys() for issue in issues)
    notes = ("The list has no field `state`, so its issues count as open.",) if stateless else ()
    return Backlog(format="github", items=items, tracker=True, source=home, notes=notes)


def waits_for(body: str) -> list[str]:
    """The issues that it says it depends on, each as `#12`."""
    return [ref for refs in _WAITS.findall(body) for ref in re.findall(r"#\d+", refs)]


def _item(issue: Fields, home: str) -> Item:
    body = issue.text("body").replace("\r\n", "\n").strip()
    labels = (letters(label.text("name")) for label in issue.objects("labels"))
    levels = (re.sub("^prio(rity)?|priority$", "", label) for label in labels)
    # A label that is a bare number may count either way, as `priority: 1` does.
    level = next((word for word in levels if not word.isdigit() and priority_of(word)), "")
    return Item(
        place=issue.place,
        ref=_ref(issue, home),
        title=issue.text("title"),
        description=body,
        status=issue.text("state") or issue.text("closed"),
        priority=level,
        needs=(*_linked(issue, "blockedBy", home), *waits_for(body)),
        blocks=_linked(issue, "blocking", home),
        parent=next(iter(_linked(issue, "parent", home)), ""),
        group=next((each.text("title") for each in issue.objects("milestone")), ""),
        link=issue.text("url"),
    )


def _linked(issue: Fields, name: str, home: str) -> tuple[str, ...]:
    return tuple(
        _ref(node, home)
        for each in issue.objects(name)
        for node in (each.objects("nodes") if "nodes" in each.values else [each])
    )


def _ref(issue: Fields, home: str) -> str:
    elsewhere = _repository(issue) if home and _repository(issue) != home else ""
    return f"{elsewhere}#{issue.id('number')}"


def _repository(issue: Fields) -> str:
    return "/".join(issue.text("url").split("/")[-4:-2])
