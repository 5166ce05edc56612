"""Credentials in added lines: the vault's values, known formats, and keys by their setting's name.

Only detect-secrets' patterns are used. Its scanner would obey an allow-list comment that an agent
can write, and may ask a provider whether a key is live.
"""

import base64
import functools
import importlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from timon_core.rules.delivery.guards.change import REWRITE, Change, is_lock_file, listed
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.rules.lazy import frozen
from timon_core.rules.team.redaction import Scrubber, distinctive

MESSAGE = "(commit message)"

# Left out: those that go by entropy or a nearby word alone, which fire on hashes and fixtures.
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "mailchimp": "MailchimpDetector",
    "npm": "NpmDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
# Formats that the library lacks.
_FORMATS = {
    "Anthropic Key": r"sk-ant-[a-z]+\d\d-[\w-]{32,}",
    "OpenAI Token": r"sk-(?:proj|svcacct|admin|or-v1)-[\w-]{32,}",
    "GitHub Token": r"github_pat_\w{60,}",
    "Google API Key": r"AIza[\w-]{35}",
    "Google OAuth Secret": r"GOCSPX-[\w-]{28}",
    "Hugging Face Token": r"hf_[A-Za-z]{34}\b",
    "NPM Token": r"npm_[A-Za-z0-9]{36}\b",
    "JSON Web Token": r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{32,}",
}
# A header alone is no key: code that reads keys holds one too.
_PRIVATE_KEY = re.compile(
    r"(?:BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File-\d(?s:.{0,2000}?)Private-Lines)"
    r"(?s:.{0,200}?)((?:[A-Za-z0-9+/]{40,}={0,2}[\s\"'+,]*(?:(?:\\r)?\\n[\s\"'+,]*)?)+)"
)
_SETTING = re.compile(
    r"(?i)(?:secret|token|passw(?:or)?d|pwd|[_.-]pass|(?:api|access|secret|private|auth|signing"
    r"|encryption|master)[_.-]?key|(?-i:(?<!PUBLIC)(?<!PUBLISHABLE)(?<!CACHE)_KEY))"
    r"[\"']?\s{0,9}(?::=|=>|[=:])\s{0,9}(?P<quote>[\"']?)(?P<value>[^\s\"',;]{8,200})"
)
_URL = re.compile(r"://[^\s:/@]{0,100}:(?P<value>[^\s:/@]{8,200})@(?P<host>[\w.-]+)")
_MADE_UP = re.compile(
    r"(?i)example|sample|dummy|fake|placeholder|change.?(me|this)|your[_-]|redacted|insecure"
    r"|not.?a?.?(real|secret)|xxxxx|\.\.\.|\*\*\*"
)
_REFERENCE = re.compile(r"^[$%@/~.]|[{}<>()\[\]]|://")  # A variable, a template, a call or a path.
_ENV_FILE = re.compile(r"(^|/)(\.env(?!.*(example|sample|template|dist|test|ci))[^/]*|[^/]+\.env)$")
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|c|cpp|h)$")
_KEY_LIKE = re.compile(r"(?=[\w+/-]{0,19}[A-Z0-9])[\w+/-]{20}", re.ASCII)


@frozen(kw_only=True)
class Credential:
    kind: str
    path: str
    text: str  # As the file has it, on one line. Never part of a message.


def in_change(change: Change, vault: Mapping[str, str]) -> list[Credential]:
    found = []
    for path in change.paths:
        if text := change.after.get(path):
            found += in_text(path, text, vault, change.before.get(path, ""))
    return found


def in_text(path: str, text: str, vault: Mapping[str, str], before: str = "") -> list[Credential]:
    text, before = text.replace("\0", ""), before.replace("\0", "")  # So that UTF-16 reads too.
    old = set(before.splitlines())
    added = [line for line in text.splitlines() if line not in old]
    kinds: dict[str, str] = {}
    for kind, value in (
        *_of_timon("\n".join(added), vault),
        *_private_keys(text),
        *(each for line in added for piece in _pieces(line) for each in _in_line(path, piece)),
    ):
        kinds.setdefault(value, kind)
    new = {value: kind for value, kind in kinds.items() if value not in before}
    return [Credential(kind=kind, path=path, text=value) for value, kind in new.items()]


