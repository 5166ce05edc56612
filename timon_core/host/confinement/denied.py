"""A keeper's notes of what the wall denied its command. It uses the standard library alone.

The proxy knows what it refuses. The kernel tells nobody, so paths and the machine's ports are
taken from the command's complaints, and noted only where the wall is in fact the cause.
"""

import contextlib
import functools
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from timon_core.rules.confinement.mounts import Mount, View, above, is_within

_MOST = 50
_READ = 1 << 20  # Bytes, from the end of each stream.
_READ_ONLY = "read-only file system", "erofs"
_MISSING = (
    *("no such file", "not found", "enoent", "not exist", "n't exist", "cannot find"),
    *("non-existing", "does not appear to be"),
    *("can't open", "cannot open", "could not open", "permission denied", "eacces"),
)
_NO_ANSWER = "connection refused", "econnrefused", "failed to connect", "could not connect"
_LOCAL = r"""(?:localhost|127\.0\.0\.1)(?::|['"], )(\d{2,5})\b"""
_WITH_SPACES = r" (/[^:\0]+): No such file"
_PATH = r"""(?<![\w.~/-])(?:(?<=['"`])~?/[^'"`\\\0]+(?=\\?['"`])|~?/[^\s'"`:;,()<>\[\]\\\0]+)"""

_noted: set[tuple[str, str]] = set()


def note(kind: str, target: str) -> None:
    if (kind, target) not in _noted and len(_noted) < _MOST and target.isprintable():
        _noted.add((kind, target))
        with contextlib.suppress(OSError), open("denied", "a", encoding="utf-8") as notes:
            notes.write(f"{kind} {target}\n")


def read_complaints(wall: Mapping[str, Any]) -> None:
    view = View({path: Mount(*mount) for path, mount in wall["mounts"].items()})
    lines = [*_lines()]
    local = {int(port) for port in re.findall(_LOCAL, "\n".join(lines))}
    listening = functools.cache(_machines_ports)
    for line in lines:
        said = line.lower()
        if any(each in said for each in _NO_ANSWER):
            opened = {port for _, (_, port) in wall["routes"]}
            named = {int(port) for port in re.findall(r"(?::|port[ =]|, )(\d{2,5})\b", said)}
            # Python names no port there, though the address often stands nearby.
            for port in sorted(((named or local) - opened) & listening()):
                note("host", f"127.0.0.1:{port}")
        writing = any(each in said for each in _READ_ONLY)
        if writing or any(each in said for each in _MISSING):
            for path in (*re.findall(_PATH, line), *re.findall(_WITH_SPACES, line)):
                whole = wall["user_home"] + path[1:] if path[0] == "~" else path.rstrip(".")
                _judge(view, os.path.normpath(f"/{whole.lstrip('/')}"), wall, writing=writing)
        if "permission denied" in said or "eacces" in said:
            for secret in wall["secrets"]:  # A chore names these from its folder.
                name = re.escape(os.path.basename(secret))
                if not view.shows(secret) and re.search(rf"(?<![\w.-]){name}(?![\w-])", line):
                    note("secret", secret)


def _judge(view: View, path: str, wall: Mapping[str, Any], *, writing: bool) -> None:
    holder, mount = view.holder(path)
    if secret := next((each for each in wall["secrets"] if each == holder), None):
        note("secret", secret)
    elif writing:
        if mount.mode == "read" and _is_a_store(holder, wall):
            note("write", holder)  # One file of it would not do.
        elif mount.mode in ("read", "hide"):
            note("write", next(each for each in (path, *above(path)) if os.path.exists(each)))
    elif not view.shows(path) and os.path.exists(path):
        stand_in = (
            mount.mode != "link"
            and mount.source
            and os.path.exists(mount.source + path.removeprefix(holder))
        )
        if not stand_in and not any(is_within(each, path) for each in view.mounts):
            cache = re.match(rf"{re.escape(wall['user_home'])}/\.cache/[^/]+", path)
            note("read", cache[0] if cache else path)


def _is_a_store(folder: str, wall: Mapping[str, Any]) -> bool:
    return folder.startswith(f"{wall['user_home']}/.")


def _lines() -> Iterator[str]:
    for name in ("stdout", "stderr"):
        with contextlib.suppress(FileNotFoundError), open(name, "rb") as spool:
            spool.seek(max(0, spool.seek(0, os.SEEK_END) - _READ))
            # An agent's CLI prints a command's lines inside JSON.
            lines = spool.read().decode(errors="replace").replace("\\n", "\n").split("\n")
            yield from (line[-2000:] for line in dict.fromkeys(lines))


def _machines_ports() -> set[int]:
    ports = set()
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        with contextlib.suppress(FileNotFoundError), open(table) as rows:
            listening = re.findall(r"(?m)^ *\d+: \w+:(\w+) \w+:\w+ 0A ", rows.read())
            ports |= {int(port, 16) for port in listening}
    return ports
