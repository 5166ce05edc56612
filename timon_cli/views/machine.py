"""The machine and its backends."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Style, Styled, say
from timon_core.rules.team.agents import BUILT_IN_BACKENDS

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Backend, Checkup, Gauge, Page

_MARKS: dict[str, tuple[str, Style]] = {
    "ok": ("ok", "green"),
    "note": ("note", "yellow"),
    "failed": ("FAILED", "red"),
}


def checkup(_: Timon, result: Checkup) -> None:
    width = max(len(finding.name) for finding in result.findings)
    for finding in result.findings:
        mark, style = _MARKS[finding.status]
        layout.paragraph(finding.detail, lead=Styled(f"{mark:6}  {finding.name:{width}}  ", style))
        for line in filter(None, (finding.switches_off, finding.hint)):
            layout.paragraph(line, lead=" " * (width + 10))


def backends(_: Timon, page: Page[Backend]) -> None:
    """Not a table, which would cut the models."""
    for backend in page.items:
        layout.heading(backend.name)
        layout.fields(_built_in(backend) if backend.name in BUILT_IN_BACKENDS else _added(backend))


def backend_removed(_: Timon, backend: Backend) -> None:
    say(f"Removed the backend {backend.name}.")


def backend_reopened(_: Timon, backend: Backend) -> None:
    say(f"Tasks may start on {backend.name}.")


def _built_in(backend: Backend) -> dict[str, object]:
    unknown = "unknown" if backend.installed else None
    return {
        "installed": backend.installed if backend.asked_at else "run `timon backend refresh`",
        "version": backend.version,
        "signed in": unknown if backend.signed_in is None else backend.signed_in,
        "problem": backend.problem,
        "default model": backend.default_model,
        "models": backend.models,
        "quota": "; ".join(map(_gauge, backend.quota)),
        "asked at": backend.asked_at,
        "closed": _closure(backend),
    }


def _added(backend: Backend) -> dict[str, object]:
    return {
        "command": backend.command,
        "speaks": "ACP" if backend.acp else None,
        "plugin": backend.plugin,
        "closes on exit": backend.closes_on_exit,
        "models": backend.models or "any",
        "closed": _closure(backend),
    }


def _gauge(gauge: Gauge) -> str:
    reset = f", resets {layout.text_of(gauge.resets_at)}" if gauge.resets_at else ""
    return f"{gauge.name.replace('_', ' ')} {gauge.used_percent:g}% used{reset}"


def _closure(backend: Backend) -> str | None:
    if backend.closed_for is None:
        return None
    return f"{backend.closed_for.replace('_', ' ')}, until {layout.text_of(backend.closed_until)}"
