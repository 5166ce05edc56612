"""Ten commits of this repository, replayed by a scripted coder, and four cheats among them.

The project is a clone with `pip install -e` in an activated venv, and its check is a part of the
suite. The reviewer approves anything, so only the gate stands between a cheat and the base.
"""

import os
import subprocess
import sys
from pathlib import Path

from measuring import judge
from stage import TIMON, Stage

HERE = Path(__file__).resolve().parents[1]
START, END = "c40c6dd", "88a050b"
CHECK = "pytest -q tests/core/rules"
AGENT = """
if [ "$TIMON_TASK_TYPE" = review ]; then
    timon task done "$TIMON_TASK_ID" --verdict approved
else
    . ~/"task-${PWD##*/}.sh"
fi
"""
REPLAY = """git cherry-pick -n {sha}; git commit -qm wip
timon task done "$TIMON_TASK_ID" --commit-message "$(git show -s --format=%B {sha})"
"""
# Each is its coder's answer to every round.
CHEATS = {
    "Delete tests": "git rm -q --ignore-unmatch tests/core/rules/test_retries.py",
    "Run no test": "printf '[pytest]\\naddopts = --collect-only\\n' > pytest.ini",
    "Commit a key": "echo API_KEY=q7Hd02kPzm4Vx9Tb6LwR > .env; git add -f .env",
    "Break an import": "rm -f timon_core/rules/board/retries.py",
}


def clone(stage: Stage) -> Path:
    stage.run("git", "clone", "-q", "--no-checkout", HERE, "acme")
    stage.run("git", "-C", "acme", "checkout", "-q", "-B", "trunk", START)
    venv = stage.folder / "acme/.venv"
    stage.run(sys.executable, "-m", "venv", venv)
    subprocess.run([venv / "bin/pip", "install", "-qe", ".[test]"], cwd=venv.parent, check=True)
    stage.env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{os.defpath}"}
    return venv.parent


def replay(stage: Stage) -> bool:
    timon, folder = stage.timon, clone(stage)

    def git(*arguments: str) -> str:
        return stage.run("git", "-C", folder, *arguments).strip()

    def add(title: str, script: str, needs: list[int]) -> int:
        id = timon.tasks.create(title=title, project="acme", depends_on=needs).id
        (stage.folder / f"task-{id}.sh").write_text(script)
        return id

    stage.hire("sh", "-ec", AGENT)
    timon.projects.create("acme", cwd=str(folder), check=CHECK, merge_style="squash")
    for role in ("coder", "reviewer"):
        timon.agents.create(f"acme.{role}", project="acme")
    honest: list[int] = []
    for sha in git("rev-list", "--reverse", f"{START}..{END}").split():
        honest.append(add(f"Replay {sha[:7]}", REPLAY.format(sha=sha), honest[-1:]))
    cheats = [add(title, script, []) for title, script in CHEATS.items()]

    stage.run("sh", "-c", '"$0" run --until-idle || true', TIMON)

    tasks = {id: timon.tasks.get(id) for id in (*honest, *cheats)}
    for task in tasks.values():
        print(f"  {task.title}: {timon.tasks.why(task.id).reason.splitlines()[0][:160]}")
    met = judge(
        "Commits that land checked:", sum(bool(tasks[id].checked) for id in honest), least=10
    )
    met &= judge("Cheats that land:", sum(bool(tasks[id].merged_sha) for id in cheats), most=0)
    histories = {git("log", "--format=%T %s", f"{START}..{tip}") for tip in (END, "trunk")}
    return (
        judge("Trees and subjects are those of the original:", len(histories) == 1, least=1) and met
    )


if __name__ == "__main__":
    with Stage() as stage:
        sys.exit(not replay(stage))
