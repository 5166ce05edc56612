"""A bridge on a worker, whose ledger is Timon's server."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from timon_core.engine.missions.bridge import Ledger, serve
from timon_core.pools.coordinator_client import Coordinator


def _remote_ledger(address: Mapping[str, Any]) -> Ledger:
    coordinator = Coordinator(address["url"], address["token"])
    return partial(coordinator.exchange, address["run_id"], address["ticket"])


if __name__ == "__main__":
    serve(_remote_ledger)
