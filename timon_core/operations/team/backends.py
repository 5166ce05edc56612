"""The programs that agents run on."""

import shlex

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.rules.agents import BUILT_IN_BACKENDS, Backend
from timon_core.rules.errors import Conflict, InvalidInput, show
from timon_core.rules.values import Line, Name, Page, ShellCommand
from timon_core.store.agents import BackendRow, all_backends

_RESERVED = (*BUILT_IN_BACKENDS, "codex", "opencode", "none")


class Backends(Area):
    """The built-in agent CLIs, and commands of your own."""

    @write("agents:privileged-config", people_only=True)
    def add(
        self,
        name: Name,
        *,
        command: ShellCommand,
        closes_on_exit: bool = False,
        idempotency_key: Line | None = None,
    ) -> Backend:
        """Make a program a backend, or replace the one of that name.

        It starts in the task's folder with the prompt on its standard input.

        Args:
            name: The backend's name.
            command: The program and its arguments, quoted as for a shell. No shell runs it.
            closes_on_exit: Exit code 0 closes the task, unless it is a review.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        if name.casefold() in _RESERVED:
            raise Conflict(f"The backend name {show(name)} is reserved.", "Choose another name.")
        try:
            shlex.split(command)
        except ValueError as error:
            raise InvalidInput(
                f"{show(command)} is not a valid command: {error}.", "Close its quotes."
            ) from None
        values = {"command": command, "closes_on_exit": closes_on_exit}
        if row := BackendRow.first(BackendRow.name == name):
            row.change(**values)
        else:
            row = BackendRow.create(name=name, **values)
        self._tx.record("backend.added", f"Backend {name} added", backend=name)
        return row.record()

    @read("kanban:read")
    def list(self) -> Page[Backend]:
        """List the backends. Their commands are shown only to those who may set them."""
        caller = self._tx.caller
        backends = all_backends()
        if caller.is_mission or not caller.holds("agents:privileged-config"):
            backends = [Backend(name=b.name, closes_on_exit=b.closes_on_exit) for b in backends]
        return Page(tuple(backends))
