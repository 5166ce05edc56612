"""Submodules and nested repositories, whose files and commits no commit of ours can hold."""

from pathlib import Path

from timon_core.host.delivery.git.commands import Git, printable


def submodules(git: Git) -> dict[str, str]:
    """The paths that `.gitmodules` declares, each with the prefix of its settings."""
    if not (git.folder / ".gitmodules").exists():
        return {}
    listed = git.attempt(
        "config", "-z", "-f", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"
    )
    entries = (entry.partition("\n") for entry in listed.out.split("\0")[:-1])
    return {path: key.removesuffix(".path") for key, _, path in entries}


def unsaved(git: Git, source: Path) -> list[str]:
    """Those that hold something which the user's checkout at `source` lacks."""
    found = []
    for path in _links(git) + _untracked(git):
        inner, original = git.at(git.folder / path), git.at(source / path)
        if _is_checkout(inner) and (
            not _is_checkout(original)
            or inner("status", "--porcelain")
            or not all(map(original.commit, inner("rev-parse", "HEAD", "--branches").split()))
        ):
            found.append(printable(path))
    return found


def undeclared(git: Git, base: str) -> list[str]:
    """New ones that are no submodule. Git would commit a link to nowhere, and none of the files."""
    declared = submodules(git)
    paths = _untracked(git) + [
        path for path in _links(git) if path not in declared and not _is_link_in(git, base, path)
    ]
    return [printable(path) for path in paths if path not in declared]


def stranded(git: Git, source: Path) -> list[str]:
    """Submodules with edits, or on a commit that neither the user nor a remote has."""
    links = [path for path in _links(git) if _is_checkout(git.at(git.folder / path))]
    if not links:
        return []
    # Asked from outside, so that a submodule's `ignore = dirty` is obeyed.
    status = git.paths("status", "--porcelain=v2", "--no-renames", "-uno")
    entries = (line.split(" ", 8) for line in status if line.startswith("1 "))
    edited = {fields[8] for fields in entries if fields[2] in ("S.M.", "S.MU", "SCM.", "SCMU")}

    def is_only_here(path: str) -> bool:
        inner, original = git.at(git.folder / path), git.at(source / path)
        unpushed = inner("rev-list", "-1", "HEAD", "--not", "--remotes", "--tags")
        return bool(unpushed) and not (_is_checkout(original) and original.commit(unpushed))

    return [printable(path) for path in links if path in edited or is_only_here(path)]


def _links(git: Git) -> list[str]:
    staged = git.paths("ls-files", "--stage")
    return [entry.partition("\t")[2] for entry in staged if entry.startswith("160000")]


def _untracked(git: Git) -> list[str]:
    others = git.paths("ls-files", "--others", "--exclude-standard")
    return [path.removesuffix("/") for path in others if path.endswith("/")]


def _is_link_in(git: Git, branch: str, path: str) -> bool:
    return git("ls-tree", f"refs/heads/{branch}", "--", f":(literal){path}").startswith("160000")


def _is_checkout(git: Git) -> bool:
    return (git.folder / ".git").exists()
