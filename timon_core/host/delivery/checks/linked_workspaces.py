"""Links that a set-up made, which may lead back into the user's checkout."""

import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from timon_core.host.delivery.checks.environment import trees_of
from timon_core.host.delivery.checks.redirect.trees import Trees, is_environment, is_within
from timon_core.host.delivery.git.commands import Git
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.git.untracked import delete, entries, untracked

# What is to replace a link is built under the first name, and waits under the second.
_DRAFT, _READY = ".timon-draft", ".timon-ready"
_PACKAGES = "node_modules"
_BUILD_CACHES = (".cache", ".vite", ".vite-temp")


def redirect_links(repository: Repository, folder: Path) -> list[str]:
    """Make untracked links to the project's sources lead to those in `folder`. Gives the links.

    A linked `node_modules` with such a link inside becomes a folder of links. Nothing outside
    `folder` is written. Call it while no process works there; it can be cut off and called again.
    """
    trees = trees_of(repository._home, repository.top, folder)
    roots = untracked(repository.git_in(folder))
    changed = []
    for link in [link for root in roots for link in _own_links(root)]:
        target = os.path.realpath(link)
        among_packages = _PACKAGES in Path(link).relative_to(folder).parts[:-1]
        if (own := trees.counterpart(link)) and not is_within(own, link):
            if among_packages or _is_tracked(repository, os.path.relpath(own, folder)):
                changed += [_repoint(link, own)]
                continue
        elif among_packages and is_within(target, trees.own):
            # As after `npm link`: the link in between is the machine's, and others change it.
            via = os.path.normpath(Path(link).parent / Path(link).readlink())
            if not is_within(via, trees.own):
                changed += [_repoint(link, target)]
            continue
        is_packages = among_packages or _PACKAGES in (Path(link).name, *Path(target).parts)
        if is_packages and _unfold(trees, link, target):
            changed += [link]
    return sorted(os.path.relpath(link, folder) for link in changed)


def links_since(git: Git, time_ns: int) -> list[str]:
    """The untracked links that are no older, apart from those that a package manager keeps."""
    found = (Path(path) for root in untracked(git) for path in _outer_links(root))
    return [
        str(path.relative_to(git.folder))
        for path in found
        if path.is_symlink() and path.lstat().st_ctime_ns >= time_ns
    ]


def remove_links(git: Git, links: Collection[str]) -> None:
    """Those too that have become a folder of links."""
    for root in untracked(git) if links else ():
        for path in _outer_links(root):
            if os.path.relpath(path, git.folder) in links:
                delete(path)


def _outer_links(path: str) -> Iterator[str]:
    """Each `node_modules` stands for all that is in it. An environment's links are its own."""
    if Path(path).is_symlink() or Path(path).name == _PACKAGES:
        yield path
    elif not is_environment(path):
        for entry in entries(path):
            if entry.is_symlink() or entry.is_dir():
                yield from _outer_links(entry.path)


def _is_tracked(repository: Repository, path: str) -> bool:
    return bool(repository.git.paths("ls-files", "--", f":(literal){path}"))


def _own_links(path: str) -> Iterator[str]:
    """The links at or below `path`, having finished what an earlier call left."""
    if path.endswith(_DRAFT):
        delete(path)
    elif path.endswith(_READY):
        _replace(path.removesuffix(_READY))
    elif Path(path).is_symlink():
        if not os.path.lexists(path + _READY):
            yield path
    else:
        for entry in entries(path):
            if entry.is_symlink() or entry.is_dir():
                yield from _own_links(entry.path)


def _repoint(link: str, target: str) -> str:
    Path(link + _DRAFT).symlink_to(target)
    Path(link + _DRAFT).replace(link)
    return link


def _unfold(trees: Trees, link: str, target: str) -> bool:
    if is_within(target, trees.home) and trees.top_of(target) != trees.user:
        return False  # A confined set-up must not learn what the home holds.
    if not (astray := dict(_astray(trees, target))):
        return False
    ways = {str(parent) for path in astray for parent in Path(path).parents}

    def mirror(source: str, copy: Path) -> None:
        copy.mkdir()
        for entry in entries(source):
            place, is_real = copy / entry.name, not entry.is_symlink()
            if entry.path in astray:
                place.symlink_to(astray[entry.path])
            elif entry.path in ways or (entry.name == ".bin" and is_real and entry.is_dir()):
                mirror(entry.path, place)
            elif is_real and entry.is_file():
                # pnpm's scripts start from where they lie, and npm rewrites its own records.
                shutil.copy2(entry.path, place)
            elif entry.name not in _BUILD_CACHES:
                place.symlink_to(entry.path)

    mirror(target, Path(link + _DRAFT))
    Path(link + _DRAFT).rename(link + _READY)
    _replace(link)
    return True


def _astray(trees: Trees, folder: str) -> Iterator[tuple[str, str]]:
    for entry in entries(folder):
        if entry.is_symlink():
            if own := trees.counterpart(entry.path):
                yield entry.path, own
        elif entry.is_dir():
            yield from _astray(trees, entry.path)


def _replace(link: str) -> None:
    delete(link)
    Path(link + _READY).rename(link)
