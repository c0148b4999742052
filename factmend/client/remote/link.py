"""Requests to one server, and the error that each way of failing is."""

import json
import os
import re
import ssl
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from time import sleep
from typing import IO, Any, TypeVar
from urllib.parse import urlsplit

import httpx2

from factmend.client import wire
from factmend.client.handle import closed
from factmend.client.remote.listing import items
from factmend.errors import FactmendError
from factmend.graph.opening import NEO4J_SCHEMES
from factmend.graph.store import StoreError

T = TypeVar("T")

TOKEN = "FACTMEND_TOKEN"
# The seconds before each further try of a read, unless the server says how many.
PAUSES = (0.25, 0.5, 1.0, 2.0)
LONGEST_PAUSE = 5.0
CONNECT_SECONDS = 10.0
# A first question may download a model, and a load may wait behind others.
REPLY_SECONDS = 1800.0

# The server drops an idle connection after five, and a write that met that could not be repeated.
_IDLE_SECONDS = 2.0
_IN_MEMORY = 8 << 20
_LONGEST_QUERY = 60_000
_PASSING = (429, 502, 503, 504)
_TOKEN = re.compile(r"[!-~]+")
_OR_NEO4J = f"For Neo4j, write neo4j://host:7687 (the schemes are {', '.join(NEO4J_SCHEMES)})."
_UNSURE = "The write may have been made: look at the log before you repeat it."


class TooLarge(FactmendError):
    """The server takes less in one request."""


@dataclass(frozen=True, slots=True)
class Call:
    """One request to `/api/ROUTE`. What is None in its `query` is left out."""

    route: str
    query: Mapping[str, Any]
    body: wire.Document | None = None
    file: IO[bytes] | None = None
    # It is sent once, whatever comes of it.
    is_write: bool = False
    seconds: float = REPLY_SECONDS


class Link:
    """Threads may share one. It follows no redirect, which could lead a write elsewhere."""

    def __init__(self, url: str, auth: object) -> None:
        self.url = _checked(url)
        self._token = _token(auth)
        self._http = httpx2.Client(
            headers={"Authorization": f"Bearer {self._token}"} if self._token else {},
            limits=httpx2.Limits(max_connections=None, keepalive_expiry=_IDLE_SECONDS),
            verify=_certificates(self.url),
            # A proxy's loopback is not this machine's.
            trust_env=urlsplit(self.url).hostname not in ("localhost", "127.0.0.1", "::1"),
        )

    def close(self) -> None:
        self._http.close()

    def check_open(self) -> None:
        if self._http.is_closed:
            raise closed()

    def one(self, call: Call, read: Callable[[Any], T]) -> T:
        with self._reply(call) as reply, self._understood(call):
            return read(json.load(reply))

    def each(self, call: Call, read: Callable[[Any], T]) -> Iterator[T]:
        """A list of any length. It is fetched at once, and waits in a file to be read."""

        def results() -> Generator[Any, None, None]:
            with self._reply(call) as reply, self._understood(call):
                yield None
                yield from map(read, items(reply))

        found = results()
        next(found)
        return found

    def _reply(self, call: Call) -> IO[bytes]:
        pauses = iter(() if call.is_write else PAUSES)
        while True:
            self.check_open()
            with ExitStack() as stack:
                reply = stack.enter_context(SpooledTemporaryFile(_IN_MEMORY))
                outcome = self._sent(call, reply)
                if isinstance(outcome, httpx2.Response) and outcome.status_code == 200:
                    stack.pop_all()
                    return reply
                if not _may_pass(outcome) or (pause := next(pauses, None)) is None:
                    # Not from within a handler: the library's errors hold the request's headers.
                    if isinstance(outcome, httpx2.Response):
                        raise self._refusal(call, outcome.status_code, reply)
                    raise self._breakdown(call, outcome)
            sleep(_asked_pause(outcome) or pause)

    def _sent(self, call: Call, reply: IO[bytes]) -> httpx2.Response | httpx2.RequestError:
        query = httpx2.QueryParams({k: v for k, v in call.query.items() if v is not None})
        if len(str(query)) > _LONGEST_QUERY:
            raise FactmendError("A name or a message is too long to send to a server: shorten it.")
        try:
            with self._http.stream(
                "GET" if call.body is None and call.file is None else "POST",
                f"{self.url}/api/{call.route}",
                params=query,
                json=call.body,
                content=call.file,
                headers={"Content-Type": "application/octet-stream"} if call.file else None,
                timeout=httpx2.Timeout(call.seconds, connect=CONNECT_SECONDS),
            ) as response:
                reply.writelines(response.iter_bytes())
        except httpx2.RequestError as error:
            return error
        reply.seek(0)
        return response

    def _breakdown(self, call: Call, error: httpx2.RequestError) -> FactmendError:
        why = self._hidden(str(error).rstrip(".") or type(error).__name__)
        if "CERTIFICATE_VERIFY_FAILED" in why:
            return StoreError(
                f"The certificate of {self.url} is not trusted ({why}): "
                "check the address, or name its authority's certificate in SSL_CERT_FILE."
            )
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return StoreError(
                f"Cannot reach the server at {self.url} ({why}): "
                "check the address, and that 'factmend serve' is running there."
            )
        what_next = _UNSURE if call.is_write else "Check that it is running, and try again."
        return StoreError(f"The server at {self.url} did not reply ({why}). {what_next}")

    def _refusal(self, call: Call, status: int, reply: IO[bytes]) -> FactmendError:
        said = ""
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            document = json.load(reply)
            if "type" in document:
                return wire.error_from(document)
            said = self._hidden(document["error"]) if isinstance(document["error"], str) else ""
        server, how = f"The server at {self.url}", f"as auth= or in {TOKEN}"
        if status == 401 and self._token:
            return FactmendError(f"{server} refused the token: give one of its own {how}.")
        if status == 401:
            return FactmendError(f"{server} needs a token: give it {how}.")
        if status == 403 and call.is_write:
            return FactmendError(f"{server} refused the write: give its write token {how}.")
        if status == 413:
            return TooLarge(f"This is too much for the server at {self.url}. {said}".strip())
        if status == 429:
            unwritten = ", and wrote nothing" if call.is_write else ""
            return FactmendError(f"{server} is too busy{unwritten}: try again later.")
        if status >= 500:
            what_next = _UNSURE if call.is_write else "Try again later."
            return StoreError(
                " ".join(filter(None, [f"{server} failed ({status}).", said, what_next]))
            )
        return FactmendError(said) if said else self._stranger(f"its status is {status}")

    @contextmanager
    def _understood(self, call: Call) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            error = self._stranger("its reply cannot be read")
            raise FactmendError(f"{error} {_UNSURE}") if call.is_write else error from None

    def _stranger(self, why: str) -> FactmendError:
        return FactmendError(
            f"What is at {self.url} does not answer as this version of 'factmend serve' does "
            f"({why}): check the address, with its scheme and port. {_OR_NEO4J}"
        )

    def _hidden(self, text: str) -> str:
        """A proxy's error may repeat the header."""
        if not self._token:
            return text
        return re.sub(rf"(?<!\w){re.escape(self._token)}(?!\w)", "***", text)


