"""One project's Chromium, under a keeper. Its folder tells any process how it stands."""

import contextlib
import math
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from attrs import evolve

from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.host.confinement.wall import Confinement, Openings
from timon_core.host.missions.jobs import Command, Job
from timon_core.host.missions.shell import child_environment
from timon_core.host.team.devtools import DevTools
from timon_core.rules.actions import Blank, Hint, partial_action
from timon_core.rules.confinement.network import PROXY_PORT
from timon_core.rules.confinement.policy import Reach
from timon_core.rules.errors import Unavailable, show

_OTHER_NAMES = (
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_FLAGS = (
    "--headless",
    "--remote-debugging-port=0",
    "--window-size=1280,800",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Or it waits for someone to unlock a keyring.
    "--password-store=basic",
    "--use-mock-keychain",
)
_TO_START, _TO_CLOSE = 60, 5  # Seconds.
_GIVE_PATH = partial_action(
    "config.set", "Give its path", key="host.binaries.chromium", value=Blank("PATH")
)


def find_chromium(wanted: str) -> str:
    for name in (wanted, *_OTHER_NAMES) if wanted == "chromium" else (wanted,):
        if path := shutil.which(Path(name).expanduser()):
            return str(Path(path).absolute())
    raise Unavailable(
        f"The browser needs Chromium, and {show(wanted)} was not found.",
        Hint("Install it, as with `apt install chromium`, or give its path with {}.", _GIVE_PATH),
    )


class Chromium:
    def __init__(self, home: Home, project: str) -> None:
        self.project = project
        self._home = home
        self._folder = home.browsers / project
        self._job = Job(self._folder / "run")
        self._own = self._folder / "own"  # All that it may write, if it is confined.
        self._profile = self._own / "profile"
        self._turns = self._folder / "turns"  # Links to the jobs whose servers it may open.
        self.request = self._folder / "asked"  # There while the engine is asked to start it.

    @classmethod
    def all(cls, home: Home) -> list["Chromium"]:
        return [cls(home, folder.name) for folder in sorted(home.browsers.glob("*"))]

    def is_running(self) -> bool:
        return self._job.state() == "running"

    def is_confined(self) -> bool:
        return self.is_running() and self._job.is_confined()

    def devtools(self) -> DevTools | None:
        """None unless it runs and listens."""
        with contextlib.suppress(FileNotFoundError, ValueError):
            port, path = (self._profile / "DevToolsActivePort").read_text().split()
            if self._job.is_confined():  # Its own port is inside the wall. This one leads there.
                port = (self._job.folder / "devtools").read_text()
            return DevTools(int(port), path) if self.is_running() else None
        return None

    def ask_the_engine(self) -> None:
        self._own.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.request.touch()
        self._home.wake_engine()
        _wait(lambda: not self.request.exists(), _TO_START)

    def launch(self, program: str, confinement: Confinement | None, *, web: bool) -> None:
        """Start it unless it runs. Does not wait. `web` gives a confined one the public web."""
        self._own.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(self._folder / "lock"):
            if self.is_running():
                return
            self._forget_last_run()
            command = self._command(program)
            self._job.make_folder()
            if confinement:
                command = self._confine(command, confinement, web=web)
            self._job.start(command, self._home.bell)

    def _confine(self, command: Command, confinement: Confinement, *, web: bool) -> Command:
        """Also its requests for localhost go to the proxy, which finds the agents' servers."""
        proxy = [f"--proxy-server=127.0.0.1:{PROXY_PORT}", "--proxy-bypass-list=<-loopback>"]
        program, *flags = command.argv
        files = {"port_file": str(self._profile / "DevToolsActivePort"), "turns": str(self._turns)}
        return confinement.command(
            evolve(command, argv=[program, *proxy, *flags]),
            Reach(writable=[self._own]),
            "browser",
            Openings(programs=[program], web=web, browser=files),
        )

    def show_servers_of(self, turn: Job) -> None:
        """Let it open what this confined turn serves on its own localhost."""
        self._turns.mkdir(exist_ok=True)
        for link in self._turns.iterdir():
            if not link.exists() or Job(link).state() in ("ended", "lost"):
                link.unlink(missing_ok=True)
        with contextlib.suppress(FileExistsError):
            (self._turns / turn.folder.name.zfill(12)).symlink_to(turn.folder)

    def wait_until_ready(self) -> None:
        _wait(lambda: self.devtools() or not self.is_running(), _TO_START)
        if self.devtools() is None:
            said = self._job.tail("stdout", 600).strip() or "it printed nothing"
            self.stop()
            raise Unavailable(
                f"Chromium did not start: {said}",
                Hint(
                    "Mend what it reports, or name another build with {}. A snap cannot be used.",
                    _GIVE_PATH,
                ),
            )

    def stop(self) -> None:
        if not self._folder.exists():
            return
        with locked(self._folder / "lock"):
            if devtools := self.devtools():  # Asked first: a signal loses the latest cookies.
                with contextlib.suppress(Unavailable):
                    devtools.close()
                _wait(lambda: not self.is_running(), _TO_CLOSE)
            self._job.stop()
            self._job.wait()
            self._job.exit()  # Ends the survivors of a keeper that was killed.

    def _forget_last_run(self) -> None:
        if self._job.state() == "lost":
            self._job.exit()
        shutil.rmtree(self._job.folder, ignore_errors=True)
        if self._profile.is_symlink():  # A confined Chromium could have made it one.
            self._profile.unlink()
        for name in ("DevToolsActivePort", "SingletonLock"):
            (self._profile / name).unlink(missing_ok=True)

    def _command(self, program: str) -> Command:
        as_root = ["--no-sandbox"] if os.getuid() == 0 else []  # It refuses to start otherwise.
        own = {f"XDG_{kind}_HOME": str(self._own / kind.lower()) for kind in ("CONFIG", "CACHE")}
        return Command(
            argv=[program, *_FLAGS, *as_root, f"--user-data-dir={self._profile}", "about:blank"],
            cwd=self._own,
            env=child_environment(self._home, ()) | own,
            timeout=math.inf,
        )


def stop_unconfined(home: Home) -> None:
    """A confined agent could read Timon's home through such a browser."""
    for chromium in Chromium.all(home):
        if chromium.is_running() and not chromium.is_confined():
            chromium.stop()


def _wait(condition: Callable[[], object], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
