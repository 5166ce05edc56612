"""The parts of a machine that `doctor` and `health` look at. A new one needs a row in `CHECKS`."""

import re
import shlex
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from timon_core.foundation.queries import in_transaction
from timon_core.foundation.session import Session
from timon_core.host.cards.tmux import find_tmux
from timon_core.host.confinement import bubblewrap
from timon_core.host.delivery.git import commands
from timon_core.host.delivery.warm_checkouts.kept_results import all_results
from timon_core.host.team.chromium import find_chromium
from timon_core.host.team.devtools import node_version
from timon_core.operations.team.confinement import is_wanted
from timon_core.rules.board.tasks import OPEN
from timon_core.rules.delivery.set_up_inputs import only_installs
from timon_core.rules.delivery.warm_checkouts import ColdReason
from timon_core.rules.errors import StorageFailed, Unavailable
from timon_core.rules.team import doctor, pools
from timon_core.rules.team.browsers import check_node
from timon_core.rules.team.doctor import Finding
from timon_core.store.board.tasks import IS_OPEN, TaskRow
from timon_core.store.team.agents import AgentRow
from timon_core.store.team.backends import ProbeRow, all_backends
from timon_core.store.team.projects import ProjectRow, within
from timon_core.store.team.role_choices import ChoiceRow, PinRow
from timon_core.store.team.workers import WorkerRow, lack_of, live_workers

# Unless it is told to be thorough, a check is quick and starts no agent CLI.
Check = Callable[[Session, bool], Iterator[Finding]]


def _backends(session: Session, _thorough: bool) -> Iterator[Finding]:
    with session.reading() as tx:
        backends = all_backends(tx.now)
        users = {name: _users_of(name, tx.settings.default_backend) for name in backends}
        probed = {row.backend: (row.path, row.broken) for row in ProbeRow.where()}
    for name, backend in backends.items():
        if backend.command is None:
            path, broken = probed.get(name, (None, False))
            yield doctor.of_cli(backend, path=path, broken=broken, users=users[name])
        elif backend.acp:
            found = any(map(shutil.which, shlex.split(backend.command)[:1]))
            yield doctor.of_acp_agent(name, found=found, users=users[name])
        if closed := doctor.of_closure(backend, users[name]):
            yield closed


def _users_of(name: str, default: str) -> list[str]:
    """Kinds and no names, since the caller may not see every project."""
    on_task = (TaskRow.backend == name) | (TaskRow.fallback_backend == name)
    users = {
        "the setting default_backend": name == default,
        "an agent": AgentRow.first(AgentRow.backend == name),
        "a project's role": PinRow.first(PinRow.backend == name),
        "a project's fallback": ProjectRow.first(ProjectRow.fallback_backend == name),
        "a series": ChoiceRow.first(ChoiceRow.backend == name),
        "an open task": TaskRow.first(IS_OPEN, on_task),
    }
    return [user for user, found in users.items() if found]


def _pools(session: Session, _thorough: bool) -> Iterator[Finding]:
    with session.reading() as tx:
        live = live_workers(tx)
        used = _named(AgentRow, ~AgentRow.deleted) | _named(TaskRow, TaskRow.status.in_(OPEN))
        found = []
        for pool in sorted(used | {row.pool for row in WorkerRow.where()}):
            workers = live.get(pool, [])
            lack, slots = lack_of(tx, pool, workers), [each.slots for each in workers]
            found += [pools.finding(pool, lack, slots=slots, used=pool in used)]
    yield from found


def _named(table: type[AgentRow | TaskRow], condition: object) -> set[str]:
    return {row.pool for row in table.select(table.pool).where(condition).distinct() if row.pool}


def _git(session: Session, _thorough: bool) -> Iterator[Finding]:
    with session.reading():
        used = ProjectRow.first(ProjectRow.git_dir.is_null(False)) is not None
    said = commands.Git(Path("/")).attempt("version").out if commands.git_is_installed() else ""
    found = re.search(r"\d+(\.\d+)+", said)
    version = tuple(map(int, found[0].split("."))) if found else None
    yield doctor.of_git(version, commands.OLDEST, used=used)


def _database(session: Session, thorough: bool) -> Iterator[Finding]:
    verdict = "ok"
    if thorough:  # It reads the whole file.
        try:
            with session.reading():
                verdict = in_transaction().pragma("quick_check(1)")
        except StorageFailed as error:
            verdict = str(error.__cause__)
    yield doctor.of_database(str(session.home.database), None if verdict == "ok" else verdict)


def _confinement(session: Session, _thorough: bool) -> Iterator[Finding]:
    with session.reading() as tx:
        wanted, by_setting = is_wanted(tx), tx.settings.confinement != "off"
        opened = {
            p: Path(p).expanduser() for p in (*tx.settings.readable(), *tx.settings.writable())
        }
    idle = [p for p, at in opened.items() if not at.exists() or at.is_relative_to(tx.home.path)]
    yield doctor.of_confinement(
        wanted=wanted, by_setting=by_setting, lack=bubblewrap.lack(), idle=idle
    )


def _warm_checkouts(session: Session, _thorough: bool) -> Iterator[Finding]:
    with session.reading() as tx:
        projects = ProjectRow.where(*within(tx.caller, ProjectRow.id))
        limit_mb = tx.settings.warm_limit_mb
    states = [(kept, each) for each in all_results(session.home) if (kept := each.kept())]
    sizes = [kept.size for kept, _ in states if kept.size]
    if sizes or any(project.setup for project in projects):
        yield doctor.of_warm_checkouts(sizes, limit_mb)
    latest = {kept.project: each for kept, each in sorted(states, key=lambda pair: pair[0].used)}
    for project in (each for each in projects if limit_mb and each.setup):
        if not (project.setup_inputs or only_installs(str(project.setup))):
            unknown = ColdReason("Timon cannot tell which files it reads", "inputs")
            yield doctor.of_cold_set_up(project.slug, unknown)
        elif project.slug in latest and (cold_reason := latest[project.slug].cold_reason):
            yield doctor.of_cold_set_up(project.slug, cold_reason)


def _extras(session: Session, thorough: bool) -> Iterator[Finding]:
    with session.reading() as tx:
        chromium = tx.settings.host__binaries__chromium

    def browser() -> None:
        find_chromium(chromium)
        if thorough:
            check_node(node_version())

    yield doctor.of_extra("terminal", _lack(find_tmux), "No project's terminal opens.")
    yield doctor.of_extra("browser", _lack(browser), "No project's browser starts.")


def _lack(look: Callable[[], object]) -> Unavailable | None:
    try:
        look()
    except Unavailable as lack:
        return lack
    return None


def _engine(session: Session, _thorough: bool) -> Iterator[Finding]:
    yield doctor.of_engine(running=session.home.engine_is_running())


CHECKS: tuple[Check, ...] = (
    _backends,
    _pools,
    _git,
    _database,
    _confinement,
    _warm_checkouts,
    _extras,
    _engine,
)
