"""The report as Markdown, to paste into a pull request, an issue or a chat."""

import re
from collections.abc import Iterator

from timon_core.rules.board.report import Report, ReportRow, facts, notes, sections, shows_cure
from timon_core.rules.board.wait_reasons import headline
from timon_core.rules.errors import some

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
# Sites turn these into a mention or a link whatever is escaped, but not inside code.
_LINKED = re.compile(r"@|#\d|://|www\.|\bgh-\d", re.IGNORECASE)
_COMMAND_OR_WORD = re.compile(r"(`[^`]+`[.,;:]?(?!\S))|\S+")


def markdown(report: Report) -> str:
    blocks = [f"# Timon since {report.since:%Y-%m-%d %H:%M %Z}"]
    for title, rows in sections(report.items):
        blocks += [f"## {title} ({len(rows)})", "\n".join(map(_entry, rows))]
    if not report.items:
        blocks += ["No task is open, and none has ended in that time."]
    if remarks := notes(report):
        blocks += ["## Notes", "\n".join(f"- Project {as_text(each)}" for each in remarks)]
    if report.next_cursor:
        blocks += ["More tasks follow than this page holds."]
    return "\n\n".join(blocks) + "\n"


def _entry(row: ReportRow) -> str:
    """Timon's own words begin each line, so nobody's text can begin a list or a heading."""
    where = f" in {as_text(row.project)}" if row.project else ""
    first = f"- **Task {row.task_id}{where}:** {as_text(row.title)}"
    return "\n".join([first, *(f"  - {line}" for line in _details(row))])


def _details(row: ReportRow) -> Iterator[str]:
    if row.outcome not in ("landed", "done"):
        yield f"Why: {_with_commands(headline(row.reason))}"
    if shows_cure(row):
        yield f"Cure: {_with_commands(row.hint)}"
    if row.summary:
        yield f"Summary: {as_text(row.summary)}"
    for summary in row.repairs:
        yield f"Repair: {as_text(summary)}"
    for flag in row.flags:
        yield f"Flag `{flag.code}`: {as_text(f'{flag.message} ({some(flag.paths)})')}"
    if figures := facts(row):
        yield as_text(" · ".join(figures))


def as_text(text: str) -> str:
    """One line that shows as it was written, links nowhere and notifies nobody."""
    return " ".join(map(_word, _one_line(text).split()))


def _with_commands(message: str) -> str:
    return _COMMAND_OR_WORD.sub(lambda found: found[1] or _word(found[0]), _one_line(message))


def _one_line(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))


def _word(word: str) -> str:
    if not _LINKED.search(word):
        return _MARKUP.sub(r"\\\g<0>", word)
    code = word.rstrip(".,;:")
    fence = "`" * max(map(len, re.findall(r"`+", code)), default=0)
    return (f"`{fence} {code} {fence}`" if fence else f"`{code}`") + word[len(code) :]
