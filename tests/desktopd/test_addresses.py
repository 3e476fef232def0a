"""The address rules, as pure functions: nothing here is looked up or connected to."""

import pytest

from deskhand.desktopd.addresses import as_address, parse_allow, parse_endpoint, relayed_endpoints, scope_of
from deskhand.desktopd.reach import Reach
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

PUBLIC = "93.184.216.34 2606:2800:220:1::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822"
PRIVATE = "10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1"
NEAR = """
    127.0.0.1 127.8.8.8 0.0.0.0 169.254.169.254 192.0.0.192 168.63.129.16 100.100.100.200 224.0.0.1
    :: ::1 fe80::1 ff02::1 fd00:ec2::254 ::127.0.0.1 ::ffff:127.0.0.1 64:ff9b::a9fe:a9fe 2002:7f00:1::
"""
EVERY_KIND = f"{PUBLIC} {PRIVATE} {NEAR}"


def refusal(allow, asked, address, mode="public", scope=None):
    reach, asked, address = Reach(mode, parse_allow(allow)), parse_endpoint(asked), as_address(address)
    return reach.before_lookup(asked) or reach.at_address(asked, address, scope or scope_of(address))


@pytest.mark.parametrize(
    ("mode", "allow", "reached"),
    [
        ("public", "", PUBLIC),
        ("listed", "", ""),
        ("off", "a.corp.example:80,0.0.0.0/0", ""),
        ("listed", "0.0.0.0/0,::/0", f"{PUBLIC} {PRIVATE}"),
        ("listed", "*.corp.example:80", f"{PUBLIC} {PRIVATE}"),
        ("listed", "a.corp.example", f"{PUBLIC} {PRIVATE}"),
        ("listed", "10.0.0.0/8:80,[fd00::/8]:80,192.168.0.0/16:81", "10.1.2.3 fd00::1 ::ffff:10.0.0.1"),
        ("listed", "169.254.169.254:80", "169.254.169.254"),
    ],
)
def test_which_addresses_a_name_may_lead_to(mode, allow, reached):
    passed = [each for each in EVERY_KIND.split() if not refusal(allow, "a.corp.example:80", each, mode)]

    assert passed == reached.split()


@pytest.mark.parametrize(
    ("asked", "is_reached"),
    [
        ("wiki.example:443", True),
        ("WIKI.example.:443", True),
        ("wiki.example:22", False),
        ("a.wiki.example:443", False),
        ("a.b.corp.example:22", True),
        ("corp.example:22", False),
        ("evilcorp.example:22", False),
    ],
)
def test_names_match_whole_and_wildcards_match_below(asked, is_reached):
    assert (refusal(" Wiki.Example:443, *.corp.example,", asked, "10.0.0.5") is None) == is_reached


def test_the_host_opens_only_to_an_exact_entry_and_link_local_only_to_its_address():
    assert refusal("app.test:80", "app.test:80", "127.0.0.1") is None
    assert refusal("app.test", "app.test:80", "10.0.0.2", scope="host") is None
    assert "add app.test:80 to" in refusal("10.0.0.0/8,*.test", "app.test:80", "10.0.0.2", scope="host")
    assert "add 169.254.0.9:80 to" in refusal("app.test:80", "app.test:80", "169.254.0.9")


def test_a_name_that_cannot_be_allowed_is_not_looked_up():
    asked = parse_endpoint("secret.example:443")

    assert Reach("listed", parse_allow("a.example,127.0.0.1:4430,10.0.0.0/8:22")).before_lookup(asked)
    assert "DESKHAND_SANDBOX_NETWORK" in Reach("off", ()).before_lookup(asked)


def test_a_name_that_only_the_hosts_proxy_knows_must_look_public_or_be_listed():
    names = ["a.example", "wiki", "db.internal", "a.localhost", "10.1", "listed.internal"]

    def passed(mode):
        reach = Reach(mode, parse_allow("listed.internal,10.0.0.0/8"))
        return [name for name in names if reach.unresolved(parse_endpoint(f"{name}:80")) is None]

    assert passed("public") == ["a.example", "listed.internal"]
    assert passed("listed") == ["listed.internal"]
    assert passed("off") == []


def test_only_loopback_entries_are_relayed_and_none_when_the_network_is_off():
    allow = "[0:0::1]:8000,localhost:8001,10.0.0.5:80,0.0.0.0/0:8002,*.localhost:8003"

    assert relayed_endpoints(Settings(sandbox_allow=allow)) == [("::1", 8000), ("localhost", 8001)]
    assert relayed_endpoints(Settings(sandbox_allow=allow, sandbox_network="off")) == []


@pytest.mark.parametrize(
    "value",
    [
        *("host:0", "host:65536", ":80", "http://a:80", "::1:80", "a:1 b:2", "*", "a.*.b", "*.0.0.1", "[a]"),
        *("10.0.0.0/33", "10.0.0.256", "localhost", "127.0.0.1", "127.0.0.0/8", "169.254.0.0/16:80"),
    ],
)
def test_a_bad_entry_names_the_variable(value):
    with pytest.raises(SetupError, match="DESKHAND_SANDBOX_ALLOW"):
        parse_allow(value)
