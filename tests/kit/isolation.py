"""Keeping a test away from the user's sign-ins and from the network."""

import contextlib
import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# For finding programs, and for downloading packages and the embedding model. For nothing else.
OUTER_ENVIRONMENT = pytest.StashKey[dict]()

_AGENT_CLIS = ("claude", "copilot", "codex", "opencode")
_CLONE_NEWNET = 0x40000000


def scrub_environment(shield):
    """The empty folder `shield` becomes HOME, and shadows the agent CLIs on the PATH."""
    for name in _AGENT_CLIS:
        (shield / name).write_text(f"#!/bin/sh\necho 'tests may not run your {name}' >&2\nexit 1\n")
        (shield / name).chmod(0o755)
    path = [
        shield,
        Path(sys.executable).parent,
        Path(shutil.which("git")).parent,
        "/usr/bin",
        "/bin",
    ]
    kept = {k: v for k, v in os.environ.items() if k.startswith(("PYTEST_", "TESTS_")) or k == "CI"}
    os.environ.clear()
    os.environ.update(
        kept,
        PATH=os.pathsep.join(map(str, path)),
        HOME=str(shield),
        LANG="C.UTF-8",
        GIT_CONFIG_NOSYSTEM="1",
    )


@contextlib.contextmanager
def own_network():
    """Threads and processes started from here on share a new network, where the OS allows one."""
    if sys.platform != "linux":
        yield
        return
    libc = ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open() as outer:
        if isolated := libc.unshare(_CLONE_NEWNET) == 0:
            ip = shutil.which("ip", path="/usr/sbin:/sbin:/usr/bin:/bin")
            subprocess.run([ip, "link", "set", "lo", "up"], check=True)
        try:
            yield
        finally:
            if isolated:
                libc.setns(outer.fileno(), _CLONE_NEWNET)
