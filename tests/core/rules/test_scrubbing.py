import base64
import json
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from timon_core.rules.team.redaction import Scrubber

VALUE = 'p@ss/wörd "1"'


def test_value_is_found_in_its_common_encodings():
    scrub, encoded = Scrubber([VALUE]), base64.b64encode(VALUE.encode()).decode()

    assert scrub(json.dumps({"key": VALUE})) == '{"key": "***"}'
    assert scrub(f"?key={quote(VALUE, safe='')}&next") == "?key=***&next"
    assert scrub(encoded).rstrip("=") == "***"


def test_each_line_of_a_key_file_is_found():
    assert Scrubber(["BEGIN\nMIIEvQIBADAN\nEND\n"])("BEGIN MIIEvQIBADAN") == "BEGIN ***"


def test_timons_tokens_are_found_and_long_names_are_not(timon):
    name = f"timon_{'long_name_' * 4}abc"

    assert Scrubber()(f"{timon.tokens.create().token} {name}") == f"*** {name}"


@given(st.integers(0, 40))
def test_cut_leaves_no_piece_of_a_secret(most):
    kept = Scrubber(["SECRET"]).start_of("aaSECRETbbbSECRETSECRETcc", most)

    assert kept == kept.lower()
    assert "aa***bbb******cc".startswith(kept)


def test_text_that_is_being_written_never_shows_the_start_of_a_secret():
    whole = "It is correct horse battery, correct me if not. "
    scrubber = Scrubber(["correct horse battery"])

    shown = [scrubber.so_far(whole[:end]) for end in range(len(whole) + 1)]

    assert not [each for each in shown if "is correct" in each]
    assert shown[-1] == "It is ***, correct me if not."