def flags(
    at_tip: Sequence[Credential],
    earlier: Sequence[Credential],
    in_base: Collection[str],
    *,
    every_commit: bool,
) -> list[Flag]:
    """`earlier` are those of every commit and its message; `in_base` the texts that are not new."""
    now = [each for each in at_tip if each.text not in in_base]
    shown = {(each.path, each.text) for each in now}
    rest = [e for e in earlier if e.text not in in_base and (e.path, e.text) not in shown]
    cure = "Take it out and read it from the environment"
    cure += f", and {REWRITE}" if every_commit else ""
    return [
        Flag(
            code="credential",
            message=wording.format(listed(f"{each.kind} in {each.path}" for each in found)),
            paths=tuple(dict.fromkeys(each.path for each in found)),
        )
        for found, wording in (
            (now, f"The change adds a credential: {{}}. {cure}."),
            (rest, f"The branch's history holds a credential: {{}}. To drop it, {REWRITE}."),
        )
        if found
    ]


def _of_timon(text: str, vault: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    tokens = Scrubber().pattern.findall(text)
    for name, value in vault.items():
        if not distinctive([value]):
            continue
        # Of a value with many lines, one such as a key file's header gives nothing away.
        common = [line.strip() for line in value.splitlines() if not _KEY_LIKE.search(line)]
        passed_over = [*tokens, *(common if len(value.strip().splitlines()) > 1 else ())]
        forms = Scrubber([value]).pattern.findall(text)
        forms += (form for form in _embedded(value) if form in text)
        for form in forms:
            if form not in passed_over:
                yield f"the vault's {name}", form
    for token in tokens:
        yield "a token of Timon's", token


def _embedded(value: str) -> Iterator[str]:
    """In base64 of a longer text, as of `user:value`, a value takes one of three forms."""
    data = value.encode()
    yield data.hex()
    for skip in range(3):
        whole = data[skip : len(data) - (len(data) - skip) % 3]
        if len(whole) >= 9:
            yield base64.b64encode(whole).decode()


def _private_keys(text: str) -> Iterator[tuple[str, str]]:
    for key in _PRIVATE_KEY.finditer(text):
        # Keys of one type begin alike, so it takes several lines to tell them apart.
        for line in re.findall(r"(?<!\\)[A-Za-z0-9+/]{40,}", key[1])[:4]:
            yield "Private Key", line


def _pieces(line: str) -> Iterator[str]:
    """Some of the patterns take quadratic time, and a minified file is one line."""
    for start in range(0, max(len(line) - 400, 1), 1600):
        yield line[start : start + 2000]


def _in_line(path: str, line: str) -> Iterator[tuple[str, str]]:
    if _KEY_LIKE.search(line):  # Spares most changes the library's import.
        for kind, pattern in _formats():
            for match in pattern.finditer(line):
                inside_a_word = re.fullmatch(r"[\w+]\w", line[: match.start() + 1][-2:])
                escaped = line[: match.start()].endswith(("\\n", "\\t"))
                if (escaped or not inside_a_word) and not _MADE_UP.search(match[0]):
                    yield kind, match[0]
    if is_lock_file(path) and "@" not in line:
        return
    in_env_file = bool(_ENV_FILE.search(path))
    for match in _URL.finditer(line):
        local = "." not in match["host"] or re.search(
            r"example|^127\.|\.(test|invalid)$", match["host"]
        )
        if _is_secret(match["value"], lenient=in_env_file and not local):
            yield "a password in a URL", match["value"]
    for match in _SETTING.finditer(line):
        is_literal = match["quote"] or not _CODE.search(path)
        if is_literal and _is_secret(match["value"], lenient=in_env_file):
            yield "a key or password", match["value"]


def _is_secret(value: str, *, lenient: bool) -> bool:
    """In a .env file any real value is one. Elsewhere it has to look generated."""
    if _MADE_UP.search(value) or _REFERENCE.search(value):
        return False
    if lenient:
        return len(value) >= 16 or not value.isalpha()
    kinds = [(c.isdigit(), c.isupper()) for c in value if c.isalnum()]
    # A word's capital is no sign of chance, so the step down from one is not counted.
    turns = sum(a != b and (a, b) != ((False, True), (False, False)) for a, b in pairwise(kinds))
    counted = sum(ord(b) - ord(a) == 1 for a, b in pairwise(value))  # As in abc123.
    return (
        len(value) >= 16
        and value.isascii()
        and any(map(str.isdigit, value))
        and len(set(value)) >= 10
        and turns >= len(value) / 4
        and counted < len(value) / 3
    )


@functools.cache
def _formats() -> list[tuple[str, re.Pattern[str]]]:
    formats = [(kind, re.compile(pattern)) for kind, pattern in _FORMATS.items()]
    for module, name in _DETECTORS.items():
        detector = getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name)
        formats += [(detector.secret_type, pattern) for pattern in detector.denylist]
    return formats
