"""Who runs a task and on what: pins, series, presets and fallbacks."""

import shlex

import pytest

from timon_core import Conflict, Forbidden, InvalidInput, NotFound


def twin(stage, name, of, **options):
    """Another backend that runs the script of a role."""
    command = shlex.join(["sh", str(stage.folder / f"acme.{of}.sh")])
    stage.timon.backends.add(name, command=command, closes_on_exit=True, **options)


def ran_on(stage):
    return [(m.agent, m.backend, m.model) for m in stage.timon.missions.list().items]


def test_pinned_agent_runs_every_task_of_its_type_and_the_log_says_why(stage, timon):
    timon.agents.create("builder", project="acme", backend="acme.coder")
    timon.roles.set("acme", "code", "builder")
    id = stage.add(agent="acme.coder")
    assert stage.task(id).run_by == "builder"

    stage.run()

    assert stage.task(id).run_by_reason == "the coder role is pinned to builder"
    assert "pinned to builder" in stage.events("task.started")[0].message
    assert [(r.agent, r.pinned) for r in timon.roles.list("acme").items[:2]] == [
        ("builder", True),
        ("acme.reviewer", False),
    ]
    assert timon.roles.set("acme", "code", None).agent == "acme.coder"


def test_why_shows_the_level_that_each_value_comes_from(stage, timon):
    id = stage.add(series="v2", plan_group="hard")

    def source():
        return stage.why(id).plan.runs_on.model_from

    assert source() is None
    timon.agents.update("acme.coder", model="a")
    assert source() == "the agent acme.coder"
    timon.roles.set("acme", "code", model="b")
    assert source() == "the coder role of acme"
    timon.series.role_set(series="v2", role="coder", model="c")
    assert source() == "the series v2"
    timon.series.role_set(series="v2", role="code", group="hard", model="d")
    assert source() == "the group hard"
    timon.tasks.update(id, model="e")
    assert source() == "the task"
    assert stage.why(id).plan.runs_on.backend_from == "the agent acme.coder"
    assert timon.roles.list("acme").items[0].model == "b"


def test_groups_choice_follows_the_whole_chain_and_no_other(stage, timon):
    stage.cast("coder", 'echo >> "work-$TIMON_MODEL"')
    stage.cast("docs", "true")
    verdict = "if first try; then close verdict=changes_requested; else close verdict=approved; fi"
    stage.cast("reviewer", verdict)
    timon.series.role_set(series="v2", model="general")
    timon.series.role_set(series="v2", group="hard", model="strong")
    first = stage.add(series="v2", plan_group="hard")
    stage.run()
    assert [model for *_, model in ran_on(stage)] == ["strong"] * 5

    stage.add(series="v2", depends_on=[first])
    stage.run()

    assert [model for *_, model in ran_on(stage)[5:]] == ["general"] * 3


def test_model_that_its_backend_does_not_offer_is_refused_or_waits(stage, timon):
    twin(stage, "acme.coder", "coder", models=["small"])
    with pytest.raises(InvalidInput, match="does not offer the model 'large'"):
        stage.add(backend="acme.coder", model="large")
    with pytest.raises(InvalidInput, match=r"from the task.*from the agent acme\.coder"):
        stage.add(model="large")
    timon.series.role_set(series="v2", role="coder", model="large")
    stage.add(series="v2")

    (left,) = stage.run().left

    assert (left.kind, stage.runs()) == ("model_clash", [])
    assert "from the series v2" in left.reason


def test_usage_limit_closes_the_backend_and_the_task_moves_on_in_its_worktree(stage, timon, repo):
    limit = "touch half; echo retry-after: 3600 >&2; exit 75"
    stage.cast("coder", f'if [ "$TIMON_MODEL" != spare ]; then {limit}; fi; touch "$TIMON_TASK_ID"')
    twin(stage, "other", "coder")
    timon.config.set("max_running", 1)
    stage.configure(fallback_backend="claude")
    timon.series.fallback_set(series="v2", backend="other", model="spare")
    moves, follows = stage.add(series="v2"), stage.add(series="v2")
    stays = stage.add(series="v2", fallback_backend="none")

    summary = stage.run(max_wait=60)

    assert [task.id for task in summary.landed] == [moves, follows]
    assert [(why.task_id, why.kind) for why in summary.left] == [(stays, "quota")]
    coders = [backend for agent, backend, _ in ran_on(stage) if agent == "acme.coder"]
    assert coders == ["acme.coder", "other", "other"]
    assert (repo.path / "half").exists()
    assert stage.task(moves).failures == 0


