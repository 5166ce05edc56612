"""How long the board takes to open in Chromium: 10,000 tasks against 100.

Each board is 40% pending, 20% blocked and 40% done, so both fill the same columns. Every fifth
task depends on the one before. It needs the extra `browser-test`.
"""

import contextlib
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from timon_core import Timon

SIZES = (100, 10_000)
ROUNDS = 21
TIMES = """() => {
    const [load] = performance.getEntriesByType("navigation");
    return [load.responseEnd - load.requestStart, load.loadEventStart];
}"""


def fill(home: Path, tasks: int) -> None:
    rows = (
        f"{n},Task {n},What it is for,{n - 1 if n % 5 == 0 else ''}" for n in range(1, tasks + 1)
    )
    content = "\n".join(["Id,Title,Description,Depends on", *rows]).encode()
    with Timon.open(home) as timon:
        timon.projects.create("acme", cwd=str(home.parent))
        timon.transfer.import_file(name="plan.csv", content=content, project="acme")
    with contextlib.closing(sqlite3.connect(home / "timon.db")) as database, database:
        database.executescript("""
            UPDATE task SET status = 'BLOCKED', blocked_reason = 'Stuck' WHERE id % 5 = 1;
            UPDATE task SET status = 'DONE', released = 1, closed_order = id WHERE id % 5 IN (2, 3);
        """)


@contextlib.contextmanager
def served(tasks: int) -> Iterator[str]:
    """Gives a sign-in link."""
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as door:
        fill(home := Path(folder, "home"), tasks)
        command = [sys.executable, "-m", "gunicorn", f"--bind=fd://{door.fileno()}", "--threads=8"]
        command += ["--no-control-socket", "--log-level=error", "timon_http:create_app()"]
        env = {"PATH": os.defpath, "HOME": folder, "TIMON_HOME": str(home)}
        with subprocess.Popen(command, env=env, pass_fds=[door.fileno()]) as server:
            try:
                with Timon.open(home) as timon:
                    yield timon.signins.create(url=f"http://127.0.0.1:{door.getsockname()[1]}").link
            finally:
                server.terminate()


def milliseconds(page: Page) -> list[float]:
    page.goto(page.url)
    assert page.locator(".card").count() == 45
    return page.evaluate(TIMES)


if __name__ == "__main__":
    with served(SIZES[0]) as small, served(SIZES[1]) as large, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages = [browser.new_page(), browser.new_page()]
        for page, link in zip(pages, (small, large), strict=True):
            page.goto(link)
        rounds = [[milliseconds(page) for page in pages] for _ in range(ROUNDS)]  # In turns.
    for index, name in enumerate(("server", "page loaded")):
        few, many = (median(each[size][index] for each in rounds) for size in (0, 1))
        print(f"{name}: 100 tasks {few:.0f} ms; 10,000 tasks {many:.0f} ms; ratio {many / few:.2f}")
    sys.exit(many / few > 2)
