import os
import re
from pathlib import Path

import pytest

from tests.kit.clock import wait_for
from tests.kit.remote import Team
from tests.kit.server import timon_serve

LINK = "https://forge.example/acme/pull/7"
PUSH = 'git push -q "$TIMON_REMOTE" "$TIMON_BRANCH"'
TWO_COMMITS = """
for part in a b; do ls >> "$TIMON_TASK_ID-$part.txt"; git add .; git commit -qm "Part $part"; done
"""


@pytest.fixture
def team(stage, tmp_path):
    team = Team(stage.repo, tmp_path)
    stage.configure(remote="origin", landing="manual", publish=f"{PUSH} && echo {LINK}")
    return team


def published(stage, **fields):
    id = stage.add(**fields)
    stage.run()
    assert stage.why(id).kind == "pull_request"
    return id, stage.task(id).branch


@pytest.mark.parametrize("style", ["merge", "squash", "rebase"])
def test_merge_by_people_is_seen_and_frees_the_dependent(timon, stage, team, style):
    stage.cast("coder", TWO_COMMITS)
    local = stage.repo.tip()
    id, branch = published(stage)
    dependent = stage.add(depends_on=[id])
    team.push({"theirs.txt": "x"})
    stage.run()
    assert (stage.task(id).pull_request, stage.task(id).merged_sha) == (LINK, None)
    assert LINK in stage.why(dependent).reason

    merged = team.merge(branch, style)
    stage.run()

    assert (stage.task(id).merged_sha, stage.task(id).checked) == (merged, False)
    assert stage.repo.holds(merged, stage.task(dependent).branch)
    assert stage.repo.tip() == local
    row = next(row for row in timon.queue.report().items if row.task_id == id)
    assert row.diff.files == 2


def test_only_checked_work_is_published_and_its_very_tree_counts_as_checked(stage, team):
    stage.cast("coder", "if first round; then touch bad; else rm bad; touch good; fi")
    stage.cast(
        "reviewer",
        "touch stray; git add stray; git commit -qm Stray; git rm -q stray\n"
        "git commit -qm 'No stray'; close verdict=approved",
    )
    stage.configure(check="test ! -e bad")
    id, branch = published(stage)
    assert len(stage.events("task.published")) == 1
    assert team.origin.tip(branch) == stage.steps(id)[-1].commit

    team.merge(branch, "squash")
    stage.run()

    assert stage.task(id).checked


def test_running_engine_fetches_at_its_interval(timon, stage, team, clock):
    id, branch = published(stage)

    def merge_meanwhile(event):
        if event.kind == "task.started" and event.task_id == other:
            team.merge(branch, "merge")
            clock.advance(seconds=61)
            stage.signal("merged")

    stage.cast("worker", "await merged")
    other = stage.add(type="chore")
    timon.engine.run(until_idle=True, on_event=merge_meanwhile)

    assert stage.task(id).merged_sha == team.origin.tip()


@pytest.mark.needs("bwrap")
def test_server_that_confines_its_agents_publishes_and_sees_the_merge(
    timon, confined, stage, team, home
):
    timon.config.set("fetch_interval_ms", 0)

    with timon_serve(home):
        id = stage.add()
        wait_for(lambda: stage.why(id).needs_person)
        assert stage.task(id).pull_request == LINK, stage.why(id)
        merged = team.merge(stage.task(id).branch, "rebase")

        assert wait_for(lambda: stage.task(id).merged_sha) == merged


def test_sent_back_with_comments_it_keeps_what_reviewers_pushed(timon, stage, team):
    stage.cast("coder", "first round || $(grep -o 'git merge [0-9a-f]*' $PROMPT); date +%N >> work")
    id, branch = published(stage)
    stage.query("UPDATE task SET rounds = 3")
    team.mate.git("fetch", "-q")
    team.mate.git("switch", "-q", branch)
    suggestion = team.mate.commit({"suggestion.txt": "x"})
    team.mate.git("push", "-q")

    repair = timon.rounds.send_back(id, comment="Name it better.")
    assert timon.rounds.send_back(id, comment="And again.").id == repair.id
    stage.run()

    assert all(said in stage.prompt(repair.id) for said in ("Name it better.", "And again."))
    assert stage.runs() == ["code", "review", "code", "review"]
    assert team.origin.holds(suggestion, branch)
    assert team.origin.tip(branch) == stage.steps(id)[-1].commit
    assert stage.why(id).kind == "pull_request"


def test_squash_of_a_branch_that_people_edited_is_seen(stage, team):
    id, branch = published(stage)
    team.mate.git("fetch", "-q")
    team.mate.git("switch", "-q", branch)
    team.mate.commit({f"task-{id}.txt": "better"})
    team.mate.git("push", "-q")
    team.mate.git("switch", "-q", "main")
    stage.run()

    merged = team.merge(branch, "squash")
    stage.run()

    assert stage.task(id).merged_sha == merged


