# Keeps each turn's prompt, and its token for a test that acts as the agent.
_RECORD = """
TURN=1; while [ -e "$STAGE/heard-$TIMON_MISSION_ID-$TURN" ]; do TURN=$((TURN + 1)); done
cp "$PROMPT" "$STAGE/heard-$TIMON_MISSION_ID-$TURN"
echo "$TIMON_TOKEN" > "$STAGE/token-$TIMON_MISSION_ID"; signal "talking-$TIMON_MISSION_ID"
"""


class Talker:
    """The agent `acme.talker`, for conversations."""

    def __init__(self, stage):
        self.stage, self.missions = stage, stage.timon.missions
        self.play('echo "answer $TURN"')

    def play(self, script):
        self.stage.cast("talker", _RECORD + script)

    def spawn(self, prompt="Hello", **fields):
        return self.missions.spawn("acme.talker", prompt=prompt, **fields).id

    def at_work(self, **fields):
        """A turn that lasts until the signal `go`. Gives its mission, and a handle as its agent."""
        self.play('await go; echo "answer $TURN"')
        id = self.spawn(**fields)
        self.stage.tick_until(lambda: self.stage.signalled(f"talking-{id}"))
        token = (self.stage.folder / f"token-{id}").read_text().strip()
        return id, self.stage.timon.acting_as(token)

    def said(self, id):
        return [(each.speaker, each.text) for each in self.missions.transcript(id).items]

    def prompt(self, id, *, turn):
        return (self.stage.folder / f"heard-{id}-{turn}").read_text()
