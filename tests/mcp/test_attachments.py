import base64

from timon_core.rules.board.attachments import MAX_INLINE
from timon_mcp.tools import call_tool


def test_only_a_small_file_reaches_the_model(stage):
    timon, task = stage.timon, stage.add()
    small = timon.attachments.add(task, name="small.txt", content=b"a" * MAX_INLINE)
    large = timon.attachments.add(task, name="large.txt", content=b"a" * (MAX_INLINE + 1))

    given = call_tool(timon.call, "attachment_read", {"id": small.id})
    refused = call_tool(timon.call, "attachment_read", {"id": large.id})

    assert base64.b64decode(given["structuredContent"]["content"]) == b"a" * MAX_INLINE
    assert refused["isError"]
    assert "'large.txt' has 16,385 bytes" in refused["structuredContent"]["message"]
    assert f"`timon attachment read {large.id} > FILE`" in refused["structuredContent"]["hint"]
    assert len(timon.attachments.read(large.id).content) == MAX_INLINE + 1
