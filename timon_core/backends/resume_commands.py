"""How a person carries on a mission's session in the CLI itself."""

import re
import shutil
from pathlib import Path

from timon_core.backends import driver_named

# The words that resume, and where in the CLI's folder a session lies.
_SESSIONS = {
    "claude": (["--resume", "{id}"], "projects/*/{id}.jsonl"),
    "codex": (["resume", "{id}"], "sessions/*/*/*/rollout-*-{id}.jsonl"),
    "copilot": (["--resume={id}"], "session-state/{id}/*"),
    "opencode": (["-s", "{id}"], "opencode*.db"),
}


def command(backend: str, binary: str, id: str, *, confined_in: Path | None) -> list[str]:
    """Its words, or none if the session is gone.

    A confined agent could write its CLI's settings, and so plant a hook. The person's CLI is
    therefore given the session alone, never that folder.
    """
    if not re.fullmatch(r"\w[\w-]*", id):
        return []
    flags, pattern = _SESSIONS[backend]
    words = [binary, *(flag.format(id=id) for flag in flags)]
    if confined_in is None:
        return words
    if backend == "codex":  # It would keep the full access that it had inside the wall.
        words += ["--config", "sandbox_mode=workspace-write"]
    own = confined_in / "0"
    files = [f for f in own.glob(pattern.format(id=id)) if f.is_file() and f.resolve() == f]
    if backend == "opencode":  # One database holds all its sessions, and none of its settings.
        return ["env", f"OPENCODE_DB={files[0]}", *words] if files else []
    for file in files:
        copy = driver_named(backend).state()[0] / file.relative_to(own)
        if not copy.exists() or copy.stat().st_mtime < file.stat().st_mtime:
            copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    return words if files else []
