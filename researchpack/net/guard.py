"""Decides which addresses may be read, and which URLs other services may see."""

import socket
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

import anyio

from researchpack.flow.errors import Refused, Unavailable
from researchpack.text.urls import host_of

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[list[str]]]

FAKE_IP_RANGE = ip_network("198.18.0.0/15")  # where fake-IP proxies put every public name
_WRAPS_IPV4 = [ip_network(prefix) for prefix in ("64:ff9b::/96", "::ffff:0:0:0/96", "::/96")]
_PRIVATE_SUFFIXES = (
    *(".localhost", ".local", ".localdomain", ".internal", ".intranet", ".private"),
    *(".lan", ".corp", ".home", ".home.arpa"),
)


async def resolve_name(host: str) -> list[str]:
    found = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [address[0] for *_, address in found]


def parse_address(host: str) -> Address | None:
    """The address that a host spells, in any form that a resolver would accept, such as 0x7f.1."""
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))
    return None


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if wrapped := address.ipv4_mapped or address.sixtofour:
            return is_public(wrapped)
        if any(address in prefix for prefix in _WRAPS_IPV4):
            return is_public(IPv4Address(int(address) & 0xFFFFFFFF))
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


class Guard:
    def __init__(self, allowed: Iterable[str] = (), resolver: Resolver = resolve_name) -> None:
        self._resolver = resolver
        self._names: set[str] = set()
        self._networks = []
        for entry in allowed:
            try:
                self._networks.append(ip_network(entry, strict=False))
            except ValueError:
                self._names.add(entry.lower())

    async def addresses(self, host: str) -> list[Address]:
        """Where to connect for `host`. Connect to these, for a second look-up may differ."""
        addresses = await self._resolve(host)
        if not addresses:
            raise Unavailable(f"cannot resolve {host}")
        self._check(host, addresses)
        return sorted(addresses, key=lambda address: address.version)

    async def check(self, host: str) -> list[Address]:
        """Refuse a private host for a proxy or reader, which may resolve names that we cannot."""
        addresses = await self._resolve(host)
        self._check(host, addresses)
        if not addresses and _sounds_private(host) and host not in self._names:
            raise Refused(f"{host} is a private name; to read it, add it to FETCH_ALLOW_HOSTS")
        return addresses

    async def is_private(self, url: str) -> bool:
        """Whether `url` is read only by leave of FETCH_ALLOW_HOSTS, or with a password."""
        host = host_of(url)
        addresses = await self.check(host)
        behind_proxy = parse_address(host) is None and not _sounds_private(host)
        public = (
            all(is_public(a) or (behind_proxy and a in FAKE_IP_RANGE) for a in addresses)
            if addresses
            else host not in self._names
        )
        return not public or "@" in urlsplit(url).netloc

    async def is_own(self, service_url: str) -> bool:
        """Whether the service is one that the user runs, and so may be told of any URL."""
        if (service := host_of(service_url)) in self._names:
            return True
        own = await self._resolve(service) if self._networks else []
        return bool(own) and all(self._listed(a) and a not in FAKE_IP_RANGE for a in own)

    async def _resolve(self, host: str) -> list[Address]:
        if literal := parse_address(host):
            return [literal]
        try:
            return [ip_address(found) for found in dict.fromkeys(await self._resolver(host))]
        except (OSError, UnicodeError):
            return []

    def _listed(self, address: Address) -> bool:
        return any(address in network for network in self._networks)

    def _check(self, host: str, addresses: list[Address]) -> None:
        if host.rstrip(".") in self._names:
            return
        for address in addresses:
            if is_public(address) or self._listed(address):
                continue
            if address in FAKE_IP_RANGE:
                raise Refused(
                    f"{host} resolves into {FAKE_IP_RANGE}, as names do behind a fake-IP proxy; "
                    f"if you use one, set FETCH_ALLOW_HOSTS={FAKE_IP_RANGE}"
                )
            raise Refused(f"{host} is a private address; to read it, add it to FETCH_ALLOW_HOSTS")


def _sounds_private(host: str) -> bool:
    return "." not in host or host.endswith(_PRIVATE_SUFFIXES)
