"""The models and fallbacks of a series."""

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.team.agent_limits import chosen_backend
from timon_core.rules.board.model_choice import RoleInput, SeriesChoice, canonical_role
from timon_core.rules.board.presets import Purpose
from timon_core.rules.errors import Forbidden, InvalidInput
from timon_core.rules.values import Label, Model, Name, Page
from timon_core.store.board.tasks import of_series
from timon_core.store.missions.missions import chains_of
from timon_core.store.team.role_choices import ChoiceRow


class Series(Area):
    """A series is the tasks of one job. Its choices live with it, and change no project."""

    @write("kanban:change", project=of_series)
    def role_set(
        self,
        *,
        series: Label,
        role: RoleInput | None = None,
        group: Label | None = None,
        backend: Name | None = None,
        model: Model | None = None,
    ) -> SeriesChoice:
        """Choose what a role runs on in a series. It replaces the earlier choice.

        Args:
            series: The series' name, as its tasks give it.
            role: The role. By default, every role that has no choice of its own.
            group: Only for this group's tasks, and all that is chained after them.
            backend: The backend.
            model: The model.
        """
        return set_choice(self._tx, "primary", series, role, group, backend, model)

    @read("kanban:read", project=of_series)
    def role_list(self, *, series: Label) -> Page[SeriesChoice]:
        """List what the roles of a series run on.

        Args:
            series: The series' name.
        """
        return _choices("primary", series)

    @write("kanban:change", project=of_series)
    def role_clear(
        self, *, series: Label, role: RoleInput | None = None, group: Label | None = None
    ) -> Page[SeriesChoice]:
        """Remove choices of a series, and list those that are left.

        Args:
            series: The series' name.
            role: Only this role's. By default, every role's.
            group: This group's. By default, the general ones.
        """
        return _clear(self._tx, "primary", series, role, group)

    @write("kanban:change", project=of_series)
    def fallback_set(
        self,
        *,
        series: Label,
        role: RoleInput | None = None,
        group: Label | None = None,
        backend: Name | None = None,
        model: Model | None = None,
    ) -> SeriesChoice:
        """Choose what a role of a series moves to when its backend meets a usage limit.

        Args:
            series: The series' name, as its tasks give it.
            role: The role. By default, every role that has no fallback of its own.
            group: Only for this group's tasks, and all that is chained after them.
            backend: The backend, or none to wait for the reset instead.
            model: The model.
        """
        return set_choice(self._tx, "fallback", series, role, group, backend, model)

    @read("kanban:read", project=of_series)
    def fallback_list(self, *, series: Label) -> Page[SeriesChoice]:
        """List the fallbacks of a series.

        Args:
            series: The series' name.
        """
        return _choices("fallback", series)

    @write("kanban:change", project=of_series)
    def fallback_clear(
        self, *, series: Label, role: RoleInput | None = None, group: Label | None = None
    ) -> Page[SeriesChoice]:
        """Remove fallbacks of a series, and list those that are left.

        Args:
            series: The series' name.
            role: Only this role's. By default, every role's.
            group: This group's. By default, the general ones.
        """
        return _clear(self._tx, "fallback", series, role, group)


def set_choice(
    tx: Transaction,
    purpose: Purpose,
    series: str,
    role: str | None,
    group: str | None,
    backend: str | None,
    model: str | None,
) -> SeriesChoice:
    if backend is None and model is None:
        raise InvalidInput("Neither a backend nor a model is given.", "Give one, or both.")
    _check_not_own_review(tx, series, role)
    key = {
        "series": series,
        "purpose": purpose,
        "plan_group": group or "",
        "role": canonical_role(role or ""),
    }
    row = ChoiceRow.find(**key)
    held = row.backend if row else None
    backend = chosen_backend(tx, backend, model, held=held, fallback=purpose == "fallback")
    row = row or ChoiceRow.create(**key)
    row.change(backend=backend, model=model)
    _announce(tx, series, f"a {purpose} choice was set")
    return row.record()


def _choices(purpose: Purpose, series: str) -> Page[SeriesChoice]:
    rows = ChoiceRow.where(ChoiceRow.series == series, ChoiceRow.purpose == purpose)
    return Page(tuple(row.record() for row in rows))


def _clear(
    tx: Transaction, purpose: Purpose, series: str, role: str | None, group: str | None
) -> Page[SeriesChoice]:
    _check_not_own_review(tx, series, role)
    doomed = ChoiceRow.delete().where(
        ChoiceRow.series == series,
        ChoiceRow.purpose == purpose,
        ChoiceRow.plan_group == (group or ""),
        *([ChoiceRow.role == canonical_role(role)] if role else []),
    )
    if doomed.execute():
        _announce(tx, series, f"{purpose} choices cleared")
    return _choices(purpose, series)


def _check_not_own_review(tx: Transaction, series: str, role: str | None) -> None:
    if role is None or canonical_role(role) == canonical_role("review"):
        for head in chains_of(tx.caller):
            if (head.series or "").lower() == series.lower():
                raise Forbidden(
                    f"{tx.caller.name} works on task #{head.id}, and may not change what the "
                    f"reviews of its series {series} run on.",
                    "Name another role, or say what should change in your closing comment.",
                )


def _announce(tx: Transaction, series: str, news: str) -> None:
    """The series may yet get its tasks in a private project, whose work its name would tell."""
    account = tx.caller.account_id
    tx.record("series.changed", f"Series {series}: {news}", private_to=account, series=series)
