from pathlib import Path

import pytest

from timon_core import Forbidden, InvalidInput
from timon_core.host.confinement import toolchains
from timon_core.host.confinement.mount_table import MountTable
from timon_core.rules.access.setting_values import read_value
from timon_core.rules.confinement import policy, registries
from timon_core.rules.confinement.mounts import Mount, View
from timon_core.rules.confinement.network import Access, direct_routes, host_of, hosts_of
from timon_core.rules.confinement.policy import check_registration
from timon_core.rules.confinement.secret_files import is_secret
from timon_core.rules.team import doctor
from timon_core.rules.team.projects import read_hosts


def test_writable_place_around_the_home_or_a_repository_opens_neither():
    view = View()
    view.put(["/home/u"], "write")
    view.cover(["/home/u/.timon"], "hide")
    view.guard(["/home/u/src/acme/.git", "/home/u/.timon/samples/demo/.git"])

    assert [(path, mount.mode) for path, mount in view.in_order().items()] == [
        ("/", "read"),
        ("/home/u", "write"),
        ("/home/u/.timon", "hide"),
        ("/home/u/src", "write"),  # A mount of its own, so that it cannot be renamed.
        ("/home/u/src/acme", "write"),
        ("/home/u/src/acme/.git", "read"),
    ]


def test_link_opens_nothing_if_it_leads_into_the_home_or_an_agent_could_have_made_it(tmp_path):
    for name in ("home/runs", "shared", "private"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "cache").symlink_to(tmp_path / "home/runs")
    (tmp_path / "shared/inner").symlink_to(tmp_path / "private")
    files = MountTable(str(tmp_path), str(tmp_path / "home"), [])
    before = dict(files.view.mounts)

    files.open([tmp_path / name for name in ("cache", "shared", "shared/inner")], "write")

    assert files.view.mounts == before | {str(tmp_path / "shared"): Mount("write")}


def test_path_shows_installations_and_neither_the_home_nor_a_checkout(tmp_path):
    folders = (
        "bin lib .local/bin .local/lib node/bin node/lib app/bin app/lib app/.git tool/bin tool/lib"
    )
    for name in folders.split():
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / ".local/bin/tool").symlink_to("../../tool/bin/tool")
    path = [f"{tmp_path}/{each}" for each in ("bin", ".local/bin", "node/bin", "app/bin", "gone")]

    shown = {
        str(Path(each).relative_to(tmp_path)) for each in toolchains.on_path(path, str(tmp_path))
    }

    assert shown == {"bin", ".local/bin", ".local/bin/tool", "tool", "node", "app/bin"}


