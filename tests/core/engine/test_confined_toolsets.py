import pytest

from tests.kit.service import Service


@pytest.mark.needs("bwrap")
def test_confined_agent_uses_its_skill_and_secrets_and_cannot_read_the_key(confined, stage, home):
    timon = stage.timon
    timon.skills.put("style", content="Be brief.")
    (home / "skills/style/notes.txt").write_text("From the notes\n")
    script = f"""
        cat "$(sed -n 's/^The files of the skill style are in //p' "$PROMPT")/notes.txt"
        echo "${{#DB}} $DB"
        timon http-call API --path /
        test -e {home}/vault.key || echo No key
    """
    stage.cast("worker", script)
    with Service() as service:
        timon.secrets.set("DB", value="hunter2")
        timon.secrets.set("API", value="brokered", hosts=[service.url])
        for name in ("DB", "API"):
            timon.secrets.grant(name, project="acme")

        id = stage.add(type="chore", extra_skills=["style"])
        stage.run()

    said = ["From the notes", "7 ***", "You sent Bearer ***", "No key"]
    assert stage.task(id).comment == "\n".join(said)
