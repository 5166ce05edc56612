"""What the relay and the workers agree on with Temporal.

A turn is one standalone activity. Its argument is the run's id, and it has no result, so Temporal
stores nothing else.
"""

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError

from timon_core.rules.errors import Unavailable, show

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


async def check_namespace(client: Client) -> None:
    """Connecting succeeds whatever the namespace is."""
    request = DescribeNamespaceRequest(namespace=client.namespace)
    try:
        await client.workflow_service.describe_namespace(request)
    except RPCError as error:
        raise Unavailable(
            f"Temporal refused the namespace {show(client.namespace)}: {error}",
            "Set TEMPORAL_NAMESPACE and TEMPORAL_API_KEY as they are for `timon serve`.",
        ) from None
