"""Accounts with their roles and tokens, and the audit log."""

from timon_core import InvalidInput, NotFound, Timon
from timon_core.rules.access.permissions import OWNER_ID, ROLE_PERMISSIONS, Permission
from timon_http.web.view import Names
from timon_http.web.views import lookups

MEANINGS: dict[Permission, str] = {
    "kanban:read": "Read the board, logs and files",
    "kanban:change": "Change tasks and ideas, and talk to agents",
    "projects:manage": "Register and change projects",
    "agents:manage": "Create, change and delete agents",
    "agents:privileged-config": "Go beyond the safe modes, and set commands for this machine",
    "skills:manage": "Write and remove skills",
    "mcp:manage": "Declare and remove MCP servers",
    "secrets:create": "Let one's agents add a secret",
    "secrets:manage": "Set, grant and reveal secrets",
    "terminal:open": "Open a terminal on this machine",
    "audit:read": "Read the audit log",
    "settings:manage": "Change settings and plugins, and make backups",
    "users:manage": "Manage accounts and roles, and so grant oneself the rest",
}


def users(timon: Timon) -> Names:
    return {
        "users": list(lookups.every(timon.users.list)),
        "roles": timon.users.role_list().items,
        "permissions": MEANINGS,
        "built_in": ROLE_PERMISSIONS,
        "owner_id": OWNER_ID,
    }


def user(timon: Timon, *, name: str = "") -> Names:
    return {
        "roles": [each.name for each in timon.users.role_list().items],
        "user": lookups.named(lookups.accounts(timon), name, "account") if name else None,
    }


def holder(timon: Timon, *, user: str = "") -> Names:
    return {"user": user or timon.users.me().name}


def tokens(timon: Timon, *, user: str = "") -> Names:
    """The working ones first, and the newest first among them."""
    listed = lookups.every(timon.tokens.list, user=user or None)
    return holder(timon, user=user) | {
        "tokens": sorted(listed, key=lambda token: (token.revoked_at is not None, -token.id)),
        "accounts": [each.name for each in lookups.accounts(timon)],
    }


def audit(
    timon: Timon, *, user: str = "", kind: str = "", project: str = "", cursor: str = ""
) -> Names:
    """A filter that is refused leaves the filters on the page, to be corrected."""
    projects, slug = lookups.projects(timon, project)
    names = {"user": user, "kind": kind, "cursor": cursor, "projects": projects, "project": slug}
    try:
        entries = timon.audit.list(
            user=user.strip() or None,
            kind=kind.strip() or None,
            project=slug,
            limit=50,
            cursor=cursor or None,
        )
    except (InvalidInput, NotFound) as error:
        return {**names, "error": error}
    return {**names, "error": None, "entries": entries}
