"""Send-back, cancel and take-over: at each stage of a chain, and racing with its landing."""

import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.kit.clock import wait_for
from tests.kit.repository import Repo
from timon_core import Conflict, Forbidden, InvalidInput

# Each turn leaves a file of its own, uncommitted.
CODER = 'echo work > "turn-$(ls | grep -c turn-)"'
STAGES = {}


def at(arrange):
    STAGES[arrange.__name__] = arrange
    return arrange


def until_up(stage, **fields):
    id = stage.add(**fields)
    stage.tick_until(lambda: stage.signalled("up"))
    return id


def until_go(stage):
    folder = shlex.quote(str(stage.folder))
    return f"touch {folder}/up; until [ -e {folder}/go ]; do sleep 0.02; done"


def stall(stage):
    """For a set-up or a check, which hangs the first time."""
    folder = shlex.quote(str(stage.folder))
    return f"! mkdir {folder}/stalled || {{ {until_go(stage)}; }}"


@at
def waiting(stage):
    return stage.add()


@at
def setting_up(stage):
    stage.configure(setup=stall(stage))
    return until_up(stage)


@at
def coding(stage):
    stage.cast("coder", f"{CODER}; if first turn; then signal up; await never; fi")
    return until_up(stage)


@at
def committing(stage):
    stage.repo.write({".git/hooks/pre-commit": f"#!/bin/sh\n{stall(stage)}\n"})
    (stage.repo.path / ".git/hooks/pre-commit").chmod(0o755)
    return until_up(stage)


@at
def reviewing(stage):
    stage.cast("reviewer", "if first look; then signal up; await never; fi; close verdict=approved")
    return until_up(stage)


@at
def repairing(stage):
    stage.cast("coder", f"{CODER}; if ! first a && first b; then signal up; await never; fi")
    objects = "close verdict=changes_requested comment=No"
    stage.cast("reviewer", f"if first look; then {objects}; else close verdict=approved; fi")
    return until_up(stage)


@at
def blocked(stage):
    objects = "close verdict=changes_requested comment=No"
    stage.cast(
        "reviewer",
        f"if first a || first b || first c; then {objects}; exit; fi; close verdict=approved",
    )
    id = stage.add()
    stage.run()
    assert stage.task(id).status == "BLOCKED"
    return id


@at
def held(stage):
    stage.configure(approval="all")
    id = stage.add()
    stage.run()
    return id


@at
def checking(stage):
    stage.configure(check=stall(stage))
    return until_up(stage)


@at
def resolving(stage):
    stage.cast("coder", f"{CODER}; echo agent > shared")
    id = held(stage)
    stage.repo.commit({"shared": "user\n"})
    stage.cast("merger", "if first try; then signal up; await never; fi; echo agent > shared")
    stage.timon.tasks.approve(id)
    stage.tick_until(lambda: stage.signalled("up"))
    return id


@at
def kept_from_the_base(stage):
    stage.repo.write({"turn-0": "mine"})
    id = stage.add()
    stage.run()
    assert stage.why(id).kind == "files_in_the_way"
    (stage.repo.path / "turn-0").unlink()
    return id


@pytest.fixture(params=STAGES)
def id(request, stage):
    stage.cast("coder", CODER)
    return STAGES[request.param](stage)


def finish(stage, id):
    stage.run()
    while stage.task(id).delivery == "awaiting_approval":
        stage.timon.tasks.approve(id)
        stage.run()
    assert stage.task(id).delivery == "landed", stage.why(id)
    assert len(stage.events("task.landed")) == 1
    return stage.repo.git("ls-tree", "--name-only", "main").split()


def written(stage, id):
    return {file.name for file in stage.home.glob(f"worktrees/acme/{id}/turn-*")}


def test_send_back_reaches_the_coder_before_anything_lands(stage, timon, id):
    before = written(stage, id)
    stage.cast(
        "coder", f'{CODER}; echo agent > shared; ! grep -q "Add a note" "$PROMPT" || touch note'
    )

    task = timon.rounds.send_back(id, comment="Add a note.")
    stage.signal("go")

    assert {*before, "note"} <= {*finish(stage, id)}
    (comment,) = timon.reviews.get(id).comments
    assert (comment.state, comment.sent_to) == ("answered", task.id)


