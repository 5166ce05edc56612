"""A patch as a person reads it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from timon_core.rules.delivery.diff_layout import (
    coloured_at_once,
    is_large,
    laid_out,
    side_by_side,
    without_lines,
)
from timon_core.rules.delivery.diffs import FileDiff


def changed(*lines, path="a.py", header="", insertions=1):
    patch = "\n".join([f"diff --git a/a b/a{header}", *["@@ -1 +1 @@"] * bool(lines), *lines])
    return FileDiff(path=path, old_path=None, insertions=insertions, deletions=0, patch=patch)


def texts(file):
    return ["".join(piece.text for piece in line.pieces) for line in laid_out(file)[1:]]


def test_each_side_is_coloured_on_its_own():
    _, old, new, same = laid_out(changed("-x = '''", "+x = 1", " if y: pass"))

    assert [line.pieces[-1].colour for line in (old, new, same)] == ["string", "number", "keyword"]


def test_words_that_differ_are_marked_only_in_lines_that_replace_each_other():
    def marked(*lines):
        return [it.text for line in laid_out(changed(*lines)) for it in line.pieces if it.changed]

    assert marked("-f(too, 3)", "+f(two, 3)") == ["too", "two"]
    assert marked("-f(too)", "+f(two)", "+f(three)") == marked("-one", "+other") == []


def test_what_would_be_invisible_is_spelt_out():
    assert texts(changed("+a\u202eb\x1b[31m")) == [r"a\u202eb\x1b[31m"]
    assert texts(changed("-a\r", "+b\r")) == ["a", "b"]
    assert texts(changed("-a", "+a\r")) == ["a", r"a\r"]


def test_side_by_side_puts_a_line_beside_the_one_that_it_replaces():
    lines = laid_out(changed(" a", "-b", "+c", "+d", " e", "-f"))[1:]

    numbers = [(old and old.old, new and new.new) for old, new in side_by_side(lines)]

    assert numbers == [(1, 1), (2, 2), (None, 3), (3, 4), (4, None)]


@given(
    st.lists(st.tuples(st.sampled_from("+- "), st.text("ab '\"#<>/*@\\\té", max_size=8))),
    st.sampled_from(["a.py", "a.html", "a.c", "a.md", "a.yaml", "a.json", "unknown"]),
)
def test_no_code_is_lost_or_changed(lines, path):
    assert texts(changed(*map("".join, lines), path=path)) == [text for _, text in lines]


@pytest.mark.parametrize(
    ("insertions", "text", "large"), [(1000, 1, False), (1001, 1, True), (1, 200_000, True)]
)
def test_large_is_many_lines_or_long_ones(insertions, text, large):
    assert is_large(changed("+" + "x" * text, insertions=insertions)) is large


def test_files_are_coloured_at_once_while_there_is_room():
    files = [changed(*["+x"] * n, path=path) for path, n in (("a", 600), ("b", 600), ("c", 300))]

    assert coloured_at_once(files, 1000) == {"a", "c"}


def test_change_of_mode_is_not_passed_over():
    file = changed(header="\nold mode 100644\nnew mode 100755")

    assert without_lines(file) == "Mode 100644 → 100755"
