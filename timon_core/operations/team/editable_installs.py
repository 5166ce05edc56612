"""What `project verify` says of the user's Python environments."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from timon_core.host.delivery.checks import editable_installs
from timon_core.host.delivery.checks.redirect import installs
from timon_core.host.delivery.checks.redirect.trees import Trees, is_within
from timon_core.host.delivery.git.commands import printable
from timon_core.rules.delivery.misdirected_checks import paths_named
from timon_core.rules.errors import some
from timon_core.rules.team.projects import Trial


class Installs:
    """Those of the Python on the PATH, and of the programs that `scripts` name in full."""

    def __init__(self, trees: Trees, env: Mapping[str, str], scripts: str) -> None:
        self._trees = trees
        named = [each.path for each in paths_named(scripts, env.get("HOME", "~"))]
        usual = [shutil.which(name, path=env["PATH"]) for name in ("python3", "python", "pip")]
        programs = [Path(each) for each in (*usual, *named) if each]
        self._sites = sorted(
            {site for each in programs for site in editable_installs.sites_seen_by(each)}
        )

    def found(self) -> Iterator[Trial]:
        for site in self._sites:
            places = editable_installs.places_installed(self._trees, [site])
            if places := sorted({each for each in places if is_within(each, self._trees.user)}):
                detail = f"{site} imports from {some(places)}. Each checkout gets its own instead."
                yield Trial(name="imports", ok=True, detail=printable(detail))
            if copies := editable_installs.copies_installed(self._trees, [site]):
                detail = f"{site} has a copy of {some(copies)}, which no task's work changes."
                hint = "If the check imports it, install it with `pip install -e` instead."
                yield Trial(name="imports", ok=True, detail=printable(detail), hint=hint)

    def taken_over(self, script: str) -> Iterator[Trial]:
        """Tells once of each that now leads to the trial's checkout, which is about to go."""
        for site in list(self._sites):
            places = map(os.path.realpath, installs.places(str(site)))
            if any(is_within(place, self._trees.own) for place in places):
                self._sites.remove(site)
                detail = (
                    f"{script} has installed Timon's checkout in your {site}, and may for each "
                    "task. Checks still see their own tree, but your own imports will break."
                )
                hint = (
                    "Repeat the install in your checkout. Then start Timon with that venv "
                    "activated and call `pip` without a folder, or have the set-up make a venv."
                )
                yield Trial(name="imports", ok=True, detail=printable(detail), hint=hint)