def test_cancel_stops_all_keeps_the_work_and_a_restart_goes_on_from_it(stage, timon, repo, id):
    before, base = written(stage, id), repo.tip()
    dependent = stage.add(depends_on=[id], type="research")

    task = timon.rounds.cancel(id)

    assert (task.status, task.delivery) == ("CANCELLED", "cancelled")
    assert not stage.query("SELECT label FROM run WHERE ended_at IS NULL")
    kept = repo.git("ls-tree", "--name-only", task.rescue_ref).split() if before else []
    assert before <= {*kept}
    assert (repo.worktrees()[1:], repo.refs("refs/heads/timon")) == ([], [])
    runs = stage.runs()
    stage.run()
    assert (stage.runs(), repo.tip()) == (runs, base)
    why = stage.why(dependent)
    assert (why.kind, why.needs_person, "was cancelled" in why.reason) == ("dependency", True, True)

    timon.tasks.delete(dependent)
    timon.tasks.update(id, status="PENDING")
    assert before < {*finish(stage, id)}


def test_take_over_stops_all_and_hand_back_has_the_work_reviewed(stage, timon, repo, id):
    before, base = written(stage, id), repo.tip()

    taken = timon.rounds.take_over(id)

    assert not stage.query("SELECT label FROM run WHERE ended_at IS NULL")
    Path(taken.path, "mine").write_text("by hand")
    Path(taken.path, "shared").write_text("agent\n")
    runs = stage.runs()
    stage.run()
    assert (stage.runs(), repo.tip()) == (runs, base)
    assert (stage.task(id).delivery, stage.why(id).kind) == ("taken_over", "taken_over")
    assert timon.rounds.take_over(id).path == taken.path

    timon.rounds.hand_back(id, comment="I added mine.")

    assert {*before, "mine"} <= {*finish(stage, id)}
    assert set(stage.runs()[len(runs) :]) == {"review"}
    review = [step for step in stage.steps(id) if step.type == "review"][-1]
    assert "I added mine." in stage.prompt(review.id)


STEPS_IN = {
    "send_back": lambda timon, id: timon.rounds.send_back(id, comment="Wait."),
    "cancel": lambda timon, id: timon.rounds.cancel(id),
    "take_over": lambda timon, id: timon.rounds.take_over(id),
    "block": lambda timon, id: timon.tasks.block(id, reason="Wait."),
}


def slow_move(stage, *, fails=False):
    """Two tasks in one move of the base, which hangs in the user's checkout until `go`."""
    here = shlex.quote(str(stage.repo.path))
    wait = f"{until_go(stage)}; {str(not fails).lower()}"
    stage.repo.git(
        "config", "filter.slow.smudge", f'{{ [ "$PWD" != {here} ] || {{ {wait}; }}; }} && cat'
    )
    stage.repo.git("config", "filter.slow.clean", "cat")
    stage.repo.git("config", "filter.slow.required", "true")
    stage.repo.commit({".gitattributes": "task-1.txt filter=slow\n"})
    ids = stage.queue_up(2)
    stage.tick_until(lambda: stage.signalled("up"))
    return ids


@pytest.mark.parametrize("step_in", STEPS_IN)
def test_move_that_began_first_is_waited_for_and_told(stage, timon, step_in):
    id, _ = slow_move(stage)

    with ThreadPoolExecutor() as threads:
        asked = threads.submit(STEPS_IN[step_in], timon, id)
        wait_for(asked.running)
        stage.signal("go")
        with pytest.raises(Conflict, match="has already landed as") as refusal:
            asked.result()

    stage.run()
    task = stage.task(id)
    assert (task.delivery, task.checked) == ("landed", False)
    assert task.merged_sha[:10] in refusal.value.message


def test_move_that_fails_leaves_the_work_to_be_cancelled(stage, timon, repo):
    id, other = slow_move(stage, fails=True)
    stage.signal("go")

    assert timon.rounds.cancel(id).delivery == "cancelled"

    stage.run()
    assert (stage.task(id).delivery, stage.task(other).delivery) == ("cancelled", "landed")
    assert "task-1.txt" not in repo.git("ls-tree", "--name-only", "main")


