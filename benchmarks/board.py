"""How long the board takes to open in Chromium: 10,000 tasks against 100.

Each board is 40% pending, 20% blocked and 40% done, so both fill the same columns. Every fifth
task depends on the one before. It needs the extra `browser-test`.
"""

import contextlib
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from statistics import median

from measuring import judge
from playwright.sync_api import Page, sync_playwright
from stage import Stage

SIZES = (100, 10_000)
ROUNDS = 21
TIMES = """() => {
    const [load] = performance.getEntriesByType("navigation");
    return [load.responseEnd - load.requestStart, load.loadEventStart];
}"""


@contextlib.contextmanager
def served(tasks: int) -> Iterator[str]:
    """Gives a sign-in link."""
    with Stage() as stage:
        stage.import_tasks(tasks)
        with contextlib.closing(sqlite3.connect(stage.home / "timon.db")) as database:
            database.executescript("""
                UPDATE task SET status = 'BLOCKED', blocked_reason = 'Stuck' WHERE id % 5 = 1;
                UPDATE task SET status = 'DONE', released = 1, closed_order = id
                WHERE id % 5 IN (2, 3);
            """)
        yield stage.timon.signins.create(url=stage.serve("timon_http:create_app()")).link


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
    met = []
    for index, name in enumerate(("server", "page loaded")):
        few, many = (median(each[size][index] for each in rounds) for size in (0, 1))
        said = f"{name}: 100 tasks {few:.0f} ms; 10,000 tasks {many:.0f} ms; ratio"
        met += [judge(said, many / few, most=2)]
    sys.exit(not all(met))
