"""What every call to a server stands on: the link, and a branch or a version."""

from typing import Any, NoReturn, Self

from factmend.client import arguments
from factmend.client.handle import WriteOptions, check_known, described, read_only
from factmend.client.knowledge_base import KnowledgeBase
from factmend.client.remote.link import Call, Link
from factmend.errors import FactmendError


class RemoteHandle(KnowledgeBase):
    """It has a link in place of a store and a model. With a `version` it stays there."""

    def __init__(
        self, link: Link, branch: str, version: str | None = None, *, is_owner: bool = False
    ) -> None:
        self._link = link
        self._branch = branch
        self._version = version
        self._is_owner = is_owner

    def __repr__(self) -> str:
        return described(self._branch, self._version)

    def __getattr__(self, name: str) -> NoReturn:
        """Serving it again, or merging from it, would reach for the store that it lacks."""
        if name in ("_connection", "_open_history", "_pinned"):
            refuse("This")
        raise AttributeError(f"'KnowledgeBase' object has no attribute {name!r}")

    def close(self) -> None:
        if self._is_owner:
            self._link.close()

    def _staying_at(self, version: str) -> Self:
        return type(self)(self._link, self._branch, version)

    def _read(self, route: str, body: dict[str, Any] | None = None, **query: object) -> Call:
        """A version outlives its branch, so it is asked for alone."""
        where = {"at": self._version} if self._version else {"branch": self._branch}
        return Call(route, where | query, body)

    def _sendable(self, options: WriteOptions) -> dict[str, Any]:
        """`WriteOptions`, checked before any file is read."""
        check_known(options)
        self._link.check_open()
        if self._version:
            raise read_only(self._version)
        if arguments.flag(options.get("checks", False), "checks"):
            refuse("Running checks")
        expect = options.get("expect")
        return {
            "message": arguments.text(options.get("message", ""), "message"),
            "expect": None if expect is None else arguments.version(expect),
            "dry_run": arguments.flag(options.get("dry_run", False), "dry_run"),
        }


def refuse(what: str) -> NoReturn:
    raise FactmendError(
        f"{what} is not offered over HTTP: "
        "connect to the server's own file or Neo4j URL, and do it there."
    )
