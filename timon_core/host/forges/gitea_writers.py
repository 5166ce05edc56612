"""Who may push to a repository of Gitea, which no one request says."""

from functools import cached_property
from typing import Any
from urllib.parse import quote

from timon_core.host.forges.client import Client
from timon_core.rules.forges.failures import ForgeRefused

_WRITING = ("write", "admin", "owner")


class Writers:
    """`root` is the repository's path in the API, and `asking` the token's account."""

    def __init__(self, client: Client, root: str, repository: Any, asking: str) -> None:
        self._client, self._root, self._repository = client, root, repository
        self._asking, self._owner = asking, repository["owner"]["login"]

    def include(self, user: str) -> bool:
        """False also where the token's account cannot tell."""
        # Those who can be assigned are the writers, and the members of most teams that only read.
        if user.lower() not in self._assignees:
            return False
        user = quote(user, safe="")
        writing = [team for team in self.teams or [] if _writes(team)]
        reading = [team for team in self.teams or [] if not _writes(team)]
        return (
            all(self._is_in(team, user) is False for team in reading)
            or any(self._is_in(team, user) for team in writing)
            or self._is_owner(user)
            or self._is_outside(user)
            or self._has_own_right(user, reading)
        )

    @cached_property
    def teams(self) -> list[Any] | None:
        """None if a person owns the repository."""
        try:
            return self._client.get(f"{self._root}/teams") or []
        except ForgeRefused as refusal:
            if refusal.status == 405:
                return None
            raise

    @cached_property
    def _assignees(self) -> set[str]:
        return {each["login"].lower() for each in self._client.get(f"{self._root}/assignees")}

    def _is_in(self, team: Any, user: str) -> bool | None:
        """None if that is hidden: a team shows its members only to themselves and to owners."""
        if self._status(f"/teams/{team['id']}") != 200:
            return None
        return self._status(f"/teams/{team['id']}/members/{user}") == 200

    def _is_owner(self, user: str) -> bool:
        rights = self._client.find(f"/users/{user}/orgs/{self._owner}/permissions")
        return bool(rights and rights["is_owner"])

    def _is_outside(self, user: str) -> bool:
        """Then they are in no team. Only a member is told of every other."""
        members = f"/orgs/{self._owner}/members"
        # An outsider is sent on to the public members, among whom it cannot be itself.
        is_told = self._status(f"{members}/{self._asking}") == 200
        return is_told and self._status(f"{members}/{user}") == 404

    def _has_own_right(self, user: str, reading: list[Any]) -> bool:
        """Only an administrator may ask. The answer overlooks a team's right to the code."""
        if not self._repository["permissions"]["admin"]:
            return False
        found = self._client.find(f"{self._root}/collaborators/{user}/permission")
        doubtful = {team["permission"] for team in reading}
        return bool(found) and found["permission"] in set(_WRITING) - doubtful

    def _status(self, path: str) -> int:
        """200 for any success."""
        try:
            self._client.get(path)
        except ForgeRefused as refusal:
            return refusal.status
        return 200


def _writes(team: Any) -> bool:
    rights = team["units_map"] or {}
    return team["permission"] in ("admin", "owner") or rights.get("repo.code") in _WRITING