@pytest.mark.parametrize(
    ("named", "target", "resolved", "allowed"),
    [
        ("example.com", "example.com:443", "93.184.216.34", True),
        ("example.com:443", "example.com:22", "93.184.216.34", False),
        ("example.com", "notexample.com:443", "93.184.216.34", False),
        ("*.example.com", "a.b.example.com:443", "93.184.216.34", True),
        ("*.example.com", "notexample.com:443", "93.184.216.34", False),
        ("*", "example.com:22", "2606:2800:220:1::1", True),
        *(
            ("*", "example.com:80", private, False)
            for private in (
                *("127.0.0.1", "0.0.0.0", "10.1.2.3", "192.168.0.1", "100.64.0.1", "169.254.7.7"),
                *("::1", "::", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"),
            )
        ),
        ("*", "10.1.2.3:80", "10.1.2.3", False),
        ("*", "localhost:80", "127.0.0.1", False),
        ("*.corp.example", "db.corp.example:5432", "10.1.2.3", False),
        ("db.corp.example:5432", "db.corp.example:5432", "10.1.2.3", True),
        ("* 10.1.2.3:80", "wiki.example:80", "10.1.2.3", True),
        ("example.com", "example.com:80", "127.0.0.1", False),
        ("example.com", "example.com:80", "::ffff:127.0.0.1", False),
        ("example.com", "example.com:80", "169.254.7.7", False),
        ("localhost:5432", "localhost:5432", "::1", True),
        ("127.0.0.1:5432", "127.0.0.1:5433", "127.0.0.1", False),
    ],
)
def test_private_addresses_are_closed_unless_named(named, target, resolved, allowed):
    assert Access(hosts_of(named.split())).may_connect(host_of(target), resolved) == allowed


def test_host_that_only_a_repository_names_is_reached_at_public_addresses_alone():
    access = Access([], hosts_of(["https://mirror.example/simple", "http://127.0.0.1:80"]))

    assert access.may_connect(host_of("mirror.example:443"), "93.184.216.34")
    assert not access.may_connect(host_of("mirror.example:443"), "10.1.2.3")
    assert not access.may_connect(host_of("127.0.0.1:80"), "127.0.0.1")


def test_hosts_with_a_port_are_also_reached_directly():
    hosts = hosts_of(["localhost:1", "127.0.0.1:1", "db:2", "db:3", "10.0.0.1:4", "a.com", "*:5"])

    assert [(inside, host.port) for inside, host in direct_routes(hosts)] == [
        *[("127.0.0.1", 1), ("::1", 1), ("127.61.0.1", 2), ("127.61.0.1", 3), ("10.0.0.1", 4)]
    ]


def test_hosts_as_people_type_them():
    typed = [" GitHub.com ", "github.com.", "https://u:p@a.example/x?y", "[::1]:80", "*.b.io", "*"]

    assert read_hosts(typed) == ["github.com", "a.example:443", "[::1]:80", "*.b.io", "*"]


@pytest.mark.parametrize(
    "typed",
    [
        "a.com,b.com",
        "a.com/path",
        "a.com:0",
        "a.com:70000",
        "::1",
        "a*.com",
        "localhost",
        "5432",
        "300.1.1.1",
        "none",
    ],
)
def test_unclear_host_is_refused_by_name(typed):
    with pytest.raises(InvalidInput) as refused:
        read_hosts([typed])

    assert typed in refused.value.message


@pytest.mark.parametrize(
    "settings",
    [
        "; registry=https://old.example\r\n@acme:registry=https://m.example/npm/\r\n",
        "[global]\nextra-index-url =\n    https://user:pass@m.example/simple\n",
        '[project.urls]\nHome = "https://no.example"\n[[tool.uv.index]]\nurl = "https://m.example"',
        "--index-url https://m.example/simple\nrequests @ https://no.example/r.zip",
        '[source.m]\nregistry = "sparse+https://m.example/index/"',
        "GOPROXY=https://m.example,direct",
        '<settings xmlns="http://no.example"><mirror><url>https://m.example/m2</url></mirror>',
        "channels:\n  - https://m.example/conda",
    ],
)
def test_mirrors_are_read_from_each_package_managers_settings(settings):
    assert [*map(str, hosts_of(registries.mirrors_in(settings)))] == ["m.example:443"]


def test_confined_npm_gets_a_mirrors_token_and_not_the_one_that_publishes():
    kept = "registry=https://m.example\n//m.example/:_authToken=read\n"
    npmrc = f"//registry.npmjs.org/:_authToken=publish\nhttps-proxy=http://corp:3128\n{kept}"

    assert registries.for_confined(".npmrc", npmrc) == kept
    assert registries.proxy_in(npmrc) == "http://corp:3128"


def test_secrets_are_told_by_their_names():
    secrets = [".env", ".env.local", "prod.env", "server.KEY", "secrets", "terraform.tfstate"]
    others = [".venv", "_version.py", "secrets.cpython-311.pyc", "tokenizer.json", "data.csv"]

    assert [*filter(is_secret, [*secrets, *others])] == secrets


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


@pytest.mark.parametrize("typed", ["~/a/*", "/"])
def test_readable_paths_that_would_open_nothing_are_refused(typed):
    with pytest.raises(InvalidInput, match="in full"):
        read_value("readable_paths", typed, called="it")


@pytest.mark.parametrize("typed", ["build", "/a,/b", "/a ~/b", "/a:b", "~other/a"])
def test_ambiguous_writable_paths_are_refused(typed):
    with pytest.raises(InvalidInput, match="colons"):
        read_value("writable_paths", typed, called="it")


@pytest.mark.parametrize(
    ("wanted", "by_setting", "lack", "status", "said"),
    [
        (True, True, None, "ok", "under bubblewrap"),
        (True, True, policy.not_installed("dnf"), "failed", "sudo dnf install bubblewrap"),
        (True, True, policy.NOT_LINUX, "failed", "timon config set confinement off"),
        (False, False, None, "note", "unconfined. The setting is off"),
        (False, True, None, "note", "TIMON_CONFINEMENT=off"),
    ],
)
def test_doctor_says_why_agents_are_not_confined(wanted, by_setting, lack, status, said):
    found = doctor.of_confinement(wanted=wanted, by_setting=by_setting, lack=lack)

    assert (found.status, said in f"{found.detail} {found.hint}") == (status, True)
    assert (found.switches_off is None) == (status == "ok")
