"""A browser for each project, which its agents drive."""

import contextlib

from timon_core.foundation.ancestry import is_inside_a_run
from timon_core.foundation.operation import staged
from timon_core.foundation.session import Area, Session
from timon_core.host.team.chromium import Chromium, find_chromium
from timon_core.host.team.devtools import node_version
from timon_core.operations.team.confinement import as_configured, is_wanted
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.attachments import File
from timon_core.rules.errors import Conflict, Unavailable
from timon_core.rules.team.browsers import Browser, check_node
from timon_core.rules.values import Page, Slug, clip
from timon_core.store.team.projects import (
    ProjectRow,
    in_project,
    project_meant,
    project_named,
    within,
)


class Browsers(Area):
    """Headless Chromium, with a profile for each project. It outlives Timon's own processes."""

    @staged("kanban:change", project=in_project)
    def start(self, project: Slug | None = None) -> Browser:
        """Start the project's browser, unless it is running.

        The turns that begin while it runs get the timon-browser tools, which drive it.

        Args:
            project: The project. A mission means its own.
        """
        chromium, home = self._find(project), self._session.home
        if chromium.devtools():
            return _record(chromium)
        program = _program(self._session)
        check_node(node_version())
        # Whatever an agent's process starts is ended with its turn.
        if is_inside_a_run(home) and home.engine_is_running():
            chromium.ask_the_engine()
        else:
            _launch(self._session, chromium, program)
        chromium.wait_until_ready()
        self._note(chromium, "started")
        return _record(chromium)

    @staged("kanban:change", project=in_project)
    def stop(self, project: Slug | None = None) -> Browser:
        """Stop the project's browser. Its profile, with its cookies, is kept.

        Args:
            project: The project. A mission means its own.
        """
        chromium = self._find(project)
        was_running = chromium.is_running()
        chromium.stop()
        if was_running:
            self._note(chromium, "stopped")
        return _record(chromium)

    @staged("kanban:read", project=in_project)
    def status(self, project: Slug | None = None) -> Browser:
        """Say whether the project's browser is running, and which pages it has open.

        Args:
            project: The project. A mission means its own.
        """
        return _record(self._find(project))

    @staged("kanban:read")
    def list(self) -> Page[Browser]:
        """List the browsers that are running."""
        with self._session.reading() as tx:
            projects = ProjectRow.where(*within(tx.caller, ProjectRow.id))
        every = (Chromium(self._session.home, project.slug) for project in projects)
        return Page(tuple(_record(each) for each in every if each.is_running()))

    @staged("kanban:change", project=in_project, people_only=True)
    def picture(self, project: Slug) -> File:
        """Give a PNG of the current page of the project's browser.

        Args:
            project: The project.
        """
        if (devtools := self._find(project).devtools()) is None:
            raise Conflict(
                f"The browser of {project} is not running.",
                Hint("Start it with {}.", action("browsers.start", project=project)),
            )
        return File(name=f"{project}.png", media_type="image/png", content=devtools.screenshot())

    def _find(self, slug: str | None) -> Chromium:
        with self._session.reading() as tx:
            return Chromium(tx.home, project_meant(tx.caller, slug).slug)

    def _note(self, chromium: Chromium, change: str) -> None:
        with self._session.writing() as tx:
            project = project_meant(tx.caller, chromium.project)
            message = f"Browser of {project.slug} {change}"
            tx.record(f"browser.{change}", message, project_id=project.id)


def launch_asked(session: Session) -> None:
    """For the engine."""
    for chromium in Chromium.all(session.home):
        if chromium.request.exists():
            try:
                _launch(session, chromium, _program(session))
            finally:
                chromium.request.unlink()


def _launch(session: Session, chromium: Chromium, program: str) -> None:
    """An agent does not get the public web by starting a browser. The engine acts for agents."""
    with session.reading() as tx:
        project, by_person = project_named(chromium.project), tx.caller.kind == "person"
        confinement = as_configured(session, project) if is_wanted(tx) else None
    chromium.launch(program, confinement, web=by_person)


def _program(session: Session) -> str:
    with session.reading() as tx:
        return find_chromium(tx.settings.host__binaries__chromium)


def _record(chromium: Chromium) -> Browser:
    devtools, tabs = chromium.devtools(), []
    with contextlib.suppress(Unavailable):  # One that is closing or hung must not fail a list.
        tabs = devtools.tabs() if devtools else []
    return Browser(
        project=chromium.project,
        running=chromium.is_running(),
        confined=chromium.is_confined(),
        pages=tuple(clip(tab["url"], 500) for tab in tabs),
    )
