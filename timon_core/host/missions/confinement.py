"""Running a command under bubblewrap."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import attrs

from timon_core.foundation.home import Home
from timon_core.host.missions.jobs import Command
from timon_core.rules.errors import Conflict, Unavailable
from timon_core.rules.team.confinement import GET_BUBBLEWRAP, Mode, Reach, mounts

_TEMPORARY = ("/tmp", "/var/tmp")
# Bound if they exist. Those that the usual first install would have to make are made.
_CACHES = (
    ".bun/install/cache",
    ".cargo/git",
    ".cargo/registry",
    ".local/share/pnpm/store",
    ".m2/repository",
    ".yarn/berry",
    "go/pkg",
)
# Whoever could change Timon's own code would not stay confined.
_VIRTUAL_ENVIRONMENT = [Path(sys.prefix)] if sys.prefix != sys.base_prefix else []
_INSTALLATION = (*_VIRTUAL_ENVIRONMENT, Path(sys.base_prefix), Path(__file__).parents[3])


def problem() -> str | None:
    """Why nothing can be confined on this machine, found by trying."""
    import subprocess

    if sys.platform != "linux":
        return "bubblewrap needs Linux"
    if shutil.which("bwrap") is None:
        return "bubblewrap is not installed"
    tried = subprocess.run(
        [*_bubblewrap({Path("/"): "read"}), "/bin/sh", "-c", ":"],
        capture_output=True,
        text=True,
        errors="replace",
    )
    return f"bubblewrap does not run ({tried.stderr.strip()})" if tried.returncode else None


def _bubblewrap(plan: Mapping[Path, Mode]) -> list[str]:
    program = shutil.which("bwrap")
    if program is None:
        raise Unavailable("Timon confines its agents, and bubblewrap is gone.", GET_BUBBLEWRAP)
    words = [program, "--unshare-user", "--unshare-pid", "--cap-drop", "ALL"]
    if os.getuid() == 0:  # For a sandbox inside this one. Codex's edits would fail in silence.
        words += ["--cap-add", "CAP_SETFCAP"]
    for path, mode in plan.items():
        if mode == "hide":
            words += ["--tmpfs", str(path)]
        else:
            words += ["--bind" if mode == "write" else "--ro-bind", str(path), str(path)]
        if path == Path("/"):  # In the machine's own /proc, PID/root would lead to the home.
            words += ["--dev", "/dev", "--proc", "/proc"]
    return words


@attrs.frozen(kw_only=True)
class Confinement:
    """What holds for every confined process of a home."""

    home: Home
    shared: Sequence[Path]  # Writable beside the caches and the temporary folders.
    guarded: Sequence[Path]  # Read-only, also inside a writable folder.
    backups: Path

    def sharing(self, places: Iterable[Path]) -> "Confinement":
        return attrs.evolve(self, shared=(*self.shared, *places))

    def command(self, command: Command, reach: Reach) -> Command:
        """For the keeper."""
        # These would load a library into bubblewrap itself, which is not confined.
        loading = {name: value for name, value in command.env.items() if name.startswith("LD_")}
        later = [word for pair in loading.items() for word in ("--setenv", *pair)]
        return attrs.evolve(
            command,
            argv=[*self.prefix(reach, command.cwd, "--die-with-parent", *later), *command.argv],
            env={name: value for name, value in command.env.items() if name not in loading},
            wrapped=True,
        )

    def common_places(self) -> list[Path]:
        """What every confined process may write."""
        return _real([*map(Path, _TEMPORARY), *self.shared, *_caches()])

    def prefix(self, reach: Reach, cwd: Path, *flags: str) -> list[str]:
        """The words to put before a command."""
        if any(cwd.is_relative_to(each) for each in _real([*self.guarded, *_VIRTUAL_ENVIRONMENT])):
            raise Conflict(
                f"{cwd} belongs to git or to Timon itself, so no confined agent works there.",
                "Give the agent or the project another folder.",
            )
        for path in (*reach.writable, *reach.readable):
            if path.resolve() != path:
                raise Conflict(
                    f"{path} leads through a link, to {path.resolve()}, so it cannot be confined.",
                    "Put the folder itself back in that place.",
                )
        plan = mounts(
            temporary=_real(map(Path, _TEMPORARY)),
            outside=_real([Path.home()]),
            shared={each: each.resolve() for each in [*self.shared, *_caches()] if each.exists()},
            home=self.home.path,
            hidden=_real([self.backups]),
            reach=Reach(
                writable=_real(reach.writable), readable=_real([self.home.bin, *reach.readable])
            ),
            guarded=_real([*self.guarded, *_INSTALLATION]),
        )
        sealed = ["--remount-ro", str(self.home.path)]
        return [*_bubblewrap(plan), *sealed, *flags, "--chdir", str(cwd), "--"]


def _real(paths: Iterable[Path]) -> list[Path]:
    return [path.resolve() for path in paths if path.exists()]


def _caches() -> list[Path]:
    user, env = Path.home(), os.environ
    usual = [Path(env.get("XDG_CACHE_HOME") or user / ".cache"), user / ".npm"]
    for folder in usual:
        with contextlib.suppress(OSError):  # A service's user may have no home to write in.
            folder.mkdir(exist_ok=True)
    scratch = [Path(env["TMPDIR"])] if env.get("TMPDIR") else []
    return [*usual, *scratch, *(user / name for name in _CACHES)]