def test_agent_that_timon_creates_runs_on_what_the_orchestrator_does(stage, timon):
    _, orchestrator = stage.agent_at_work(model="big")
    id = orchestrator.tasks.create(title="Find out", type="research").id

    stage.tick_until(lambda: stage.task(id).status == "IN_PROGRESS")

    agent = timon.agents.get("acme.researcher")
    assert (agent.backend, agent.model) == ("acme.worker", "big")


def test_account_that_may_not_choose_a_backend_gets_none_in_any_way(stage, timon):
    timon.users.create("dev")
    dev = stage.account("dev")
    _, orchestrator = stage.agent_at_work(creator=dev)

    inherited = orchestrator.tasks.create(title="T", type="research")

    assert stage.why(inherited.id).plan.runs_on.backend == "claude"
    for choice in (
        {"backend": "copilot"},
        {"fallback_backend": "copilot"},
        {"permission_mode": "auto"},
    ):
        with pytest.raises(Forbidden, match="privileged-config"):
            dev.tasks.create(title="T", project="acme", **choice)
    for choose in dev.series.role_set, dev.series.fallback_set:
        with pytest.raises(Forbidden, match="copilot"):
            choose(series="v2", backend="copilot")
    assert dev.series.fallback_set(series="v2", backend="none").backend == "none"
    held = stage.add(backend="copilot", start_at="2100-01-01T00:00Z")
    assert dev.tasks.update(held, backend="copilot", title="Kept").backend == "copilot"


def test_agent_hands_out_no_more_than_it_holds(stage):
    _, agent = stage.agent_at_work(extra_allowed_tools=["Bash(make:*)"])

    assert agent.tasks.create(
        title="T", extra_allowed_tools=["Bash(make:*)"], permission_mode="auto"
    )
    with pytest.raises(Forbidden, match="bypassPermissions"):
        agent.tasks.create(title="T", permission_mode="bypassPermissions")
    with pytest.raises(Forbidden, match="curl"):
        agent.tasks.create(title="T", extra_allowed_tools=["Bash(curl:*)"])


def test_agents_restart_needs_a_change_and_waits_and_the_sixth_failure_is_a_persons(
    stage, timon, clock
):
    stage.cast("coder", "exit 1")
    id = stage.add(model="a")
    stage.run()
    timon.config.set("retry_delay_ms", 180_000)
    _, agent = stage.agent_at_work()

    with pytest.raises(Forbidden, match="as it is"):
        agent.tasks.update(id, status="PENDING", model="a")
    for change in "b", None:
        agent.tasks.update(id, status="PENDING", model=change)
        assert stage.why(id).kind == "retry"
        clock.advance(minutes=3)
        stage.tick_until(lambda: stage.task(id).status == "BLOCKED")
    with pytest.raises(Forbidden, match="too often"):
        agent.tasks.update(id, status="PENDING", model="c")

    assert (stage.task(id).failures, stage.task(id).model) == (6, None)
    assert timon.tasks.update(id, status="PENDING").failures == 0
    assert stage.why(id).kind == "ready"


def test_clearing_a_series_leaves_its_groups_and_fallbacks(timon):
    timon.series.role_set(series="v2", role="coder", model="a")
    timon.series.role_set(series="v2", role="coder", group="hard", model="b")
    timon.series.fallback_set(series="v2", backend="copilot")

    assert [choice.model for choice in timon.series.role_clear(series="v2").items] == ["b"]
    assert len(timon.series.fallback_list(series="v2").items) == 1