def test_squash_that_was_undone_is_not_called_merged(stage, team):
    id, branch = published(stage)
    merged = team.merge(branch, "squash")
    team.mate.git("revert", "--no-edit", merged)
    team.mate.git("push", "-q")

    stage.run()

    assert stage.task(id).merged_sha is None
    assert f"mark-merged {id} --sha {merged}" in stage.why(id).hint
    confirm = stage.why(id).actions[-1]
    assert stage.timon.call(confirm.operation, confirm.arguments).merged_sha == merged


def test_branch_deleted_without_a_merge_is_told_once_and_published_again_on_request(
    timon, stage, team
):
    id, branch = published(stage)
    tip = team.origin.tip(branch)
    team.origin.git("branch", "-D", branch)
    stage.run()
    stage.run()

    assert f"{branch} has been deleted from origin" in stage.why(id).reason
    assert sum("has been deleted" in event.message for event in stage.events("merge.held")) == 1
    assert (stage.task(id).merged_sha, team.origin.git("branch", "--list", branch)) == (None, "")

    timon.worktrees.land(id, wait=0)
    stage.run()

    assert (team.origin.tip(branch), len(stage.events("task.published"))) == (tip, 2)
    assert "waits for you to merge it" in stage.why(id).reason


def test_restored_branch_waits_as_before_and_its_merge_is_no_deletion(timon, stage, team):
    id, branch = published(stage)
    team.origin.git("branch", "-m", branch, "aside")
    stage.run()
    team.origin.git("branch", "-m", "aside", branch)
    stage.run()
    assert "waits for you to merge it" in stage.why(id).reason

    merged = team.merge(branch, "squash")
    timon.worktrees.land(id, wait=0)
    stage.run()

    assert (stage.task(id).merged_sha, len(stage.events("task.published"))) == (merged, 1)
    assert sum("has been deleted" in event.message for event in stage.events("merge.held")) == 1


def test_work_that_was_changed_while_merging_is_marked_merged_as_the_hint_says(timon, stage, team):
    id, branch = published(stage)
    stage.run()
    merged = team.push({f"task-{id}.txt": "better"})
    team.origin.git("branch", "-D", branch)
    stage.run()
    assert f"timon task mark-merged {id} --sha SHA" in stage.why(id).hint

    timon.tasks.mark_merged(id, sha=merged)
    stage.run()

    assert (stage.task(id).merged_sha, len(stage.events("task.published"))) == (merged, 1)
    assert {step.status for step in stage.steps(id)} == {"DONE"}


def test_publish_command_that_is_set_late_runs_on_request(timon, stage, team):
    stage.configure(publish=None)
    id, branch = published(stage)
    stage.run()
    assert "waits for you to merge it" in stage.why(id).reason

    stage.configure(publish=f"{PUSH} && echo {LINK}")
    timon.worktrees.land(id, wait=0)
    stage.run()

    assert stage.task(id).pull_request == LINK
    assert f"task-{id}.txt" in team.files(branch)


def test_group_and_revert_get_a_branch_too(timon, stage, team):
    stage.configure(publish=None, push=True)
    member = stage.add(pipeline="code-group")
    group, branch = published(stage, type="merge", depends_on=[member])
    merged = team.merge(branch, "squash")
    stage.run()
    assert stage.task(member).merged_sha == merged

    revert = timon.tasks.revert(group).id
    stage.run()
    team.merge(stage.task(revert).branch, "merge")
    stage.run()

    assert stage.task(member).delivery == "reverted"
    assert f"task-{member}.txt" not in team.files()


@pytest.mark.parametrize("program", ["gh", "glab"])
def test_documented_recipe_gets_the_title_as_data(stage, team, program, tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs/guides/pull-requests.md").read_text()
    (recipe,) = (r for r in re.findall(r"--publish '(.*?)'", page, re.S) if f"{program} " in r)
    (tmp_path / "bin").mkdir()
    forge = tmp_path / "bin" / program
    forge.write_text(
        f'#!/bin/sh\n[ "$2" = create ] || exit 0\n'
        f'printf "%s\\n" "$@" "$GH_TOKEN" > "{stage.folder}/asked"; echo {LINK}\n'
    )
    forge.chmod(0o755)
    monkeypatch.setenv("PATH", f"{forge.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GH_TOKEN", "dummy")
    stage.cast("coder", 'echo "token:$GH_TOKEN" > seen')
    stage.configure(publish=recipe)
    title = '-v "quoted" $(touch ran) `touch ran`; it\'s'

    id, branch = published(stage, title=title, description="$(touch ran)")

    asked = (stage.folder / "asked").read_text().splitlines()
    assert {title, "$(touch ran)", branch, "dummy"} <= set(asked)
    assert not (stage.repo.path / "ran").exists()
    assert team.origin.git("show", f"{branch}:seen") == "token:"
    assert stage.task(id).pull_request == LINK
