"""Random sequences of board operations, with the real engine in between."""

import graphlib
import shutil
import sqlite3
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from tests.kit.repository import Repo
from tests.kit.stage import Stage
from timon_core import Timon, TimonError

pytestmark = pytest.mark.timeout(600)  # It runs the engine some seventy times.

task_ids = st.integers(1, 7)
some_tasks = st.lists(task_ids, max_size=2)
idea_ids = st.integers(1, 3)
kinds = st.sampled_from(
    [{"type": type} for type in ("code", "doc", "chore", "research", "merge")]
    + [{"pipeline": "code-self"}, {"pipeline": "code-group"}, {"pipeline": "code-group"}]
)


class Board(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.timon = Timon.open(self.folder / "home")
        repo = Repo.create(self.folder / "repo")
        self.stage = Stage(self.timon, repo, self.folder / "home", self.folder / "stage")
        self.timon.config.set("default_backend", "acme.coder")
        self.timon.backends.add("true", command="true", closes_on_exit=True)
        for role in "worker", "researcher":
            self.timon.agents.create(f"acme.{role}", project="acme", backend="true")
        self.database = sqlite3.connect(self.folder / "home/timon.db")
        self.done_ideas = set()

    def teardown(self):
        self.stage.close()
        self.timon.close()
        self.database.close()
        shutil.rmtree(self.folder)

    def stored(self):
        tables = self.database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
        return {t: self.database.execute(f'SELECT * FROM "{t}"').fetchall() for (t,) in [*tables]}

    def attempt(self, operation, *arguments, **named):
        """No refused call changes anything."""
        before = self.stored()
        try:
            operation(*arguments, **named)
        except TimonError:
            assert self.stored() == before

    def tasks(self):
        return {task.id: task for task in self.timon.tasks.list(limit=1000).items}

    @initialize(first=st.lists(kinds, min_size=3, max_size=3))
    def fill(self, first):
        for _ in range(2):
            self.timon.ideas.add(title="Idea", project="acme")
        for number, kind in enumerate(first):
            self.create(kind, [number] * bool(number), 1)

    @rule(kind=kinds, needs=some_tasks, idea=st.none() | idea_ids)
    def create(self, kind, needs, idea):
        self.attempt(self.stage.add, depends_on=needs, todo_id=idea, **kind)

    @rule(id=task_ids, needs=some_tasks, priority=st.integers(1, 6))
    def relink(self, id, needs, priority):
        self.attempt(self.timon.tasks.update, id, depends_on=needs, priority=priority)

    @rule(id=task_ids, idea=st.none() | idea_ids)
    def link_idea(self, id, idea):
        self.attempt(self.timon.tasks.update, id, todo_id=idea)

    @rule(id=task_ids, name=st.sampled_from(["done", "release", "revert", "delete"]))
    def act(self, id, name):
        self.attempt(getattr(self.timon.tasks, name), id)

    @rule(id=task_ids)
    def block(self, id):
        self.attempt(self.timon.tasks.block, id, reason="Held.")

    @rule(id=task_ids)
    def restart(self, id):
        self.attempt(self.timon.tasks.update, id, status="PENDING")

    @rule(id=task_ids)
    def delete_chain(self, id):
        self.attempt(self.timon.tasks.delete, id, chain=True)

    @rule(idea=idea_ids, kind=kinds)
    def promote(self, idea, kind):
        self.attempt(self.timon.ideas.promote, idea, **kind)

    @rule(idea=idea_ids)
    def tick(self, idea):
        self.attempt(self.timon.ideas.update, idea, done=True)

    @rule()
    def no_task_starts_before_its_dependencies_have_landed(self):
        before = self.tasks()
        holding = {id for task in before.values() for id in task.waiting_on}
        written = {id for id, task in before.items() if task.delivery == "grouped"}
        events = []

        summary = self.stage.run(on_event=events.append)

        for event in events:
            if (task := before.get(event.task_id)) is None:
                continue
            ends_by_itself = task.delivery is None or task.type == "doc"
            if event.kind == "task.landed" or (
                ends_by_itself
                and event.kind == ("task.no_changes" if task.delivery else "task.done")
            ):
                holding.discard(task.id)
            elif event.kind == "task.reverted":
                holding.add(task.id)
            elif event.kind == "task.grouped":
                written.add(task.id)
            elif event.kind == "task.started":
                in_group = task.pipeline == "code-group" or task.type == "merge"
                assert not holding.intersection(task.depends_on) - (written if in_group else set())
        assert all(why.needs_person for why in summary.left)

    @invariant()
    def no_cycle(self):
        graphlib.TopologicalSorter({id: t.depends_on for id, t in self.tasks().items()}).prepare()

    @invariant()
    def no_done_idea_is_reopened(self):
        done = {idea.id for idea in self.timon.ideas.list().items if idea.done}
        assert done >= self.done_ideas
        self.done_ideas = done

    @invariant()
    def what_is_called_merged_is_in_the_base(self):
        merged = {task.merged_sha for task in self.tasks().values()} - {None}
        assert not merged or merged <= set(self.stage.repo.git("rev-list", "main").split())


TestBoard = Board.TestCase
TestBoard.settings = settings(
    max_examples=15, stateful_step_count=30, suppress_health_check=list(HealthCheck)
)
