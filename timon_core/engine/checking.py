"""The project's set-up and check, run on exactly one tree."""

import zlib
from typing import Literal, NamedTuple

from timon_core.engine.step import Step
from timon_core.host.gate_checkout import check_out_privately
from timon_core.host.jobs import Command, Job
from timon_core.host.repository import Repository
from timon_core.host.shell import script_command
from timon_core.store.projects import ProjectRow


class Checked(NamedTuple):
    outcome: Literal["passed", "failed", "hung"]
    seconds: float
    what: str = ""  # Such as "the check `make test` exited with code 2".
    output: str = ""


def run_check(
    step: Step,
    project: ProjectRow,
    repository: Repository,
    commit: str,
    *,
    name: str,
    occasion: str,
    limit_ms: int,
) -> Checked:
    """Each `name` is one run, from a clean checkout: a check that fixes files must not pass again.

    `occasion` ends the run's label, as in "on main alone".
    """
    folder = step.home.gate(project.slug)
    scripts = [("setup", "set-up", project.setup), ("check", "check", project.check)]
    wanted = [(kind, noun, script) for kind, noun, script in scripts if script]
    version, seconds = zlib.crc32(repr(wanted).encode()), 0.0

    for kind, noun, script in wanted:

        def command(_: Job, kind: str = kind, script: str = script) -> Command:
            if kind == wanted[0][0]:
                check_out_privately(repository, folder, commit)
                repository.copy_files(folder, project.copy_globs)
            env = step.environment(project, folder)
            plain = script_command(script, folder / project.prefix, env, limit_ms)
            return repository.confine(plain, folder)

        key = f"{kind} {commit} {version} {name}"
        job, ended = step.script(key, f"{noun} `{script}` {occasion}", command)
        seconds += job.seconds()
        if not ended.ok:
            what = f"the {noun} `{script}` {ended}"
            return Checked(
                "hung" if ended.cause == "timeout" else "failed", seconds, what, job.output()
            )
    return Checked("passed", seconds)
