"""One chain's preview, under a keeper. Its folder tells any process how it stands."""

import contextlib
import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.host.confinement.wall import Confinement, Openings
from timon_core.host.delivery.checks.environment import redirected, trees_of
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.host.folder_removal import remove_folder
from timon_core.host.missions.jobs import Command, Job
from timon_core.host.missions.shell import child_environment
from timon_core.rules.confinement.mounts import Mount
from timon_core.rules.confinement.policy import Reach
from timon_core.rules.delivery.previews import LONGEST_COPY_MINUTES, LONGEST_LIFE_HOURS

_LIVE_COPY = Path(__file__).with_name("live_copy.py")


class PreviewJob:
    def __init__(self, home: Home, head_id: int) -> None:
        self.head_id = head_id
        self._home = home
        self._folder = home.previews / str(head_id)
        self.job = Job(self._folder / "run")

    @classmethod
    def alive(cls, home: Home) -> list["PreviewJob"]:
        ids = sorted(int(each.name) for each in home.previews.glob("*") if each.name.isdecimal())
        return [each for id in ids if (each := cls(home, id)).is_alive()]

    def is_alive(self) -> bool:
        return self.job.state() == "running"

    def script(self) -> str | None:
        return self._read("script")

    def link(self) -> tuple[str, int] | None:
        """The address and its port, once the app has listened."""
        link = json.loads(self._read("link") or "null")
        return (link["url"], link["port"]) if link else None

    def verdict(self) -> str | None:
        """Why its relay has ended it, if it has."""
        return self._read("verdict")

    def _read(self, name: str) -> str | None:
        with contextlib.suppress(FileNotFoundError):
            return (self.job.folder / name).read_text("utf-8")
        return None

    def launch(
        self,
        script: str,
        work: WorkFolder,
        confinement: Confinement | None,
        *,
        pass_env: Sequence[str],
        start_ms: int,
        idle_ms: int,
    ) -> None:
        """Does not wait for the app."""
        self.remove()
        home, repository, own = self._home, work.repository, self.job.own_folder
        copy = self._folder / "copy" / work.folder.parent.name  # `trees_of` reads the slug there.
        self._folder.mkdir(mode=0o700, parents=True)
        for folder in (copy, own):
            folder.mkdir(parents=True)
        reach = repository.reach_of(work.folder)
        shutil.copy(work.folder / ".git", copy)
        # Confined, the copy takes the worktree's place, so the paths in a virtualenv still hold.
        source, place = (
            (self._folder / "source", work.folder) if confinement else (work.folder, copy)
        )
        words = [_LIVE_COPY, source, place, place / repository.prefix, own / "copied", script]
        env = child_environment(home, pass_env)
        command = Command(
            argv=[sys.executable, "-I", "-S", *map(str, words)],
            cwd=place,
            env=redirected(env, trees_of(home, repository.top, place)),
            timeout=LONGEST_LIFE_HOURS * 3600,
            preview={
                "copy": str(copy),
                "copied_note": str(own / "copied"),
                "to_copy": LONGEST_COPY_MINUTES * 60,
                "to_listen": start_ms / 1000,
                "idle": idle_ms / 1000,
            },
        )
        if confinement:
            of_git = [p for p in (*reach.readable, *reach.writable) if not p.is_relative_to(place)]
            mounts = {place: Mount("write", str(copy)), source: Mount("read", str(work.folder))}
            reach = Reach(writable=[own], readable=of_git)
            command = confinement.command(command, reach, "agents", Openings(mounts=mounts))
        (self.job.folder / "script").write_text(script, "utf-8")
        self.job.start(command, home.bell)

    def stop(self) -> None:
        """Returns once no process of it is left."""
        if self.is_alive():
            self.job.stop()
            self.job.wait()
        if self.job.state() == "lost":
            self.job.end_survivors()
            remove_folder(self._folder / "copy")

    def remove(self) -> None:
        self.stop()
        remove_folder(self._folder)
