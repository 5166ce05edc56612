"""Presets."""

import attrs

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board.series import set_choice
from timon_core.operations.team.agent_limits import chosen_backend
from timon_core.rules.actions import Hint, action
from timon_core.rules.board import presets as rules
from timon_core.rules.board.presets import Assignments, Preset, PresetApplied, Purpose
from timon_core.rules.errors import Conflict, NotFound, show
from timon_core.rules.values import Label, Page
from timon_core.store.board.tasks import of_series
from timon_core.store.team.backends import all_backends
from timon_core.store.team.role_choices import PresetRow


class Presets(Area):
    """Named sets of models, one for each role. They belong to the caller's account."""

    @write("kanban:change", people_only=True)
    def save(self, name: Label, *, models: Assignments, replace: bool = False) -> Preset:
        """Save a set of models under a name.

        Args:
            name: The preset's name. Upper and lower case are alike.
            models: One for each role, such as coder=claude:opus.
            replace: Replace the preset that has this name.
        """
        tx, row = self._tx, _find(self._tx, name)
        count = len(self.list().items)
        rules.check_saving(name, taken_as=row.name if row else None, count=count, replace=replace)
        chosen = [
            attrs.asdict(each)
            | {"backend": chosen_backend(tx, each.backend, each.model, fallback=True)}
            for each in rules.read_assignments(models)
        ]
        values = {"name": name, "models": chosen, "updated_at": tx.now}
        if row is None:
            row = PresetRow.create(
                account_id=tx.caller.account_id, key=rules.name_key(name), **values
            )
        else:
            row.change(**values)
        tx.record("preset.saved", "A preset was saved", private_to=row.account_id, preset_id=row.id)
        return _record(self._tx, row)

    @read("kanban:read", people_only=True)
    def list(self) -> Page[Preset]:
        """List your presets."""
        rows = PresetRow.where(PresetRow.account_id == self._tx.caller.account_id)
        return Page(tuple(_record(self._tx, row) for row in sorted(rows, key=lambda row: row.key)))

    @write("kanban:change", people_only=True)
    def rename(self, name: Label, new_name: Label) -> Preset:
        """Give a preset another name.

        Args:
            name: The preset's name.
            new_name: Its new name.
        """
        row, other = preset_named(self._tx, name), _find(self._tx, new_name)
        if other is not None and other.id != row.id:
            raise Conflict(
                f"You already have a preset {show(other.name)}.",
                "Choose another name, or delete that one first.",
            )
        row.change(name=new_name, key=rules.name_key(new_name), updated_at=self._tx.now)
        self._tx.record(
            "preset.renamed", "A preset was renamed", private_to=row.account_id, preset_id=row.id
        )
        return _record(self._tx, row)

    @write("kanban:change", people_only=True)
    def delete(self, name: Label) -> Preset:
        """Delete a preset. The series that it was applied to keep their models.

        Args:
            name: The preset's name.
        """
        row = preset_named(self._tx, name)
        row.delete_instance()
        self._tx.record(
            "preset.deleted", "A preset was deleted", private_to=row.account_id, preset_id=row.id
        )
        return _record(self._tx, row)

    @write("kanban:change", project=of_series, people_only=True)
    def apply(
        self, name: Label, *, series: Label, to: Purpose = "primary", group: Label | None = None
    ) -> PresetApplied:
        """Put a preset's models on a series. Roles that it does not set keep theirs.

        Args:
            name: The preset's name.
            series: The series.
            to: Whether they become the primary models or the fallbacks.
            group: Only for this group of the series.
        """
        tx, models = self._tx, preset_named(self._tx, name).record().models
        backends = all_backends(tx.now)
        result = rules.apply(models, backends, tx.caller, purpose=to, to_group=group is not None)
        for each in result.applied:
            set_choice(tx, to, series, each.role, group, each.backend, each.model)
        return result


def preset_named(tx: Transaction, name: str) -> PresetRow:
    if row := _find(tx, name):
        return row
    raise NotFound(f"You have no preset {show(name)}.", Hint("See {}.", action("presets.list")))


def _record(tx: Transaction, row: PresetRow) -> Preset:
    """As a fallback and outside a group, a role is skipped only for what its model lacks."""
    preset, backends = row.record(), all_backends(tx.now)
    tried = rules.apply(preset.models, backends, tx.caller, purpose="fallback", to_group=False)
    return attrs.evolve(preset, unavailable=tried.skipped)


def _find(tx: Transaction, name: str) -> PresetRow | None:
    own = PresetRow.account_id == tx.caller.account_id
    return PresetRow.first(own, PresetRow.key == rules.name_key(name))
