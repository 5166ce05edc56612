"""The process that offers this machine to a pool."""

import asyncio
import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

from attrs import evolve
from temporalio import activity
from temporalio.client import Client
from temporalio.service import RPCError
from temporalio.worker import Worker

from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.host.confinement import bubblewrap
from timon_core.host.confinement.wall import Confinement
from timon_core.host.folder_removal import remove_folder
from timon_core.host.missions.shell import install_launcher
from timon_core.operations.team import probes
from timon_core.pools.coordinator_client import Coordinator
from timon_core.pools.messages import CheckIn, Welcome
from timon_core.pools.temporal import ACTIVITY, check_namespace, connect
from timon_core.pools.turn import Post, WorkerTurn, log, set_aside
from timon_core.rules.access.setting_values import resolve
from timon_core.rules.access.settings import KEYS, Settings, variable_of
from timon_core.rules.errors import Conflict, TimonError, Unavailable
from timon_core.rules.team.agents import BUILT_IN_BACKENDS

_KEEP_SESSIONS = timedelta(days=30)


def work(
    offer: CheckIn,
    *,
    address: str,
    coordinator: Coordinator,
    folder: Path,
    on_ready: Callable[[CheckIn], None],
) -> None:
    """Take turns until SIGTERM or Ctrl-C, then hand back those under way."""
    with _own(Home(folder)) as (home, lock):
        confinement, binaries = _confinement(home), _signed_in(home)
        post = Post(
            name=offer.name,
            home=home,
            coordinator=coordinator,
            binaries=binaries,
            confinement=confinement,
            lock=lock,
        )
        asyncio.run(_serve(post, evolve(offer, backends=[*binaries]), address, on_ready))


@contextlib.contextmanager
def _own(home: Home) -> Iterator[tuple[Home, Path]]:
    """Take the folder, and clear away what a worker that was killed left in it."""
    home.create()
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(lock := home.lock("worker"), wait=False))
        except BlockingIOError:
            raise Conflict(
                f"Another worker is using {home.path}.", "Give this one its own with --folder."
            ) from None
        for root in [*home.path.glob("missions/*")]:
            set_aside(home, root)
        for state in [*home.runs(None).glob("*")]:
            if state.stat().st_mtime < time.time() - _KEEP_SESSIONS.total_seconds():
                remove_folder(state)
        remove_folder(home.scratch(""))
        home.scratch("").mkdir()
        install_launcher(home)
        yield home, lock


def _confinement(home: Home) -> Confinement | None:
    """A worker has no stored settings, so their variables decide."""
    settings = Settings.of(resolve(key, {}, os.environ) for key in KEYS)
    if settings.confinement == "off":
        return None
    if lack := bubblewrap.lack():
        cure = "Or, to give agents all your rights, start the worker with TIMON_CONFINEMENT=off."
        raise Unavailable(lack.error().message, f"{lack.cure} {cure}")
    return Confinement(
        home=home,
        writable=[Path(each).expanduser() for each in settings.writable()],
        readable=[Path(each).expanduser() for each in settings.readable()],
        hidden=[Home().path],  # The coordinator may share this machine.
    )


def _signed_in(home: Home) -> dict[str, str]:
    """The path of each CLI that runs, and does not say that it is signed out."""

    def path_of(name: str) -> str | None:
        wanted = os.environ.get(variable_of(f"host.binaries.{name}")) or name
        path, answer = probes.ask(home, name, wanted, threading.Event())
        return None if answer.broken or answer.signed_in is False else path

    with ThreadPoolExecutor() as threads:
        paths = zip(BUILT_IN_BACKENDS, threads.map(path_of, BUILT_IN_BACKENDS), strict=True)
        return {name: path for name, path in paths if path}


async def _serve(
    post: Post, offer: CheckIn, address: str, on_ready: Callable[[CheckIn], None]
) -> None:
    loop, leaving = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(2 * offer.slots + 2))
    client = await connect(address)
    await check_namespace(client)
    welcome = await asyncio.to_thread(post.coordinator.check_in, offer)
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, leaving.set)
    beat = timedelta(seconds=welcome.timeout / 5)

    @activity.defn(name=ACTIVITY)
    async def take_turn(run_id: int) -> None:
        worker_turn = WorkerTurn(post, run_id)
        working = loop.run_in_executor(None, worker_turn.work)
        while not working.done():
            activity.heartbeat()
            try:
                await asyncio.wait([working], timeout=beat.total_seconds())
            except asyncio.CancelledError:  # By a stop, a time-out, or this worker's own end.
                worker_turn.stopped.set()

    async with Worker(
        client,
        task_queue=welcome.queue,
        activities=[take_turn],
        identity=post.name,
        max_concurrent_activities=offer.slots,
        max_heartbeat_throttle_interval=beat,
    ):
        on_ready(offer)
        try:
            await _keep_in_touch(client, post.coordinator, offer, welcome, leaving)
        finally:
            with contextlib.suppress(TimonError):
                await asyncio.to_thread(post.coordinator.check_in, evolve(offer, leaving=True))


async def _keep_in_touch(
    client: Client,
    coordinator: Coordinator,
    offer: CheckIn,
    welcome: Welcome,
    leaving: asyncio.Event,
) -> None:
    """A worker that cannot reach Temporal does not check in, so no task starts for its sake."""
    in_touch = True
    while True:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(leaving.wait(), welcome.timeout / 5)
            return
        try:
            await client.service_client.check_health(timeout=timedelta(seconds=10))
            welcome = await asyncio.to_thread(coordinator.check_in, offer)
        except (RPCError, Unavailable) as error:
            if in_touch:
                log.warning("Out of touch, and trying on: %s", error)
            in_touch = False
        else:
            if not in_touch:
                log.info("In touch again.")
            in_touch = True
