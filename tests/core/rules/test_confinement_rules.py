from pathlib import Path

import pytest

from timon_core import Forbidden, InvalidInput, Unavailable
from timon_core.rules.access.settings import read_value
from timon_core.rules.team import doctor
from timon_core.rules.team.confinement import Reach, check_registration, confines, mounts

HOME = Path("/home/u/.timon")


def plan(shared=(), writable=(), guarded=()):
    made = mounts(
        temporary=[Path("/tmp")],
        outside=[],
        shared={Path(named): Path(real) for named, real in dict(shared).items()},
        home=HOME,
        hidden=[],
        reach=Reach(writable=[Path(each) for each in writable]),
        guarded=map(Path, guarded),
    )
    return {str(path): mode for path, mode in made.items()}


def test_only_a_served_engine_with_bubblewrap_confines():
    assert confines("auto", served=True, problem=None)
    assert not confines("auto", served=False, problem=None)
    assert not confines("auto", served=True, problem="it is missing")
    assert not confines("off", served=True, problem=None)
    with pytest.raises(Unavailable, match=r"it is missing.*apt install"):
        confines("required", served=True, problem="it is missing")


def test_writable_place_around_the_home_or_a_repository_opens_neither():
    made = plan({"/home/u": "/home/u"}, guarded=["/home/u/src/acme/.git"])

    assert list(made.items()) == [
        ("/", "read"),
        ("/home/u", "write"),
        ("/home/u/.timon", "hide"),
        ("/home/u/src", "write"),  # A mount of its own, so that it cannot be renamed.
        ("/home/u/src/acme", "write"),
        ("/home/u/src/acme/.git", "read"),
        ("/tmp", "write"),
    ]


def test_link_opens_nothing_if_it_leads_into_the_home_or_an_agent_could_have_made_it():
    assert plan({"/srv/cache": HOME / "runs", "/tmp/cache": "/etc"}) == plan()


def test_guarding_a_repository_in_the_home_does_not_show_it():
    assert plan(guarded=[HOME / "samples/demo/.git"]) == plan()


def test_confined_agent_registers_only_a_repository_that_no_agent_could_write():
    def register(cwd, *, repository=True):
        check_registration(Path(cwd), Path(cwd, ".git") if repository else None, [Path("/tmp")])

    register("/home/u/src/acme")
    for cwd, repository in [("/tmp/forged", True), ("/home/u/.nvm", True), ("/home/u/bin", False)]:
        with pytest.raises(Forbidden, match=cwd):
            register(cwd, repository=repository)


@pytest.mark.parametrize(
    ("typed", "value"),
    [(" ~/.gradle : /srv/a b: ", "~/.gradle:/srv/a b"), ("", "none"), ("none", "none")],
)
def test_writable_paths_as_people_type_them(typed, value):
    assert read_value("writable_paths", typed, called="it") == value


@pytest.mark.parametrize("typed", ["build", "/a,/b", "/a ~/b", "/a:b", "~other/a"])
def test_ambiguous_writable_paths_are_refused(typed):
    with pytest.raises(InvalidInput, match="colons"):
        read_value("writable_paths", typed, called="it")


@pytest.mark.parametrize(
    ("setting", "in_force", "problem", "status", "said"),
    [
        ("auto", True, None, "ok", "under bubblewrap"),
        ("auto", False, None, "note", "without `timon serve`"),
        ("auto", False, "it is missing", "note", "it is missing"),
        ("off", False, None, "note", "is off"),
        ("required", False, "it is missing", "failed", "it is missing"),
    ],
)
def test_doctor_says_why_agents_are_not_confined(setting, in_force, problem, status, said):
    found = doctor.of_confinement(setting, in_force=in_force, running=True, problem=problem)

    assert (found.status, said in found.detail) == (status, True)
    assert (found.switches_off is None) == (status == "ok")
