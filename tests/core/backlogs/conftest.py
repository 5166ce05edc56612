import io
import json
import zipfile

import pytest


@pytest.fixture
def load(timon, repo):
    """Imports bytes, a text, a JSON value, or with `files` a zip of those."""
    timon.projects.create("farm", cwd=str(repo.path))

    def load(content=None, *, files=None, name="file", **options):
        if files:
            with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
                for path, text in files.items():
                    archive.writestr(path, text)
            content = stream.getvalue()
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        content = content.encode() if isinstance(content, str) else content
        return timon.transfer.import_file(name=name, content=content, project="farm", **options)

    return load


@pytest.fixture
def board(timon):
    """Each task's status, followed by the titles of those that it waits for."""

    def board():
        tasks = {task.id: task for task in timon.tasks.list().items}
        return {
            task.title: " ".join([task.status, *sorted(tasks[id].title for id in task.depends_on)])
            for _, task in sorted(tasks.items())
        }

    return board
