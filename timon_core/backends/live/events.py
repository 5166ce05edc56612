"""What a live turn leaves in its spool: a line of JSON for each event, the same for every CLI."""

import json
from collections.abc import Iterator
from typing import Any, get_args

from attrs import evolve

from timon_core.backends import old_logs
from timon_core.backends.driver import Output
from timon_core.backends.streams import count, event_of, price, time_of
from timon_core.rules.missions.turns import Ending, EndingKind, Entry, EntryKind, Spend
from timon_core.rules.team.agents import Gauge
from timon_core.rules.values import clip

_MOST_REFUSALS = 20


def line_of(event: str, **fields: object) -> str:
    return json.dumps({"event": event, **fields}, ensure_ascii=False)


def entries(line: str) -> Iterator[Entry]:
    match event := event_of(line):
        case {"event": kind, "text": str(text)} if kind in get_args(EntryKind):
            yield Entry(kind, text)
        case {"type": _}:
            yield from old_logs.entries(event)


def ending(output: Output, cli: str) -> Ending:
    """With no `ended` event, the CLI has left in the middle of its turn."""
    facts: dict[str, Any] = {}
    refused: list[str] = []
    ended = None
    for event in map(event_of, output.lines):
        match event:
            case {"event": "session", "id": str(id)}:
                facts["session_id"] = id
            case {"event": "used", "input_tokens": _}:
                facts["spend"] = _spend(event)
            case {"event": "refused", "command": str(command)}:
                refused += [clip(command, 2000)]
            case {"event": "quota", "gauges": list(gauges)}:
                facts["quota"] = tuple(_gauges(gauges))
            case {"event": "ended", "kind": kind, "answer": str()} if kind in get_args(EndingKind):
                ended = event
    facts["refused"] = tuple(refused[:_MOST_REFUSALS])
    if ended is None:
        said = clip(output.complaint, 2000)
        how = f"{cli} stopped without answering (exit code {output.exit_code})"
        return Ending("crashed", f"{how}: {said}" if said else f"{how}.", **facts)
    found = Ending(ended["kind"], answer=ended["answer"], **facts)
    if isinstance(error := ended.get("error"), str):
        retry_after = count(ended, "retry_after") or None
        return evolve(found, error=f"{cli} failed: {clip(error, 2000)}", retry_after=retry_after)
    return found


def _spend(event: dict[str, Any]) -> Spend:
    read, written = (
        None if event.get(name) is None else count(event, name)
        for name in ("input_tokens", "output_tokens")
    )
    unpriced = event.get("unpriced")
    return Spend(
        read,
        written,
        price(event.get("cost_usd")),
        estimated=event.get("estimated") is True,
        unpriced=unpriced if isinstance(unpriced, str) else None,
    )


def _gauges(gauges: list[Any]) -> Iterator[Gauge]:
    for each in gauges:
        match each:
            case [str(name), int(used) | float(used), at] if used < 10**5:
                if resets := time_of(at):
                    yield Gauge(name=name, used_percent=used, resets_at=resets)
