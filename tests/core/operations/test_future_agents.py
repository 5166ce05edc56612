import pytest

from timon_core import Forbidden, NotFound


def test_task_may_name_the_agent_that_timon_will_create(timon, repo):
    timon.projects.create("acme", cwd=str(repo.path))
    idea = timon.ideas.add(title="An idea")

    created = timon.tasks.create(title="A task", agent="acme.coder")
    promoted = timon.ideas.promote(idea.id, agent="acme.coder", type="code")

    for task in created, promoted:
        assert (task.project, task.agent, task.run_by) == ("acme", None, "acme.coder")


@pytest.mark.parametrize(
    "fields",
    [
        {"agent": "acme.codr"},
        {"agent": "acne.coder"},
        {"agent": "acme.reviewer"},
        {"agent": "acme.coder", "project": "other"},
    ],
)
def test_any_other_unknown_name_is_refused(timon, repo, fields):
    timon.projects.create("acme", cwd=str(repo.path))
    timon.projects.create("other", cwd=str(repo.path.parent / "user"))

    with pytest.raises(NotFound, match="There is no agent"):
        timon.tasks.create(title="A task", **fields)


def test_the_name_opens_no_project_that_the_account_cannot_see(stage, tmp_path):
    stage.timon.users.create("inside"), stage.timon.users.create("outside")
    stage.timon.projects.create("secret", cwd=tmp_path / "user", members=["inside"])

    with pytest.raises(Forbidden):
        stage.account("outside").tasks.create(title="A task", agent="secret.coder")
