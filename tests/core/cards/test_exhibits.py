import pytest

from timon_core import Conflict, Forbidden, InvalidInput

PNG = b"\x89PNG\r\n\x1a\n" + bytes(100)


def test_media_is_copied_into_a_card_that_waits_for_nobody(stage, agent):
    (stage.repo.path / "shot.PNG").write_bytes(PNG)
    (stage.repo.path / "demo.webm").write_bytes(b"\x1a\x45\xdf\xa3")

    id = agent.exhibits.show_media(file="shot.PNG", caption="The page").card_id
    video = agent.exhibits.show_media(file=stage.repo.path / "demo.webm").card_id
    (stage.repo.path / "shot.PNG").unlink()

    cards = stage.timon.cards
    assert (cards.content(id).content, cards.get(id).title) == (PNG, "The page")
    assert cards.content(video).media_type == "video/webm"
    assert cards.list(waiting=True).items == ()
    with pytest.raises(Conflict, match="takes no answer"):
        cards.answer(id, "submit")


def test_media_must_be_what_it_says_and_lie_in_the_agents_folder(stage, agent, tmp_path):
    (tmp_path / "private.png").write_bytes(PNG)
    (stage.repo.path / "link.png").symlink_to(tmp_path / "private.png")
    stage.repo.write({"page.png": "<script>", "logo.svg": "<svg/>"})
    with (stage.repo.path / "huge.png").open("wb") as huge:
        huge.truncate(1 << 32)

    for file, fault in [
        ("../private.png", "working folder"),
        ("link.png", "working folder"),
        ("gone.png", "working folder"),
        ("page.png", "not what its name says"),
        ("logo.svg", "ui_render"),
        ("huge.png", "25 MB"),
    ]:
        with pytest.raises(InvalidInput, match=fault):
            agent.exhibits.show_media(file=file)


def test_folder_that_holds_the_home_gives_no_picture_from_it(stage, timon, home, tmp_path):
    timon.projects.create("all", cwd=str(tmp_path))
    stage.cast("worker", 'echo "$TIMON_TOKEN" > "$STAGE/token"; signal up; await go', project="all")
    stage.add(project="all", type="chore")
    stage.tick_until(lambda: stage.signalled("up"))
    agent = timon.acting_as((stage.folder / "token").read_text().strip())
    for folder in (tmp_path, home):
        (folder / "shot.png").write_bytes(PNG)

    assert timon.cards.content(agent.exhibits.show_media(file="shot.png").card_id).content == PNG
    with pytest.raises(InvalidInput, match="working folder"):
        agent.exhibits.show_media(file="home/shot.png")
    with pytest.raises(Forbidden, match="outside"):
        timon.avatars.set("all.worker", file="home/shot.png")


def test_secret_of_the_mission_reaches_no_card(timon, talker):
    timon.secrets.set("KEY", value="hunter2-hunter2")
    timon.secrets.grant("KEY", project="acme")
    _, agent = talker.at_work()

    page = agent.exhibits.render(title="Keys", html="<p>hunter2-hunter2</p>").card_id
    agent.forms.approve(tool_name="Bash", input={"command": "login hunter2-hunter2"}, seconds=0)

    assert "login" in (shown := str((timon.cards.list(), timon.cards.content(page))))
    assert "hunter2" not in shown


def test_page_posts_one_answer_which_its_agent_reads(stage, talker, mission):
    (id, agent), cards = mission, stage.timon.cards
    agent.exhibits.render(title="A table", html="<table></table>")
    card_id = agent.exhibits.render(title="Sizes", html="<form>é</form>", needs_answer=True).card_id
    assert [card.id for card in cards.list(waiting=True).items] == [card_id]
    assert agent.exhibits.document_get(card_id).answer is None

    for data in ({"size": "x" * 70_000}, {"size": float("nan")}, [3]):
        with pytest.raises(InvalidInput):
            cards.answer(card_id, "submit", data=data)
    cards.answer(card_id, "submit", data={"size": 3})
    with pytest.raises(Conflict, match="already"):
        cards.answer(card_id, "submit", data={"size": 4})

    assert agent.exhibits.document_get(card_id).answer == {"size": 3}
    assert cards.content(card_id).content.decode() == "<form>é</form>"
    stage.signal("go")
    stage.run()
    assert '{"size": 3}' in talker.prompt(id, turn=2)
