"""Where a forge's token comes from."""

from timon_core.rules.errors import Conflict
from timon_core.rules.forges.failures import ForgeFailed
from timon_core.rules.forges.locations import Place

# The first is the one to tell users of.
VARIABLES = {
    "github": ("GH_TOKEN", "GITHUB_TOKEN"),
    "gitlab": ("GITLAB_TOKEN",),
    "gitea": ("GITEA_TOKEN",),
}


def command(place: Place) -> list[str] | None:
    """It prints the token with which the forge's own program is signed in."""
    return {
        "github": ["gh", "auth", "token", "--hostname", place.host],
        "gitlab": ["glab", "config", "get", "token", "--host", place.host],
    }.get(place.kind)


def missing(project: str, place: Place) -> ForgeFailed:
    sign_in = f", or run `{program[0]} auth login`" if (program := command(place)) else ""
    return ForgeFailed(
        "token",
        f"Timon has no token for {place.name} at {place.url}.",
        f"Store one with `timon secret set NAME` and run `timon project update {project} "
        f"--forge-secret NAME`, or set {VARIABLES[place.kind][0]} for the engine{sign_in}.",
    )


def secret_gone(name: str) -> ForgeFailed:
    message = f"The secret {name}, which held the forge's token, is not in the vault."
    return ForgeFailed("token", message, f"Store it with `timon secret set {name}`.")


def shared_with_agents(name: str, project: str) -> Conflict:
    return Conflict(
        f"{name} would be both the forge's token of {project} and within reach of agents.",
        "Give the forge a token of its own: `timon secret set NAME`, then --forge-secret NAME.",
    )
