import pytest

from timon_core import Forbidden, InvalidInput
from timon_core.rules.access.host_names import check_request, read_hosts

LISTED = "timon.example.com,*.tunnel.test,localhost:5173"


@pytest.mark.parametrize(
    ("host", "origin"),
    [
        ("127.0.0.1:3010", None),
        ("[::1]:3010", "http://[::1]:3010"),
        ("LOCALHOST:3010", "http://localhost:3010"),
        ("Timon.Example.com.:8443", None),
        ("a.b.tunnel.test", "https://a.b.tunnel.test"),
        ("127.0.0.1:3010", "https://timon.example.com"),  # A proxy that rewrites the host.
        ("localhost:3010", "http://localhost:5173"),
    ],
)
def test_own_and_listed_names_pass(host, origin):
    assert check_request(host, origin, lambda: LISTED) is None


@pytest.mark.parametrize(
    ("host", "origin"),
    [
        ("other.test", None),
        ("127.0.0.1.other.test", None),
        ("timon.example.com.other.test", None),
        ("nottunnel.test", None),
        ("localhost:3010", "https://other.test"),
        ("localhost:3010", "http://localhost:8080"),
        ("localhost:3010", "null"),
    ],
)
def test_others_are_refused(host, origin):
    with pytest.raises(Forbidden, match="allowed_hosts"):
        check_request(host, origin, lambda: LISTED)


def test_star_admits_any_host_and_no_foreign_page():
    check_request("other.test", "https://other.test", lambda: "*")

    with pytest.raises(Forbidden):
        check_request("localhost", "https://other.test", lambda: "*")


def test_list_is_read_as_people_type_it():
    typed = " https://Timon.example.com/, *.tunnel.test  localhost:5173,"

    assert read_hosts(typed, called="allowed_hosts") == LISTED
    for bad in "", "example.com/timon", "a*.test":
        with pytest.raises(InvalidInput):
            read_hosts(bad, called="allowed_hosts")
