"""Files that git shows as modified though nobody has edited them.

A file that was committed before the attribute that now converts it (`text`, `eol`, `ident`, a
filter such as LFS) differs from its own blob once it is converted again. Git notices only when the
file's time is new to it, so such a file seems clean one moment and modified the next.
"""

import contextlib
import hashlib
import os
import stat
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from timon_core.host.delivery.git import staging
from timon_core.host.delivery.git.commands import Git
from timon_core.host.delivery.git.staging import Change

_CONVERSIONS = ("text", "crlf", "eol", "ident", "filter", "working-tree-encoding")
_UNCONVERTED = "* -text -ident !eol !working-tree-encoding"
# It compares for itself, so that an edit made at the last moment is never taken for clean.
_AS_STAGED = 'cmp -s - "$AS_CHECKED_OUT"/%f && git cat-file blob :0:%f'


def among(git: Git, changes: Sequence[Change]) -> list[str]:
    """The paths that are byte for byte what a checkout of the index writes."""
    return matching(git, _modified(changes))


def _modified(changes: Sequence[Change]) -> dict[str, str]:
    return {each.path: each.staged for each in changes if each.unstaged and not each.missing}


def matching(git: Git, versions: Mapping[str, str]) -> list[str]:
    """The paths that are byte for byte what a checkout of these versions writes."""
    files = {path: each for path, each in versions.items() if each.startswith("100")}
    same = [path for path, each in files.items() if is_stored_as(git.folder / path, each)]
    converted = staging.attributes(git, files.keys() - same, *_CONVERSIONS)
    if not converted:
        return same
    with staging.scratch_of(git) as scratch:
        staging.write_out(git, {path: files[path] for path in converted}, scratch / "files")
        for path in converted:
            found = _raw_version(git.folder / path, like=files[path])
            if found and found == _raw_version(scratch / "files" / path, like=files[path]):
                same.append(path)
    return same


def is_stored_as(file: Path, version: str) -> bool:
    """Whether the file is this version with no conversion at all. It runs no git."""
    return _raw_version(file, like=version) == version


def _raw_version(file: Path, *, like: str) -> str | None:
    try:
        # An agent may be at work, and may have put a link or a FIFO there.
        descriptor = os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return None
    try:
        about = os.fstat(descriptor)
        if not stat.S_ISREG(about.st_mode):
            return None
        algorithm = "sha1" if len(like.partition(" ")[2]) == 40 else "sha256"
        digest = hashlib.new(algorithm, b"blob %d\0" % about.st_size)
        while chunk := os.read(descriptor, 1 << 20):
            digest.update(chunk)
    finally:
        os.close(descriptor)
    return f"{'100755' if about.st_mode & 0o100 else '100644'} {digest.hexdigest()}"


def settle(git: Git, changes: Sequence[Change]) -> None:
    """Have git take the unedited ones for clean, until they are written again.

    The index is refreshed with the conversions switched off. Nothing is edited or staged.
    """
    versions = _modified(changes)
    paths = matching(git, versions)
    if not paths:
        return
    past = time.time() - 2  # Git distrusts a file that is no older than the index.
    for file in (git.folder / path for path in paths):
        with contextlib.suppress(OSError):
            if file.lstat().st_mtime > past:
                os.utime(file, (past, past), follow_symlinks=False)
    converted = {p: versions[p] for p in paths if not is_stored_as(git.folder / p, versions[p])}
    common = Path(git("rev-parse", "--path-format=absolute", "--git-common-dir"))
    with staging.scratch_of(git) as scratch:
        # Only `info/attributes` outranks the checkout's, so git is shown a stand-in that has ours.
        (stand_in := scratch / "common").mkdir()
        for name in ("config", "objects", "refs"):
            (stand_in / name).symlink_to(common / name)
        (stand_in / "info").mkdir()
        env = {"GIT_COMMON_DIR": str(stand_in), "AS_CHECKED_OUT": str(scratch / "files")}
        refresh = ("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
        (stand_in / "info/attributes").write_text(f"{_UNCONVERTED} -filter\n")
        git.attempt(*refresh, env=env)
        if converted:
            staging.write_out(git, converted, scratch / "files")
            (stand_in / "info/attributes").write_text(f"{_UNCONVERTED} filter=timon-staged\n")
            git.attempt("-c", f"filter.timon-staged.clean={_AS_STAGED}", *refresh, env=env)
