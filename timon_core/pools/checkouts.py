"""A worker's copy of a task's worktree."""

from collections.abc import Callable, Sequence
from pathlib import Path

from timon_core.engine.missions.pool_turns import Checkout, File
from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.host.confinement.wall import Confinement
from timon_core.host.delivery.git.commands import Git
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.worktrees import snapshots
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.rules.confinement.policy import Reach
from timon_core.rules.errors import InvalidInput


def check_out(
    home: Home,
    root: Path,
    checkout: Checkout,
    fetch: Callable[[str | None, Path], None],
    confinement: Confinement | None,
) -> WorkFolder:
    """A new repository. It borrows the base's history from a cache, so that travels only once."""
    folder, bundle = below(root, checkout.folder), root / "bundle"
    cache = Git(below(home.path / "cache", Path(checkout.project)))
    git, lock = Git(folder), home.lock(f"cache-{checkout.project}")
    format = f"--object-format={'sha1' if len(checkout.base_tip) == 40 else 'sha256'}"
    folder.mkdir(parents=True)
    git("init", "--quiet", format)
    for key, value in checkout.identity.items():
        git("config", key, value)
    with locked(lock):
        cache.folder.mkdir(parents=True, exist_ok=True)
        cache("init", "--quiet", "--bare", format)
        known = cache.commit("refs/heads/base")
    (folder / ".git/objects/info/alternates").write_bytes(bytes(cache.folder / "objects"))
    base = f"refs/heads/{checkout.base}"
    if known:
        git("update-ref", base, known)
    fetch(known, bundle)
    snapshots.read_bundle(git, bundle, checkout.parcel)
    git("update-ref", base, checkout.base_tip)
    if known != checkout.base_tip:
        with locked(lock):
            cache("fetch", "--quiet", "--no-tags", folder, f"+{base}:refs/heads/base")
    repository = Repository(
        home, cwd=str(folder), git_dir=str(folder / ".git"), prefix="", base=checkout.base
    )
    work = WorkFolder(repository, folder, checkout.branch, checkout.copied)
    snapshots.unpack(work, checkout.parcel)
    outgoing(root).parent.mkdir()
    if confinement:  # The whole repository is the agent's, so no git runs there outside the wall.
        reach = reach_of(home, checkout, folder) | Reach(writable=[outgoing(root).parent])
        work.git = repository.git = git.within(confinement.git_prefix(reach))
    return work


def reach_of(home: Home, checkout: Checkout, folder: Path) -> Reach:
    return Reach(writable=[folder], readable=[home.path / "cache" / checkout.project / "objects"])


def outgoing(root: Path) -> Path:
    return root / "outgoing/bundle"


def lay_out(root: Path, files: Sequence[File]) -> None:
    for file in files:
        path = below(root, file.path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
        path.chmod(0o700 if file.executable else 0o600)


def below(root: Path, path: Path) -> Path:
    """A link in the checkout could lead anywhere on this machine."""
    if not (found := (root / path).resolve()).is_relative_to(root):
        raise InvalidInput(f"{path} leads out of the worker's folder.", "Remove the link.")
    return found
