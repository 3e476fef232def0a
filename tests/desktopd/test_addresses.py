import pytest

from deskhand.desktopd.addresses import Endpoint, is_listed, is_public, parse_allow
from deskhand.runtime.errors import SetupError

NOT_PUBLIC = """
    127.0.0.1 127.8.8.8 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 169.254.169.254 192.0.0.192
    168.63.129.16 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 fec0::1
    ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::a00:1 2002:7f00:1::
"""


def test_only_public_addresses_are_public():
    public = ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]

    assert [address for address in [*NOT_PUBLIC.split(), *public] if is_public(address)] == public


def test_an_entry_allows_one_port_by_name_or_address():
    allow = parse_allow(" Wiki.Example:443, 10.0.0.5:80 ,[0:0::1]:8000,")

    assert allow == (("wiki.example", 443), ("10.0.0.5", 80), ("::1", 8000))
    assert is_listed(Endpoint("wiki.example", 443), "10.9.9.9", allow)
    assert is_listed(Endpoint("other.example", 80), "10.0.0.5", allow)
    assert not is_listed(Endpoint("wiki.example", 22), "10.0.0.5", allow)


@pytest.mark.parametrize("value", ["host", "host:0", "host:65536", ":80", "http://a:80", "::1:80", "a:1 b:2"])
def test_a_bad_entry_names_the_variable(value):
    with pytest.raises(SetupError, match="DESKHAND_SANDBOX_ALLOW"):
        parse_allow(value)
