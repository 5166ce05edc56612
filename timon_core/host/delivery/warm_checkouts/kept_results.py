"""The kept results of set-ups. They lie in the home, where nothing that is confined can reach.

Each has a folder, named for the key of its inputs:

    record.json   written last; what was made, or why it cannot be reused
    files/        as the set-up left them, before any agent started
    spare/        a copy of those, so that the next task need only move them
    claim         the job that is running the set-up now
"""

import contextlib
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.host.delivery.warm_checkouts import copies
from timon_core.host.delivery.warm_checkouts.set_up_recipe import now
from timon_core.host.delivery.worktrees.notes import Notes
from timon_core.host.folder_removal import remove_folder
from timon_core.rules.delivery import warm_checkouts
from timon_core.rules.delivery.warm_checkouts import ColdReason, Kept, Moment


class Result:
    """Hold `sole_use` for whatever changes it."""

    def __init__(self, home: Home, project: str, key: str) -> None:
        self._home, self.project = home, project
        self.folder = home.warm / project / key
        self.claim = self.folder / "claim"
        self._notes = Notes(self.folder)

    def sole_use(self) -> AbstractContextManager[int]:
        return locked(self._home.lock(f"warm-{self.project}"))

    def _record(self) -> dict[str, Any]:
        with contextlib.suppress(ValueError):  # A restart of the machine may have emptied it.
            record: dict[str, Any] = self._notes.read("record", {})
            if record and warm_checkouts.is_fresh(Moment(*record["made"]), now()):
                return record
        return {}

    @property
    def is_known(self) -> bool:
        return bool(self._record())

    @property
    def cold_reason(self) -> ColdReason | None:
        refusal = self._record().get("refusal")
        return ColdReason(*refusal) if refusal else None

    def kept(self) -> Kept | None:
        with contextlib.suppress(FileNotFoundError):
            if record := self._record():
                used = (self.folder / "record.json").stat().st_mtime
                return Kept(self.project, 2 * record.get("size", 0), used)
        return None

    def refuse(self, cold_reason: ColdReason) -> None:
        self._empty()
        self._notes.write("record", {"made": now(), "refusal": cold_reason})

    def keep(self, checkout: Path, products: Sequence[str], limit: int) -> None:
        self._empty()
        files, name = self.folder / "files", copies.name_of(checkout)
        try:
            for path in products:
                copies.copy(checkout / path, files / path)
            size, naming = copies.survey(files, name)
        except (copies.Immovable, OSError) as error:
            return self.refuse(ColdReason(str(error), "set-up"))
        if 2 * size > limit:
            said = f"two copies of its {size / 1e6:,.0f} MB exceed warm_limit_mb"
            return self.refuse(ColdReason(said, "limit"))
        made = {"made": now(), "size": size, "products": products, "name": name, "naming": naming}
        self._notes.write("record", made)
        return _ask_for_spares(self._home)

    def hand_to(self, checkout: Path) -> bool:
        """Says whether the checkout now has all of it. If not, it may have some whole folders."""
        record, leaving = self._record(), self.folder / "leaving"
        targets = [checkout / path for path in record.get("products", ())]
        if not targets or any(os.path.lexists(each) or each.resolve() != each for each in targets):
            return False
        try:
            self.make_spare()
            remove_folder(leaving)
            (self.folder / "spare").rename(leaving)
            copies.rename(leaving, record["naming"], record["name"], copies.name_of(checkout))
            for path, target in zip(record["products"], targets, strict=True):
                target.parent.mkdir(parents=True, exist_ok=True)
                (leaving / path).rename(target)
        except OSError:  # As on a full disk. The set-up itself may say more.
            self._empty()
            return False
        remove_folder(leaving)
        (self.folder / "record.json").touch()
        _ask_for_spares(self._home)
        return True

    def make_spare(self) -> None:
        if "products" in self._record() and not (self.folder / "spare").exists():
            remove_folder(draft := self.folder / "draft")
            copies.copy(self.folder / "files", draft)
            draft.rename(self.folder / "spare")

    def _empty(self) -> None:
        self._notes.forget("record")
        for name in ("files", "spare", "draft", "leaving"):
            remove_folder(self.folder / name)

    def forget(self) -> None:
        self._empty()
        if (
            not self.claim.exists()
            or now().wall - self.claim.stat().st_mtime > warm_checkouts.MOST_SECONDS
        ):
            remove_folder(self.folder)


def all_results(home: Home) -> Iterator[Result]:
    return (Result(home, each.parent.name, each.name) for each in home.warm.glob("*/*"))


def _ask_for_spares(home: Home) -> None:
    (home.warm / ".wanted").touch()


def lacks_spares(home: Home) -> bool:
    return (home.warm / ".wanted").exists()


def make_room(home: Home, limit: int) -> None:
    """Drop what is old or past the limit."""
    states = {result: result.kept() for result in all_results(home)}
    staying = warm_checkouts.to_keep([*filter(None, states.values())], limit)
    for result in (each for each in states if states[each] not in staying):
        with result.sole_use():
            if result.kept() == states[result]:  # Otherwise a task has just made or used it.
                result.forget()


def make_spares(home: Home) -> None:
    (home.warm / ".wanted").unlink(missing_ok=True)
    for result in all_results(home):
        with result.sole_use():
            try:
                result.make_spare()
            except OSError:  # As on a full disk, where tasks need the room more.
                result.forget()
