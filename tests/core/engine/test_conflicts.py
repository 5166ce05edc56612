"""A merger's resolution is new code."""

BOTH_EDIT = 'echo "line $TIMON_TASK_ID" >> README.md'
KEEP_BOTH = "grep -v '^[<=>]\\{7\\}' README.md > kept; mv kept README.md"


def two_that_conflict(stage, merger, **fields):
    stage.cast("coder", f"{BOTH_EDIT}; touch own-$TIMON_TASK_ID")
    stage.cast("merger", merger)
    stage.configure(approval="all")
    first = stage.add("Count the first line", description="Auditors need it.")
    second = stage.add(**fields)
    stage.run()
    stage.configure(approval="risky")
    return first, second


def test_resolution_is_reviewed_and_both_agents_hear_of_the_other_side(stage, repo):
    first, second = two_that_conflict(stage, KEEP_BOTH)

    stage.run()

    _, merge, review = stage.steps(second)
    for step in (merge, review):
        assert f"Task #{first}: Count the first line\n\nAuditors need it." in stage.prompt(step.id)
    assert f"git show --remerge-diff {repo.tip('main^2')}" in stage.prompt(review.id)
    assert repo.read("README.md") == "# Acme\nline 2\nline 1\n"


def test_resolution_that_the_reviewer_refuses_is_repaired(stage, repo):
    _, second = two_that_conflict(stage, f"{KEEP_BOTH}; touch stray")
    refuse = "close verdict=changes_requested comment=Stray"
    stage.cast("reviewer", f"if [ -e stray ]; then {refuse}; else close verdict=approved; fi")
    stage.cast("coder", "rm stray")

    stage.run()

    assert (stage.task(second).delivery, (repo.path / "stray").exists()) == ("landed", False)


def test_resolution_that_drops_a_side_is_held(stage, repo):
    first, second = two_that_conflict(stage, "git checkout --ours README.md")

    stage.run()

    task = stage.task(second)
    assert (task.delivery, task.flags[0].code) == ("awaiting_approval", "side_dropped")
    assert repo.tip() == stage.task(first).merged_sha


def test_four_tasks_on_one_line_never_land_as_one(stage, repo):
    stage.cast("coder", f"{BOTH_EDIT}; touch own-$TIMON_TASK_ID")
    stage.cast("merger", "git checkout --theirs README.md")
    ids = stage.queue_up(4)

    stage.run()

    landed = [id for id in ids if stage.task(id).delivery == "landed"]
    assert repo.read("README.md").splitlines()[1:] == [f"line {id}" for id in landed]


def test_other_tasks_land_while_a_merger_works(stage):
    _, second = two_that_conflict(stage, f"signal merging; await go; {KEEP_BOTH}")
    stage.tick_until(lambda: stage.signalled("merging"))
    stage.cast("coder", "touch third")
    third = stage.add()

    stage.tick_until(lambda: stage.task(third).merged_sha)

    assert stage.task(second).merged_sha is None
    stage.signal("go")
    stage.run()
    assert stage.task(second).delivery == "landed"
