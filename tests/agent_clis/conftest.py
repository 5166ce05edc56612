"""The real agent CLIs, each with a throwaway HOME, a dummy key and no network but loopback."""

import json
import os
import shlex
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.kit.isolation import OUTER_ENVIRONMENT
from tests.kit.model import Model
from timon_core.rules.team.agents import BUILT_IN_BACKENDS

INSTALLED = Path(__file__).parent / "node_modules" / ".bin"

_CODEX_CONFIG = """
model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
# Or it opens /tmp, where the tests' repositories lie, and may leave its mount points there.
sandbox_workspace_write.exclude_slash_tmp = true
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "CODEX_MOCK_KEY"
request_max_retries = 0
stream_max_retries = 0
"""
# A turn is over before the optimising compiler, or collecting a small heap, has paid for itself.
_OPENCODE = f"""#!/bin/sh
export BUN_JSC_useDFGJIT=0 BUN_JSC_largeHeapSize={256 << 20}
exec {shlex.quote(str(INSTALLED / "opencode"))} "$@"
"""


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.agent_clis)
            item.add_marker(pytest.mark.timeout(400))


@pytest.fixture(scope="session")
def node(request):
    found = shutil.which("node", path=request.config.stash[OUTER_ENVIRONMENT]["PATH"])
    lacking = [name for name in BUILT_IN_BACKENDS if not (INSTALLED / name).exists()]
    if lacking or not found:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"Missing: {lacking or 'node'}. Run `tox -e agent-clis`.")
    return found


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """Copilot unpacks 235 MB on its first run."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def model(node, loopback_only, cache, tmp_path, monkeypatch):
    model, user, path = Model(), tmp_path / "user", tmp_path / "path"
    for folder in (path, tmp_path / "temp", user / ".codex", user / ".config/opencode"):
        folder.mkdir(parents=True)
    (path / "node").symlink_to(node)
    for name in set(BUILT_IN_BACKENDS) - {"opencode"}:
        (path / name).symlink_to(INSTALLED / name)
    (path / "opencode").write_text(_OPENCODE)
    (path / "opencode").chmod(0o755)
    (user / ".cache").symlink_to(cache)
    (user / ".codex/config.toml").write_text(_CODEX_CONFIG.format(url=model.url))
    provider = {"npm": "@ai-sdk/openai-compatible", "models": {"m": {"cost": _PRICE}}}
    provider["options"] = {"baseURL": f"{model.url}/v1", "apiKey": "dummy"}
    opencode = {"model": "mock/m", "provider": {"mock": provider}}
    (user / ".config/opencode/opencode.json").write_text(json.dumps(opencode))
    (user / ".npmrc").write_text("offline=true\n")
    for name, value in {
        "PATH": os.pathsep.join([str(path), os.environ["PATH"]]),
        "TMPDIR": str(tmp_path / "temp"),
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "mock-model",
        "CODEX_MOCK_KEY": "dummy",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    }.items():
        monkeypatch.setenv(name, value)
    yield model
    model.close()


_PRICE = {"input": 3, "output": 15}


@pytest.fixture
def board(model, stage):
    """The project `acme`, with every role on the default backend."""
    for role in ("coder", "reviewer"):
        stage.timon.agents.update(f"acme.{role}", backend=None)
    # Or each engine would start all four CLIs, to ask them about themselves.
    for name in BUILT_IN_BACKENDS:
        stage.query(
            "INSERT INTO probe (backend, asked_at, path, broken, models, models_complete, quota) "
            f"VALUES ('{name}', '{datetime.now(UTC).isoformat()}', '{name}', 0, '[]', 0, '[]')"
        )
    return stage


@pytest.fixture
def over_http(fork_server, board):
    """For tests that are not about the way to Timon's tools. Over stdio a turn starts two servers,
    which take longer than most CLIs."""
    board.timon.config.set("confinement", "off")
    with fork_server.gunicorn(board.home, "--threads=8", "--keep-alive=600") as server:
        board.run = partial(board.run, url=server.url)
        yield


@pytest.fixture(params=BUILT_IN_BACKENDS)
def cli(request, board):
    board.timon.config.set("default_backend", request.param)
    return request.param


@pytest.fixture
def used_before(cli, board):
    """For tests that start two agents at once, which would race through the CLI's first run."""
    if cli == "copilot":
        subprocess.run(["copilot", "--no-auto-update", "--version"], check=True, cwd=board.folder)
        assert list(Path.home().glob(".cache/copilot/pkg/*"))


@pytest.fixture
def known_context(model):
    """Over ACP, opencode reports the cost only of a model whose context has a size."""
    config = json.loads((file := Path.home() / ".config/opencode/opencode.json").read_text())
    config["provider"]["mock"]["models"]["m"]["limit"] = {"context": 200_000, "output": 8000}
    file.write_text(json.dumps(config))


@pytest.fixture
def signed_out(model, tmp_path, monkeypatch):
    own = [name for name in os.environ if name.startswith("COPILOT_")]
    for name in ("ANTHROPIC_API_KEY", *own):
        monkeypatch.delenv(name)
    for name in ("COPILOT_DEBUG_GITHUB_API_URL", "COPILOT_API_URL"):
        monkeypatch.setenv(name, model.url)
    (tmp_path / "user/.config/opencode/opencode.json").unlink()
    config = f'analytics.enabled = false\nopenai_base_url = "{model.url}/v1"\n'
    (tmp_path / "user/.codex/config.toml").write_text(config)


@pytest.fixture
def copilot_account(signed_out, model, monkeypatch):
    """It has used a quarter of its requests. Without `is_mcp_enabled`, it may use no MCP server."""
    reset = (datetime.now(UTC) + timedelta(days=9)).replace(microsecond=0)
    taken = {
        "overage_count": 0,
        "overage_permitted": False,
        "timestamp_utc": "2020-01-01T00:00:00Z",
    }
    premium = {"entitlement": 300, "remaining": 225, "percent_remaining": 75, "unlimited": False}
    chat = {"entitlement": 0, "remaining": 0, "percent_remaining": 100, "unlimited": True}
    account = SimpleNamespace(token="gho_dummy_of_the_mock", reset=reset, allowance=premium | taken)
    monkeypatch.setenv("COPILOT_GITHUB_TOKEN", account.token)
    model.pages["/copilot_internal/user"] = {
        "login": "octo",
        "copilot_plan": "individual_pro",
        "endpoints": {"api": model.url, "telemetry": f"{model.url}/t"},
        "quota_reset_date_utc": reset.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        "quota_snapshots": {"premium_interactions": account.allowance, "chat": chat | taken},
    }
    states = {"claude-sonnet-5": "enabled", "gpt-5.4": "disabled"}
    model.pages["/models"] = {"data": [_listed(id, state) for id, state in states.items()]}
    return account


def _listed(id, state):
    limits = {"max_context_window_tokens": 200000, "max_prompt_tokens": 128000}
    supports = {"streaming": True, "tool_calls": True}
    return {
        "id": id,
        "name": id,
        "model_picker_enabled": True,
        "capabilities": {"type": "chat", "family": id, "supports": supports, "limits": limits},
        "policy": {"state": state, "terms": ""},
    }
