"""Confining a command."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from attrs import Factory, evolve, frozen

from timon_core.foundation.home import Home
from timon_core.host.missions.confinement import bubblewrap, toolchains, user_settings
from timon_core.host.missions.confinement.checkout import Checkout
from timon_core.host.missions.confinement.user_settings import UserSettings
from timon_core.host.missions.confinement.visible_paths import VisiblePaths, real
from timon_core.host.missions.jobs import Command
from timon_core.rules.errors import Conflict
from timon_core.rules.team.confinement import registries, variables
from timon_core.rules.team.confinement.mounts import Mount, is_within
from timon_core.rules.team.confinement.network import (
    PUBLIC_WEB,
    Host,
    direct_routes,
    hosts_of,
)
from timon_core.rules.team.confinement.policy import Needs, Reach
from timon_core.rules.team.confinement.secret_files import RUN_AS_THE_USER

# Checks have caches apart, or a dependency that an agent has patched there would pass them.
Cache = Literal["agents", "checks", "browser"]

_FRESH_FOR = 2  # Seconds.


@frozen(kw_only=True)
class Openings:
    """What an agent, a browser or a preview gets beyond what a project's scripts do."""

    needs: Needs = Factory(Needs)
    state: Mapping[Path, Path] = Factory(dict)  # Each folder of its CLI, and the mission's own.
    mounts: Mapping[Path, Mount] = Factory(dict)  # Places in Timon's home that show other folders.
    programs: Sequence[str] = ()  # Words of commands. Those that name a file show it.
    direct: Sequence[str] = ()  # Hosts that it reaches without the proxy too.
    web: bool = False
    own_server: bool = False  # No server is at hand, so its keeper starts one when it calls.
    is_set_up: bool = False
    browser: Mapping[str, str] | None = None  # See `inner_network`.


