"""The sample repository and its tasks."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from timon_core import GitFailed

CHECK = shlex.join([sys.executable, "-m", "unittest"])

_FILES = {
    ".gitignore": "__pycache__/\n",
    "CHANGELOG.md": "# Changes\n\n- Add squeeze().\n",
    "README.md": "# textkit\n\nSmall tools for text. Run the tests with `python -m unittest`.\n",
    "textkit/__init__.py": "",
    "textkit/space.py": 'def squeeze(text):\n    return " ".join(text.split())\n',
    "tests/__init__.py": "",
    "tests/test_space.py": """\
import unittest

from textkit.space import squeeze


class SqueezeTest(unittest.TestCase):
    def test_runs_of_space_become_one(self):
        self.assertEqual(squeeze(" a   b "), "a b")
""",
}

# The user's own hooks, signing key and identity stay out of it.
_CONFIG = {
    "user.name": "Timon demo",
    "user.email": "demo@example.invalid",
    "commit.gpgsign": "false",
    "core.hooksPath": os.devnull,
    "core.excludesFile": os.devnull,
    "core.autocrlf": "false",
    "merge.conflictStyle": "merge",
}


class Brief(NamedTuple):
    title: str
    description: str


# Each task adds a line at the same place, so the two that run side by side conflict.
_HOUSE_RULES = (
    " Use only the standard library, and leave the other modules as they are."
    " Add one line about the change at the very end of CHANGELOG.md."
)
SLUGIFY = Brief(
    "Add slugify()",
    "In the new file textkit/slug.py, write `slugify(text)`. It lowers the case and joins the runs"
    " of ASCII letters and digits with single hyphens. The result never starts or ends with a"
    ' hyphen: "Hello, World!" gives "hello-world". Test it with unittest in tests/test_slug.py.'
    + _HOUSE_RULES,
)
COUNT = Brief(
    "Add count_words()",
    "In the new file textkit/words.py, write `count_words(text)`. It gives the number of words,"
    " which any white space separates, and 0 for empty text. Test it with unittest in"
    " tests/test_words.py." + _HOUSE_RULES,
)
COMMAND_LINE = Brief(
    "Add a command line",
    "In the new file textkit/__main__.py, make `python -m textkit TEXT` print the text's slug, a"
    ' space and its number of words: "Hello, World!" prints `hello-world 2`. Use the existing'
    " `textkit.slug.slugify` and `textkit.words.count_words`. Test it with unittest in"
    " tests/test_main.py." + _HOUSE_RULES,
)


def create(folder: Path) -> None:
    write(folder, _FILES)
    git(folder, "init", "--template=", "--initial-branch=main")
    for key, value in _CONFIG.items():
        git(folder, "config", key, value)
    commit(folder, "Start textkit")


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def commit(folder: Path, message: str) -> None:
    git(folder, "add", "--all")
    git(folder, "commit", "--message", message)


def git(folder: Path, *arguments: str) -> str:
    # Under a git hook, GIT_DIR would turn every command on the user's repository.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = subprocess.run(
        ["git", *arguments], cwd=folder, env=env, capture_output=True, text=True, errors="replace"
    )
    if done.returncode != 0:
        raise GitFailed(
            f"`git {arguments[0]}` failed in {folder}: {done.stderr.strip()}",
            "Timon needs git 2.38 or later.",
        )
    return done.stdout.rstrip()
