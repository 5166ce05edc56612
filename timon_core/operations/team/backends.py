"""The programs that agents run on."""

import shlex
from collections.abc import Sequence
from typing import Annotated

import attrs

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.session import Area
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict, InvalidInput, show, some
from timon_core.rules.team.agents import BUILT_IN_BACKENDS, RESERVED_BACKENDS, Backend
from timon_core.rules.values import AtMost, Line, Model, Name, Page, ShellCommand
from timon_core.store.team.backends import (
    BackendRow,
    all_backends,
    backend_named,
    check_idle,
    reopen,
)


class Backends(Area):
    """The built-in agent CLIs, and commands of your own."""

    @write("agents:privileged-config", people_only=True)
    def add(
        self,
        name: Name,
        *,
        command: ShellCommand | None = None,
        acp: ShellCommand | None = None,
        closes_on_exit: bool = False,
        models: Annotated[Sequence[Model], AtMost(500)] = (),
        idempotency_key: Line | None = None,
    ) -> Backend:
        """Make a program a backend, or replace the one of that name.

        Give either `command` or `acp`. The program starts in the task's folder.

        Args:
            name: The backend's name.
            command: A program that takes the prompt on its standard input, with its arguments,
                quoted as for a shell. No shell runs it.
            acp: Or a program that speaks the Agent Client Protocol, such as `gemini --acp`.
            closes_on_exit: Exit code 0 closes the task, unless it is a review.
            models: The models that it offers. By default, it is taken to offer any.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        if name.casefold() in RESERVED_BACKENDS:
            raise Conflict(f"The backend name {show(name)} is reserved.", "Choose another name.")
        values = {
            "command": _one_program(command, acp),
            "acp": acp is not None,
            "closes_on_exit": closes_on_exit,
            "models": models,
        }
        if row := BackendRow.first(BackendRow.name == name):
            _check_not_a_plugins(row.record())
            row.change(**values)
        else:
            row = BackendRow.create(name=name, **values)
        self._tx.record("backend.added", f"Backend {name} added", backend=name)
        return row.record()

    @read("kanban:read")
    def list(self) -> Page[Backend]:
        """List the backends, with the models and quota that each CLI last reported.

        Their commands are shown only to those who may set them.
        """
        caller = self._tx.caller
        backends = [*all_backends(self._tx.now).values()]
        if caller.is_mission or not caller.holds("agents:privileged-config"):
            backends = [attrs.evolve(backend, command=None) for backend in backends]
        return Page(tuple(backends))

    @staged("kanban:change", people_only=True)
    def refresh(self, name: Name | None = None) -> Page[Backend]:
        """Ask the built-in CLIs for their version, sign-in, models and quota. Spends no tokens.

        Args:
            name: Only this one.
        """
        from timon_core.operations.team import probes  # It loads what `list` can do without.

        with self._session.reading():
            names = [backend_named(name).name] if name else [*BUILT_IN_BACKENDS]
        if names[0] not in BUILT_IN_BACKENDS:
            raise InvalidInput(
                f"{names[0]} is a command, which cannot be asked about itself.",
                f"Name one of {some(BUILT_IN_BACKENDS)}.",
            )
        probes.refresh(self._session, names)
        return Page(tuple(backend for backend in self.list().items if backend.name in names))

    @write("agents:privileged-config", people_only=True)
    def remove(self, name: Name) -> Backend:
        """Remove a backend that was added. Tasks that still name it wait, and say so.

        Args:
            name: The backend's name.
        """
        backend = backend_named(name)
        if backend.command is None:
            raise Conflict(f"{backend.name} is built in.", "Only an added backend can be removed.")
        _check_not_a_plugins(backend)
        check_idle(backend.name)
        BackendRow.delete().where(BackendRow.name == name).execute()
        self._tx.record("backend.removed", f"Backend {name} removed", backend=backend.name)
        return backend

    @write("kanban:change", people_only=True)
    def reopen(self, name: Name) -> Backend:
        """Let tasks start on a closed backend again now, as after signing in.

        Args:
            name: The backend's name.
        """
        name = backend_named(name).name
        reopen(self._tx, name)
        return next(backend for backend in self.list().items if backend.name == name)


def _one_program(command: str | None, acp: str | None) -> str:
    program = command or acp
    if not program or (command and acp):
        raise InvalidInput(
            f"A backend needs one program, and {'two were' if program else 'none was'} given.",
            "Give `acp` for an agent that speaks the Agent Client Protocol, or else `command`.",
        )
    try:
        shlex.split(program)
    except ValueError as error:
        raise InvalidInput(
            f"{show(program)} is not a valid command: {error}.", "Close its quotes."
        ) from None
    return program


def _check_not_a_plugins(backend: Backend) -> None:
    if backend.plugin:
        raise Conflict(
            f"The backend {backend.name} comes with the plugin {backend.plugin}.",
            Hint(
                "It goes with {}.",
                action(
                    "plugins.set_enabled",
                    f"Switch off {backend.plugin}",
                    name=backend.plugin,
                    enabled=False,
                ),
            ),
        )
