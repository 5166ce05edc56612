"""Running a command here: whatever happens, it ends in an exit code and a readable message."""

import contextlib
import gc
import os
import sys
from collections.abc import Iterator


def run(words: list[str], *, is_whole_process: bool = False) -> int:
    sys.stdout = sys.stdout or open(os.devnull, "w")  # It may be closed.  # noqa: PTH123, SIM115
    try:
        with _collecting_seldom() if is_whole_process else contextlib.nullcontext():
            return _run(list(words))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 1
    finally:
        _drop_unwritten_output()


def _run(words: list[str]) -> int:
    end = words.index("--") if "--" in words else len(words)
    as_json = "--json" in words[:end]
    words[:end] = [word for word in words[:end] if word != "--json"]
    try:
        from timon_cli.find_command import prepare

        return prepare(words, as_json=as_json)()
    except BrokenPipeError:
        raise
    except Exception as error:
        from timon_cli.errors import report

        if sys.flags.dev_mode:
            raise
        return report(error, as_json=as_json)


@contextlib.contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Imports make many objects and little garbage, so looking for it only slows a command."""
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.freeze()  # Or Python searches them all as it exits.


def _drop_unwritten_output() -> None:
    """After a closed pipe or a full disk, Python would try again at exit, and complain."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
