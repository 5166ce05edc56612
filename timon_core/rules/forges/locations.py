"""Where a project's forge is."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.lazy import frozen
from timon_core.rules.values import Text

_PART = r"(?!\.\.?(/|$))[\w.-]+"

ForgeKind = Literal["github", "gitlab", "gitea"]
ForgeUrl = Annotated[
    str,
    Text(
        500,
        r"https?://(\[[0-9a-fA-F:]+\]|[\w.-]+)(:[0-9]{1,5})?(/[\w.~-]*)*",
        "the address of a forge with no user name in it, such as https://git.example.com",
    ),
]
ForgeRepo = Annotated[str, Text(500, f"{_PART}(/{_PART})+", "a repository as OWNER/NAME")]
IssueLabel = Annotated[str, Text(100, r"[^\s,]([^,\x00-\x1f]*[^\s,])?", "one label, with no comma")]

NAMES = {"github": "GitHub", "gitlab": "GitLab", "gitea": "Gitea"}
_SCP_LIKE = re.compile(r"(?:[^@/]+@)?([\w.-]+):(?!//)(.+)")
# These serve SSH on the port of HTTPS.
_WEB_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}


@frozen
class Place:
    """`url` is that of the forge's front page, with no slash at its end."""

    kind: ForgeKind
    url: str
    repo: str

    @property
    def name(self) -> str:
        return NAMES[self.kind]

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


def place_of(kind: ForgeKind, remote: str, url: str | None, repo: str | None) -> Place:
    """`remote` is the address of the project's git remote, which says what is not given."""
    origin, path = _split(remote)
    url = re.sub(r"/api/v[134]$", "", url.rstrip("/")) if url else None
    url = "https://github.com" if url == "https://api.github.com" else url
    parts = path.strip("/").removesuffix(".git").split("/")
    if kind != "gitlab":  # Only GitLab nests its groups, so the rest is where the server lives.
        prefix, parts = parts[:-2], parts[-2:]
        origin = origin and "/".join([origin, *prefix])
    elif url and (prefix := urlsplit(url).path.split("/")[1:]) == parts[: len(prefix)]:
        parts = parts[len(prefix) :]
    found = (
        "/".join(parts) if origin and re.fullmatch(f"{_PART}(/{_PART})+", "/".join(parts)) else ""
    )
    url, repo = url or origin, repo.removesuffix(".git") if repo else found
    if not (url and repo):
        shown = re.sub(r"//[^/]*@", "//", remote)  # It may hold a password.
        raise InvalidInput(
            f"The remote's address, {show(shown)}, names no repository on a forge.",
            "Give --forge-url and --forge-repo OWNER/NAME.",
        )
    if kind != "gitlab" and repo.count("/") != 1:
        raise InvalidInput(
            f"{show(repo)} is not a repository of {NAMES[kind]}.", "Give it as OWNER/NAME."
        )
    if url.lower().endswith(f"/{repo.lower()}"):  # The repository's page, copied from a browser.
        url = url[: -len(repo) - 1]
    return Place(kind, url, repo)


def _split(remote: str) -> tuple[str, str]:
    """The web address of its host, if it has one, and its path there."""
    if found := re.fullmatch(r"(https?://)(?:[^/]*@)?([^/]+)(.*)", remote):
        return found[1] + found[2].lower(), found[3]
    found = re.fullmatch(r"(?:ssh|git|git\+ssh)://(?:[^/]*@)?([\w.-]+)(?::\d+)?(/.*)", remote)
    if found := found or _SCP_LIKE.fullmatch(remote):
        host = found[1].lower()
        return f"https://{_WEB_HOSTS.get(host, host)}", found[2]
    return "", ""