def test_work_that_is_stopped_at_the_last_moment_stays_out_of_its_batch(
    stage, timon, repo, monkeypatch
):
    from timon_core.host.delivery import local_base

    id, other = stage.queue_up(2)
    busy, once = local_base.busy, [id]

    def cancel_first(repository):  # The gate asks this between its last look and the move.
        if once and stage.query("SELECT 1 FROM entry WHERE candidate IS NOT NULL")[1:]:
            timon.rounds.cancel(once.pop())
        return busy(repository)

    monkeypatch.setattr(local_base, "busy", cancel_first)
    stage.run()

    assert (stage.task(id).delivery, stage.task(other).delivery) == ("cancelled", "landed")
    assert "task-1.txt" not in repo.git("ls-tree", "--name-only", "main")


def test_comments_that_come_too_late_are_kept_for_a_follow_up(stage, timon):
    id = stage.add()
    stage.run()
    timon.reviews.comment(id, text="Say more.", file="task-1.txt", line=1)

    for _ in range(2):
        with pytest.raises(Conflict, match="has already landed") as refusal:
            timon.rounds.send_back(id, comment="And sooner.")
    (offer,) = refusal.value.actions
    task = timon.call(offer.operation, offer.arguments)

    assert task.depends_on == (id,)
    assert [task.description.count(part) for part in ("Say more.", "> 1  work", "sooner")] == [
        1
    ] * 3
    with pytest.raises(InvalidInput, match="no open comment"):
        timon.reviews.follow_up(id)


def test_a_persons_rounds_do_not_count(stage, timon):
    stage.cast("coder", CODER)
    id = held(stage)

    for number in range(4):
        timon.rounds.send_back(id, comment=f"Once more, {number}.")
        stage.run()

    assert (stage.task(id).delivery, stage.runs().count("code")) == ("awaiting_approval", 5)


def test_commit_that_comes_back_unchanged_is_asked_about_again(stage, timon):
    id = stage.add(approval="all")
    stage.run()
    timon.tasks.approve(id)
    stage.cast("coder", "true")

    timon.rounds.send_back(id, comment="On second thoughts, no.")
    stage.run()

    assert stage.task(id).delivery == "awaiting_approval"
    assert len(stage.events("task.awaiting_approval")) == 2


@pytest.mark.parametrize("step_in", ["block", "cancel", "take_over"])
def test_merge_that_a_code_self_agent_waits_for_stops_with_it(stage, timon, repo, step_in):
    stage.configure(check=stall(stage))
    stage.cast("coder", "touch new; git add new; git commit -qm New; close merged_sha=$(land)")
    id, base = until_up(stage, pipeline="code-self"), repo.tip()

    STEPS_IN[step_in](timon, id)
    stage.signal("go")
    stage.run()

    assert repo.tip() == base


def test_restart_has_the_repair_that_a_cancel_cut_short(stage, timon):
    stage.cast("coder", CODER)
    id = held(stage)
    timon.rounds.send_back(id, comment="Add a note.")
    timon.rounds.cancel(id)

    timon.tasks.update(id, status="PENDING")
    stage.run()

    assert "Add a note." in stage.prompt(id)
    assert [each.state for each in timon.reviews.get(id).comments] == ["answered"]


def test_restart_has_both_the_branch_and_what_was_done_off_it(stage, timon):
    stage.cast("coder", CODER)
    id = held(stage)
    mine = Repo(Path(timon.rounds.take_over(id).path))
    mine.commit({"committed": "x"})
    mine.git("checkout", "--detach", "HEAD~1")
    mine.write({"left": "x"})

    timon.rounds.cancel(id)
    timon.tasks.update(id, status="PENDING")

    assert {"turn-0", "committed", "left"} <= {*finish(stage, id)}


def test_cancel_says_why_a_worktree_has_to_stay(stage, timon):
    id = held(stage)
    Repo.create(Path(timon.rounds.take_over(id).path, "lib"))

    timon.rounds.cancel(id)

    assert "holds repositories with work of their own: lib" in stage.why(id).reason


def test_work_by_hand_waits_for_its_dependency_and_is_no_first_try(stage, timon):
    needed = held(stage)
    id = stage.add(depends_on=[needed])
    for each in (needed, id):
        Path(timon.rounds.take_over(each).path, f"mine-{each}").touch()

    with pytest.raises(Conflict, match=f"still waits for #{needed}"):
        timon.rounds.hand_back(id)
    timon.rounds.hand_back(needed)
    finish(stage, needed)

    total = timon.queue.scorecard().total
    assert (total.first_try.value, total.rounds.value, total.handed_over) == (0, 2, 1)