@frozen(kw_only=True)
class Confinement:
    """What holds for the confined processes of one project, or of none."""

    home: Home
    writable: Sequence[Path] = ()
    readable: Sequence[Path] = ()
    guarded: Sequence[Path] = ()  # Read-only, also inside a writable folder.
    hidden: Sequence[Path] = ()  # The backups, and every project's folder.
    project: str | None = None
    checkout: Checkout | None = None
    hosts: Sequence[str] = ()
    mirrors: Sequence[str] = ()  # On a worker, those of the coordinator's checkout.
    pass_env: Sequence[str] = ()

    def command(
        self, command: Command, reach: Reach, cache: Cache, openings: Openings | None = None
    ) -> Command:
        """For the keeper."""
        openings, user = openings or Openings(), _user_home()
        self._check(reach, command.cwd)
        with ThreadPoolExecutor() as threads:  # Git answers while the rest is gathered.
            of_git = threads.submit(_git_settings, self.checkout, user)
            of_checkout = threads.submit(_secrets, self.checkout)
            packages = user_settings.of_package_managers(command.env, user)
            files = self._files(command.env)
            files.give_caches(self.home.caches(self.project) / cache, user)
            self._give_cli(files, openings, command.env)
        git, secrets = of_git.result(), of_checkout.result()
        self._give_settings(files, git, packages)
        self._open(files, reach, secrets)
        files.view.mounts |= {str(at): mount for at, mount in openings.mounts.items()}
        if agent := "SSH_AUTH_SOCK" in self.pass_env and command.env.get("SSH_AUTH_SOCK"):
            files.reveal([agent, f"{user}/.ssh/known_hosts"])
        if openings.is_set_up and self.checkout:  # Many install hooks. The user's stay as they are.
            files.view.cover(real([self.checkout.git_dir / "hooks"]), "scratch")
        files.mask_sockets()

        named = hosts_of([*registries.PUBLIC, *packages.mirrors, *openings.needs.hosts])
        direct = hosts_of([*self.hosts, *openings.direct])
        direct += [host for host in named if host.is_loopback]
        routes = direct_routes(direct)
        self._give_names(files, routes)
        public = [*PUBLIC_WEB * openings.web, *self.mirrors]
        mounts = files.finished(needed=openings.state)
        wall: dict[str, Any] = {
            "mounts": mounts,
            "user_home": user,
            "project": self.project,
            "secrets": secrets,
            "named": [*direct, *named],
            "public": hosts_of(public),
            "project_settings": self.checkout and self.checkout.settings_command(),
            "unmentioned": hosts_of(openings.needs.unmentioned),
            "routes": routes,
            "proxies": variables.users_proxies(command.env, packages.proxy),
            "server": self._server() if openings.own_server else None,
            "browser": openings.browser,
            "sign_in": {
                os.path.realpath(file): str(openings.state[file.parent] / file.name)
                for file in openings.needs.sign_in
                if file.parent in openings.state and file.exists()
            },
        }
        env = variables.inside({**command.env, **openings.needs.env}, user, ssh_agent=bool(agent))
        env |= git.overrides
        env |= variables.OVERRIDING if packages.proxy else {}
        # These would load a library into bubblewrap itself, which is not confined.
        loading = {name: env.pop(name) for name in [*env] if name.startswith("LD_")}
        flags = ["--die-with-parent", *_setting(loading), "--chdir", str(command.cwd), "--"]
        argv = [*bubblewrap.words(mounts), *flags, *command.argv]
        return evolve(command, argv=argv, env=env, wall=wall)

    def git_prefix(self, reach: Reach) -> list[str]:
        """The words to put before one of Timon's own git commands. It gets no network."""
        self._check(reach, Path("/"))
        user = _user_home()
        git, secrets = _lately(self.checkout, user, int(time.monotonic() / _FRESH_FOR))
        files = self._files(os.environ)
        self._give_settings(files, git)
        self._open(files, reach, secrets)
        files.mask_sockets()
        unset = ["--unsetenv", "GIT_CONFIG_GLOBAL"]
        settings = _setting(git.overrides)
        # As process 1, git takes with it whatever the programs that it runs leave running.
        flags = ["--as-pid-1", *unset, *settings, "--chdir", "/", "--"]
        return [*bubblewrap.words(files.finished()), *flags]

    def _check(self, reach: Reach, cwd: Path) -> None:
        closed = real([*self.guarded, *toolchains.VIRTUAL_ENVIRONMENT])
        if any(is_within(str(cwd), each) for each in closed):
            raise Conflict(
                f"{cwd} belongs to git or to Timon itself, so no confined agent works there.",
                "Give the agent or the project another folder.",
            )
        for path in (*reach.writable, *reach.readable):
            if os.path.realpath(path) != str(path):
                raise Conflict(
                    f"{path} leads through a link, to {path.resolve()}, so it cannot be confined.",
                    "Put the folder itself back in that place.",
                )

    def _files(self, env: Mapping[str, str]) -> VisiblePaths:
        user = _user_home()
        files = VisiblePaths(user, str(self.home.path), self.hidden)
        on_path = toolchains.on_path(self._trusted(os.get_exec_path()), user)
        own = [*toolchains.TIMON, *toolchains.of_program(sys.executable, user)]
        files.reveal([*own, *on_path, *self._trusted(toolchains.usual_places(env, user))])
        return files

    def _trusted(self, paths: Iterable[str]) -> list[str]:
        """Not those where agents write, since a link there could lead anywhere."""
        user, places = _user_home(), map(str, (*self.hidden, *self.writable, self.home.path))
        theirs = tuple(f"{each}/" for each in places if not is_within(user, each))
        return [path for path in paths if path[:1] == "/" and not f"{path}/".startswith(theirs)]

    def _give_settings(self, files: VisiblePaths, *settings: UserSettings) -> None:
        top = str(self.checkout.top if self.checkout else self.home.path)  # A chore writes there.
        for each in settings:
            programs = (p for p in self._trusted(each.programs) if os.path.isfile(p))
            files.reveal(at for p in programs for at in toolchains.of_program(p, _user_home()))
            files.reveal(path for path in each.files if not is_within(path, top))
            files.replace({path: self._stored(text) for path, text in each.copies.items()}, "read")

    def _stored(self, text: str) -> str:
        """A file with this text. It is never written again, since others may have it mounted."""
        from hashlib import sha256

        content = text.encode(errors="surrogateescape")
        file = self.home.caches(self.project) / "settings" / sha256(content).hexdigest()
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
                draft.write(content)
            os.replace(draft.name, file)
        return str(file)

    def _give_cli(self, files: VisiblePaths, openings: Openings, env: Mapping[str, str]) -> None:
        user, needs = _user_home(), openings.needs
        for word in openings.programs:
            path = word if "/" in word else shutil.which(word, path=env.get("PATH"))
            if path and path.startswith("/") and os.path.isfile(path):
                files.reveal(toolchains.of_program(path, user))
        for folder, own in openings.state.items():
            own.mkdir(mode=0o700, parents=True, exist_ok=True)
            for copy, text in needs.copies.items():
                if copy.parent == folder:
                    (own / copy.name).unlink(missing_ok=True)  # It may have been made a link.
                    (own / copy.name).write_text(text, "utf-8")
        files.replace({str(folder): str(own) for folder, own in openings.state.items()}, "write")
        files.replace(_by_name(needs.settings), "read")

    def _open(self, files: VisiblePaths, reach: Reach, secrets: Sequence[str]) -> None:
        view = files.view
        files.open(self.readable, "read")
        files.open(self.writable, "write")
        named = real([*self.readable, *self.writable])
        own = real([*reach.readable, *reach.writable])
        if not (self.checkout and self.checkout.top.is_relative_to(self.home.path)):
            # Timon's home may be an ignored folder of the checkout, and it holds the worktrees.
            secrets = [each for each in secrets if not is_within(each, str(self.home.path))]
        for path in own:
            if secret := next((each for each in secrets if is_within(path, each)), None):
                raise Conflict(
                    f"{secret} is hidden as a secret, so no confined agent works there.",
                    "Give the agent another folder.",
                )
        # A chore in a repository's subfolder needs the rest of it for git.
        around = real([self.checkout.top, self.checkout.git_dir]) if self.checkout else []
        view.put([path for path in around if not view.writes(path)], "read")
        view.put(real([self.home.bin, *reach.readable]), "read")
        view.put(real(reach.writable), "write")
        files.hide_again([*named, *own, *around])
        users_folders = [f for f in reach.writable if not f.is_relative_to(self.home.path)]
        run_later = [folder / name for folder in users_folders for name in RUN_AS_THE_USER]
        view.guard(real([*self.guarded, *toolchains.TIMON]))
        files.mask(path for path in secrets if not any(is_within(path, each) for each in named))
        view.guard(real(run_later))

    def _give_names(self, files: VisiblePaths, routes: Sequence[tuple[str, Host]]) -> None:
        """No name can be looked up inside."""
        names = {f"{at} {host.name}\n" for at, host in routes if at.startswith("127.61.")}
        if names:
            local = f"127.0.0.1 localhost {os.uname().nodename}\n::1 localhost\n"
            files.replace({"/etc/hosts": self._stored(local + "".join(sorted(names)))}, "read")

    def _server(self) -> dict[str, Any]:
        """It has the engine's variables, since some are settings."""
        env = {k: v for k, v in os.environ.items() if k not in ("TIMON_URL", "TIMON_TOKEN")}
        argv = [sys.executable, "-E", "-P", "-m", "timon_cli.turn_server"]
        return {"argv": argv, "env": env | {"TIMON_HOME": str(self.home.path)}}


