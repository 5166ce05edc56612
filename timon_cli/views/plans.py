"""Plans, and the tasks that they become."""

from collections.abc import Sequence

from timon_cli import layout
from timon_cli.terminal import Styled, say
from timon_core import Timon
from timon_core.rules.board.plans import Part, PlanDraft, Planned


def outline(title: str, parts: Sequence[Part]) -> None:
    """Whole, since it is what agents will be told to do."""
    numbers = {part.title.strip(): number for number, part in enumerate(parts, 1)}
    layout.heading(title)
    for number, part in enumerate(parts, 1):
        after = ", ".join(str(numbers[name.strip()]) for name in part.after)
        say()
        layout.paragraph(part.title, lead=Styled(f"{number:2}. ", "bold"), style="bold")
        if after:
            layout.paragraph(f"After {after}.", lead="    ", style="yellow")
        for line in filter(str.strip, part.description.splitlines()):
            layout.paragraph(line, lead="    ", style="dim")
        for criterion in part.acceptance:
            layout.paragraph(criterion, lead="    - ")


def draft(_: Timon, found: PlanDraft) -> None:
    if found.parts:
        outline(found.title, found.parts)
        not_created(found)
    else:
        say(f"Task #{found.id} is {'to draft it' if found.state == 'drafting' else 'stopped'}.")
        layout.suggest({"Go on": f"timon plan --from {found.id}"})


def not_created(found: PlanDraft) -> None:
    say()
    if found.state == "accepted":
        say("This plan has become tasks already.")
    else:
        say("None of these tasks is created.")
        layout.suggest({"Take it up again": f"timon plan --from {found.id}"})


def created(_: Timon, made: Planned) -> None:
    layout.heading(f"Created, as the series {made.series}")
    rows = [
        {
            "id": Styled(f"#{task.id}", "bold"),
            "title": task.title,
            "after": "after " * bool(task.depends_on)
            + ", ".join(f"#{id}" for id in task.depends_on),
        }
        for task in made.tasks
    ]
    layout.table(rows, indent="  ", head=False)
    layout.suggest({"Run them": "timon run --until-idle"})
