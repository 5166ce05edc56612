"""The one folder that holds Timon's state."""

import contextlib
import os
from pathlib import Path

from timon_core.rules.errors import Unavailable


class Home:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        chosen = path or os.environ.get("TIMON_HOME") or "~/.timon"
        self.path = Path(chosen).expanduser().resolve()
        self.database = self.path / "timon.db"
        self.key = self.path / "vault.key"
        self.turn_secrets = self.path / "handouts"
        self.bin = self.path / "bin"
        self.tmux = self.path / "tmux.sock"
        self.skills = self.path / "skills"
        self.browsers = self.path / "browsers"
        self.previews = self.path / "previews"
        self.replies = self.path / "replies"  # Of forges, for conditional requests.
        self.warm = self.path / "warm"  # What set-ups have made, for later tasks.
        self.indexes = self.path / "indexes"
        self.models = self.path / "models"
        self.confined = self.path / "confined"  # There if the latest engine confines its agents.
        self.commands = self.path / "commands.sock"
        # A FIFO, not a socket: its path may be any length, and it shows whether anyone listens.
        self.bell = self.path / "engine.bell"

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.path / "locks").mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise Unavailable(
                f"{self.path} cannot be Timon's home: {error.strerror}.",
                "Set TIMON_HOME to a folder that you can write.",
            ) from error

    def lock(self, name: str) -> Path:
        return self.path / "locks" / name

    def runs(self, task_id: int | None) -> Path:
        return self.path / "runs" / str(task_id or "conversations")

    def run(self, task_id: int | None, run_id: int) -> Path:
        return self.runs(task_id) / str(run_id)

    def attachments(self, task_id: int) -> Path:
        return self.runs(task_id) / "attachments"

    def uploads(self, mission_id: int) -> Path:
        """Copies of the files that a conversation was sent, for its agent."""
        return self.runs(None) / f"uploads-{mission_id}"

    def cli_state(self, task_id: int | None, mission_id: int) -> Path:
        """What a confined mission's CLI keeps from turn to turn, such as its session."""
        return self.runs(task_id) / f"mission-{mission_id}"

    def caches(self, project: str | None) -> Path:
        return self.path / "caches" / (project or "_")

    def worktree(self, project: str, task_id: int) -> Path:
        return self.path / "worktrees" / project / str(task_id)

    def output(self, task_id: int) -> Path:
        """The ignored files that a task made, once its worktree is gone."""
        return self.runs(task_id) / "output"

    def gate(self, project: str) -> Path:
        return self.path / "gates" / project

    def sample(self, project: str) -> Path:
        return self.path / "samples" / project

    def scratch(self, name: str) -> Path:
        return self.path / "scratch" / name

    def wake_engine(self) -> None:
        """Never blocks. With no engine, or one that is already awake, it does nothing."""
        with contextlib.suppress(OSError):
            bell = os.open(self.bell, os.O_WRONLY | os.O_NONBLOCK)
            try:
                os.write(bell, b".")
            finally:
                os.close(bell)

    def engine_is_running(self) -> bool:
        try:
            os.close(os.open(self.bell, os.O_WRONLY | os.O_NONBLOCK))
        except OSError:
            return False
        return True
