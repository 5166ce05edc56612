"""From a project's forge and token to its adapter."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

from timon_core.host.forges.client import Client
from timon_core.host.forges.forge import Forge
from timon_core.rules.forges.locations import Place


@contextmanager
def connect(place: Place, token: str, source: str, cache: Path) -> Iterator[Forge]:
    """`source` says where the token came from."""
    adapter = getattr(import_module(f"timon_core.host.forges.{place.kind}"), place.name)
    with closing(Client(place, adapter.api_of(place.url), token, source, cache)) as client:
        yield adapter(place, client)
