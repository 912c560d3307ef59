"""Which network addresses are public."""

from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_ISATAP_MARKS = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")


def is_public(host: str) -> bool:
    """Return whether an IP address, and any IPv4 address it wraps, is public."""
    try:
        address = ip_address(host)
    except ValueError:
        return False
    if isinstance(address, IPv4Address):
        return _is_global(address)
    wrapped = IPv4Address(address.packed[12:])
    if address.ipv4_mapped or address in _NAT64:
        return _is_global(wrapped)
    if address.packed[8:12] in _ISATAP_MARKS and not _is_global(wrapped):
        return False
    # Python counts the 6to4 and Teredo tunnels as not global, whatever they wrap.
    return address in _GLOBAL_UNICAST and _is_global(address)


def _is_global(address: IPv4Address | IPv6Address) -> bool:
    return address.is_global and not address.is_multicast