def _user_home() -> str:
    return os.path.expanduser("~").rstrip("/") or "/"


def _setting(env: Mapping[str, str]) -> list[str]:
    return [word for pair in env.items() for word in ("--setenv", *pair)]


def _by_name(paths: Iterable[Path]) -> dict[str, str]:
    return {str(path): os.path.realpath(path) for path in paths if os.path.exists(path)}


def _git_settings(checkout: Checkout | None, user_home: str) -> UserSettings:
    if checkout is None:
        return user_settings.of_git(Path("/"), user_home)
    found = user_settings.of_git(checkout.top, user_home)
    # Git would pass in silence over a hook that it cannot see, or whose link leads nowhere.
    hooks = os.path.normpath(checkout.top / (found.hooks or checkout.git_dir / "hooks"))
    if not (found.hooks and is_within(hooks, str(checkout.top))):
        found.files += toolchains.on_path([hooks], user_home)
    return found


def _secrets(checkout: Checkout | None) -> list[str]:
    return checkout.secrets() if checkout else []


@lru_cache(maxsize=16)
def _lately(
    checkout: Checkout | None, user_home: str, _when: int
) -> tuple[UserSettings, list[str]]:
    """One step runs many git commands."""
    return _git_settings(checkout, user_home), _secrets(checkout)
