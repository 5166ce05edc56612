"""What passes between the user's sign-in file and a confined CLI's copy. The keeper imports it."""

import base64
import json
import re

# What a renewal changes, on Claude Code, Codex and opencode.
_RENEWED = re.compile(r"(?i)(access|refresh|id)(_?token)?|\w*expires(_?at)?|last_refresh")
# Claude Code keeps the user's sign-ins to other services in the same file.
_OTHER_SERVICES = ("mcpOAuth", "mcpOAuthClientConfig", "pluginSecrets")
_EARLY = 600  # Seconds. A CLI renews a token some minutes before its end.


def shown(users: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in users.items() if key not in _OTHER_SERVICES}


def renewed(users: dict[str, object], given: object, copy: object) -> dict[str, object]:
    """The user's file, with the tokens that have changed in the copy since it was `given`.

    Nothing else comes back: an entry that an agent adds could name a program or a configuration.
    A token that has also changed in the user's file stays as it is there.
    """
    if not isinstance(given, dict) or not isinstance(copy, dict):
        return users
    result = dict(users)
    for key, old in users.items():
        new = copy.get(key)
        if isinstance(old, dict):
            result[key] = renewed(old, given.get(key), new)
        elif _RENEWED.fullmatch(key) and old == given.get(key) and _is_like(new, old):
            result[key] = new
    return result


def _is_like(new: object, old: object) -> bool:
    """A CLI that fails to renew may blank its tokens, which must not sign the user out."""
    kind = str if isinstance(old, str) else (int, float)
    return bool(new) and isinstance(new, kind)


def is_due(users: dict[str, object], now: float) -> bool:
    """Whether a CLI that starts now may renew a token."""
    for entry in shown(users).values():
        match entry:
            case {"expiresAt": int(ms)} | {"expires": int(ms)} if 0 < ms < (now + _EARLY) * 1000:
                return True
            case {"access_token": str(token)} if _end_of(token) < now + _EARLY:
                return True
    return False


def _end_of(token: str) -> float:
    """Of a JSON Web Token."""
    try:
        return float(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["exp"])
    except (ValueError, LookupError, TypeError):
        return float("inf")
