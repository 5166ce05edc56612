"""Turning paths of this machine, with their links, into a confined process's mounts."""

import contextlib
import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from timon_core.rules.confinement.mounts import Mode, Mount, View, above, is_within

_TEMPORARY = ("/tmp", "/var/tmp", "/run")
_PEOPLE = ("/home", "/root", "/mnt/c/Users", "/mnt/wslg")
_XDG = [f"XDG_{kind}_HOME" for kind in ("CACHE", "CONFIG", "DATA", "STATE")]
_USERS_VARIABLES = ("TMPDIR", "GNUPGHOME", "XDG_RUNTIME_DIR", *_XDG)
# Below the user's home, beside `.cache`.
_CACHES = """
    .npm .bun/install/cache .yarn/berry .cargo/git .cargo/registry go/pkg .m2/repository .gradle
    .nuget/packages .local/share/uv/python .local/share/virtualenvs
""".split()  # noqa: SIM905


def real(paths: Iterable[str | Path]) -> list[str]:
    """Those that exist, without links."""
    return [found for path in paths if (found := _real(path))]


def _real(path: str | Path) -> str | None:
    """Ten times quicker than `realpath`."""
    try:
        handle = os.open(path, os.O_PATH)
    except (OSError, ValueError):
        return None
    try:
        return os.readlink(f"/proc/self/fd/{handle}")
    finally:
        os.close(handle)


class MountTable:
    """A view that starts with the user's places hidden. It takes paths with links in them."""

    def __init__(self, user_home: str, timons_home: str, hidden: Iterable[Path]) -> None:
        self.view = view = View()
        self._timons_home = timons_home
        named = (os.environ[name] for name in _USERS_VARIABLES if os.environ.get(name))
        view.cover(real(_TEMPORARY), "scratch")
        view.put({*real([user_home, *named])} - {"/"}, "scratch")
        view.cover(real(_PEOPLE), "hide")
        # Also where they do not show yet: a folder that is opened later may hold them.
        self._hidden = [path for path in real(hidden) if not is_within(user_home, path)]
        view.cover([*self._hidden, timons_home], "hide")
        self._at_first = View(view.mounts)

    def inside(self, path: str | Path) -> str:
        """Where the process arrives by this path. It sees no link that lies in a hidden place."""
        here, names = "", os.path.normpath(path).split("/")[1:]
        while names and self._at_first.shows(here or "/"):
            here = f"{here}/{names.pop(0)}"
            here = _real(here) or here
        return "/".join([here, *names])

    def _sources(self, paths: Iterable[str | Path]) -> dict[str, str]:
        """Each under the name that was given, and under its real one."""
        sources: dict[str, str] = {}
        for path in dict.fromkeys(paths):
            if (source := _real(path)) and not is_within(source, self._timons_home):
                sources |= {source if path == source else self.inside(path): source, source: source}
        return sources

    def reveal(self, paths: Iterable[str | Path]) -> None:
        """Never the whole of a hidden place, though the PATH may name one."""
        whole = self._at_first.mounts
        self.view.reveal({at: s for at, s in self._sources(paths).items() if s not in whole})

    def open(self, paths: Iterable[str | Path], mode: Mode) -> None:
        """For the places that a person has named."""
        view = self.view
        # One that is writable already needs no mount, and an agent could have made it a link.
        for path in sorted(map(str, paths)):
            if view.writes(self.inside(os.path.dirname(path))):
                continue
            for at, source in self._sources([path]).items():
                if at == source or not view.shows(at):
                    view.mounts = {p: m for p, m in view.mounts.items() if not self._yields(p, at)}
                    view.mounts[at] = Mount(mode, None if at == source else source)

    def _yields(self, path: str, opened: str) -> bool:
        """A cache of Timon's gives way to the user's own, where they have named it."""
        return is_within(path, opened) and self.view.mounts[path].source is not None

    def replace(self, sources: Mapping[str, str], mode: Mode) -> None:
        """Show other files in these places."""
        self.view.mounts |= {self.inside(at): Mount(mode, each) for at, each in sources.items()}

    def give_caches(self, folder: Path, user_home: str) -> None:
        """One mount, since each takes a quarter of a millisecond. The others are links into it."""
        folder.mkdir(parents=True, exist_ok=True)
        home = self.inside(user_home)
        self.view.mounts[f"{home}/.cache"] = Mount("write", str(folder))
        for name in _CACHES:
            inner = f"home-{name.replace('/', '-')}"
            # An agent may have made it a link, which then leads only where that agent could go.
            with contextlib.suppress(FileExistsError):
                os.mkdir(folder / inner)
            # Where the user has a store of Pythons, that one shows.
            self.view.mounts.setdefault(f"{home}/{name}", Mount("link", f"{home}/.cache/{inner}"))

    def hide_again(self, named: Iterable[str]) -> None:
        """Timon's home and other projects, within all that has been opened but by their name."""
        self.view.cover([*({*self._hidden} - {*named}), self._timons_home], "hide")

    def mask(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path not in self.view.mounts and not os.path.islink(path) and os.path.exists(path):
                self.view.cover([path], "hide" if os.path.isdir(path) else "mask")

    def mask_sockets(self) -> None:
        """A socket takes connections through a read-only mount too."""
        with open("/proc/thread-self/net/unix", "rb") as table:
            bound = {os.fsdecode(line.partition(b" /")[2].rstrip(b"\n")) for line in table}
        for path in real(f"/{each}" for each in bound if each):
            with contextlib.suppress(OSError):
                if self.view.shows(path) and stat.S_ISSOCK(os.stat(path).st_mode):
                    self.mask([path])

    def finished(self, needed: Iterable[Path] = ()) -> dict[str, Mount]:
        """Where the machine's own folder shows, only a `needed` one is made to mount on."""
        view, folders = self.view, {self.inside(each) for each in needed}
        holders = {each for path in view.mounts for each in above(path)}
        for path, mount in sorted(view.mounts.items()):
            if mount.mode == "link":
                if path in holders or view.holder(next(above(path)))[1] != Mount("scratch"):
                    del view.mounts[path]
            elif mount.source and view.shows(next(above(path))):
                del view.mounts[path]
                if path in folders:
                    os.makedirs(path, 0o700, exist_ok=True)
                if there := _real(path):
                    view.mounts.setdefault(there, mount)
            elif path != "/":
                self._clear_the_way(path)
        return view.in_order()

    def _clear_the_way(self, path: str) -> None:
        """Bubblewrap would follow a link that an earlier process has left in a cache."""
        holder, mount = self.view.holder(next(above(path)))
        if mount.mode == "write" and mount.source and is_within(mount.source, self._timons_home):
            outside = mount.source + path.removeprefix(holder)
            for each in reversed([outside, *above(outside)]):
                if is_within(each, mount.source) and os.path.islink(each):
                    os.unlink(each)
