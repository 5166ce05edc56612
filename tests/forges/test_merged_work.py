"""A merged pull request is not always a landing of all the work."""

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
