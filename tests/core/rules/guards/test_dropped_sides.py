import pytest

from timon_core.rules.delivery.guards.dropped_sides import Merge, Versions, flags


def file(ancestor, left, right, merged, path="a"):
    return Versions(path=path, ancestor=ancestor, sides=(left, right), merged=merged, final=merged)


def lost(*files):
    found = flags(Merge(commit="0" * 40, names=("left", "right"), files=files))
    return " ".join(flag.message.split()[5] for flag in found)


@pytest.mark.parametrize(
    ("ancestor", "left", "right", "merged", "expected"),
    [
        ("", "line 1", "line 2", "line 1", "right"),
        ("", "line 1", "line 2", "line 2  # merged", "left"),
        ("", "line 1", "line 2", "", "left right"),
        ("", "line 1", "line 2", "line 2\nline 1", ""),
        ("line 1", "line 1\nline 2", "line 1\nline 3", "line 1\nline 3", "left"),
        (None, "a", "b", "b", "left"),
        (None, "a", "b", None, "left right"),
        ("x = 1", "x = 2", "x = 3", "x = 3", "left"),
        ("x = 1", "x = 2", "x = 3", "x = 1", "left right"),
        ("if a < b:", "if a <= b:", "if a < c:", "if a < c:", "left"),
        ("if a < b:", "if a <= b:", "if a < c:", "if a <= c:", ""),
        ("import a", "import a, b", "import a, c", "import a, b, c", ""),
        ("import a", "import a, b", "import a, c", "import (\n a,\n c,\n b,\n)", ""),
        ("import a", "import a, b", "import a, c", "import a, c", "left"),
        ("import a", "import a, b", "import a, b, c", "import a, b, c", ""),
        ("f(a, b, c)", "f(a, c)", "f(a, b, c, d)", "f(a, c, d)", ""),
        ("f(a, b, c)", "f(a, c)", "f(a, b, c, d)", "f(a, b, c, d)", "left"),
        ("go()", "if x:\n  go()", "go()\nstop()", "if x:\n  go()\n  stop()", ""),
        ("old(1)", "new(1)", "old(1)\nold(2)", "new(1)\nnew(2)", ""),
        ("a\nb\nc", "a\nc", "a\nb\nc\nd", "a\nb\nc\nd", "left"),
        ("a\nb\nc", "a\nc", "a\nb\nc\nd", "a\nc\nd", ""),
        ("a\nrun(x)", "a", "a\nrun(x, y)", "a\nrun(x, y)", "left"),
        ("a\nrun(x)", "a", "a\nrun(x, y)", "a", "right"),
        ("4\n5\n6", "4\n6", "4\nfive\n6", "4\nfive\n6", "left"),
        ("4\n5\n6", "4\n6", "4\n6\nseven", "4\n6\nseven", ""),
        ("a\n  b", "a\nb", "a\n  b", "a\n  b", "left"),
        ("a", None, "a\nb", None, "right"),
        ("a", None, "a\nb", "a\nb", "left"),
        ("\0a", "\0b", "\0c", "\0c", "left"),
        ("\0a", "\0b", "\0c", "\0d", ""),
    ],
)
def test_lost_side_is_named(ancestor, left, right, merged, expected):
    assert lost(file(ancestor, left, right, merged)) == expected


@pytest.mark.parametrize(
    ("moved", "expected"), [("f():\n go(1, 2)", ""), ("f():\n go(1)", "right")]
)
def test_edit_follows_code_that_the_other_side_moved(moved, expected):
    source = file("x\nf():\n go(1)", "x", "x\nf():\n go(1, 2)", "x")

    assert lost(source, file(None, "f():\n go(1)", None, moved, "b")) == expected


@pytest.mark.parametrize(
    ("merged", "expected"), [("a 1.1\nb 2\nhash z", ""), ("b 2\nhash y", "left")]
)
def test_lock_file_may_be_made_anew_but_not_taken_from_one_side(merged, expected):
    assert lost(file("hash w", "a 1\nhash x", "b 2\nhash y", merged, "uv.lock")) == expected


@pytest.mark.parametrize(
    ("right", "merged", "final", "expected"),
    [("b", "b", "a\nb", ""), ("b", "a\nb", "b", "left"), ("", "a", "c", "")],
    ids=["mended later", "lost later", "edited later, where nothing conflicted"],
)
def test_last_commit_decides(right, merged, final, expected):
    versions = Versions(path="a", ancestor="", sides=("a", right), merged=merged, final=final)

    assert lost(versions) == expected
