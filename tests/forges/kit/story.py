"""From a labelled issue to its dependent's start, on a protected base."""


def play(team, run):
    """`run` lets Timon work until it waits for the forge."""
    stage, site = team.stage, team.site
    site.protect(approvals=1, jobs=["tests"])
    stage.configure(landing="auto", merge_style="squash", issue_label="timon", check="true")
    first = team.labelled("Greet the user", "Say hello.")
    second = team.labelled("Greet in French", f"Depends on #{first}")

    run()
    task, dependent = team.heads()
    pull = team.pull(task.id)
    assert (pull.title, f"Closes #{first}" in pull.body) == ("Greet the user", True)
    assert (task.pull_request_state, dependent.waiting_on) == ("open", (task.id,))
    assert task.pull_request in team.status(first)

    site.report(pull.head, "tests", "failed", "test_greeting fails: no hello")
    run()
    (repair,) = team.repairs(task.id)
    assert "test_greeting fails: no hello" in stage.prompt(repair.id)
    mended = team.pull(task.id).head
    assert mended != pull.head

    site.report(mended, "tests", "passed")
    file = f"task-{task.id}.txt"
    site.review(
        pull.number, "changes_requested", "See the line.", lines=[(file, 1, "Be more polite here.")]
    )
    run()
    _, repair = team.repairs(task.id)
    prompt = stage.prompt(repair.id)
    assert "Be more polite here." in prompt
    assert f"round of task {task.id}" in prompt  # Its code.
    (answer,) = [each for each in team.answers(pull.number) if each.path]
    assert (answer.path, "Done as comment" in answer.text) == (file, True)

    site.report(team.pull(task.id).head, "tests", "passed")
    run()
    assert team.pull(task.id).state == "open"  # Green, and not approved.

    site.review(pull.number, "approved")
    run()
    task, dependent = team.heads()
    assert (team.pull(task.id).state, task.pull_request_state) == ("merged", "merged")
    assert (task.merged_sha, task.checked) == (team.clone().tip(), True)
    assert not site.is_open(first)
    assert task.merged_sha in team.status(first)
    assert team.holds(dependent.id, task.merged_sha)
    assert "is in a pull request" in team.status(second)
    assert (len(site.pulls()), len(team.answers(pull.number))) == (2, 2)
    assert stage.runs() == ["code", "review"] * 4