def _may_pass(outcome: httpx2.Response | httpx2.RequestError) -> bool:
    if isinstance(outcome, httpx2.Response):
        return outcome.status_code in _PASSING
    return isinstance(outcome, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError)


def _asked_pause(outcome: httpx2.Response | httpx2.RequestError) -> float:
    asked = outcome.headers.get("retry-after", "") if isinstance(outcome, httpx2.Response) else ""
    return min(float(asked), LONGEST_PAUSE) if asked.isdecimal() else 0.0


def _checked(url: str) -> str:
    """It is not repeated until it is known to hold no secret."""
    if any(mark in url for mark in "@?#"):
        raise FactmendError(
            "The URL holds a login or a query: write it as http://host:8000, "
            f"and give the token as auth= or in {TOKEN}. {_OR_NEO4J}"
        )
    with suppress(ValueError, httpx2.InvalidURL):
        parts = urlsplit(url.strip())
        if parts.hostname and parts.port != 0 and httpx2.URL(parts.geturl()).host:
            parts.hostname.encode("idna")
            return parts.geturl().rstrip("/")
    raise FactmendError("The URL has no valid host and port: write it as http://host:8000.")


def _certificates(url: str) -> ssl.SSLContext:
    """Loading them takes longer than a request, so plain HTTP gets a context that trusts none."""
    if url.startswith("http:"):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise FactmendError(
            f"The certificates to trust cannot be read ({error}): check SSL_CERT_FILE."
        ) from None


def _token(auth: object) -> str:
    token = os.environ.get(TOKEN, "") if auth is None else auth
    if not isinstance(token, str):
        raise FactmendError(f"With an http:// URL, auth is the server's token. {_OR_NEO4J}")
    if (token := token.strip()) and not _TOKEN.fullmatch(token):
        raise FactmendError(f"A token is printable ASCII with no spaces: check auth= or {TOKEN}.")
    return token
