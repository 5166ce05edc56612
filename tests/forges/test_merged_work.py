"""A merged pull request is not always a landing of all the work."""

import pytest

from tests.forges.kit.team import on_one_forge


def saved(stage, file):
    """That file in each of the rescues."""
    refs = [event.data["ref"] for event in stage.events("worktree.rescued")]
    return [stage.repo.git("show", f"{ref}:{file}") for ref in refs]


@on_one_forge
def test_a_repair_that_is_not_pushed_yet_is_saved(team, stage, site, timon):
    id, pull = team.publish()
    stage.cast("coder", "echo late > late.txt")
    stage.configure(approval="all")
    timon.rounds.send_back(id, comment="One more thing.")
    team.run()
    assert team.pull(id).head == pull.head

    merged = site.merge(pull.number, "squash")
    team.run()

    assert (stage.task(id).merged_sha, saved(stage, "late.txt")) == (merged, ["late"])


def force(team, pull, mate):
    mate.git("push", "-qf", "origin", f"HEAD:{pull.branch}")
    team.site.settle()


def test_other_work_on_its_branch_is_neither_merged_nor_a_landing(team, stage, site, timon):
    stage.configure(landing="auto")
    id, pull = team.publish()
    dependent = stage.add(depends_on=[id])
    other = (mate := team.clone()).commit({"other.txt": "x"})
    force(team, pull, mate)
    site.report(other, "tests", "passed")
    team.run()
    assert (team.pull(id).state, "other work" in stage.why(id).reason) == ("open", True)

    site.merge(pull.number)
    team.run()
    assert (stage.task(id).merged_sha, stage.task(dependent).waiting_on) == (None, (id,))
    assert "merged into main with other work" in stage.why(id).reason

    accept, cancel = stage.why(id).actions
    assert accept.arguments == {"id": id, "sha": stage.repo.tip("origin/main")}
    timon.call(cancel.operation, cancel.arguments)
    team.run()
    timon.tasks.update(id, status="PENDING")
    team.run()
    assert [each.state for each in site.pulls()] == ["merged", "open"]
    assert stage.repo.holds(pull.head, site.pulls()[1].head)


@on_one_forge
@pytest.mark.parametrize("how", ["added to", "amended", "squashed"])
def test_work_that_people_have_edited_lands_though_its_branch_is_gone(team, stage, site, how):
    id, pull = team.publish()
    mate = team.clone(pull.branch)
    if how == "squashed":
        mate.git("commit", "-q", "--amend", "-m", "In other words")
    else:
        mate.write({f"task-{id}.txt": "Better.\n"})
        mate.git("commit", "-qa", *(["--amend", "--no-edit"] if how == "amended" else ["-mMore"]))
    force(team, pull, mate)
    merged = site.merge(pull.number, "squash")
    mate.git("push", "-q", "origin", f":{pull.branch}")

    team.run()

    assert (stage.task(id).merged_sha, stage.task(id).checked) == (merged, False)


def test_a_repair_pushed_after_the_merge_is_saved_and_answered_so(
    team, stage, site, timon, adapter
):
    id, pull = team.publish()
    stage.cast("coder", "echo late > late.txt")
    stage.configure(check="true", approval="all")
    site.review(pull.number, "changes_requested", "Once more.")
    team.run()
    # The gate's check is the last moment before the push.
    at, go = stage.folder / "checking", stage.folder / "go"
    stage.configure(check=f"touch {at}; until [ -e {go} ]; do sleep 0.02; done", approval="none")
    timon.tasks.approve(id)
    stage.tick_until(lambda: stage.signalled("checking"))
    merged = site.merge(pull.number, "squash")
    stage.signal("go")

    team.run()

    assert (stage.task(id).merged_sha, saved(stage, "late.txt")) == (merged, ["late"])
    (answer,) = team.answers(pull.number)
    assert "what was merged does not have all of it" in answer.text
    assert adapter().pull(pull.number).head == pull.head
