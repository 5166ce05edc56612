import json

from tests.web.visitor import expect, press, serious_flaws, wait_until_held


def write(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")


def test_conversation_streams_and_then_keeps_its_answer(stage, talker, page):
    talker.play("echo 'Reading **the code**'; await more; echo 'Found it'; await go")
    page.get_by_role("link", name="Chat").click()
    page.get_by_role("link", name="New conversation with acme.talker").click()

    write(page, "What is slow?")
    page.wait_for_url("**/chat/1")
    thread = page.get_by_role("log")
    expect(thread).to_contain_text("No engine is running")
    stage.tick_until(lambda: stage.signalled("talking-1"))
    expect(thread.locator(".turn-fragment strong")).to_have_text("the code")
    stage.signal("more")
    expect(thread.locator(".turn-fragment .entry")).to_have_text(["Reading the code", "Found it"])
    write(page, "And then?")
    expect(thread.locator(".mine").last).to_contain_text("Queued")
    assert serious_flaws(page) == []

    talker.play("echo 'Nothing more'")
    stage.signal("go")
    stage.run()

    answers = thread.locator(".message > .prose")
    expect(answers).to_have_text(["Reading the code Found it", "Nothing more"])
    thread.get_by_text("Steps").first.click()
    expect(thread.locator(".fold .entry")).to_have_text(["Reading the code", "Found it"])
    expect(page.get_by_label("Message", exact=True)).to_have_value("")
    roster = page.get_by_role("navigation", name="Missions by agent")
    expect(roster.locator("[aria-current=page]")).to_contain_text("What is slow?")


def test_markup_in_an_answer_does_nothing(stage, talker, page):
    markup = "<script>window.ran = 1</script> <img src=x onerror=window.ran=1>"
    talker.play(f"echo '{markup} [link](javascript:window.ran=1)'; await go")
    id = talker.spawn(markup)
    page.goto(f"/chat/{id}")

    stage.tick_until(lambda: stage.signalled(f"talking-{id}"))
    expect(page.locator(".turn-fragment")).to_contain_text(markup)
    stage.signal("go")
    stage.run()

    expect(page.locator(".message > .prose")).to_contain_text(markup)
    expect(page.locator(".mine")).to_contain_text(markup)
    assert page.locator("main :is(script, img, [href^=javascript])").count() == 0
    assert page.evaluate("window.ran") is None


def test_message_outlives_a_reload_and_a_lost_reply_and_is_said_once(talker, chat, visitor):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    box = chat.get_by_label("Message", exact=True)
    box.fill("First line")
    box.press("Shift+Enter")
    box.press_sequentially("Second")
    chat.reload()
    expect(box).to_have_value("First line\nSecond")

    with visitor.meeting("ERR_FAILED"):
        chat.route("**/missions.send", lose_the_reply, times=1)
        box.press("Enter")
        expect(chat.get_by_role("alert")).to_contain_text("cannot be reached")
        press(chat, "Send")
        expect(box).to_have_value("")
        chat.reload()
        expect(box).to_have_value("")

    assert talker.said(1) == [("person", "Hello"), ("person", "First line\nSecond")]


def test_stop_ends_the_turn_and_withdraws_its_question(agent, chat):
    agent.forms.question(questions=[{"question": "Go on?"}], seconds=0)
    expect(chat.get_by_label("Your own words")).to_be_visible()

    press(chat, "Stop")

    expect(chat.locator("#card-1")).to_contain_text("Withdrawn")
    expect(chat.locator(".conversation > header")).to_contain_text("Stopped")
    expect(chat.locator(".awaiting")).to_have_count(0)


def test_thread_follows_the_end_until_the_reader_scrolls_back(timon, chat):
    for number in range(60):
        timon.missions.send(1, message=f"Note {number}.")
    expect(chat.get_by_text("Note 59.")).to_be_in_viewport()
    expect(chat.get_by_text("Note 3.")).to_have_count(0)

    press(chat, "Show earlier messages")
    expect(chat.get_by_text("Note 3.")).to_be_attached()
    timon.missions.send(1, message="The last.")

    expect(chat.get_by_text("The last.")).to_be_attached()
    expect(chat.get_by_text("The last.")).not_to_be_in_viewport()


def test_each_return_is_a_message_of_the_agent_that_did_the_work(stage, timon, agent, chat):
    idea = timon.ideas.add(title="Cache it", project="acme")
    stage.cast("worker", "call tasks.block $TIMON_TASK_ID reason='No key for the API'")
    id = agent.tasks.create(title="Add a cache", project="acme", todo_id=idea.id).id
    agent.tasks.create(title="Deploy", project="acme", type="chore", agent="acme.worker")
    stage.signal("go")
    stage.run()

    def returned(author):
        by = chat.locator("header", has=chat.get_by_text(author, exact=True))
        return chat.locator(".message", has=by).locator(".return")

    expect(returned("acme.coder")).to_contain_text(f"Idea #{idea.id} · Done")
    expect(returned("acme.reviewer")).to_contain_text("Approved")
    expect(returned("main")).to_contain_text(f"Merged as {stage.task(id).merged_sha[:7]}")
    expect(returned("acme.worker").locator(".notice")).to_have_text("No key for the API")
    expect(returned("acme.coder").get_by_text(f"Task #{id}")).to_be_hidden()
    returned("acme.coder").get_by_text("Details").click()
    expect(returned("acme.coder").get_by_text(f"Task #{id}")).to_be_visible()
    assert serious_flaws(chat) == []


def test_result_stands_above_a_message_that_was_written_after_it(stage, agent, chat):
    id = agent.tasks.create(title="Add a cache", project="acme").id
    stage.tick_until(lambda: stage.task(id).merged_sha)
    write(chat, "How is it going?")
    expect(chat.locator(".mine").last).to_contain_text("How is it going?")

    stage.signal("go")
    stage.run()

    expect(chat.locator(".return").last).to_contain_text("Merged as")
    expect(chat.locator(".return, .mine").last).to_contain_text("How is it going?")


def test_ended_attempt_at_a_task_is_talked_on_from_in_a_new_conversation(stage, timon, page):
    stage.add()
    stage.run()
    page.goto("/chat/1")

    write(page, "Why that file?")

    expect(page.locator(".mine")).to_contain_text("Why that file?")
    (fork,) = timon.missions.list(conversations=True).items
    assert (fork.agent, page.url.rpartition("/")[2]) == ("acme.coder", str(fork.id))


def test_turn_may_end_while_its_output_is_being_fetched(stage, talker, page):
    id, held = talker.at_work()[0], []
    page.goto(f"/chat/{id}")
    expect(page.locator("[data-follow]")).to_be_attached()
    page.route("**/ui/fragments/turn?*cursor=*", lambda route: held.append(route))
    wait_until_held(page, held)

    stage.signal("go")
    stage.run()
    expect(page.locator(".message > .prose")).to_have_text("answer 1")
    with page.expect_request_finished(lambda request: request == held[0].request):
        held[0].continue_()

    write(page, "Thanks")
    expect(page.locator(".mine").last).to_contain_text("Thanks")
    expect(page.locator(".conversation").get_by_text("answer 1")).to_have_count(1)


def test_strip_shows_the_quota_of_the_conversations_backend(stage, timon, page):
    quota = json.dumps([["premium_requests", 42.4, "2999-01-01T00:00:00+00:00"]])
    columns = "backend, broken, models, models_complete, quota"
    stage.query(f"INSERT INTO probe ({columns}) VALUES ('copilot', 0, '[]', 0, '{quota}')")
    timon.agents.create("metered", backend="copilot")
    footer = page.locator(".conversation > footer")

    page.goto("/chat?agent=metered")
    expect(footer).to_contain_text("42% used · resets")
    page.goto("/chat?agent=acme.coder")
    expect(footer.get_by_label("Message", exact=True)).to_be_visible()
    expect(footer.get_by_role("meter")).to_have_count(0)


def test_conversation_starts_on_a_model_that_is_typed(timon, talker, page):
    timon.backends.add("local", command="true")
    page.goto("/chat?agent=acme.talker")

    page.get_by_label("Model", exact=True).select_option(label="Other model…")
    page.get_by_role("combobox", name="Backend").select_option("local")
    page.get_by_label("Model name").fill("org/next")
    assert serious_flaws(page) == []
    press(page, "Use")
    expect(page.get_by_label("Model", exact=True)).to_have_value("local org/next")
    write(page, "Hello")

    page.wait_for_url("**/chat/1")
    mission = timon.missions.get(1)
    assert (mission.backend, mission.model) == ("local", "org/next")
