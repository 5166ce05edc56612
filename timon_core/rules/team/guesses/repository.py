"""What a repository's folder, branches, history, remotes and ignored files suggest."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from timon_core.rules.errors import InvalidInput, some
from timon_core.rules.forges.locations import NAMES, ForgeKind, place_of
from timon_core.rules.team.guesses.folder import Folder
from timon_core.rules.team.guesses.guess import Guess

# Ignored files that a project's tests often read. Production's are no business of a task.
LOCAL_SETTINGS = re.compile(
    r"(.*/)?(\.env(\.(local|test|testing|dev|development))*|\.npmrc|\.dev\.vars"
    r"|local_settings\.py|local\.properties|config/database\.yml|config/master\.key)"
)
_SECRET = re.compile(
    r"(?im)(key|token|secret|pass|pwd|credential|auth|dsn|webhook)\w*[\"']?[ \t]*[=:][ \t]*[\"']?"
    r"[^\s\"']|://[^/\s@]+@|(?<![\w+/-])[\w+/-]{32}"
)
_TRUNKS = ("main", "master", "trunk", "develop")
_SQUASHED = re.compile(r"\([#!]\d+\)$")
_PULLED = re.compile(r"Merge (remote-tracking branch|branch '.*' of )")
_ENOUGH_COMMITS = 10
_HOSTS: dict[str, ForgeKind] = {
    "github": "github",
    "gitlab": "gitlab",
    "gitea": "gitea",
    "forgejo": "gitea",
    "codeberg": "gitea",
}
_CI_FILES: dict[str, ForgeKind] = {
    ".gitlab-ci.yml": "gitlab",
    ".gitea/": "gitea",
    ".forgejo/": "gitea",
}


class Commit(NamedTuple):
    parents: int
    subject: str


def name(folder: str, taken: Collection[str]) -> Guess:
    plain = unicodedata.normalize("NFKD", folder).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^a-z0-9_]+", "-", plain.lower()).strip("-_")[:56] or "project"
    used = {each.lower() for each in taken}
    free = next(slug for n in count(1) if (slug := stem + f"-{n}" * (n > 1)) not in used)
    source = "the folder's name" + (f"; {stem} is taken" if free != stem else "")
    return Guess(name="name", value=free, source=source)


def base(branches: Sequence[str], checked_out: str | None, remote_head: str | None) -> Guess:
    """`branches` has the one with the latest commit first."""
    choices = [
        (remote_head, "the remote's default branch"),
        (checked_out if checked_out in _TRUNKS else None, "the branch that is checked out"),
        *((trunk, "the branch's name") for trunk in _TRUNKS),
        (checked_out, "the branch that is checked out"),
        (branches[0], "the branch with the latest commit"),
    ]
    branch, source = next(each for each in choices if each[0] in branches)
    elsewhere = checked_out and checked_out != branch
    note = f"You are on {checked_out}. Tasks start from {branch}." if elsewhere else None
    return Guess(name="base", value=branch, source=source, note=note)


def copy(ignored: Mapping[str, str]) -> Guess:
    """`ignored` has the text of the ignored files that match `LOCAL_SETTINGS`."""
    secret = [path for path, text in ignored.items() if _SECRET.search(text)]

    def patterns(paths: Collection[str]) -> str | None:
        return shlex.join(re.sub(r"[*?[\\]", r"\\\g<0>", path) for path in paths) or None

    return Guess(
        name="copy",
        value=patterns([path for path in ignored if path not in secret]),
        source="ignored settings in your checkout" if ignored else "no ignored .env or the like",
        offer=patterns(ignored) if secret else None,
        note=f"Agents would read what looks like a secret in {some(secret)}." if secret else None,
    )


def merge_style(history: Sequence[Commit]) -> Guess:
    """`history` is the base's latest commits, by first parents."""
    merged = sum(each.parents > 1 and not _PULLED.match(each.subject) for each in history)
    squashed = sum(each.parents == 1 and bool(_SQUASHED.search(each.subject)) for each in history)
    of_all = f"of the last {len(history)} commits"
    if squashed > merged and squashed * 5 >= len(history):
        style, source = "squash", f"{squashed} {of_all} end in a pull request's number"
    elif merged:
        style, source = "merge", f"merges are {merged} {of_all}"
    elif len(history) >= _ENOUGH_COMMITS:
        style, source = "rebase", f"none {of_all} merges a branch"
    else:
        style, source = "merge", "the default: the history is too short to tell"
    return Guess(name="merge_style", value=style, source=source)


def forge(remotes: Mapping[str, str], top: Folder) -> Guess:
    """Only ever offered, since a forge is pushed to. No address is shown: it may hold a token."""
    remote = "origin" if "origin" in remotes else next(iter(remotes)) if len(remotes) == 1 else None
    if remote is None:
        source = "no remote is called origin" if remotes else "there is no remote"
        return Guess(name="forge", value=None, source=source)
    try:
        host = place_of("gitlab", remotes[remote], None, None).host
        kinds = [kind for word, kind in _HOSTS.items() if word in re.split(r"[.:-]", host)]
        kinds += [k for at, k in _CI_FILES.items() if any(p.startswith(at) for p in top.paths)]
        place = place_of(kinds[0], remotes[remote], None, None) if kinds else None
    except InvalidInput:
        place = None
    if place is None:
        return Guess(name="forge", value=None, source=f"the remote {remote} is on no known forge")
    return Guess(
        name="forge",
        value=None,
        source=f"the remote {remote} is on {NAMES[place.kind]}",
        offer=place.kind,
        note=f"With a forge, Timon pushes to {place.url}/{place.repo} and opens pull requests.",
    )
