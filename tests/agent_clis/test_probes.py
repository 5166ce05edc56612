"""The real CLIs, asked about themselves."""

import pytest

from tests.kit.clock import wait_for
from tests.kit.processes import processes_in
from timon_core import InvalidInput
from timon_core.rules.team.agents import BUILT_IN_BACKENDS, SIGN_IN, Gauge
from timon_core.rules.team.probes import FALLBACK_MODELS, TESTED_VERSIONS


@pytest.fixture(autouse=True)
def _costs_nothing_and_leaves_nothing(model, home):
    yield
    assert model.asks == []
    wait_for(lambda: not processes_in(home))  # One that was killed takes a moment to go.


def ask(timon, name):
    (backend,) = timon.backends.refresh(name).items
    assert (backend.installed, backend.problem) == (True, None)
    assert backend.version == TESTED_VERSIONS[name]
    return backend


@pytest.mark.parametrize("name", BUILT_IN_BACKENDS)
def test_signed_out(signed_out, timon, name):
    backend = ask(timon, name)
    timon.config.set("default_backend", name)
    finding = next(each for each in timon.machine.health().findings if each.name == name)

    assert (backend.signed_in, backend.quota, backend.models_complete) == (False, (), False)
    assert backend.models
    assert set(FALLBACK_MODELS[name]) <= set(backend.models)
    assert finding.status == "failed"
    assert SIGN_IN[name] in finding.hint


@pytest.mark.needs("bwrap")
@pytest.mark.usefixtures("confined")
def test_with_a_key_or_a_provider_of_ones_own_doctor_passes(timon):
    checkup = timon.machine.doctor()
    backends = {each.name: each for each in timon.backends.list().items}

    assert [each.name for each in checkup.findings if each.status != "ok"] == ["engine"]
    signed_in = {name: backend.signed_in for name, backend in backends.items()}
    assert signed_in == {"claude": True, "copilot": None, "codex": None, "opencode": True}
    assert "mock/m" in backends["opencode"].models
    assert backends["copilot"].default_model == "mock-model"
    assert backends["codex"].default_model in backends["codex"].models
    for name in ("claude", "copilot", "codex"):
        assert timon.agents.create(name, backend=name, model="our-own").model == "our-own"


def test_claude_lists_what_its_configuration_adds_and_runs_no_hook(timon, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_CUSTOM_MODEL_OPTION", "gateway-large")
    hook = f'{{"type": "command", "command": "touch {tmp_path}/ran"}}'
    (tmp_path / "user/.claude").mkdir()
    settings = f'{{"hooks": {{"SessionStart": [{{"hooks": [{hook}]}}]}}}}'
    (tmp_path / "user/.claude/settings.json").write_text(settings)

    assert "gateway-large" in ask(timon, "claude").models
    assert not (tmp_path / "ran").exists()


def test_codex_with_a_stored_key_is_signed_in(signed_out, timon, tmp_path):
    (tmp_path / "user/.codex/auth.json").write_text('{"OPENAI_API_KEY": "dummy"}')

    backend = ask(timon, "codex")

    assert (backend.signed_in, backend.quota) == (True, ())


def test_copilot_account_has_its_models_and_its_quota(copilot_account, timon, home):
    backend = ask(timon, "copilot")

    assert (backend.signed_in, backend.default_model) == (True, "auto")
    assert backend.models == ("auto", "claude-sonnet-5")
    gauge = Gauge(name="premium_interactions", used_percent=25, resets_at=copilot_account.reset)
    assert backend.quota == (gauge,)
    with pytest.raises(InvalidInput, match=r"does not offer the model 'gpt-5\.4'"):
        timon.agents.create("ada", backend="copilot", model="gpt-5.4")
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"claude-sonnet-5" in stored
    assert copilot_account.token.encode() not in stored


def test_copilot_plan_without_a_limit_has_no_gauge(copilot_account, timon):
    copilot_account.allowance.update(unlimited=True)

    backend = ask(timon, "copilot")

    assert (backend.signed_in, backend.quota) == (True, ())


def test_copilot_that_cannot_reach_github_keeps_its_last_answer(copilot_account, timon, model):
    before = ask(timon, "copilot")
    model.pages.clear()

    (after,) = timon.backends.refresh("copilot").items

    assert after.problem == "it listed no models for the account"
    assert (after.models, after.quota, after.models_complete) == (
        before.models,
        before.quota,
        False,
    )
