import pytest

from timon_core import Conflict, DependencyCycle, InvalidInput, NotMerged

COMMIT = 'echo work > "task-$TIMON_TASK_ID.txt"; git add -A; git commit -qm "Work $TIMON_TASK_ID"'
LAND = 'sha=$(land); close "merged_sha=$sha"'
BOTH_EDIT = 'echo "line $TIMON_TASK_ID" >> README.md'
KEEP_BOTH = "grep -v '^[<=>]\\{7\\}' README.md > kept; mv kept README.md"


def assert_tidy(repo):
    assert (len(repo.worktrees()), repo.refs("refs")) == (1, ["refs/heads/main"])


def test_code_self_agent_lands_through_the_gate_and_closes_with_the_sha(stage, timon, repo):
    stage.configure(check="true")
    stage.timon.config.set("max_running", 1)
    stage.cast("coder", f"{COMMIT}; {LAND}", closes_on_exit=False)
    idea = timon.ideas.add(title="Idea", project="acme").id
    first = stage.add(pipeline="code-self", todo_id=idea)
    stage.add(pipeline="code-self", depends_on=[first])

    landed = stage.run().landed

    assert [(task.checked, repo.holds(task.merged_sha)) for task in landed] == [(True, True)] * 2
    assert stage.runs() == ["code", "code"]
    assert timon.ideas.get(idea).done
    assert_tidy(repo)


def test_code_self_agent_gets_its_conflict_and_its_failed_check_back(stage, repo):
    stage.configure(check="test ! -e bug || { echo Found a bug; exit 1; }")
    script = f"""{BOTH_EDIT}; touch bug; git add -A; git commit -qm Work; signal up; await go
    land > "$STAGE/conflict" || true
    git merge main || {{ {KEEP_BOTH}; git commit -qam Merge; }}
    land > "$STAGE/check" || land > "$STAGE/again" || true
    git rm -q bug; git commit -qm Mend; {LAND}"""
    stage.cast("coder", script, closes_on_exit=False)
    id = stage.add(pipeline="code-self")
    stage.tick_until(lambda: stage.signalled("up"))
    repo.commit({"README.md": "# Acme\ntheirs\n"})
    stage.signal("go")

    stage.run()

    assert "conflicts with main in README.md" in (stage.folder / "conflict").read_text()
    assert "Found a bug" in (stage.folder / "again").read_text()
    assert len(stage.events("check.failed")) == 1
    assert (stage.runs(), stage.task(id).checked) == (["code"], True)
    assert_tidy(repo)


def test_code_self_agent_that_merges_by_itself_is_verified_and_labelled_unchecked(stage, repo):
    stage.configure(check="true")
    merge = f"git -C '{repo.path}' merge -q timon/1/work"
    stage.cast("coder", f'{COMMIT}; {merge}; close "merged_sha=$(git rev-parse main)"')
    stage.add(pipeline="code-self")

    (landed,) = stage.run().landed

    assert (landed.merged_sha, landed.checked) == (repo.tip(), False)


def test_code_self_task_closes_only_with_the_full_sha_of_its_own_work(stage, timon, repo):
    stage.cast("coder", f"{COMMIT}; signal up; await never")
    id = stage.add(pipeline="code-self")
    stage.tick_until(lambda: stage.signalled("up"))

    for sha, error in (
        (None, InvalidInput),
        (repo.tip()[:12], InvalidInput),
        (repo.tip(), NotMerged),
    ):
        with pytest.raises(error):
            timon.tasks.done(id, merged_sha=sha)


def test_code_self_request_that_had_to_wait_lands_after_its_agent_has_gone(stage, repo):
    repo.write({"task-1.txt": "mine"})
    stage.cast("coder", f'{COMMIT}; land || call tasks.block "$TIMON_TASK_ID" reason=Waiting')
    id = stage.add(pipeline="code-self")
    stage.run()
    assert stage.task(id).status == "BLOCKED"

    (repo.path / "task-1.txt").unlink()

    assert [task.id for task in stage.run().landed] == [id]


def test_code_self_task_that_closes_on_exit_is_landed_for_its_agent(stage, repo):
    stage.cast("coder", BOTH_EDIT)
    stage.cast("merger", KEEP_BOTH)
    stage.add(pipeline="code-self"), stage.add(pipeline="code-self")

    assert len(stage.run().landed) == 2

    assert stage.runs()[2:] == ["merge", "review"]  # Only the resolution is reviewed.


