from timon_core.rules.delivery.diffs import lines_of

HEADER = "diff --git a/f b/f\nindex 1111111..2222222 100644\n--- a/f\n+++ b/f\n"


def test_lines_are_numbered_on_their_own_sides_from_each_hunk():
    patch = HEADER + "@@ -3,3 +3,4 @@ def f():\n a\n-b\n+c\n+d\n e\n@@ -20 +21 @@\n-x\n+y"

    assert list(lines_of(patch)) == [
        ("hunk", "@@ -3,3 +3,4 @@ def f():", None, None),
        ("same", " a", 3, 3),
        ("removed", "-b", 4, None),
        ("added", "+c", None, 4),
        ("added", "+d", None, 5),
        ("same", " e", 5, 6),
        ("hunk", "@@ -20 +21 @@", None, None),
        ("removed", "-x", 20, None),
        ("added", "+y", None, 21),
    ]


def test_content_that_looks_like_a_header_or_a_line_break_stays_content():
    patch = HEADER + "@@ -1,2 +1,3 @@\n--- a/g\n+++ b/g\n+@@ -9 +9 @@\n diff \f\r"

    assert list(lines_of(patch))[1:] == [
        ("removed", "--- a/g", 1, None),
        ("added", "+++ b/g", None, 1),
        ("added", "+@@ -9 +9 @@", None, 2),
        ("same", " diff \f\r", 2, 3),
    ]


def test_note_of_a_missing_newline_takes_no_number():
    patch = HEADER + "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a"

    assert list(lines_of(patch))[2:] == [
        ("hunk", "\\ No newline at end of file", None, None),
        ("added", "+a", None, 1),
    ]


def test_file_that_becomes_a_link_has_two_headers_and_shows_neither():
    patch = HEADER + "@@ -1 +0,0 @@\n-text\n" + HEADER + "@@ -0,0 +1 @@\n+target"

    assert [line.text for line in lines_of(patch) if line.kind != "hunk"] == ["-text", "+target"]


def test_rename_alone_has_no_lines():
    patch = "diff --git a/f b/g\nsimilarity index 100%\nrename from f\nrename to g"

    assert list(lines_of(patch)) == []
