import base64
from urllib.parse import unquote

import pytest

from tests.kit.mcp_client import over_http
from timon_core import InvalidInput
from timon_core.records import NewFile
from timon_core.rules.board.attachments import MAX_FILE, MB


def attach(server, name, content):
    timon = server.connect()
    task = timon.tasks.create(title="T", project="acme")
    return timon.attachments.add(task.id, name=name, content=content).id


def test_largest_file_goes_up_and_comes_down(server):
    content = b"%PDF-".ljust(MAX_FILE, b"\xff")

    id = attach(server, "big.pdf", content)

    assert server.connect().attachments.read(id).content == content
    with server.open("GET", f"/api/attachments/{id}/content") as response:
        assert response.read() == content
    with pytest.raises(InvalidInput, match="15 MB"):
        attach(server, "big.pdf", content + b"!")


def test_new_task_is_refused_for_its_files_total_and_not_for_its_body(server):
    files = [NewFile(name=f"{n}.txt", content=b"a" * (10 * MB + n // 9)) for n in range(10)]

    with pytest.raises(InvalidInput, match=r"'9\.txt' does not fit"):
        server.connect().tasks.create(title="T", project="acme", files=files)


def test_tool_takes_more_files_than_another_calls_body_holds(server):
    file = {"name": "big.txt", "content": base64.b64encode(b"a" * 8 * MB).decode()}

    with over_http(server.url, server.token) as client:
        task = client.call("kanban_add", title="T", project="acme", files=[file] * 2)

    assert [each["size"] for each in task.structured_content["attachments"]] == [8 * MB] * 2


def test_download_is_saved_and_never_run(server):
    name = 'Grüße "a"; b.md'
    id = attach(server, name, b"Hello <script>alert(1)</script>")

    with server.open("GET", f"/api/attachments/{id}/content") as response:
        headers = response.headers

    plain, _, whole = headers["Content-Disposition"].partition("; filename*=UTF-8''")
    assert (plain, unquote(whole)) == ('attachment; filename="Gr__e _a__ b.md"', name)
    assert headers["Content-Type"] == "text/markdown"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Content-Security-Policy"] == "sandbox; default-src 'none'"


def test_download_is_refused_like_any_other_call(server):
    path = f"/api/attachments/{attach(server, 'a.txt', b'a')}/content"

    assert server.request("GET", path, headers={"Authorization": None}).status == 401
    assert server.request("GET", "/api/attachments/999/content").status == 404
    assert server.request("GET", "/api/attachments/first/content").status == 400


@pytest.mark.parametrize("cwd", [".", "~/code"])
def test_relative_folder_is_refused(server, cwd):
    arguments = {"slug": "here", "cwd": cwd}
    with over_http(server.url, server.token) as client:
        messages = [client.call("project_create", **arguments).structured_content["message"]]
    for path in ("/api/projects", "/api/operations/projects.create"):
        messages += [server.request("POST", path, arguments).json["detail"]]

    assert messages == [f"The cwd '{cwd}' is not an absolute path."] * 3
    assert server.request("GET", "/api/projects/here").status == 404


def test_agents_icon_url_gives_its_picture(server):
    agent = server.connect().avatars.set("main", data_url="data:image/gif;base64,R0lGODlh")

    with server.open("GET", agent.icon_url) as response:
        assert (response.headers["Content-Type"], response.read()) == ("image/gif", b"GIF89a")
