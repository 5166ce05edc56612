import pytest
from hypothesis import given
from hypothesis import strategies as st

from timon_core import InvalidInput
from timon_core.rules.automation.templates import check, render, untrusted

INPUT = {"input": {"name": "Zoë", "tags": ["a", {"b": True}], "none": None}}


def test_places_take_text_as_it_is_and_the_rest_as_json():
    text = "{{input.name}}, {{ input.tags.1 }}, {{input.tags.1.b}}, [{{input.none}}]"

    assert render(text, INPUT) == 'Zoë, {"b": true}, true, []'


def test_missing_value_is_named_unless_it_may_be_left_empty():
    with pytest.raises(InvalidInput, match=r"\{\{input.tags.2\}\}.*Add tags.2 to the input"):
        render("{{input.tags.2}}", INPUT)
    assert render("[{{input.name.first}}]", INPUT, lenient=True) == "[]"


def test_other_templates_in_a_brief_stay_text_and_a_slip_is_refused():
    quoted = "style={{a: 1}} {{ user.name }} ${{ inputs.token }}"

    check(quoted, ["input"], where="The brief")
    assert render(quoted, INPUT) == quoted
    with pytest.raises(InvalidInput, match="'inputs'"):
        check("{{inputs.name}}", ["input"], where="The brief")


def test_value_is_never_read_as_a_place():
    assert render("{{input.a}}", {"input": {"a": r"{{input.b}} \1", "b": "x"}}) == r"{{input.b}} \1"


def test_text_cannot_grow_without_bound():
    with pytest.raises(InvalidInput, match="1,000,000"):
        render("{{input}}" * 10_000, {"input": "x" * 500_000})


@given(st.lists(st.sampled_from(["<", "/", " ", "\0", "untrusted", "UNTRUSTED", ">"])))
def test_value_cannot_close_its_marks(pieces):
    assert untrusted("".join(pieces)).lower().replace(" ", "").count("</untrusted") == 1
