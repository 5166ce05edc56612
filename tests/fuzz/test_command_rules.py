"""Lines of shell against the rules for commands. They are only judged, never run."""

import shlex

from hypothesis import given
from hypothesis import strategies as st

from tests.kit.fuzzing import examples
from timon_core.rules.team.commands import shell_syntax
from timon_core.rules.team.commands.forbidden import forbidden_in
from timon_core.rules.team.commands.grants import Policy, Rule, everyday
from timon_core.rules.team.commands.missing_grants import Holder, refusal

POLICY = Policy(rules=tuple(everyday(may_edit=True, check="make test")), folders=("/work",))
_WORDS = """
    ls git make test sed -n env sh -c eval command -v a=b x .. * $x ${ $( $(( <( <<E <<< E
    if then fi for in do done case esac function [[ ]] && || ;; 2>&1 >& '' "" é 🎉
"""
_PIECES = [*_WORDS.split(), *" \t\n\r;|&<>(){}[]'\"`\\#$!=~\0\ud800"]
LINES = st.builds(
    str.join, st.sampled_from([" ", ""]), st.lists(st.sampled_from(_PIECES), max_size=12)
)
# In each of these, the shell would run the command that takes the place of {}.
_AROUND = """
    ls; {},{} && ls,ls || {},ls | {},( {} ),{{ {}; }},echo $( {} ),echo "$( {} )",cat <( {} )
    ,if true; then {}; fi,for x in a; do {}; done,while {}; do ls; done,case a in a) {};; esac
    ,x=$( {} ),ls\n{},ls > /dev/null; {},echo ${{x:-$( {} )}},ls & {},[[ -n $( {} ) ]]
"""
SURROUNDINGS = st.lists(st.sampled_from([each.strip() for each in _AROUND.split(",")]), max_size=4)


def surrounded(command, surroundings):
    for around in surroundings:
        command = around.format(command)
    return command


@examples(200)
@given(LINES)
def test_any_line_gets_a_verdict_and_a_hint(line):
    objection = POLICY.objection(line)
    told = refusal(line, "copilot", Holder("project", "acme", ()))

    assert objection is None or objection.endswith(".")
    assert told.grant is None or told.grant in shlex.split(told.hint.split("`")[1])


@examples(200)
@given(LINES)
def test_any_check_or_grant_gives_rules(line):
    for rule in (Rule.of(f"Bash({line})"), *everyday(may_edit=False, check=line)):
        assert rule.covers(rule.words)
        assert isinstance(rule.opens_everything, bool)


@examples(100)
@given(SURROUNDINGS)
def test_command_without_a_grant_is_refused_wherever_it_stands(surroundings):
    assert POLICY.objection(surrounded("make test", surroundings)) is None
    assert "make deploy" in POLICY.objection(surrounded("make deploy", surroundings))


@examples(100)
@given(SURROUNDINGS, st.sampled_from(["{}", "env A=b {}", "nice -n 5 {}", "sh -c '{}'", "/bin/{}"]))
def test_forbidden_command_is_found_wherever_it_stands(surroundings, wrapper):
    assert forbidden_in(surrounded(wrapper.format("sudo true"), surroundings))


def test_line_with_substitutions_past_the_limit_is_refused_unread():
    def line(levels):
        return "echo $(" * levels + "ls" + ")" * levels

    assert POLICY.objection(line(10)) is None
    assert "more simply" in POLICY.objection(line(11))
    assert len(shell_syntax.parse(line(2000)).commands) == 11
