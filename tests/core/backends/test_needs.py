"""What each CLI is given when confined, going by the user's settings."""

import json
import os
from pathlib import Path

import pytest

from timon_core.backends import driver_for
from timon_core.rules.team.agents import Backend

OPENCODE = {"opencode.ai", "models.opencode.ai"}


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    (tmp_path / "own").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "own"))
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)


def needs(cli, files=(), env=()):
    for name, content in dict(files).items():
        (Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (Path.home() / name).write_text(text)
    return driver_for(Backend(name=cli)).needs(dict(env))


@pytest.mark.parametrize(
    ("cli", "files", "env", "hosts"),
    [
        ("claude", {".claude/settings.json": "{"}, {}, {"api.anthropic.com"}),
        (
            "claude",
            {".claude/.credentials.json": {}},
            {},
            {"api.anthropic.com", "platform.claude.com"},
        ),
        (
            "claude",
            {".claude/settings.json": {"env": {"ANTHROPIC_BASE_URL": "http://localhost:4000"}}},
            {"ANTHROPIC_BASE_URL": "https://overridden.example"},
            {"http://localhost:4000"},
        ),
        (
            "claude",
            {},
            {"CLAUDE_CODE_USE_FOUNDRY": "1", "ANTHROPIC_FOUNDRY_RESOURCE": "acme"},
            {"acme.services.ai.azure.com", "login.microsoftonline.com"},
        ),
        ("codex", {}, {}, {"api.openai.com", "chatgpt.com", "auth.openai.com"}),
        ("codex", {".codex/config.toml": 'model_provider = "ollama"'}, {}, {"localhost:11434"}),
        (
            "codex",
            {
                ".codex/config.toml": 'model_provider = "a"\n'
                'model_providers.a.base_url = "https://a.example/v1"\n'
                'model_providers.b.base_url = "https://b.example/v1"\n'
            },
            {},
            {"https://a.example/v1"},
        ),
        ("copilot", {}, {}, {"api.github.com", "*.githubcopilot.com"}),
        ("copilot", {}, {"GH_HOST": "acme.ghe.com"}, {"acme.ghe.com", "*.acme.ghe.com"}),
        ("copilot", {}, {"COPILOT_PROVIDER_BASE_URL": "http://gpu:80"}, {"http://gpu:80"}),
        (
            "opencode",
            {
                ".config/opencode/opencode.jsonc": '// Mine\n{"provider": {"openai": '
                '{"options": {"baseURL": "https://{env:GATE}/v1", /* ours */ },},},}',
                ".local/share/opencode/auth.json": {"anthropic": {}, "openai": {}},
                ".cache/opencode/models.json": {
                    name: {"env": [name.upper()], "api": f"https://{name}.example"} for name in "ab"
                },
            },
            {"GATE": "gate.example", "A": "key"},
            {*OPENCODE, "https://gate.example/v1", "api.anthropic.com", "https://a.example"},
        ),
    ],
)
def test_cli_reaches_the_endpoints_that_it_is_set_up_for(cli, files, env, hosts):
    assert set(needs(cli, files, env).hosts) == hosts


def test_claude_gets_its_account_and_skills_but_nothing_of_other_projects():
    known = {"oauthAccount": {"a": 1}, "projects": {"/other": {}}, "mcpServers": {"mine": {}}}
    files = {".claude.json": known, ".claude/CLAUDE.md": "", ".claude/history.jsonl": ""}
    files |= {".claude/projects/other/1.jsonl": "", "kept/skill/SKILL.md": ""}
    home = Path.home()
    (home / ".claude/skills").mkdir(parents=True)
    (home / ".claude/skills/linked").symlink_to(home / "kept/skill")

    found = needs("claude", files)

    assert found.copies == {home / ".claude/.claude.json": '{"oauthAccount": {"a": 1}}'}
    assert set(found.settings) == {
        home / each for each in (".claude/CLAUDE.md", ".claude/skills", "kept/skill")
    }
