import contextlib
import shlex
import sqlite3
import sys

from tests.kit.clock import wait_for

# Every scripted agent starts with this. `call` uses the public API with the mission's own token.
# On a local home it hands the call to `agent_calls.py`, if the stage has that process.
_PRELUDE = """set -e
STAGE={folder}
CALLS={calls}
PROMPT=$STAGE/prompt-${{TIMON_TASK_ID:-of-$TIMON_MISSION_ID}}
cat > "$PROMPT"
echo "${{TIMON_TASK_TYPE:-talk}} $TIMON_TASK_ID" >> "$STAGE/runs"
call_directly() {{ {python} -P -c '
import sys
from timon_core import Timon, TimonError
arguments = dict(word.split("=", 1) for word in sys.argv[3:]) | {{"id": int(sys.argv[2])}}
for name in arguments.keys() & {{"line", "reply_to", "attempt"}}:
    arguments[name] = int(arguments[name])
if "meant" in arguments:
    arguments["meant"] = arguments["meant"].split(",")
try:
    Timon.from_environment().call(sys.argv[1], arguments)
except TimonError as error:
    sys.exit(f"{{error.code}}: {{error}}")
' "$@"; }}
hand_over() (
    request=$(mktemp "$CALLS.XXXXXX")
    printf '%s\\0' "$TIMON_HOME" "$TIMON_TOKEN" "$@" > "$request"
    mkfifo "$request.done"
    {{ echo "$request" > "$CALLS"; read -r _ <&9; }} 9<> "$request.done"
    [ ! -s "$request" ] || ! cat "$request" >&2
)
call() {{
    if [ -z "$TIMON_URL" ] && [ -p "$CALLS" ]; then hand_over "$@"; else call_directly "$@"; fi
}}
close() {{ call tasks.done "$TIMON_TASK_ID" "$@"; }}
land() {{ {python} -P -c '
import sys
from timon_core import Timon
while (landing := Timon.from_environment().worktrees.land(int(sys.argv[1]))).state == "queued":
    pass
print(landing.merged_sha or landing.reason)
sys.exit(landing.state != "landed")
' "$TIMON_TASK_ID"; }}
signal() {{ touch "$STAGE/$1"; }}
await() {{ until [ -e "$STAGE/$1" ]; do sleep 0.02; done; }}
first() {{ mkdir "$STAGE/$1" 2>/dev/null; }}
"""


class Stage:
    """A project whose agents are shell scripts standing in for the model."""

    def __init__(self, timon, repo, home, folder, calls=""):
        self.timon, self.repo, self.home, self.folder = timon, repo, home, folder
        self._calls = calls
        folder.mkdir()
        timon.projects.create("acme", cwd=str(repo.path))
        timon.config.set("retry_delay_ms", 0)
        timon.config.set("writable_paths", str(folder))
        self.cast("coder", 'echo work > "task-$TIMON_TASK_ID.txt"')
        self.cast("reviewer", "close verdict=approved")

    def cast(self, role, script, *, closes_on_exit=True, project="acme"):
        path = self.folder / f"{project}.{role}.sh"
        paths = {"folder": self.folder, "calls": self._calls, "python": sys.executable}
        quoted = {name: shlex.quote(str(path)) for name, path in paths.items()}
        # A new file, since a shell that is at work would read on in one that is rewritten.
        (draft := path.with_suffix(".new")).write_text(_PRELUDE.format(**quoted) + script + "\n")
        draft.replace(path)
        name = f"{project}.{role}"
        command = shlex.join(["sh", str(path)])
        self.timon.backends.add(name, command=command, closes_on_exit=closes_on_exit)
        self.timon.agents.create(name, project=project, backend=name)

    def configure(self, **fields):
        self.timon.projects.update("acme", **fields)

    def add(self, title="Add a file", **fields):
        return self.timon.tasks.create(title=title, **{"project": "acme", **fields}).id

    def queue_up(self, count, **fields):
        """Tasks that are coded and reviewed, and that the next run brings to the gate together."""
        self.configure(approval="all")
        ids = [self.add(**fields) for _ in range(count)]
        self.run()
        self.configure(approval="risky")
        return ids

    def count_checks(self, script="true"):
        """Makes `script` the check. Gives a function that lists the tree of each run so far."""
        (log := self.folder / "checked").touch()
        self.configure(check=f"git rev-parse HEAD: >> {shlex.quote(str(log))}; {script}")
        return lambda: log.read_text().split()

    def account(self, name):
        return self.timon.acting_as(self.timon.tokens.create(user=name).token)

    def agent_at_work(self, creator=None, **fields):
        """Start a chore that stays open. Gives its id, and a handle that acts as its agent."""
        self.cast("worker", 'echo "$TIMON_TOKEN" > "$STAGE/token"; signal working; await never')
        tasks = (creator or self.timon).tasks
        id = tasks.create(title="Orchestrate", project="acme", type="chore", **fields).id
        self.tick_until(lambda: self.signalled("working"))
        return id, self.timon.acting_as((self.folder / "token").read_text().strip())

    def run(self, **options):
        return self.timon.engine.run(until_idle=True, **options)

    def tick_until(self, condition):
        return wait_for(lambda: self.timon.engine.tick() or condition())

    def task(self, id):
        return self.timon.tasks.get(id)

    def why(self, id):
        return self.timon.tasks.why(id)

    def rounds(self, id):
        return self.query(f"SELECT rounds FROM task WHERE id = {id}")[0][0]

    def steps(self, id):
        return sorted(self.timon.tasks.list(chain_id=id).items, key=lambda step: step.id)

    def events(self, kind=""):
        return [e for e in self.timon.events.list(limit=1000).items if e.kind.startswith(kind)]

    def query(self, sql):
        with contextlib.closing(sqlite3.connect(self.home / "timon.db")) as database, database:
            return database.execute(sql).fetchall()

    def runs(self):
        """The type of task of each agent process that has started."""
        path = self.folder / "runs"
        return [line.split()[0] for line in path.read_text().splitlines()] if path.exists() else []

    def prompt(self, id):
        return (self.folder / f"prompt-{id}").read_text()

    def signal(self, name):
        (self.folder / name).touch()

    def signalled(self, name):
        return (self.folder / name).exists()

    def close(self):
        self.timon.queue.stop()
