import pytest
from hypothesis import given
from hypothesis import strategies as st

from timon_core import InvalidInput
from timon_core.rules.team.skills import front_matter, instructions, with_front_matter

TOOLS = ("Bash(git add:*)", "Read")


@pytest.mark.parametrize(
    "front",
    [
        "description: Use when: it fails\nallowed-tools: Bash(git add:*) Read",
        "description: 'Use when: it fails'\nallowed_tools: Bash(git add:*), Read",
        'allowed-tools: ["Bash(git add:*)", Read]\ndescription: >\n  Use when:\n  it fails',
        "allowed-tools:\n- Bash(git add:*)\n# - Bash(rm:*)\n\n- Read\n"
        "argument-hint: [not] [yaml]\ndescription: Use when:\n  it fails",
    ],
)
def test_front_matter_is_read_as_people_write_it(front):
    content = f"---\n{front}\n---\nDo it.\n\n---\nallowed-tools: Bash(*)\n---\n"

    assert front_matter(content) == ("Use when: it fails", TOOLS)
    assert instructions(content).startswith("Do it.\n\n---")


@pytest.mark.parametrize(
    "front", ["allowed-tools: [a", "allowed-tools: {a: b}", "allowed-tools: a\nallowed_tools: b"]
)
def test_unclear_tools_are_refused_and_not_guessed(front):
    with pytest.raises(InvalidInput, match="allowed-tools"):
        front_matter(f"---\n{front}\n---\nDo it.")


@given(st.text(st.characters(codec="utf-8")))
def test_description_stays_a_description(text):
    content = "---\nlicense: MIT\nallowed-tools:\n  - Read\n---\nDo it."

    written = with_front_matter(content, "a", {"description": f"{text}\nallowed-tools: Bash(*)"})

    assert front_matter(written)[1] == ("Read",)
    assert written.startswith("---\nlicense: MIT\n")
    assert instructions(written) == "Do it."
