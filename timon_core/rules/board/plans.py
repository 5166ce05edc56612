"""A plan: a job in parts, each of which becomes a task. An agent drafts it from a spec."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal

from attrs import asdict, evolve

from timon_core.rules.board.tasks import Task
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.missions.quoting import with_output
from timon_core.rules.values import AtMost, Label, Line, Text, not_empty

MAX_GROUPS = 6
MAX_PARTS = 50
LONGEST_SPEC = 200_000
_OBJECT = re.compile(r'\{\s*"')

Spec = Annotated[str, not_empty(LONGEST_SPEC)]
_Description = Annotated[str, Text(20_000)]
_Criteria = Annotated[Sequence[Line], AtMost(30)]


@frozen(kw_only=True)
class Part:
    """One task to be. `acceptance` says when it is done, and `after` names earlier parts."""

    title: Line
    description: _Description = ""
    acceptance: _Criteria = ()
    group: Label | None = None
    after: Annotated[Sequence[Line], AtMost(MAX_PARTS)] = ()


Parts = Annotated[Sequence[Part], AtMost(MAX_PARTS)]


@frozen(kw_only=True)
class Edit:
    """New words for the `part` of that title. What is left out stays."""

    part: Line
    title: Line | None = None
    description: _Description | None = None
    acceptance: _Criteria | None = None


@frozen(kw_only=True)
class Outline:
    """A plan as it is written down."""

    title: Line
    parts: Parts


@frozen(kw_only=True)
class PlanDraft:
    """The plan of the research task `id`. It has parts once it is `ready`."""

    id: int
    project: str
    state: Literal["drafting", "stopped", "ready", "accepted"]
    title: str
    parts: tuple[Part, ...]


@frozen(kw_only=True)
class Planned:
    """The tasks that a plan has become, in its order."""

    series: str
    tasks: tuple[Task, ...]


def groups_of(parts: Sequence[Part]) -> list[str]:
    return list(dict.fromkeys(part.group for part in parts if part.group))


def check_parts(parts: Sequence[Part]) -> None:
    if not parts:
        raise InvalidInput("The plan has no part.", "Give at least one.")
    if len(groups := groups_of(parts)) > MAX_GROUPS:
        raise InvalidInput(
            f"The parts are in {len(groups)} groups: {some(groups)}.",
            f"Sort them into {MAX_GROUPS} at most.",
        )
    earlier: list[str] = []
    for part in parts:
        if (title := part.title.strip()) in earlier:
            raise InvalidInput(f"Two parts are called {show(title)}.", "Give each its own title.")
        for needed in part.after:
            if needed.strip() not in earlier:
                raise InvalidInput(
                    f"{show(title)} comes after {show(needed)}, which is no earlier part.",
                    "Give the exact title of a part that is listed before it.",
                )
        earlier.append(title)


def check_drafted(parts: Sequence[Part]) -> None:
    """An agent's draft is held to more than a person's own plan."""
    check_parts(parts)
    if bare := [show(p.title) for p in parts if not (p.description.strip() and p.acceptance)]:
        raise InvalidInput(
            f"These parts lack a description or acceptance criteria: {some(bare)}.",
            "Give each part both.",
        )


def without(parts: Sequence[Part], titles: Collection[str]) -> list[Part]:
    """What came after a dropped part still comes after all that this needed."""
    dropped = {title.strip() for title in titles}
    _check_named(parts, dropped)
    stands_for: dict[str, list[str]] = {}
    kept = []
    for part in parts:
        needs = [each for name in part.after for each in stands_for.get(name.strip(), [name])]
        if (title := part.title.strip()) in dropped:
            stands_for[title] = [*dict.fromkeys(needs)]
        else:
            kept.append(evolve(part, after=(*dict.fromkeys(needs),)))
    return kept


def edited(parts: Sequence[Part], edits: Sequence[Edit]) -> list[Part]:
    """What came after a part still does under its new title."""
    changes: dict[str, dict[str, Any]] = {part.title.strip(): {} for part in parts}
    _check_named(parts, {edit.part.strip() for edit in edits})
    for edit in edits:
        words = asdict(edit, filter=lambda field, value: field.name != "part" and value is not None)
        changes[edit.part.strip()] |= words
    return [
        evolve(
            part,
            after=tuple(changes[name.strip()].get("title", name) for name in part.after),
            **changes[part.title.strip()],
        )
        for part in parts
    ]


def _check_named(parts: Sequence[Part], titles: set[str]) -> None:
    if unknown := titles - {part.title.strip() for part in parts}:
        raise InvalidInput(f"The plan has no part {show(min(unknown))}.", "Give a part's title.")


def brief_of(part: Part) -> str:
    criteria = "\n".join(f"- {each.strip()}" for each in part.acceptance)
    sections = part.description, criteria and f"## Acceptance criteria\n\n{criteria}"
    return "\n\n".join(filter(None, sections))


def series_of(title: str, number: int) -> str:
    """Its own, so that no choice of an earlier plan with this title carries over."""
    return f"{title.strip()[:80].strip()}, plan {number}"


def request(spec: str) -> str:
    """The brief of the agent that drafts a plan."""
    example = {
        "title": "The whole job, in a few words",
        "parts": [
            {"title": "A", "description": "…", "acceptance": ["…"], "after": []},
            {"title": "B", "description": "…", "acceptance": ["…", "…"], "after": ["A"]},
        ],
    }
    return "\n\n".join(
        [
            "Turn the spec below into a plan for this repository. Read the code first, and plan "
            "nothing that is there already. Create no task: a person decides on your plan.",
            f"Split the work into as few parts as it needs, and {MAX_PARTS} at most. Each becomes "
            "a task that one agent codes, with its tests, and that lands by itself with the "
            "project's check passing. That agent sees neither the spec nor the other parts, so its "
            "`description` is a whole brief, with the names and values that the spec fixes. "
            "`acceptance` lists what a reviewer can verify, one line each. `after` has the exact "
            "titles of the earlier parts that must land first. Parts with no such link run at the "
            "same time.",
            with_output(
                "Your closing comment is the plan, as JSON of this form:",
                json.dumps(example, ensure_ascii=False),
            ),
            with_output("## The spec", spec),
        ]
    )


def title_of_request(spec: str) -> str:
    first = next(filter(None, (line.strip("#-= \t") for line in spec.splitlines())), "a spec")
    return f"Plan: {' '.join(first.split())[:100]}"


def json_in(comment: str) -> Any:
    """Models put a fence or sentences around it, which may quote other JSON."""
    decoder, found, end = json.JSONDecoder(strict=False), None, 0
    try:
        while "parts" not in (found or ()) and (start := _OBJECT.search(comment, end)):
            found, end = decoder.raw_decode(comment, start.start())
        return found or decoder.decode(comment)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(
            f"The comment is not a plan in JSON: {error}.", "Give the object that the brief shows."
        ) from None
