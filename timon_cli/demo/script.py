"""What the scripted coder writes, in place of a model."""

from typing import NamedTuple

from timon_cli.demo.briefs import COMMAND_LINE, COUNT, SLUGIFY


class Change(NamedTuple):
    summary: str
    changelog: str
    files: dict[str, str]


# The first try has a real defect, which its own test misses and the reviewer finds.
_SLUG = 'import re\n\n\ndef slugify(text):\n    return re.sub(r"[^a-z0-9]+", "-", text.lower())'
_SLUG_TEST = """\
import unittest

from textkit.slug import slugify


class SlugifyTest(unittest.TestCase):
    def test_words_are_joined(self):
        self.assertEqual(slugify("Two  Words"), "two-words")
"""
_ENDS_TEST = """
    def test_no_hyphen_at_either_end(self):
        self.assertEqual(slugify("(Hello, World!)"), "hello-world")
"""
_WORDS_TEST = """\
import unittest

from textkit.words import count_words


class CountWordsTest(unittest.TestCase):
    def test_any_space_separates(self):
        self.assertEqual(count_words("one\\ttwo  three"), 3)

    def test_empty_text_has_none(self):
        self.assertEqual(count_words(""), 0)
"""
_MAIN = """\
import sys

from textkit.slug import slugify
from textkit.words import count_words

text = " ".join(sys.argv[1:])
print(slugify(text), count_words(text))
"""
_MAIN_TEST = """\
import subprocess
import sys
import unittest


class CommandLineTest(unittest.TestCase):
    def test_prints_the_slug_and_the_count(self):
        command = [sys.executable, "-m", "textkit", "Hello, World!"]
        self.assertEqual(subprocess.check_output(command, text=True), "hello-world 2\\n")
"""

FIRST_TRIES = {
    SLUGIFY.title: Change(
        "Write slugify() and its test",
        "- Add slugify().\n",
        {"textkit/slug.py": f"{_SLUG}\n", "tests/test_slug.py": _SLUG_TEST},
    ),
    COUNT.title: Change(
        "Write count_words() and its tests",
        "- Add count_words().\n",
        {
            "textkit/words.py": "def count_words(text):\n    return len(text.split())\n",
            "tests/test_words.py": _WORDS_TEST,
        },
    ),
    COMMAND_LINE.title: Change(
        "Write python -m textkit and its test",
        "- Add a command line.\n",
        {"textkit/__main__.py": _MAIN, "tests/test_main.py": _MAIN_TEST},
    ),
}
REPAIRS = {
    SLUGIFY.title: Change(
        "Strip hyphens from both ends of a slug",
        "",
        {"textkit/slug.py": f'{_SLUG}.strip("-")\n', "tests/test_slug.py": _SLUG_TEST + _ENDS_TEST},
    ),
}

# The reviewer tries each brief's own example: Python's arguments, and what they should print.
EXAMPLES = {
    SLUGIFY.title: (
        ["-c", "from textkit.slug import slugify; print(slugify('Hello, World!'))"],
        "hello-world",
    ),
    COUNT.title: (["-c", "from textkit.words import count_words; print(count_words(''))"], "0"),
    COMMAND_LINE.title: (["-m", "textkit", "Hello, World!"], "hello-world 2"),
}
