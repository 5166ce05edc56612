"""Stands in for an agent that runs on a pool: it lives as long as the turn's activity.

It runs under a keeper, so it outlives the engine, and a stop reaches it as SIGTERM.
"""

import asyncio
import contextlib
import signal
import sys
import uuid
from datetime import timedelta
from pathlib import Path

from temporalio.client import ActivityFailureError, ActivityHandle
from temporalio.common import RetryPolicy
from temporalio.service import RPCError, RPCStatusCode

from timon_core.host.missions.jobs import Exit, Job
from timon_core.pools.temporal import ACTIVITY, connect
from timon_core.rules.errors import Unavailable

_LONGEST = timedelta(days=30)  # The keepers hold the time limits.


async def main(address: str, queue: str, job: Job, silence: timedelta) -> None:
    stopped = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopped.set)
    client = await connect(address)
    activity = await client.start_activity(
        ACTIVITY,
        int(job.folder.name),
        id=f"{queue}-{job.folder.name}-{uuid.uuid4().hex[:8]}",
        task_queue=queue,
        schedule_to_start_timeout=2 * silence,
        start_to_close_timeout=_LONGEST,
        heartbeat_timeout=silence,
        retry_policy=RetryPolicy(maximum_attempts=1),  # Timon's own rules decide on retries.
    )
    canceller = asyncio.create_task(_cancel(activity, stopped))
    await _end_of(activity, job)
    canceller.cancel()


async def _cancel(activity: ActivityHandle[None], stopped: asyncio.Event) -> None:
    """The relay then waits on, for as long as its keeper lets it: the worker has work to send."""
    await stopped.wait()
    with contextlib.suppress(RPCError):
        await activity.cancel()


async def _end_of(activity: ActivityHandle[None], job: Job) -> None:
    """While Temporal is down, the turn goes on."""
    while not job.relayed():
        try:
            return await activity.result()
        except ActivityFailureError:
            return None
        except RPCError as error:
            if error.status == RPCStatusCode.NOT_FOUND:
                return None
            await asyncio.sleep(1)
    return None


def _conclude(job: Job) -> None:
    """The worker has the first word on how the turn ended."""
    if (job.folder / "ticket").exists():
        if job.relay(Exit(-signal.SIGKILL, "lost")):
            print("Its worker died, or lost touch with Timon or Temporal.", file=sys.stderr)
    elif job.relay(Exit(-signal.SIGTERM, "handed_back")):
        cure = "If one is listed, see that it uses Timon's Temporal server and namespace."
        print(f"No worker of the pool took it. {cure}", file=sys.stderr)


if __name__ == "__main__":
    _, address, queue, folder, seconds = sys.argv
    job = Job(Path(folder))
    try:
        asyncio.run(main(address, queue, job, timedelta(seconds=float(seconds))))
    except Unavailable as error:
        sys.exit(str(error))
    except RPCError as error:
        sys.exit(
            f"Temporal at {address} refused the turn: {error}. "
            "It must be version 1.31 or later, with standalone activities enabled."
        )
    _conclude(job)
