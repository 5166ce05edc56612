"""Whether bubblewrap runs here, and the words that start it."""

import os
import shutil
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from timon_core.rules.confinement import policy
from timon_core.rules.confinement.mounts import Mount, View
from timon_core.rules.confinement.policy import Lack

_ASK_AGAIN_AFTER = 5.0  # Seconds, where it has failed.
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_tried: dict[str, tuple[float, Lack | None]] = {}


def lack() -> Lack | None:
    """Why nothing can be confined on this machine, found by trying."""
    if sys.platform != "linux":
        return policy.NOT_LINUX
    if (program := shutil.which("bwrap")) is None:
        return policy.not_installed(next(filter(shutil.which, policy.INSTALLERS), None))
    at, found = _tried.get(program, (None, None))
    if at is None or (found and time.monotonic() > at + _ASK_AGAIN_AFTER):
        found = _try(program)
        _tried[program] = time.monotonic(), found
    return found


def _try(program: str) -> Lack | None:
    import subprocess

    argv = [*_words(program, View().mounts), "/bin/sh", "-c", ":"]
    tried = subprocess.run(argv, capture_output=True, text=True, errors="replace")
    if tried.returncode == 0:
        return None
    restricted = _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1"
    return policy.does_not_run(tried.stderr.strip(), apparmor=restricted)


def words(mounts: Mapping[str, Mount]) -> list[str]:
    if found := lack():
        raise found.error()
    return _words(shutil.which("bwrap") or "bwrap", mounts)


def _words(program: str, mounts: Mapping[str, Mount]) -> list[str]:
    argv = [program, *(f"--unshare-{each}" for each in ("user", "pid", "net", "ipc"))]
    argv += ["--cap-drop", "ALL"]
    if os.getuid() == 0:  # For a sandbox inside this one. Codex's edits would fail in silence.
        argv += ["--cap-add", "CAP_SETFCAP"]
    for path, (mode, source) in mounts.items():
        if mode in ("scratch", "hide"):
            argv += ["--tmpfs", path]
        elif mode == "link":
            argv += ["--symlink", str(source), path]
        elif mode == "mask":  # A device that is mounted so cannot be opened.
            argv += ["--ro-bind", os.devnull, path]
        else:
            argv += ["--bind" if mode == "write" else "--ro-bind", source or path, path]
        if path == "/":  # In the machine's own /proc, PID/root would lead to the home.
            argv += ["--dev", "/dev", "--proc", "/proc"]
    hidden = (path for path, mount in mounts.items() if mount.mode == "hide")
    return [*argv, *(word for path in hidden for word in ("--remount-ro", path))]
