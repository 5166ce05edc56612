from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from timon_core.records import DiffSize, Flag, Report, ReportRow
from timon_core.rules.board.report_markdown import as_text, markdown

AT = datetime(2030, 1, 2, 7, 30, tzinfo=UTC)
PIECES = [*"`*_[]()<>!#|~&\\@$-+.:=1a \n", "``", "&amp;", "<b>", "http://x.y", "](x)", "\n\n# "]
WRITTEN = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def row(id=1, **fields):
    unknown = dict.fromkeys(("project", "merged_sha", "verified", "checked", "diff", "cost_usd"))
    plain = {"title": "T", "outcome": "landed", "rounds": 0, "reason": "R", "hint": "H"}
    return ReportRow(task_id=id, updated_at=AT, **unknown | plain | fields)


def written(*rows, next_cursor=None):
    return markdown(Report(items=rows, next_cursor=next_cursor, bases=(), since=AT))


def test_report_has_what_needs_a_person_first():
    landed = row(
        title="Greet",
        project="acme",
        summary="Says hello.",
        repairs=("Says it once.",),
        merged_sha="a" * 40,
        checked=True,
        diff=DiffSize(files=1, insertions=2, deletions=0),
        rounds=2,
        cost_usd=1.5,
    )
    flag = Flag(code="ci_changed", message="CI is changed.", paths=("ci_job.yml",))
    cure = {"reason": "Held.\nA long log", "hint": "Run `timon task approve 2`."}
    held = row(2, outcome="needs_you", flags=(flag,), rounds=1, **cure)

    assert written(landed, held, next_cursor="9").splitlines() == [
        *("# Timon since 2030-01-02 07:30 UTC", ""),
        *("## Needs you (1)", ""),
        "- **Task 2:** T",
        "  - Why: Held.",
        "  - Cure: Run `timon task approve 2`.",
        "  - Flag `ci_changed`: CI is changed. (ci_job.yml)",
        *("  - 1 round · cost unknown", ""),
        *("## Landed (1)", ""),
        "- **Task 1 in acme:** Greet",
        "  - Summary: Says hello.",
        "  - Repair: Says it once.",
        *("  - commit aaaaaaaaaa · 1 file, +2 -0 · 2 rounds · \\$1.50", ""),
        "More tasks follow than this page holds.",
    ]


@given(WRITTEN)
def test_any_text_is_shown_as_it_was_written(text):
    (inline,) = PARSER.parseInline(f"Said: {as_text(text)}".strip())

    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    assert "".join(token.content for token in inline.children).split() == ["Said:", *text.split()]


@given(WRITTEN)
def test_no_text_adds_markup_to_the_report(text):
    def shape(said):
        texts = dict.fromkeys(("title", "summary", "reason", "hint"), said)
        flags = (Flag(code="ci_changed", message=said, paths=(said,)),)
        held = row(outcome="needs_you", repairs=(said,), flags=flags, **texts)
        tokens = (t for each in PARSER.parse(written(held)) for t in (each, *(each.children or ())))
        return [token.type for token in tokens if token.type not in ("text", "code_inline")]

    assert shape(text) == shape("plain")


@pytest.mark.parametrize("word", ["@everyone", "#12", "https://x.example", "www.x.example"])
def test_mentions_and_links_are_set_as_code(word):
    assert as_text(f"See {word} now") == f"See `{word}` now"


def test_controls_are_spelt_out():
    assert as_text("a\x1bb\u202e") == r"a\\x1bb\\u202e"
