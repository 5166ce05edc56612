"""When a task's app can be previewed, and how its preview stands."""

from collections.abc import Sequence
from typing import Literal

from timon_core.rules.actions import ID, Blank, Hint, PartialAction, action, partial_action
from timon_core.rules.confinement.denials import Denial
from timon_core.rules.errors import Conflict, some
from timon_core.rules.lazy import frozen

State = Literal["stopped", "starting", "running", "failed"]

LONGEST_LIFE_HOURS = 12  # A forgotten tab may keep it from ever being idle.
LONGEST_COPY_MINUTES = 10


@frozen(kw_only=True)
class Preview:
    """A chain's app, running or as it last ran.

    `url` and `port` are set while it is running. Whoever has the `url` can use the app, from the
    machine that runs Timon. `reason` says why it has ended, and `output` is its latest.
    """

    task_id: int
    state: State
    command: str | None
    url: str | None = None
    port: int | None = None
    confined: bool = False
    reason: str | None = None
    hint: str | None = None
    output: str = ""
    denied: tuple[Denial, ...] = ()


def command_to_run(slug: str, command: str | None) -> str:
    if command is None:
        raise Conflict(
            f"The project {slug} has no preview command.",
            Hint(
                "Set one that listens on $PORT, as with {}.",
                _setting(slug, "npm run dev -- --port $PORT"),
            ),
        )
    return command


def _setting(slug: str, example: str) -> PartialAction:
    return partial_action("projects.update", "Set the preview", slug=slug, preview=Blank(example))


def check_worktree(id: int, state: str | None, *, exists: bool, has_set_up: bool) -> None:
    """`state` is that of the worktree's row, if it has one."""
    if state in ("spent", "kept", "removed"):
        raise Conflict(
            f"Task #{id} has ended, and so has its worktree.",
            "Run the app from your own checkout.",
        )
    if state in (None, "planned") or not exists:
        cure = Hint("It gets one when it starts, or with {}.", action("worktrees.create", id=id))
        raise Conflict(
            f"Task #{id} has no worktree to preview.",
            "It gets one when it starts." if has_set_up else cure,
        )
    if has_set_up and state != "ready":
        raise Conflict(
            f"The set-up has not finished in the worktree of task #{id}.",
            Hint("It runs when the task starts. See {}.", action("tasks.why", id=id)),
        )


def check_room(running: int, most: int, visible: Sequence[int]) -> None:
    """`visible` are the tasks with a preview that the caller may know of."""
    if running >= most:
        which = f": {some(f'#{id}' for id in visible)}" if visible else ""
        stop = (
            action("previews.stop", id=visible[0])
            if visible
            else partial_action("previews.stop", "Stop a preview", id=ID)
        )
        raise Conflict(
            f"As many previews run as max_previews allows, which is {most}{which}.",
            Hint(
                "Stop one with {}, or run {}.",
                stop,
                action("config.set", key="max_previews", value=running + 1),
            ),
        )


def ending(cause: str, how: str, slug: str) -> tuple[State, str, str | None]:
    """The state, reason and hint of a preview that has ended. `how` ends a sentence about it."""
    change = Hint("{}", _setting(slug, "CMD"))
    if cause == "stopped":
        return "stopped", "It was stopped.", None
    if cause == "idle":
        return "stopped", "It ended because nobody used it.", None
    if cause == "timeout":
        return "stopped", f"It ended after {LONGEST_LIFE_HOURS} hours.", None
    if cause == "uncopied":
        reason = f"The worktree could not be copied in {LONGEST_COPY_MINUTES} minutes."
        return "failed", reason, "Have builds keep their large files outside it."
    if cause == "unreachable":
        hint = (
            f"Have it listen on 127.0.0.1 and $PORT: {change}. In a shell, put CMD in single "
            "quotes. If it is only slow, raise the setting preview_start_ms."
        )
        return "failed", "The command did not listen on $PORT in time.", hint
    hint = f"It must serve on $PORT and stay in the foreground. Mend the app, or run {change}."
    return "failed", f"The command {how}.", hint if cause == "exited" else "Start it again."
