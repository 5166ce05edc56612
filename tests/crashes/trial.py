"""A home and a repository of their own, with agents and a check that keep a journal."""

import contextlib
import shlex

from tests.crashes import launcher
from tests.kit.repository import Repo
from tests.kit.stage import Stage
from timon_core import Timon

_AGENT = """note() {{ echo "$@" >> "$STAGE/journal"; }}
CHAIN=${{PWD##*/}}
note began $CHAIN $TIMON_TASK_ID
{script}
while [ -e "$STAGE/down" ]; do sleep 0.05; done
note ended $CHAIN $TIMON_TASK_ID"""
_CODER = """echo $TIMON_TASK_ID > committed-$TIMON_TASK_ID
git add committed-$TIMON_TASK_ID; git commit -qm Work; note committed $(git rev-parse HEAD)
echo $TIMON_TASK_ID > left-$TIMON_TASK_ID; note left left-$TIMON_TASK_ID
(setsid sleep 600 &)
rm -f broken-$CHAIN; [ ! -e "$STAGE/faulty-$TIMON_TASK_ID" ] || touch broken-$CHAIN"""
# A tree counts only if the folder holds exactly it, and the base does not have it yet.
_CHECK = """! ls broken* && test -z "$(git status --porcelain)" &&
! git merge-base --is-ancestor HEAD main && echo passed $(git rev-parse HEAD:) >> {journal} ||
git merge-base --is-ancestor HEAD main"""

# Round one is turned down and round two fails the check. Round three conflicts with the user.
_ROUGH_CODER = """echo agent > shared
if first round-1; then :; elif first round-2; then touch broken; else rm broken; fi"""
_ROUGH_REVIEWER = """if first review-1; then close verdict=changes_requested comment=Again
elif first review-2; then close verdict=approved
elif first review-3; then (cd {repo}; echo user > shared; git add shared; git commit -qm Mine
note user $(git rev-parse HEAD)); close verdict=approved
else close verdict=approved; fi"""


class Trial(Stage):
    patience = 10  # Seconds that an ending process gets to be gone.

    def __init__(self, root, timon):
        super().__init__(timon, Repo.create(root / "repo"), root / "home", root / "stage")
        self.root, self.heads, self.rounds_needed = root, [], {}
        (self.folder / "journal").touch()
        self.repo.write({".env": "KEY=1"})
        check = _CHECK.format(journal=shlex.quote(str(self.folder / "journal")))
        self.configure(setup="mkdir -p build", check=check, copy=[".env"])
        self.cast("coder", _CODER)

    @classmethod
    @contextlib.contextmanager
    def open(cls, root):
        with Timon.open(root / "home") as timon, contextlib.closing(cls(root, timon)) as trial:
            yield trial

    def cast(self, role, script):
        super().cast(role, _AGENT.format(script=script))

    def add(self, *, faulty=False, **fields):
        """A `faulty` task fails the check until it is repaired."""
        self.heads.append(super().add(**fields))
        self.rounds_needed[self.heads[-1]] = 1 + faulty
        if faulty:
            self.signal(f"faulty-{self.heads[-1]}")

    def crowd(self):
        """Three tasks wait for approval and are then checked together. The second fails."""
        self.configure(approval="all")
        for faulty in (False, True, False):
            self.add(faulty=faulty)

    def approve_all(self):
        """Says whether any work was waiting for that."""
        held = [id for id in self.heads if self.task(id).delivery == "awaiting_approval"]
        for id in held:
            self.timon.tasks.approve(id)
            with (self.folder / "journal").open("a") as journal:
                print("approved", self.repo.tip(f"timon/{id}/work"), file=journal)
        return bool(held)

    def roughen(self):
        self.add()
        self.rounds_needed[self.heads[-1]] = 3
        self.cast("coder", f"{_CODER}\n{_ROUGH_CODER}")
        self.cast("reviewer", _ROUGH_REVIEWER.format(repo=shlex.quote(str(self.repo.path))))
        self.cast("merger", "printf 'agent\\nuser\\n' > shared")

    def share_set_up(self):
        """The second task gets the first one's result. Each needs a whole one, and spoils it."""
        is_whole = '[ "$(cat build/dep more/dep)" = "$PWD$PWD" ]'
        setup = 'mkdir -p build more; printf %s "$PWD" | tee build/dep > more/dep'
        check = self.timon.projects.get("acme").check
        self.repo.write({".git/info/exclude": "more"})
        self.configure(
            setup=setup, setup_inputs=["README.md"], check=f"{is_whole} || exit; {check}"
        )
        self.cast("coder", f"{is_whole}\necho spoilt > build/dep\n{_CODER}")
        self.add()
        self.add(depends_on=self.heads[:])

    def launch(self, **fuse):
        return launcher.launch(self.home, self.folder, **fuse)

    def take_points(self):
        """Those reached since the last call."""
        points = (self.folder / "points").read_text().splitlines()
        (self.folder / "points").unlink()
        return points

    def journal(self):
        """What the agents and the check saw themselves do. Timon never reads it."""
        return [line.split() for line in (self.folder / "journal").read_text().splitlines()]

    def noted(self, kind):
        return [words[-1] for words in self.journal() if words[0] == kind]
