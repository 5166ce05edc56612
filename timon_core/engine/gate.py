"""The project's check, run on exactly the tree that would land."""

import zlib
from typing import NamedTuple

from timon_core.engine.step import Step
from timon_core.host.jobs import Command, Job
from timon_core.host.repository import Repository
from timon_core.host.shell import script_command
from timon_core.store.projects import ProjectRow


class Failure(NamedTuple):
    what: str  # Such as "the check `make test` exited with code 2".
    output: str


def try_commit(
    step: Step, project: ProjectRow, repository: Repository, commit: str, occasion: str
) -> Failure | None:
    """Each try starts from a clean checkout: a check that fixes files must not pass on a rerun."""
    with step.reading() as (tx, _):
        timeout_ms = tx.settings.check_timeout_ms
    folder = step.home.gate(project.slug)
    scripts = [("setup", "set-up", project.setup), ("check", "check", project.check)]
    wanted = [(kind, name, script) for kind, name, script in scripts if script]
    version = zlib.crc32(repr(wanted).encode())

    for kind, name, script in wanted:

        def command(_: Job, kind: str = kind, script: str = script) -> Command:
            if kind == wanted[0][0]:
                repository.check_out_privately(folder, commit)
                repository.copy_files(folder, project.copy_globs)
            env = step.environment(project)
            plain = script_command(script, folder / project.prefix, env, timeout_ms)
            return repository.confine(plain, folder)

        key = f"{kind} {commit} {version} {occasion}"
        job, ended = step.script(key, f"{name} `{script}` {occasion}", command)
        if not ended.ok:
            return Failure(f"the {name} `{script}` {ended}", job.output())
    return None
