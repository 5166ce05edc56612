"""The rules in a repository's `.claude/settings.json`."""

FILE = ".claude/settings.json"


def test_deny_list_that_cannot_be_read_stops_the_task_until_the_base_has_it_mended(stage, repo):
    repo.commit({FILE: '{"permissions": {"deny": ["WebFetch",]}}'})
    stage.cast("coder", 'echo "$TIMON_EXCLUDED_TOOLS" > excluded.txt')
    id = stage.add()

    stage.run()

    assert f"{FILE} on main is not JSON" in stage.why(id).reason
    assert stage.runs() == []

    repo.commit({FILE: '{"permissions": {"deny": ["WebFetch"]}}'})
    stage.timon.tasks.update(id, status="PENDING")
    stage.run()

    assert repo.read("excluded.txt") == "WebFetch\n"
