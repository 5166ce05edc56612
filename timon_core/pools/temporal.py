"""What the relay and the workers agree on with Temporal.

A turn is one standalone activity. Its argument is the run's id, and it has no result, so Temporal
stores nothing else.
"""

from temporalio.client import Client
from temporalio.envconfig import ClientConfig

from timon_core.rules.errors import Unavailable

ACTIVITY = "timon.turn"


async def connect(address: str) -> Client:
    """The namespace, TLS and an API key come from Temporal's own `TEMPORAL_*` variables."""
    try:
        config = ClientConfig.load_client_connect_config()
        config["target_host"] = address
        return await Client.connect(**config)
    except RuntimeError as error:
        raise Unavailable(
            f"No Temporal server answered at {address}: {error}.",
            "Start it, or correct the address.",
        ) from None
