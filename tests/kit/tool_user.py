"""An agent that calls tools of one server that it was given: `SERVER '[[TOOL, ARGUMENTS]]'`."""

import asyncio
import json
import os
import shlex
import sys
from pathlib import Path


def using(server, *calls):
    """A line for a scripted agent, which prints each part of each result as JSON."""
    return shlex.join([sys.executable, "-P", __file__, server, json.dumps(calls)])


async def main(name, calls):
    from mcp import Client, StdioServerParameters
    from mcp.client.oauth import BearerAuth

    server = json.loads(Path(os.environ["TIMON_MCP_CONFIG"]).read_text())["mcpServers"][name]
    if server["type"] == "http":
        client = Client(server["url"], auth=BearerAuth(server["headers"]["Authorization"][7:]))
    else:
        env = os.environ | server["env"]
        client = Client(
            StdioServerParameters(command=server["command"], args=server["args"], env=env)
        )
    async with client:
        for tool, arguments in calls:
            for part in (await client.call_tool(tool, arguments)).content:
                print(part.model_dump_json())


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], json.loads(sys.argv[2])))
