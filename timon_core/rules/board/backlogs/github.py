"""The output of `gh issue list --json …`."""

import re
from typing import Any

from timon_core.rules.board.backlogs.decoding import Fields
from timon_core.rules.board.backlogs.entries import gather
from timon_core.rules.board.backlogs.items import (
    Backlog,
    Item,
    is_cancelled,
    letters,
    priority_of,
    state_of,
)

_WAITS = re.compile(r"(?i)\b(?:depends on|blocked by):?((?:[ ,&]*(?:and )?#\d+)+)")
_WAITS_BY_NAME = re.compile(
    r"(?i)\b(?:depends on|blocked by):? +(?:https?://[^/\s]+/)?([\w.-]+/[\w.-]+)(?:#|/issues/)(\d+)"
)


def read(values: list[Any]) -> Backlog:
    issues = [each for each in values if isinstance(each, dict)]
    home = _repository(Fields("", issues[0])) if issues else ""
    items, left_out = gather(
        ((f"Issue {number} of the list", each) for number, each in enumerate(values, 1)),
        lambda place, value: _item(Fields(place, value), home),
    )
    stateless = any(not {"state", "closed"} & issue.keys() for issue in issues)
    notes = ("The list has no field `state`, so its issues count as open.",) if stateless else ()
    # The name is stored, and JSON can hold what is not text.
    source = home if home.isprintable() else ""
    return Backlog(
        format="github", items=items, left_out=left_out, tracker=True, source=source, notes=notes
    )


def waits_for(body: str) -> list[str]:
    """The issues that it says it depends on, each as `#12`."""
    return [ref for refs in _WAITS.findall(body) for ref in re.findall(r"#\d+", refs)]


def _item(issue: Fields, home: str) -> Item:
    body = issue.text("body").replace("\r\n", "\n").strip()
    labels = [letters(label.text("name")) for label in issue.objects("labels", "name")]
    levels = (re.sub("^prio(rity)?|priority$", "", label) for label in labels)
    # A label that is a bare number may count either way, as `priority: 1` does.
    level = next((word for word in levels if not word.isdigit() and priority_of(word)), "")
    status = issue.text("state") or issue.text("closed")
    if state_of(status) == "done":
        status = reason if is_cancelled(reason := issue.text("stateReason")) else status
        label = ""
    else:
        words = (re.sub("^(status|state)", "", label) for label in labels)
        label = next((w for w in words if state_of(w) == "held" or is_cancelled(w)), "")
    named = (
        f"{'' if repository == home else repository}#{number}"
        for repository, number in _WAITS_BY_NAME.findall(body)
    )
    return Item(
        place=issue.place,
        ref=_elsewhere(issue, home) + f"#{issue.id('number')}",
        title=issue.text("title"),
        description=body,
        status=label if label == "blocked" else status,
        priority=level,
        needs=(*_linked(issue, "blockedBy", home), *waits_for(body), *named),
        blocks=_linked(issue, "blocking", home),
        parent=next(iter(_linked(issue, "parent", home)), ""),
        group=next((each.text("title") for each in issue.objects("milestone", "title")), ""),
        link=issue.text("url"),
        hold=f"it has the label {label}" if label not in ("", "blocked") else issue.flaw(),
        remark="have the label blocked" if label == "blocked" else "",
    )


def _linked(issue: Fields, name: str, home: str) -> tuple[str, ...]:
    return tuple(
        f"{_elsewhere(node, home)}#{number}"
        for each in issue.objects(name, "number")
        for node in (each.objects("nodes") if "nodes" in each.values else [each])
        if (number := node.reference("number"))
    )


def _elsewhere(issue: Fields, home: str) -> str:
    return _repository(issue) if home and _repository(issue) != home else ""


def _repository(issue: Fields) -> str:
    return "/".join(issue.text("url").split("/")[-4:-2])
