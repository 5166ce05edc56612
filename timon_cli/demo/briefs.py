"""The demo's three tasks."""

from typing import NamedTuple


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
