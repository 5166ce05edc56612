"""Take the README's pictures: `python -m scripts.pictures`.

It needs make, tmux, Chromium, Pillow and the extra `browser-test`. The agents are scripts that
report tokens as Claude Code does, so the costs are samples.
"""

import io
import os
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from tests.kit import billing
from tests.kit.isolation import scrub_environment
from tests.kit.repository import Repo
from tests.kit.screen import screen
from tests.kit.server import gunicorn
from tests.kit.stage import Stage
from timon_core import Timon

FOLDER = Path(__file__).parent.parent / "docs/images"
_MODEL = "claude-opus-4-5"
_PAGE = """<body style="margin:0"><pre style="display:inline-block; margin:0; padding:18px 22px;
color:{foreground}; background:{background};
font:15px/1.45 'DejaVu Sans Mono',monospace">{code}</pre>"""


def fill(stage: Stage) -> None:
    timon = stage.timon
    (stage.repo.path / "Makefile").write_text("test:\n\ttest -s README.md\n")
    stage.repo.git("add", "Makefile")
    stage.repo.git("commit", "-m", "Add a check")
    stage.configure(check="make test")
    stage.cast("reviewer", "true")
    work = 'echo work > "task-$TIMON_TASK_ID.txt"; timon task done "$TIMON_TASK_ID" >&2'
    block = 'timon task block 5 --reason "The deploy token has expired." >&2'
    approve = (
        'timon task done "$TIMON_TASK_ID" --verdict approved --summary "The flag is tested." >&2'
    )

    def call(read: int) -> str:
        return billing.call_of(_MODEL, read=read, written=read // 20)

    script = f"""case $TIMON_TASK_ID in
        1) {call(41_000)} {work};;
        2) {call(66_000)} {work};;
        3) {call(118_000)} await never;;
        4) {call(29_000)} await never;;
        5) {call(9_000)} {block};;
        *) {call(12_000)} [ ! -e task-2.txt ] || await never; {approve};;
    esac"""
    for role in ("coder", "reviewer"):
        billing.cast_live(stage, f"acme.{role}", script)
    stage.add("Add a --version flag")
    stage.add("Read settings from acme.toml")
    stage.add("Scan folders in parallel", priority=4)
    stage.add("Stream results as JSON lines")
    stage.add("Publish to the internal index")
    stage.add("Show a progress bar", depends_on=[3])
    stage.add("Upgrade the dependencies", start_at=datetime.now(UTC) + timedelta(hours=9))
    for idea in ("Shell completion for zsh and fish", "Dates in the report ignore the time zone"):
        timon.ideas.add(title=idea, project="acme")


def save(picture: bytes, name: str) -> None:
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    few = image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    few.save(FOLDER / name, optimize=True)


def take_terminal(browser: Browser, shown: str) -> None:
    console = Console(file=io.StringIO(), record=True, width=200)
    console.print(Text.from_ansi(shown.rstrip()))
    page = browser.new_page(device_scale_factor=1.5)
    page.set_content(console.export_html(theme=MONOKAI, code_format=_PAGE, inline_styles=True))
    save(page.locator("pre").screenshot(), "run.png")


def take_board(browser: Browser, stage: Stage) -> None:
    with gunicorn(stage.home) as server:
        page = browser.new_page(viewport={"width": 1440, "height": 740})
        page.goto(stage.timon.signins.create(url=server.url).link)
        page.get_by_text("Live", exact=True).wait_for()
        save(page.screenshot(), "board.png")
        page.close()


def main(folder: Path) -> None:
    scrub_environment(folder)
    os.environ["TIMON_HOME"] = str(home := folder / "home")
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with Timon.open(home) as timon, screen(118, 28) as terminal, sync_playwright() as playwright:
        stage = Stage(timon, Repo.create(folder / "acme"), home, folder / "stage")
        try:
            fill(stage)
            terminal.type("timon run")
            terminal.showing("1 landed", "reviewing", "3 working", "needs you")
            shown = terminal.tmux("capture-pane", "-p", "-e")
            browser = playwright.chromium.launch(
                executable_path=chromium, args=["--no-proxy-server"]
            )
            take_terminal(browser, shown)
            take_board(browser, stage)
        finally:
            stage.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
