"""Which paths are another checkout's copy of the project's files."""


# ruff: noqa: PTH110, PTH112

from __future__ import annotations

import os

_INSTALLED = {".git", "__pypackages__", "dist-packages", "node_modules", "site-packages"}


class Trees:
    """The checkout `own`, and the others of its project. All paths are real ones.

    `siblings` are Timon's checkouts, with `*` for any one name. They may be gone or hidden.
    """

    def __init__(self, own: str, user: str, home: str, siblings: list[str]) -> None:
        self.own, self.user, self.home, self.siblings = own, user, home, siblings

    def counterpart(self, path: str) -> str | None:
        """The same place in the own checkout, unless `path` is no source of another's."""
        real = os.path.realpath(path)
        top = self.top_of(real)
        if top is None or top == self.own:
            return None
        inner = real[len(top) :]
        return None if self._is_installed(top, inner) else self.own + inner

    def top_of(self, real: str) -> str | None:
        if is_within(real, self.own):
            return self.own
        if is_within(real, self.home):
            names = real.split("/")
            for pattern in (each.split("/") for each in self.siblings):
                if all(want == "*" or names[i : i + 1] == [want] for i, want in enumerate(pattern)):
                    return "/".join(names[: len(pattern)]) if names[len(pattern) - 1 :] else None
            if not is_within(self.user, self.home):
                return None
        return self.user if is_within(real, self.user) else None

    def _is_installed(self, top: str, inner: str) -> bool:
        """Environments, other people's packages and tools often lie inside a checkout."""
        place = ""
        for name in inner.split("/")[1:]:
            place += "/" + name
            if name in _INSTALLED or is_environment(top + place):
                return True
            apart = name.startswith(".") or os.path.isdir(top + place + "/.git")
            if apart and not os.path.lexists(self.own + place):
                return True
        return False


def is_within(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder + "/")


def is_environment(folder: str) -> bool:
    return os.path.exists(folder + "/pyvenv.cfg") or os.path.isdir(folder + "/conda-meta")
