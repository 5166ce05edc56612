def test_chat_is_the_folders_project_unless_told_otherwise(cli, acme, repo, monkeypatch):
    monkeypatch.chdir(repo.path)

    own = cli("islands", "arrange", "chat", "--content", '{"kind": "board"}')
    outside = cli.text("islands", "get", "chat", "--no-project")

    assert ("chat of acme" in own.out, "[board]" in own.out, own.err) == (True, True, "")
    assert "outside any project" in outside
    assert "[board]" not in outside