def test_preset_names_are_unique_without_regard_to_case_and_replaced_only_on_request(timon):
    timon.presets.save("Économe", models=["coder=claude:haiku"])
    timon.presets.save("Strong", models=["coder=claude:opus"])

    with pytest.raises(Conflict, match="Économe"):
        timon.presets.save("éCONOME", models=["coder=copilot"])
    with pytest.raises(Conflict, match="Strong"):
        timon.presets.rename("économe", "STRONG")
    replaced = timon.presets.save("éCONOME", models=["coder=copilot"], replace=True)
    timon.presets.rename("strong", "STRONG")

    assert replaced.models[0].backend == "copilot"
    assert timon.presets.delete("économe") == replaced
    assert [preset.name for preset in timon.presets.list().items] == ["STRONG"]


def test_each_account_has_its_own_fifty_presets(stage, timon):
    timon.users.create("dev")
    for number in range(50):
        timon.presets.save(f"p{number}", models=["coder=claude"])

    with pytest.raises(Conflict, match="50 presets"):
        timon.presets.save("one more", models=["coder=claude"])
    assert timon.presets.save("p0", models=["docs=claude"], replace=True)
    with pytest.raises(NotFound):
        stage.account("dev").presets.delete("p0")
    assert stage.account("dev").presets.save("p0", models=["coder=claude"])


def test_preset_applies_what_it_can_and_says_why_not_the_rest(stage, timon):
    twin(stage, "gone", "coder"), twin(stage, "local", "coder", models=["old"])
    models = ["orchestrator=claude", "coder=claude:opus", "reviewer=gone", "merger=local:old"]
    timon.presets.save("Mixed", models=models)
    timon.backends.remove("gone")
    twin(stage, "local", "coder", models=["new"])
    timon.series.role_set(series="v2", role="docs", model="kept")

    primary = timon.presets.apply("mixed", series="v2")
    fallback = timon.presets.apply("mixed", series="v2", to="fallback")
    in_group = timon.presets.apply("mixed", series="v2", to="fallback", group="hard")

    assert {each.role: each.reason for each in primary.skipped} == {
        "orchestrator": "The orchestrator keeps the model that it is running on.",
        "reviewer": "The backend gone no longer exists.",
        "merger": "local no longer offers old.",
    }
    assert [c.model for c in timon.series.role_list(series="v2").items] == ["kept", "opus"]
    assert [each.role for each in fallback.applied] == ["orchestrator", "coder"]
    assert [each.role for each in in_group.applied] == ["coder"]


def test_case_does_not_part_a_task_from_its_series(stage, timon):
    timon.series.role_set(series="v2", group="hard", model="old")
    timon.series.role_set(series="V2", group="HARD", model="strong")
    id = stage.add(series="V2", plan_group="Hard")
    timon.queue.pause(series="v2")

    assert stage.why(id).plan.runs_on.model == "strong"
    assert [task.id for task in timon.tasks.list(series="v2").items] == [id]
    assert [why.kind for why in stage.run().left] == ["paused"]
    timon.queue.resume(series="V2")
    assert stage.why(id).kind == "ready"


def test_review_on_the_same_closed_backend_takes_its_code_tasks_fallback(stage, timon):
    stage.cast("coder", "echo retry-after: 3600 >&2; exit 75")
    stage.cast("spare", '[ "$TIMON_TASK_TYPE" = code ] && touch work || close verdict=approved')
    timon.agents.update("acme.reviewer", backend="acme.coder")
    id = stage.add(fallback_backend="acme.spare")

    assert [task.id for task in stage.run(max_wait=0).landed] == [id]
    assert [backend for _, backend, _ in ran_on(stage)] == ["acme.coder", *["acme.spare"] * 2]


def test_fallback_model_that_could_never_run_is_refused(stage):
    with pytest.raises(InvalidInput, match="opus has no fallback backend"):
        stage.add(fallback_model="opus")
    stage.configure(fallback_backend="codex")
    id = stage.add(fallback_model="gpt-5.5")
    with pytest.raises(InvalidInput, match=r"opus, from the task.*codex, from the project"):
        stage.timon.tasks.update(id, fallback_model="opus")
    assert stage.task(id).fallback_model == "gpt-5.5"
