"""What the pages show of a turn that is under way."""

from tests.kit.billing import HEARING, call_of, cast_live, writing, written
from tests.web.visitor import card, expect, press, serious_flaws
from timon_http.web.screen import Screen

CALL = call_of("gpt-4o", read=1_000_000, written=100_000)
IN_PIECES = (
    f"{writing('The <b>cache</b> is co')}await more\n"
    f"{written('The <b>cache</b> is cold.')}await never"
)
SOON = 15_000  # Milliseconds. Every fragment is drawn again after twice as long, come what may.


def start(stage, script):
    cast_live(stage, "acme.coder", script)
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("live-began"))
    return id


def test_running_cost_grows_on_the_card_and_the_page_with_no_event(stage, visitor):
    id = start(stage, f"{CALL}await more\n{call_of('gpt-4o', read=400_000, written=0)}await never")
    board, page = visitor.sign_in(), visitor.open(f"/tasks/{id}")
    expect(card(board, id)).to_contain_text("≈$3.50 so far")
    expect(page.locator(".figures")).to_contain_text("≈$3.50")
    events = stage.events()

    stage.signal("more")

    expect(card(board, id)).to_contain_text("≈$4.50 so far", timeout=SOON)
    expect(page.locator(".figures")).to_contain_text("≈$4.50", timeout=SOON)
    expect(page.locator("main")).to_contain_text("Estimated from tokens")
    assert stage.events() == events


def test_model_with_no_price_is_named_and_shown_in_tokens(stage):
    id = start(stage, f"{CALL}await never")
    stage.tick_until(lambda: stage.timon.budgets.usage().total.cost_usd)
    assert "≈</span>$3.50" in Screen(stage.timon).content("spend", {})
    # Claude Code prices every model itself in the end, so this is what another CLI would book.
    stage.query("UPDATE spend SET cost_usd = NULL, estimated = 0, unpriced = 'homegrown'")

    for name in ("board", "tasks"):
        assert "1.1M tokens so far, unpriced" in Screen(stage.timon).content(name, {})
    for name in ("spend", "task"):
        html = Screen(stage.timon).content(name, {"id": str(id)})
        assert "<dd>unpriced</dd>" in html
        assert "No price is known for homegrown." in html


def test_task_is_steered_from_its_page_and_its_log_streams(stage, visitor):
    id = start(stage, CALL + HEARING + IN_PIECES)
    page = visitor.sign_in()
    page.goto(f"/tasks/{id}")
    box, log = page.get_by_label("Message to the agent"), page.get_by_role("log")

    box.fill("Look at <i>the cache</i>.")
    press(page, "Steer")

    expect(page.locator("#steer output")).to_contain_text("at its next model call")
    expect(page.locator(".steer p")).to_have_text(["Look at <i>the cache</i>."])
    expect(box).to_have_value("")
    expect(log.locator(".is-said")).to_contain_text("Look at <i>the cache</i>.")
    expect(log.locator(".partial")).to_have_text("The <b>cache</b> is")
    assert serious_flaws(page) == []
    stage.signal("more")
    expect(log.get_by_text("The <b>cache</b>")).to_have_text(["The <b>cache</b> is cold."])


def test_landed_chain_keeps_its_steers_and_has_no_form(stage):
    id = stage.add()
    stage.timon.tasks.steer(id, message="Be brief.")
    assert "steer-form" in Screen(stage.timon).content("task", {"id": str(id)})
    stage.run()

    html = Screen(stage.timon).content("task", {"id": str(id)})

    assert "Be brief." in html
    assert "steer-form" not in html
    assert "data-running" not in html


def test_conversation_shows_words_as_they_are_written(stage, talker, page):
    cast_live(stage, "acme.talker", IN_PIECES)
    page.goto(f"/chat/{talker.spawn()}")
    stage.tick_until(lambda: stage.signalled("live-began"))
    entries = page.locator(".turn-fragment .entry")

    expect(entries).to_have_text(["The <b>cache</b> is"])
    stage.signal("more")
    expect(entries).to_have_text(["The <b>cache</b> is cold."])
