"""The environment in which a process sees the checkout that it works in, not the user's."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.host.delivery.checks import editable_installs, redirect
from timon_core.host.delivery.checks.redirect.trees import Trees
from timon_core.rules.team.inherited_environment import SEARCH_PATHS

# Any Python may read this, so it is written for the oldest.
_SITECUSTOMIZE = """\
import os, sys

def _start(folder, trees):
    if sys.version_info >= (3, 8):
        try:
            from _timon_redirect import start
            start.redirect(start.Trees(*trees), folder)
        except Exception as error:  # Python would go on, with the user's files.
            sys.stderr.write("Timon cannot lead imports to %s: %r\\n" % (trees[0], error))
            os._exit(1)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # The one that this file hides.
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)

_start({folder!a}, {trees!a})
"""
START_UP_FOLDER = "timon-python-"


def trees_of(home: Home, top: Path, checkout: Path) -> Trees:
    """`top` is the user's checkout, and `checkout` one of Timon's."""
    is_worktree = checkout.parent.parent == home.worktree("", 0).parent
    slug = checkout.parent.name if is_worktree else checkout.name
    siblings = [
        home.worktree(slug, 0).with_name("*"),
        home.gate(slug),
        home.scratch("verify") / "*" / "checkout" / slug,
    ]
    return Trees(str(checkout), str(top.resolve()), str(home.path), [*map(str, siblings)])


def redirected(env: Mapping[str, str], trees: Trees) -> dict[str, str]:
    """`env` for a process in the own checkout."""
    paths = {
        name: [own for entry in env[name].split(os.pathsep) for own in _own_entries(trees, entry)]
        for name in SEARCH_PATHS
        if name in env
    }
    venvs = [venv for venv in venvs_on(paths["PATH"]) if _holds_project(trees, venv)]
    folder = _provide(trees, venvs)
    env = dict(env)
    for number, venv in enumerate(venvs):
        stand_in = folder / f"venv-{number}"
        paths["PATH"].insert([*map(Path, paths["PATH"])].index(venv / "bin"), f"{stand_in}/bin")
        if env.get("VIRTUAL_ENV") == str(venv):
            env["VIRTUAL_ENV"] = str(stand_in)
    paths["PYTHONPATH"] = [str(folder), *filter(None, paths.get("PYTHONPATH", ()))]
    return env | {name: os.pathsep.join(entries) for name, entries in paths.items()}


def venvs_on(path: Sequence[str]) -> list[Path]:
    folders = (Path(entry) for entry in path if entry.startswith("/"))
    venvs = (
        each.parent
        for each in folders
        if each.name == "bin" and editable_installs.is_venv(each.parent)
    )
    return list(dict.fromkeys(venvs))


def start_up_folders(checkout: Path) -> list[Path]:
    """All that `redirected` has written for a checkout."""
    return list(_git_folder(checkout).glob(f"{START_UP_FOLDER}*"))


def has_installs(checkout: Path) -> bool:
    """Whether anything has been installed into a stand-in for the user's environment."""
    found = (each for at in start_up_folders(checkout) for each in at.glob("venv-*/lib/*/*/*"))
    return any(each.name != "~timon.pth" for each in found)


def _holds_project(trees: Trees, venv: Path) -> bool:
    return bool(
        editable_installs.places_installed(
            trees, editable_installs.sites_seen_by(venv / "bin/python")
        )
    )


def _own_entries(trees: Trees, entry: str) -> Iterator[str]:
    if not entry.startswith("/"):
        yield entry
    elif Path(os.path.realpath(entry)).is_relative_to(trees.user) and "/node_modules" in entry:
        inside, packages, rest = entry.partition("/node_modules")
        own = trees.counterpart(inside)
        yield from [own + packages + rest] if own else []
        # Without a set-up, the user's tools still serve, unless the project itself is among them.
        if not own or not any(map(trees.counterpart, map(str, Path(entry).glob("*")))):
            yield entry
    else:
        is_venv = Path(entry).name == "bin" and editable_installs.is_venv(Path(entry).parent)
        yield (None if is_venv else trees.counterpart(entry)) or entry


def _git_folder(checkout: Path) -> Path:
    """It is the checkout's own to write, is in no commit, and goes when the checkout does."""
    link = checkout / ".git"
    if link.is_dir():
        return link
    named = os.fsdecode(link.read_bytes()).rstrip("\n").removeprefix("gitdir: ")
    return (checkout / named).resolve()


def _provide(trees: Trees, venvs: Sequence[Path]) -> Path:
    """Named for its contents, and never written again: by then an agent could have put links in."""
    fields = [trees.own, trees.user, trees.home, trees.siblings]
    version = zlib.crc32(ascii([_SITECUSTOMIZE, _package(), fields, venvs]).encode())
    folder = _git_folder(Path(trees.own)) / f"{START_UP_FOLDER}{version:08x}"
    if os.path.lexists(folder):
        return folder
    draft = Path(tempfile.mkdtemp(prefix=START_UP_FOLDER, dir=folder.parent))
    try:
        (draft / "sitecustomize.py").write_text(
            _SITECUSTOMIZE.format(folder=str(folder), trees=fields)
        )
        (draft / "_timon_redirect").mkdir()
        for name, source in _package():
            (draft / "_timon_redirect" / name).write_bytes(source)
        for number, venv in enumerate(venvs):
            name = f"venv-{number}"
            editable_installs.make_stand_in(venv, draft / name, folder / name, folder)
        draft.rename(folder)
    except OSError:
        if not folder.exists():  # Otherwise another thread was quicker.
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


@cache
def _package() -> list[tuple[str, bytes]]:
    files = sorted(Path(redirect.__file__).parent.glob("*.py"))
    return [(file.name, file.read_bytes()) for file in files]
