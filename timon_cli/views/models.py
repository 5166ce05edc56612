"""Who runs on what: a task's plan, series, presets and a project's roles."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Styled, say

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Pick, Plan, Preset, PresetApplied, ProjectRole, SeriesChoice


def plan(plan: Plan) -> None:
    layout.heading("Plan")
    rows = [_origin("agent", plan.agent, plan.agent_reason), *_origins(plan.runs_on)]
    if plan.fallback:
        rows += _origins(plan.fallback, "fallback ")
    if plan.pool:
        rows += [_origin("pool", plan.pool, "on other machines")]
    layout.table(rows, indent="  ", head=False)
    for pick in filter(None, (plan.runs_on, plan.fallback)):
        for remark in filter(None, (*pick.notes, pick.clash)):
            layout.paragraph(remark, lead="  ", style="yellow")


def _origins(pick: Pick, prefix: str = "") -> list[dict[str, object]]:
    rows = [_origin(f"{prefix}backend", pick.backend, f"from {pick.backend_from}")]
    if pick.model:
        rows += [_origin(f"{prefix}model", pick.model, f"from {pick.model_from}")]
    return rows


def _origin(name: str, value: str, origin: str) -> dict[str, object]:
    return {"name": Styled(name, "dim"), "value": value, "origin": origin}


def choice_row(choice: SeriesChoice) -> dict[str, object]:
    return {
        "series": choice.series,
        "group": choice.group,
        "role": choice.role or "every role",
        "backend": choice.backend,
        "model": choice.model,
    }


def choice(_: Timon, choice: SeriesChoice) -> None:
    layout.table([choice_row(choice)])


def preset_row(preset: Preset) -> dict[str, object]:
    """As `preset save --models` takes them."""
    models = [f"{m.role}={m.backend}" + (f":{m.model}" if m.model else "") for m in preset.models]
    return {"name": preset.name, "models": models}


def preset(_: Timon, preset: Preset) -> None:
    layout.fields(preset_row(preset))


def preset_deleted(_: Timon, preset: Preset) -> None:
    say(f"Deleted the preset {preset.name}.")


def preset_applied(_: Timon, result: PresetApplied) -> None:
    for each in result.applied:
        model = f" with {each.model}" if each.model else ""
        say(Styled("set      ", "green"), f"{each.role}: {each.backend}{model}")
    for skipped in result.skipped:
        layout.paragraph(f"{skipped.role}: {skipped.reason}", lead=Styled("skipped  ", "yellow"))


def role_row(role: ProjectRole) -> dict[str, object]:
    remark = "pinned" if role.pinned else "" if role.exists else "created when needed"
    return {
        "type": role.type,
        "role": role.role,
        "agent": role.agent,
        "backend": role.backend,
        "model": role.model,
        "note": Styled(remark, "dim"),
    }


def role(_: Timon, role: ProjectRole) -> None:
    layout.table([role_row(role)])
