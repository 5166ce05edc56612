"""How long a diff of 5,000 lines takes to open, as one file and as 50.

The lines are Timon's own Python: 1,000 are removed and 4,000 added. It needs the extra
`browser-test`.
"""

import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from statistics import median

from measuring import in_turns, judge, timed
from playwright.sync_api import Page, sync_playwright
from stage import TIMON, Stage, wait_until

import timon_core

ROUNDS = 9
REMOVED, ADDED = 1000, 4000
# Runs in each page, and notes when the frame that holds all the lines has been painted.
WATCH = """
window.painted = new Promise((done) => {
  document.addEventListener("timon:drawn", () => {
    const unfold = document.querySelector("[data-unfold]");
    if (unfold) return unfold.click();
    if (document.querySelectorAll(".row.added, .row.removed").length !== 5000) return;
    requestAnimationFrame(() => setTimeout(() => done(performance.now())));
  });
});
"""
TIMES = """async () => {
  const painted = await window.painted;
  const awaited = ({ name }) => name.includes("/fragments/diff") && !name.includes("coloured=true");
  const diffs = performance.getEntries().filter(awaited);
  const requests = [...performance.getEntriesByType("navigation"), ...diffs];
  return [requests.reduce((sum, it) => sum + it.responseStart - it.requestStart, 0), painted];
}"""


def source_lines() -> list[str]:
    """No two are alike, or git would find lines that stay."""
    files = sorted(Path(timon_core.__file__).parent.rglob("*.py"))
    lines = (line for file in files for line in file.read_text().splitlines(keepends=True))
    return [line for line in dict.fromkeys(lines) if '"""' not in line]


def write(folder: Path, lines: list[str], files: int) -> None:
    folder.mkdir(exist_ok=True)
    each = len(lines) // files
    for number in range(files):
        (folder / f"part_{number}.py").write_text("".join(lines[number * each :][:each]))


def held_task(stage: Stage, files: int) -> int:
    lines, repository = source_lines(), stage.repository("acme")
    write(repository, lines[:REMOVED], files)
    stage.run("git", "-C", repository, "add", ".")
    stage.run("git", "-C", repository, "commit", "-qm", "Before")
    write(stage.folder / "after", lines[REMOVED:][:ADDED], files)
    script = 'cmp -s "$0/part_0.py" part_0.py || exec cp -r "$0/." .; '
    script += 'timon task done "$TIMON_TASK_ID" --verdict approved'
    stage.hire("sh", "-c", script, stage.folder / "after")
    stage.timon.projects.create("acme", cwd=str(repository))
    id = stage.timon.tasks.create(title="Rewrite", project="acme", approval="all").id
    stage.start_engine()
    wait_until(lambda: stage.timon.tasks.get(id).delivery == "awaiting_approval")
    return id


def in_browser(page: Page, address: str) -> list[float]:
    page.goto(address)
    times = page.evaluate(TIMES)
    page.wait_for_selector(".row .is-keyword", state="attached")
    return [*times, page.evaluate("performance.now()")]


def on_terminal(stage: Stage, *words: str) -> None:
    ours, theirs = pty.openpty()
    printed = b""
    with subprocess.Popen([TIMON, *words], stdout=theirs, env=stage.env) as process:
        os.close(theirs)
        with suppress(OSError):  # Linux ends a terminal's output with an error.
            while chunk := os.read(ours, 1 << 16):
                printed += chunk
    os.close(ours)
    assert process.returncode == 0
    assert printed.count(b"\n") >= REMOVED + ADDED


def measure(page: Page, files: int) -> list[bool]:
    with Stage() as stage:
        id, url = held_task(stage, files), stage.serve("timon_http:create_app()")
        page.goto(stage.timon.signins.create(url=url).link)
        rounds = [in_browser(page, f"{url}/tasks/{id}") for _ in range(ROUNDS)]
        page.goto("about:blank")
        words = ["task", "diff", str(id), *["--file=part_0.py"] * (files == 1)]
        (terminal,) = in_turns(ROUNDS, timed(lambda: on_terminal(stage, *words)))
    server, browser, coloured = map(median, zip(*rounds, strict=True))
    print(f"in {files} file{'s' * (files > 1)}, the first screen in colours, ms: {coloured:.0f}")
    figures = {"the server's answers": server, "painted in Chromium": browser, "terminal": terminal}
    return [
        judge(f"in {files} file{'s' * (files > 1)}, {name}, ms:", round(figure), most=1000)
        for name, figure in figures.items()
    ]


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(WATCH)
        met = [each for files in (1, 50) for each in measure(page, files)]
    sys.exit(not all(met))
