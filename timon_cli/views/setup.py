"""Projects, settings and plugins."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.layout import suggest
from timon_cli.terminal import Styled, say
from timon_core import Forbidden

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Plugin, Project, Setting, Suggestion, Trial, Verification
    from timon_core.rules.values import Page


def project_created(timon: Timon, project: Project) -> None:
    slug = project.slug
    say("Registered ", Styled(slug, "bold"), f" at {project.cwd}." if project.cwd else ".")
    if project.cwd is None:
        layout.paragraph("It has no folder, so it holds only ideas, chores and research.")
        suggest({"Give it one": f"timon project update {slug} --cwd DIR"})
        return
    if project.base is None:
        layout.paragraph("It is not in a git repository: agents work in the folder itself.")
        steps = {}
    elif project.check:
        layout.paragraph(f"{_destiny(project)} once `{project.check}` passes.")
        steps = {"Try the check": f"timon project verify {slug}"}
    else:
        layout.paragraph(f"{_destiny(project)}, and no check guards it.")
        steps = {"Set a check": f"timon project update {slug} --check 'TEST COMMAND'"}
    if project.forge:
        steps["Try the forge"] = steps.pop("Try the check", f"timon project verify {slug}")
    with suppress(Forbidden):  # An agent has made the project, and only people grant.
        if command := timon.grants.suggest(slug).command:
            steps["Allow its tools"] = command
    suggest(steps | {"Add a task": f'timon task create --project {slug} "What to do"'})


def project_deleted(_: Timon, project: Project) -> None:
    say(f"Deleted {project.slug}.", f" {project.cwd} is untouched." if project.cwd else "")


def _destiny(project: Project) -> str:
    if project.forge:
        return f"Work becomes a pull request to {project.forge_url}/{project.forge_repo}"
    if project.landing == "manual":
        return f"Work is handed to you to merge into {project.base}"
    return f"Work lands on {f'{project.remote}/' if project.push else ''}{project.base}"


def suggestion(_: Timon, result: Suggestion) -> None:
    if result.command is None:
        say("Its files suggest no command that its agents lack.")
        return
    layout.paragraph(f"Going by {', '.join(result.files)}, its agents may need more commands.")
    suggest({"Allow them": result.command})


def verification(_: Timon, result: Verification) -> None:
    width = max(len(step.name) for step in result.steps)
    for step in result.steps:
        trial(step, width)


def trial(step: Trial, width: int) -> None:
    margin = " " * (width + 10)
    mark = f"{'ok' if step.ok else 'FAILED':6}  {step.name:{width}}  "
    layout.paragraph(step.detail, lead=Styled(mark, "green" if step.ok else "red"))
    if step.output.strip():
        layout.quoted(step.output, "  | ")
    if step.hint:
        layout.paragraph(step.hint, lead=margin)
    for denial in step.denied:
        layout.paragraph(f"{denial.reason} {denial.hint}", lead=margin, style="yellow")


def setting_changed(_: Timon, setting: Setting) -> None:
    say(f"{setting.key} is {setting.value}.")
    if setting.source == "environment":
        layout.paragraph(f"That comes from {setting.variable}, which wins over the stored value.")


def plugins(_: Timon, found: Page[Plugin]) -> None:
    """Not a table, which would cut a problem short."""
    shown = "enabled", "description", "backends", "operations", "widgets", "nodes", "problem"
    for plugin in found.items:
        layout.heading(plugin.name)
        layout.fields({name: getattr(plugin, name) for name in shown})


def plugin_switched(_: Timon, plugin: Plugin) -> None:
    say(f"{plugin.name} is {'on' if plugin.enabled else 'off'}.")
