from tests.parity.case import MISSING, latest, ok, refused

TASK, FILE = latest("tasks.create"), latest("attachments.add")
PNG = "iVBORw0KGgoA//79"
PICTURE, FAKE = ({"name": name, "content": PNG} for name in ("Grüße, 1.png", "photo.jpg"))

CASES = [
    ok("tasks.create", title="With a mock-up", project="acme"),
    ok("attachments.add", id=TASK, name="Grüße 100%.png", content=PNG),
    refused("invalid_input", "attachments.add", id=TASK, name="photo.jpg", content=PNG),
    refused("forbidden", "attachments.add", id=TASK, name="a.png", content=PNG, by="viewer"),
    refused("not_found", "attachments.add", id=MISSING, name="a.png", content=PNG),
    ok("tasks.get", id=TASK),
    ok("attachments.read", id=FILE, by="viewer"),
    refused("forbidden", "attachments.remove", id=FILE, by="viewer"),
    ok("attachments.remove", id=FILE),
    refused("not_found", "attachments.read", id=FILE),
    refused("invalid_input", "tasks.create", title="T", project="acme", files=[PICTURE, FAKE]),
    refused("forbidden", "tasks.create", title="T", project="acme", files=[PICTURE], by="viewer"),
    ok("tasks.create", title="With two mock-ups", project="acme", files=[PICTURE, PICTURE]),
]
