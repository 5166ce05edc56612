import pytest

from timon_core import InvalidInput
from timon_core.rules.access.network_addresses import origin_named, origin_of

PUBLIC = "example.com EXAMPLE.com.:8443 8.8.8.8 [2606:4700::1111] localhost.example.com".split()  # noqa: SIM905
LOCAL = """
    localhost LOCALHOST. app.localhost intranet printer.local metadata.google.internal
    127.0.0.1 127.9.9.9:3010 0.0.0.0 169.254.169.254 10.0.0.1 192.168.1.1 100.64.0.1 224.0.0.1
    [::1] [::] [fe80::1] [fd00:ec2::254] [::ffff:127.0.0.1] [64:ff9b::7f00:1] [2002:7f00:1::]
""".split()  # noqa: SIM905
UNCLEAR = [
    *("http://2130706433", "http://0x7f.1", "http://127.1", "http://0177.0.0.1"),
    *("http://%6cocalhost", "http://ⓛocalhost", "http://local\thost", "http://a.com\\.b.com"),
    *("http://[fe80::1%25eth0]", "http://[::1", "http://a.com:0", "http://a.com:99999"),
    *("file:///etc/passwd", "ftp://a.com:21", "a.com", "http://", "http:///a.com", "http://.."),
]


@pytest.mark.parametrize("host", PUBLIC + LOCAL)
def test_only_an_address_of_the_open_internet_is_public(host):
    assert origin_of(f"https://{host}/mcp?from=me@work").is_public == (host in PUBLIC)


@pytest.mark.parametrize("url", UNCLEAR)
def test_address_that_programs_may_read_differently_is_refused(url):
    with pytest.raises(InvalidInput, match="not a plain http"):
        origin_of(url)


def test_password_in_an_address_is_refused_and_not_repeated():
    with pytest.raises(InvalidInput, match="password") as refusal:
        origin_of("https://kim:hunter22@example.com/")

    assert "hunter22" not in str(refusal.value)


def test_host_has_one_spelling():
    assert str(origin_named("https://API.GitHub.com:443/")) == "api.github.com"
    assert str(origin_named("http://[0::1]:8080")) == "http://[::1]:8080"
    with pytest.raises(InvalidInput, match=r"Give api\.github\.com, with no path"):
        origin_named("api.github.com/user")
