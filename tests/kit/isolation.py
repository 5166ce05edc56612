"""Keeping a test away from the user's sign-ins and from the network."""

import contextlib
import ctypes
import fcntl
import os
import shutil
import socket
import struct
import sys
from pathlib import Path

import pytest

# For finding programs, and for downloading packages and the embedding model. For nothing else.
OUTER_ENVIRONMENT = pytest.StashKey[dict]()

_AGENT_CLIS = ("claude", "copilot", "codex", "opencode")
_CLONE_NEWNET = 0x40000000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def scrub_environment(shield):
    """The empty folder `shield` becomes HOME, and shadows the agent CLIs on the PATH."""
    for name in _AGENT_CLIS:
        (shield / name).write_text(f"#!/bin/sh\necho 'tests may not run your {name}' >&2\nexit 1\n")
        (shield / name).chmod(0o755)
    # Never a folder that the caller left out: that is how CI hides the optional programs.
    system = [folder for folder in ("/usr/bin", "/bin") if folder in os.get_exec_path()]
    path = [shield, Path(sys.executable).parent, Path(shutil.which("git")).parent, *system]
    kept = {k: v for k, v in os.environ.items() if k.startswith(("PYTEST_", "TESTS_")) or k == "CI"}
    os.environ.clear()
    os.environ.update(
        kept,
        PATH=os.pathsep.join(map(str, path)),
        HOME=str(shield),
        LANG="C.UTF-8",
        GIT_CONFIG_NOSYSTEM="1",
        # The README does not ask for bubblewrap. The fixture `confined` gives the default back.
        TIMON_CONFINEMENT="off",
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
            with socket.socket() as handle:  # A new network's loopback is down. See netdevice(7).
                fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
        try:
            yield
        finally:
            if isolated:
                libc.setns(outer.fileno(), _CLONE_NEWNET)
