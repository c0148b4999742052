"""What the owner of a server chooses: who may reach it, and how much they may send."""

import ipaddress
import re
from dataclasses import dataclass, field, fields

from factmend.errors import FactmendError

READ_TOKEN = "FACTMEND_READ_TOKEN"
WRITE_TOKEN = "FACTMEND_WRITE_TOKEN"
MIB = 1 << 20

_TOKEN = re.compile(r"[!-~]+")
_AUTHORITY = re.compile(r"(?:([a-z0-9_.-]+)|\[([0-9a-f:.]+)\])(?::([0-9]{1,5}))?")


@dataclass(frozen=True, slots=True)
class Settings:
    host: str = "127.0.0.1"
    # Once either is set, every request for the graph or the model needs one.
    read_token: str | None = field(default=None, repr=False)
    write_token: str | None = field(default=None, repr=False)
    # Further names that the server is reached by, as through a proxy. Each may have a port.
    allowed_hosts: tuple[str, ...] = ()
    max_body: int = 8 * MIB
    max_upload: int = 64 * MIB
    # In one request.
    max_questions: int = 256
    # Questions that wait for their batch.
    max_waiting: int = 1024
    # Requests under way, and the writes among them.
    max_requests: int = 256
    max_writes: int = 8
    # How long a body may pause.
    body_seconds: float = 30.0

    def __post_init__(self) -> None:
        for name, token in ((READ_TOKEN, self.read_token), (WRITE_TOKEN, self.write_token)):
            if token is not None and not _TOKEN.fullmatch(token):
                raise FactmendError(f"{name} must be printable ASCII with no spaces: set it again.")
        if self.read_token and self.read_token == self.write_token:
            raise FactmendError(
                f"{READ_TOKEN} and {WRITE_TOKEN} are the same, so a reader could write: change one."
            )
        if not (self.has_tokens or is_loopback(self.host)):
            raise FactmendError(
                f"Other machines could reach {self.host!r}, so it needs a token: "
                f"set {READ_TOKEN} or {WRITE_TOKEN}, or listen on 127.0.0.1."
            )
        for name in self.allowed_hosts:
            if host_of(name) is None:
                raise FactmendError(
                    f"{name!r} is not a host: write it as facts.example.com, "
                    "or with a port as facts.example.com:8443."
                )
        for limit in fields(self):
            if limit.name.startswith("max_") and getattr(self, limit.name) < 1:
                raise FactmendError(f"{limit.name} must be at least 1.")

    @property
    def has_tokens(self) -> bool:
        return bool(self.read_token or self.write_token)


def host_of(authority: str) -> str | None:
    """The name or address in `host:port`, or None if that is not its form."""
    found = _AUTHORITY.fullmatch(authority.lower())
    return found[1] or found[2] if found else None


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    """No name is looked up: its owner may point it elsewhere at any time."""
    address = address_of(host)
    return address.is_loopback if address else host.lower() == "localhost"
