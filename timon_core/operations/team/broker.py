"""Using a secret for someone who does not hold it."""

from typing import Annotated, Any

from timon_core.foundation.operation import staged, write
from timon_core.foundation.sealing import unseal
from timon_core.foundation.session import Area
from timon_core.foundation.turn_secrets import note_known
from timon_core.host import http
from timon_core.rules.access.network_addresses import origin_named
from timon_core.rules.access.permissions import Caller, require
from timon_core.rules.actions import NAME, Hint, action, partial_action
from timon_core.rules.errors import Forbidden, InvalidInput, NotFound, TimonError, Unavailable
from timon_core.rules.team import secret_broker
from timon_core.rules.team.redaction import Scrubber
from timon_core.rules.team.secret_broker import GitCredential, Method, Reply, UrlPath
from timon_core.rules.team.secrets import Host, SecretName
from timon_core.rules.values import Between, Pairs
from timon_core.store.missions.missions import calling_mission
from timon_core.store.team.secrets import SecretRow, granted_to

_LONGEST_BODY = 200_000  # Characters. A model reads it.


class Broker(Area):
    """Secrets in broker mode."""

    @staged("kanban:change")
    def http_call(
        self,
        identity: SecretName,
        *,
        path: UrlPath,
        method: Method = "GET",
        host: Host | None = None,
        headers: Pairs | None = None,
        body: str | dict[str, Any] | None = None,
        timeout: Annotated[int, Between(1, 120)] = 30,
    ) -> Reply:
        """Call an HTTP service with a secret that you are granted. Timon adds the credential.

        Args:
            identity: The secret's name, such as GITHUB_TOKEN.
            path: The path and the query, starting with /.
            method: The method.
            host: One of the secret's hosts. By default, its first.
            headers: Further headers.
            body: Text, or an object to send as JSON.
            timeout: The seconds that the whole call may take.
        """
        call = f"{method} {Scrubber()(path.partition('?')[0])}"  # A query may be private.
        try:
            with self._session.reading() as tx:
                row = usable(tx.caller, identity)
                secret = row.record()
            origin = secret_broker.destination(secret, host)
            value = unseal(self._session.home, row.sealed)
            signed = secret_broker.signed(secret, value, headers or {})
        except (Forbidden, InvalidInput) as refusal:
            self._journal("refused", identity, f"{call} was refused: {refusal.message}")
            raise
        scrub = Scrubber([value, secret_broker.credential(secret, value)])
        call = scrub(f"{call} on {origin}")
        self._journal("called", identity, call, host=str(origin))
        try:
            status, text = http.send(
                method,
                origin,
                path,
                headers=signed,
                body=body,
                seconds=timeout,
                enough=_LONGEST_BODY + scrub.reach,
            )
        except TimonError as error:
            message = scrub(error.message)  # It may quote a garbled reply.
            self._journal("failed", identity, f"{call}: {message}")
            raise Unavailable(message, error.hint) from None
        self._journal("answered", identity, f"{call} gave {status}", status=status)
        return Reply(
            status=status,
            body=scrub.start_of(text, _LONGEST_BODY),
            host=str(origin),
            truncated=len(text) > _LONGEST_BODY,
        )

    @write("kanban:change")
    def git_credential(self, *, host: Host, username: str | None = None) -> GitCredential:
        """Give git the secret for a host. Git calls this, as its credential helper.

        Args:
            host: The remote's host.
            username: The name in the remote's address, which picks among several secrets.
        """
        tx, home, origin = self._tx, self._session.home, str(origin_named(host))
        fitting = [row for row in _within_reach(tx.caller) if row.git and origin in row.hosts]
        row = next((r for r in fitting if not username or r.username in (None, username)), None)
        if row is None:
            raise NotFound(
                f"No secret that {tx.caller.name} may use is open to git on {origin}.",
                "A person opens one with `timon secret update NAME --git`, and grants it.",
            )
        value = unseal(home, row.sealed)
        note_known(home, tx.caller.mission_id, [value])
        self._journal("handed_to_git", row.name, f"handed to git for {origin}", host=origin)
        return GitCredential(username=username or row.username or "x-access-token", password=value)

    def _journal(self, verb: str, name: str, text: str, **data: Any) -> None:
        with self._session.writing() as tx:
            tx.record(f"secret.{verb}", f"Secret {name}: {text}", secret=name, **data)


def _within_reach(caller: Caller) -> list[SecretRow]:
    if own := calling_mission(caller):
        return granted_to(own)
    require(caller, "secrets:manage")
    return SecretRow.where()


def usable(caller: Caller, name: str) -> SecretRow:
    """An agent is not told whether a secret that it lacks exists."""
    for row in _within_reach(caller):
        if row.name == name:
            return row
    if not caller.is_mission:
        raise NotFound(f"There is no secret {name}.", Hint("See {}.", action("secrets.list")))
    raise Forbidden(
        f"{caller.name} has not been granted a secret {name}.",
        Hint("Ask a person to run {}.", partial_action("secrets.grant", name=name, agent=NAME)),
    )
