"""Copying what a set-up made, and correcting the paths by which it names its checkout."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from mmap import PROT_READ, mmap
from pathlib import Path
from typing import NamedTuple

from timon_core.host.delivery.checks.environment import START_UP_FOLDER
from timon_core.host.delivery.git.commands import printable


class Immovable(Exception):
    """Its text says why these files work only where they were made."""


class Survey(NamedTuple):
    size: int
    naming: list[str]  # The text files and links that name the checkout.


def copy(source: Path, target: Path) -> None:
    """Never by hard links, through which one task's edit would reach another."""
    target.parent.mkdir(parents=True, exist_ok=True)
    clone = {"linux": ["--reflink=auto"], "darwin": ["-c"]}.get(sys.platform, [])
    done = subprocess.run(["cp", "-a", *clone, "--", source, target], capture_output=True)
    if done.returncode != 0:
        raise OSError(done.stderr.decode(errors="replace").partition("\n")[0])


def name_of(checkout: Path) -> str:
    """The end of its path. Unlike the home's, it is spelt alike in a URL, JSON and a shell."""
    return "/".join(["", *checkout.parts[-3:]])


def survey(folder: Path, name: str) -> Survey:
    mention, size, naming = _mention(name), 0, []
    for entry in _walk(str(folder)):
        path, about = entry.path[len(str(folder)) + 1 :], entry.stat(follow_symlinks=False)
        size += about.st_blocks * 512
        if entry.is_symlink():
            if START_UP_FOLDER in (target := str(Path(entry).readlink())):
                raise Immovable(f"{printable(path)} leads into its checkout's git folder")
            naming += [path] if mention.search(os.fsencode(target)) else []
        # Python corrects the paths in byte code as it loads it.
        elif entry.is_file() and about.st_size and not path.endswith(".pyc"):
            with Path(entry).open("rb") as file, mmap(file.fileno(), 0, prot=PROT_READ) as content:
                if mention.search(content):
                    if content.find(b"\0") >= 0:
                        raise Immovable(f"the binary file {printable(path)} holds its own path")
                    naming.append(path)
    return Survey(size, naming)


def rename(folder: Path, naming: Sequence[str], old: str, new: str) -> None:
    mention = _mention(old)
    for file in (folder / path for path in naming):
        if file.is_symlink():
            target = mention.sub(new.encode(), os.fsencode(file.readlink()))
            file.unlink()
            file.symlink_to(os.fsdecode(target))
        else:
            content, mode = mention.sub(new.encode(), file.read_bytes()), file.stat().st_mode
            file.unlink()  # It may be read-only.
            file.write_bytes(content)
            file.chmod(mode)


def _mention(name: str) -> re.Pattern[bytes]:
    return re.compile(re.escape(name.encode()) + rb"(?!\d)")


def _walk(folder: str) -> Iterator[os.DirEntry[str]]:
    for entry in list(os.scandir(folder)):
        yield entry
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path)
