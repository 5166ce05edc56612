from pathlib import Path

import pytest

from timon_core import InvalidInput, NotFound
from timon_core.rules.access.docs import excerpt, sections_of

DOCS = Path(__file__).parents[3] / "docs"
PAGE = "# Top\nIntro\n## `timon run`\n```sh\n# a comment\n```\n### Deep\nDown\n## Next\nLast\n"


def test_section_comes_with_those_below_it_and_a_comment_is_no_heading():
    sections = sections_of(PAGE)

    assert [each.anchor for each in sections] == ["top", "timon-run", "deep", "next"]
    assert excerpt("page", sections, "timon-run").text == PAGE[12:-13]


@pytest.mark.parametrize(
    "name", ["tasks", "tasks.md", "docs/tasks.md", "../tasks.md", "../guides/tasks.md", " Tasks "]
)
def test_page_is_read_by_its_name_or_by_a_link_to_it(timon, name):
    page = timon.docs.read(name)

    assert (page.page, page.text) == ("tasks", (DOCS / "guides/tasks.md").read_text())


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("settings", "guides"),
        ("reference/settings", "reference"),
        ("../reference/settings.md", "reference"),
    ],
)
def test_folder_tells_a_reference_page_from_the_guide_of_the_same_name(timon, name, folder):
    assert timon.docs.read(name).text in (DOCS / folder / "settings.md").read_text()


@pytest.mark.parametrize(
    ("query", "page"),
    [
        ("kanban_add", "reference/tools#kanban_add"),
        ("How do I restore backups?", "backup#"),
        ('"shell" AND (completion*', "cli#completion"),
    ],
)
def test_search_gives_sections_that_can_be_read(timon, query, page):
    found = timon.docs.search(query, limit=3).items

    assert any(each.page.startswith(page) for each in found), found
    assert [timon.docs.read(each.page).title for each in found] == [each.title for each in found]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("islands", "screen#"),
        ("How do I write a plugin?", "plugins#"),
        ("routine", "automation#"),
        ("widgets_propose", "reference/tools#widgets_propose"),
        ("task create", "reference/commands#timon-task-create"),
    ],
)
def test_subject_finds_its_explanation_first_and_a_name_its_entry(timon, query, first):
    assert timon.docs.search(query).items[0].page.startswith(first)


def test_question_finds_what_its_subject_finds(timon):
    assert timon.docs.search("What do I do at a usage limit?") == timon.docs.search("usage limit")
    assert timon.docs.search("what is it").items


def test_long_page_gives_the_names_of_its_sections(timon):
    text = timon.docs.read("reference/commands").text

    assert "- reference/commands#timon-task-create\n" in text
    assert "--title" not in text
    assert "--title" in timon.docs.read("reference/commands#timon task create").text


def test_every_page_has_a_name_of_its_own_in_the_contents(timon):
    pages = set(DOCS.rglob("*.md")) - {DOCS / "README.md"}

    assert timon.docs.read().text.count("\n- ") == len(pages)


def test_what_the_manual_lacks_is_refused_with_what_it_has(timon):
    with pytest.raises(NotFound, match=r"no page '\.\./readme\.md'.* tasks"):
        timon.docs.read("../README.md")
    with pytest.raises(NotFound, match=r"no section 'nope'.* completion"):
        timon.docs.read("cli#nope")
    with pytest.raises(InvalidInput, match="holds no word"):
        timon.docs.search("?! _")
    assert timon.docs.search("zyzzyva").items == ()
