"""Confining a command: its visible paths, the hosts that it reaches, and its environment."""

import os
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from attrs import Factory, evolve, frozen

from timon_core.foundation.home import Home
from timon_core.host.confinement import bubblewrap, toolchains, user_settings
from timon_core.host.confinement.mount_table import real
from timon_core.host.confinement.project_checkout import Checkout
from timon_core.host.confinement.user_settings import UserSettings
from timon_core.host.confinement.visible_paths import VisiblePaths, user_home
from timon_core.host.missions.jobs import Command
from timon_core.rules.confinement import registries, variables
from timon_core.rules.confinement.mounts import Mount, is_within
from timon_core.rules.confinement.network import (
    PUBLIC_WEB,
    direct_routes,
    hosts_of,
)
from timon_core.rules.confinement.policy import Needs, Reach
from timon_core.rules.errors import Conflict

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
        openings, user = openings or Openings(), user_home()
        self._check(reach, command.cwd)
        with ThreadPoolExecutor() as threads:  # Git answers while the rest is gathered.
            of_git = threads.submit(_git_settings, self.checkout, user)
            of_checkout = threads.submit(_secrets, self.checkout)
            packages = user_settings.of_package_managers(command.env, user)
            files = VisiblePaths(self, command.env)
            files.give_caches(cache)
            files.give_cli(openings, command.env)
        git, secrets = of_git.result(), of_checkout.result()
        files.give_settings(git, packages)
        files.open(reach, secrets)
        agent = command.env.get("SSH_AUTH_SOCK") if "SSH_AUTH_SOCK" in self.pass_env else None
        files.give_openings(openings, ssh_agent=agent)
        files.table.mask_sockets()

        named = hosts_of([*registries.PUBLIC, *packages.mirrors, *openings.needs.hosts])
        direct = hosts_of([*self.hosts, *openings.direct])
        direct += [host for host in named if host.is_loopback]
        routes = direct_routes(direct)
        files.give_names(routes)
        public = [*PUBLIC_WEB * openings.web, *self.mirrors]
        mounts = files.table.finished(needed=openings.state)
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
        user = user_home()
        git, secrets = _lately(self.checkout, user, int(time.monotonic() / _FRESH_FOR))
        files = VisiblePaths(self, os.environ)
        files.give_settings(git)
        files.open(reach, secrets)
        files.table.mask_sockets()
        unset = ["--unsetenv", "GIT_CONFIG_GLOBAL"]
        settings = _setting(git.overrides)
        # As process 1, git takes with it whatever the programs that it runs leave running.
        flags = ["--as-pid-1", *unset, *settings, "--chdir", "/", "--"]
        return [*bubblewrap.words(files.table.finished()), *flags]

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

    def _server(self) -> dict[str, Any]:
        """It has the engine's variables, since some are settings."""
        env = {k: v for k, v in os.environ.items() if k not in ("TIMON_URL", "TIMON_TOKEN")}
        argv = [sys.executable, "-E", "-P", "-m", "timon_cli.turn_server"]
        return {"argv": argv, "env": env | {"TIMON_HOME": str(self.home.path)}}


def _setting(env: Mapping[str, str]) -> list[str]:
    return [word for pair in env.items() for word in ("--setenv", *pair)]


def _git_settings(checkout: Checkout | None, user: str) -> UserSettings:
    if checkout is None:
        return user_settings.of_git(Path("/"), user)
    found = user_settings.of_git(checkout.top, user)
    # Git would pass in silence over a hook that it cannot see, or whose link leads nowhere.
    hooks = os.path.normpath(checkout.top / (found.hooks or checkout.git_dir / "hooks"))
    if not (found.hooks and is_within(hooks, str(checkout.top))):
        found.files += toolchains.on_path([hooks], user)
    return found


def _secrets(checkout: Checkout | None) -> list[str]:
    return checkout.secrets() if checkout else []


@lru_cache(maxsize=16)
def _lately(checkout: Checkout | None, user: str, _when: int) -> tuple[UserSettings, list[str]]:
    """One step runs many git commands."""
    return _git_settings(checkout, user), _secrets(checkout)
