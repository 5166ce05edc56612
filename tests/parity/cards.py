from tests.parity.case import MISSING, latest, ok, refused

QUESTIONS = [{"question": "Go?", "choices": [{"label": "Yes", "done_by": "user"}, {"label": "No"}]}]
PARTS = [{"title": "One", "group": "simple"}, {"title": "Two", "after": ["One"]}]
ASKED, PAGE = latest("forms.question", "card_id"), latest("exhibits.render", "card_id")

CASES = [
    ok("forms.question", questions=QUESTIONS, seconds=0, by="agent"),
    refused("forbidden", "forms.question", questions=QUESTIONS),
    ok("cards.get", id=ASKED),
    refused("forbidden", "cards.get", id=ASKED, by="viewer"),
    refused("invalid_input", "cards.answer", id=ASKED, choice="reply", data={"answers": []}),
    ok("cards.answer", id=ASKED, choice="reply", data={"answers": [{"choice": "Yes"}]}),
    ok("forms.question", questions=QUESTIONS, by="agent"),
    ok("forms.plan", title="A job", parts=PARTS, project="acme", seconds=0, by="agent"),
    refused("invalid_input", "forms.plan", title="A job", parts=PARTS[1:], by="agent"),
    ok("forms.approve", tool_name="Bash", input={"command": "make"}, seconds=0, by="agent"),
    refused("forbidden", "forms.approve", tool_name="Bash", input={}),
    ok("exhibits.show_media", file="shot.gif", by="agent"),
    refused("invalid_input", "exhibits.show_media", file="gone.gif", by="agent"),
    ok("exhibits.render", title="A table", html="<table></table>", by="agent"),
    refused("invalid_input", "exhibits.render", title="A table", html=" ", by="agent"),
    ok("exhibits.document_get", id=PAGE, by="agent"),
    refused("not_found", "exhibits.document_get", id=ASKED, by="agent"),
    ok("cards.content", id=PAGE),
    refused("not_found", "cards.content", id=MISSING),
    ok("terminals.propose", command="sudo make install", by="agent"),
    refused("invalid_input", "terminals.propose", command="cd\nls", by="agent"),
    ok("cards.list", waiting=True),
    refused("forbidden", "cards.list", by="agent"),
    ok("inbox.get"),
    refused("forbidden", "inbox.get", by="agent"),
    ok("terminals.open", project="acme"),
    refused("forbidden", "terminals.open", project="acme", by="viewer"),
    ok("terminals.type", project="acme", text="true", key="Enter"),
    ok("terminals.close", project="acme"),
    refused("conflict", "terminals.type", project="acme", text="true"),
    ok("terminals.view", project="acme", columns=80),
    refused("forbidden", "terminals.view", project="acme", by="viewer"),
    refused("not_found", "terminals.close", project="nothing"),
]