def test_head_stands_for_its_chain_when_blocked_restarted_and_reprioritised(stage, timon):
    id = checking(stage)

    timon.tasks.block(id, reason="Not now.")
    timon.tasks.update(id, priority=5)

    stage.run()
    assert (stage.why(id).kind, stage.steps(id)[-1].priority) == ("blocked", 5)
    timon.tasks.update(id, status="PENDING")
    finish(stage, id)
    assert stage.runs() == ["code", "review"]


@pytest.mark.parametrize("is_blocked", [False, True])
def test_task_is_held_also_when_that_is_asked_during_its_check(stage, timon, is_blocked):
    id = checking(stage)
    if is_blocked:
        timon.tasks.block(id, reason="Wait.")

    timon.tasks.update(id, approval="all", **{"status": "PENDING"} if is_blocked else {})

    stage.run()
    assert stage.task(id).delivery == "awaiting_approval"
    timon.tasks.update(id, approval=None)
    stage.run()
    assert stage.task(id).delivery == "landed"


@pytest.mark.parametrize("arrange", [held, checking])
def test_brief_that_changes_after_the_review_is_reviewed_against(stage, timon, arrange):
    id = arrange(stage)

    timon.tasks.update(id, description="It must also sing.")

    finish(stage, id)
    assert stage.runs() == ["code", "review", "review"]
    assert "It must also sing." in stage.prompt(stage.steps(id)[-1].id)


def test_approval_can_have_timon_merge_where_people_usually_do(stage, timon, repo):
    stage.configure(landing="manual", check="true")
    held, published, left = stage.add(approval="all"), stage.add(), stage.add()
    stage.run()
    timon.users.create("mem", role="member")
    with pytest.raises(Forbidden, match="projects:manage"):
        stage.account("mem").tasks.approve(held, merge=True)

    timon.tasks.approve(held, merge=True)
    timon.tasks.approve(published, merge=True)
    stage.run()

    for task in map(stage.task, (held, published)):
        assert (repo.holds(task.merged_sha), task.checked) == (True, True)
    assert stage.why(left).kind == "pull_request"


def test_pull_request_that_people_have_merged_is_not_called_cancelled(stage, timon, repo):
    stage.configure(landing="manual")
    id = stage.add()
    stage.run()
    repo.git("merge", "--squash", stage.task(id).branch)
    repo.git("commit", "-m", "Squashed")

    with pytest.raises(Conflict, match=f"landed as {repo.tip()[:10]}"):
        timon.rounds.cancel(id)


def test_agent_steps_only_into_chains_of_its_own_making_and_within_the_rounds(stage, timon):
    stage.cast("coder", CODER)
    theirs = held(stage)
    _, agent = stage.agent_at_work()
    own = agent.tasks.create(title="Mine", project="acme", approval="all").id

    def is_held():
        return stage.task(own).delivery == "awaiting_approval"

    for step_in in ("send_back", "cancel", "take_over"):
        with pytest.raises(Forbidden):
            STEPS_IN[step_in](agent, theirs)
    with pytest.raises(Forbidden, match="Only a person"):
        agent.tasks.update(own, approval=None)
    for _ in range(2):
        stage.tick_until(is_held)
        agent.rounds.send_back(own, comment="Again.")
    stage.tick_until(is_held)
    with pytest.raises(Forbidden, match="has had 3 rounds"):
        agent.rounds.send_back(own, comment="Again.")
    assert agent.rounds.cancel(own).delivery == "cancelled"


def test_member_is_cancelled_alone_until_its_group_is_joined(stage, timon):
    stage.configure(approval="all")
    first, second = (stage.add(pipeline="code-group") for _ in range(2))
    stage.run()
    merge = stage.add(type="merge", depends_on=[first, second])
    timon.rounds.cancel(first)
    stage.run()
    assert stage.why(merge).kind == "dependency"

    timon.tasks.update(first, status="PENDING")
    stage.run()
    with pytest.raises(Conflict, match=f"group's merge, #{merge}"):
        timon.rounds.cancel(first)
    Path(timon.rounds.take_over(merge).path, "mine").touch()
    timon.rounds.hand_back(merge)
    stage.run()
    timon.tasks.approve(merge)
    stage.run()

    files = stage.repo.git("ls-tree", "--name-only", "main").split()
    assert {"task-1.txt", "task-2.txt", "mine"} <= {*files}
