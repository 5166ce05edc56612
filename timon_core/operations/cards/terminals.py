"""A terminal for each project."""

import shlex
from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.foundation.operation import staged, write
from timon_core.foundation.session import Area
from timon_core.host.cards.tmux import Tmux
from timon_core.operations.cards.new_cards import raise_card, status_of, subject_of
from timon_core.rules.actions import Hint, action
from timon_core.rules.cards import commands
from timon_core.rules.cards.cards import Caption, CardStatus
from timon_core.rules.cards.commands import CommandLine, Terminal
from timon_core.rules.errors import Conflict
from timon_core.rules.screen.panes import Cells, Key, TerminalScreen, Typed, Window
from timon_core.rules.values import Slug
from timon_core.store.team.projects import ProjectRow, in_project, project_named


def terminal_of(home: Home, project: ProjectRow | None) -> Tmux:
    cwd = Path(project.cwd) if project and project.cwd else Path.home()
    return Tmux(home.tmux, project.slug if project else "_home", cwd)  # No slug starts so.


class Terminals(Area):
    """Shells on the machine that holds the home. They outlive Timon's own processes."""

    @staged("terminal:open", project=in_project, people_only=True)
    def open(self, project: Slug | None = None) -> Terminal:
        """Open a project's terminal, a tmux session in its folder, unless it is open.

        Args:
            project: The project. Without one, the terminal of the missions that have none.
        """
        tmux, record = self._find(project)
        if tmux.open():
            with self._session.writing() as tx:
                project_id = project_named(project).id if project else None
                tx.record("terminal.opened", "A terminal was opened", project_id=project_id)
        return record

    @staged("terminal:open", project=in_project, people_only=True)
    def close(self, project: Slug | None = None) -> Terminal:
        """Close a project's terminal, and end what runs in it.

        Args:
            project: The project.
        """
        tmux, record = self._find(project)
        tmux.close()
        return record

    @staged("terminal:open", project=in_project, people_only=True)
    def view(
        self,
        project: Slug | None = None,
        *,
        columns: Cells | None = None,
        rows: Cells = 24,
        window: Window | None = None,
    ) -> TerminalScreen:
        """Show what is on a project's terminal now.

        Args:
            project: The project.
            columns: Give the terminal this width, unless someone has it attached.
            rows: The height that goes with `columns`.
            window: Turn to this one of its `windows` first.
        """
        tmux, _ = self._find(project)
        if window is not None:
            tmux.turn_to(window)
        return tmux.screen((columns, rows) if columns else None)

    @staged("terminal:open", project=in_project, people_only=True)
    def type(
        self,
        project: Slug | None = None,
        *,
        text: Typed = "",
        pasted: bool = False,
        key: Key | None = None,
    ) -> Terminal:
        """Type in a project's terminal.

        Args:
            project: The project.
            text: What to type.
            pasted: Mark the text as pasted, so that a shell does not run its lines at once.
            key: A key to press after the text, by tmux's name: Enter, Up, C-c.
        """
        tmux, record = self._find(project)
        if not tmux.is_open():
            raise Conflict(
                f"The terminal {tmux.session} is closed.",
                Hint("Open it with {}.", action("terminals.open", project=project)),
            )
        if text:
            tmux.write(text, pasted=pasted)
        if key:
            tmux.press(key)
        return record

    @write("kanban:change")
    def propose(self, *, command: CommandLine, note: Caption = "") -> CardStatus:
        """Suggest a command that you may not run: it needs sudo or a password, or would stop you.

        The user may run it in their own terminal. Their answer comes as a message.

        Args:
            command: The command, on one line.
            note: Why it is needed.
        """
        commands.check_line(line := command.strip())
        body = {"command": line, "note": note}
        return status_of(raise_card(self._tx, "terminal", line, body, subject=subject_of(line)))

    def _find(self, slug: str | None) -> tuple[Tmux, Terminal]:
        with self._session.reading():
            project = project_named(slug) if slug else None
        tmux = terminal_of(self._session.home, project)
        return tmux, Terminal(
            project=project.slug if project else None,
            socket=str(tmux.socket),
            session=tmux.session,
            command=shlex.join(tmux.attach),
        )
