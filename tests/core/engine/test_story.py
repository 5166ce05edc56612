CODER = """
if grep -q '^# Task.*Repair' "$PROMPT"; then
    echo 'hello, world' > greeting.txt
elif grep -q '^# Task.*Greet' "$PROMPT"; then
    echo 'helo' > greeting.txt; echo '- greeting' >> README.md
elif grep -q '^# Task.*Count' "$PROMPT"; then
    seq 3 > count.txt; echo '- counting' >> README.md
else
    cp greeting.txt loud.txt
fi
"""
REVIEWER = """
if grep -qs helo greeting.txt; then close verdict=changes_requested 'comment=Spell it right.'
else close verdict=approved; fi
"""
MERGER = "sed -i.bak '/^[<=>]\\{7\\}/d' README.md && rm README.md.bak"


def test_three_tasks_land_through_a_repair_and_a_conflict(stage, repo):
    trees = stage.folder / "checked-trees"
    stage.configure(check=f"git rev-parse HEAD^{{tree}} >> '{trees}' && ! grep -r '<<<<' *")
    stage.cast("coder", CODER)
    stage.cast("reviewer", REVIEWER)
    stage.cast("merger", MERGER)
    greet, count = stage.add("Greet"), stage.add("Count")
    shout = stage.add("Shout", depends_on=[greet])

    summary = stage.run()

    assert {task.id for task in summary.landed} == {greet, count, shout}
    assert summary.left == ()
    for task in summary.landed:
        assert repo.holds(task.merged_sha)
        assert task.checked
    moves = repo.git("reflog", "--format=%T", "main").split()[:-1]
    assert set(moves) <= set(trees.read_text().split())
    assert repo.read("loud.txt") == "hello, world\n"
    assert sorted(repo.read("README.md").splitlines()) == ["# Acme", "- counting", "- greeting"]
    assert [(step.type, step.verdict) for step in stage.steps(greet)[:4]] == [
        ("review", "changes_requested"),
        ("code", None),
        ("review", "approved"),
        ("merge", None),
    ]
    assert "Spell it right." in stage.prompt(stage.steps(greet)[1].id)
    assert (stage.runs().count("merge"), stage.runs().count("review")) == (1, 5)
    assert len(repo.worktrees()) == 1
    assert repo.refs("refs") == ["refs/heads/main"]
    assert repo.git("status", "--porcelain") == ""
