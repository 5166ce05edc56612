"""What a confined process may read and write."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from timon_core.host.confinement import toolchains
from timon_core.host.confinement.mount_table import MountTable, real
from timon_core.host.confinement.user_settings import UserSettings
from timon_core.rules.confinement.mounts import is_within
from timon_core.rules.confinement.network import Host
from timon_core.rules.confinement.policy import Reach
from timon_core.rules.confinement.secret_files import RUN_AS_THE_USER
from timon_core.rules.errors import Conflict

if TYPE_CHECKING:
    from timon_core.host.confinement.wall import Cache, Confinement, Openings


def user_home() -> str:
    return os.path.expanduser("~").rstrip("/") or "/"


class VisiblePaths:
    """It starts with the system and the user's toolchains, and with no project."""

    def __init__(self, wall: "Confinement", env: Mapping[str, str]) -> None:
        self._wall, self._home, self._user = wall, wall.home, user_home()
        self.table = MountTable(self._user, str(wall.home.path), wall.hidden)
        own = [*toolchains.TIMON, *toolchains.of_program(sys.executable, self._user)]
        on_path = toolchains.on_path(self._trusted(os.get_exec_path()), self._user)
        usual = self._trusted(toolchains.usual_places(env, self._user))
        self.table.reveal([*own, *on_path, *usual])

    def _trusted(self, paths: Iterable[str]) -> list[str]:
        """Not those where agents write, since a link there could lead anywhere."""
        places = map(str, (*self._wall.hidden, *self._wall.writable, self._home.path))
        theirs = tuple(f"{each}/" for each in places if not is_within(self._user, each))
        return [path for path in paths if path[:1] == "/" and not f"{path}/".startswith(theirs)]

    def give_caches(self, cache: "Cache") -> None:
        self.table.give_caches(self._home.caches(self._wall.project) / cache, self._user)

    def give_settings(self, *settings: UserSettings) -> None:
        table, checkout = self.table, self._wall.checkout
        top = str(checkout.top if checkout else self._home.path)  # A chore writes there.
        for each in settings:
            programs = (p for p in self._trusted(each.programs) if os.path.isfile(p))
            table.reveal(at for p in programs for at in toolchains.of_program(p, self._user))
            table.reveal(path for path in each.files if not is_within(path, top))
            table.replace({path: self._stored(text) for path, text in each.copies.items()}, "read")

    def give_cli(self, openings: "Openings", env: Mapping[str, str]) -> None:
        table, needs = self.table, openings.needs
        for word in openings.programs:
            path = word if "/" in word else shutil.which(word, path=env.get("PATH"))
            if path and path.startswith("/") and os.path.isfile(path):
                table.reveal(toolchains.of_program(path, self._user))
        for folder, own in openings.state.items():
            own.mkdir(mode=0o700, parents=True, exist_ok=True)
            for copy, text in needs.copies.items():
                if copy.parent == folder:
                    (own / copy.name).unlink(missing_ok=True)  # It may have been made a link.
                    (own / copy.name).write_text(text, "utf-8")
        table.replace({str(folder): str(own) for folder, own in openings.state.items()}, "write")
        there = filter(os.path.exists, needs.settings)
        table.replace({str(path): os.path.realpath(path) for path in there}, "read")

    def open(self, reach: Reach, secrets: Sequence[str]) -> None:
        """Its own folders, the repository around them, and the paths that a person has named."""
        wall, home, table, view = self._wall, self._home, self.table, self.table.view
        table.open(wall.readable, "read")
        table.open(wall.writable, "write")
        named = real([*wall.readable, *wall.writable])
        own = real([*reach.readable, *reach.writable])
        if not (wall.checkout and wall.checkout.top.is_relative_to(home.path)):
            # Timon's home may be an ignored folder of the checkout, and it holds the worktrees.
            secrets = [each for each in secrets if not is_within(each, str(home.path))]
        for path in own:
            if secret := next((each for each in secrets if is_within(path, each)), None):
                raise Conflict(
                    f"{secret} is hidden as a secret, so no confined agent works there.",
                    "Give the agent another folder.",
                )
        # A chore in a repository's subfolder needs the rest of it for git.
        around = real([wall.checkout.top, wall.checkout.git_dir]) if wall.checkout else []
        view.put([path for path in around if not view.writes(path)], "read")
        view.put(real([home.bin, *reach.readable]), "read")
        view.put(real(reach.writable), "write")
        table.hide_again([*named, *own, *around])
        users_folders = [f for f in reach.writable if not f.is_relative_to(home.path)]
        run_later = [folder / name for folder in users_folders for name in RUN_AS_THE_USER]
        view.guard(real([*wall.guarded, *toolchains.TIMON]))
        table.mask(path for path in secrets if not any(is_within(path, each) for each in named))
        view.guard(real(run_later))

    def give_openings(self, openings: "Openings", *, ssh_agent: str | None) -> None:
        table, checkout = self.table, self._wall.checkout
        table.view.mounts |= {str(at): mount for at, mount in openings.mounts.items()}
        if ssh_agent:
            table.reveal([ssh_agent, f"{self._user}/.ssh/known_hosts"])
        if openings.is_set_up and checkout:  # Many install hooks. The user's stay as they are.
            table.view.cover(real([checkout.git_dir / "hooks"]), "scratch")

    def give_names(self, routes: Sequence[tuple[str, Host]]) -> None:
        """No name can be looked up inside."""
        names = {f"{at} {host.name}\n" for at, host in routes if at.startswith("127.61.")}
        if names:
            local = f"127.0.0.1 localhost {os.uname().nodename}\n::1 localhost\n"
            self.table.replace({"/etc/hosts": self._stored(local + "".join(sorted(names)))}, "read")

    def _stored(self, text: str) -> str:
        """A file with this text. It is never written again, since others may have it mounted."""
        from hashlib import sha256

        content = text.encode(errors="surrogateescape")
        file = self._home.caches(self._wall.project) / "settings" / sha256(content).hexdigest()
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
                draft.write(content)
            os.replace(draft.name, file)
        return str(file)