def test_group_lands_together_and_a_dependent_inside_starts_from_the_branch(stage, timon, repo):
    stage.configure(check="test $(ls task-* | wc -l) -ge 3")
    stage.cast("coder", 'echo $(ls task-* 2>/dev/null) > "$STAGE/saw"$TIMON_TASK_ID; ' + COMMIT)
    idea = timon.ideas.add(title="Idea", project="acme").id
    a, b = stage.add(pipeline="code-group", todo_id=idea), stage.add(pipeline="code-group")
    c = stage.add(pipeline="code-group", depends_on=[a])
    outside = stage.add(depends_on=[a])
    start = repo.tip()

    assert {why.kind for why in stage.run().left} == {"group", "dependency"}
    assert (repo.tip(), stage.task(a).delivery) == (start, "grouped")
    assert not timon.ideas.get(idea).done
    merge = stage.add("Land", type="merge", depends_on=[b, c])
    stage.run()

    assert (stage.folder / f"saw{c}").read_text() == "task-1.txt\n"
    assert {stage.task(id).merged_sha for id in (a, b, c, merge)} == {repo.tip("main~")}
    assert repo.tip("main~2") == start
    assert stage.task(outside).merged_sha == repo.tip()
    assert stage.runs() == ["code"] * 4 + ["review"]
    assert timon.ideas.get(idea).done
    assert_tidy(repo)


def test_conflicts_inside_a_group_and_with_the_base_go_to_the_merger(stage, repo):
    stage.cast("coder", BOTH_EDIT)
    stage.cast("merger", KEEP_BOTH)
    members = [stage.add(pipeline="code-group") for _ in range(5)]
    stage.run()
    repo.commit({"README.md": "# Acme\ntheirs\n"})
    stage.add(type="merge", depends_on=members)

    assert len(stage.run().landed) == 6

    assert len(repo.read("README.md").splitlines()) == 7
    assert stage.runs().count("merge") == 5
    assert_tidy(repo)


def test_group_that_fails_the_check_is_repaired_as_a_whole(stage, repo):
    stage.configure(check="test ! -e task-1.txt -o ! -e task-2.txt")
    stage.cast("coder", f"if [ -e task-2.txt ]; then mv task-1.txt moved.txt; else {COMMIT}; fi")
    members = [stage.add(pipeline="code-group") for _ in range(2)]
    merge = stage.add(type="merge", depends_on=members)

    stage.run()

    assert stage.task(merge).checked
    assert sorted(path.name for path in repo.path.glob("*.txt")) == ["moved.txt", "task-2.txt"]
    assert_tidy(repo)


def test_group_that_never_passes_is_blocked_with_every_branch_kept(stage, repo):
    stage.configure(check="! ls task-*")
    merge = stage.add(type="merge", depends_on=[stage.add(pipeline="code-group")])

    stage.run()

    assert "after 3 rounds" in stage.task(merge).blocked_reason
    assert "refs/heads/timon/1/work" in repo.refs("refs/heads")
    stage.configure(check="true")
    stage.timon.tasks.update(merge, status="PENDING")
    assert len(stage.run().landed) == 2


def test_group_merge_that_could_never_start_is_refused(stage):
    member = stage.add(pipeline="code-group")
    outside = stage.add(depends_on=[member])

    with pytest.raises(InvalidInput, match="no code-group task"):
        stage.add(type="merge", depends_on=[outside])
    with pytest.raises(DependencyCycle):
        stage.add(type="merge", depends_on=[member, outside])
    stage.add(type="merge", depends_on=[member])
    with pytest.raises(Conflict, match="already landed by"):
        stage.add(type="merge", depends_on=[member])


def test_merge_is_followed_by_one_doc_task_when_the_project_has_a_docs_agent(stage, repo):
    stage.cast("docs", "echo Documented >> README.md")
    id = stage.add()

    code, doc = stage.run().landed

    assert (code.id, doc.type, doc.about_id) == (id, "doc", id)
    assert code.merged_sha in doc.description
    assert stage.runs() == ["code", "review", "doc"]


def test_folder_without_git_keeps_its_code_and_review_tasks(stage, timon, tmp_path):
    folder = tmp_path / "user"
    timon.projects.create("plain", cwd=folder)
    stage.cast("coder", 'echo "$TIMON_TASK_ID" >> work', project="plain")
    verdict = "if first try; then close verdict=changes_requested; else close verdict=approved; fi"
    stage.cast("reviewer", f"test -e work; {verdict}", project="plain")
    first = stage.add(project="plain")
    stage.add(project="plain", depends_on=[first])

    summary = stage.run()

    assert [(task.delivery, task.merged_sha) for task in summary.finished] == [
        ("approved", None)
    ] * 2
    assert stage.runs() == ["code", "review"] * 3
    assert (summary.landed, summary.left) == ((), ())
    with pytest.raises(InvalidInput, match="not a git repository"):
        stage.add(project="plain", pipeline="code-self")
