"""The knowledge base that a server holds."""

from collections.abc import Callable, Mapping
from functools import wraps
from operator import itemgetter
from typing import NoReturn

from factmend.client.knowledge_base import KnowledgeBase
from factmend.client.remote.handle import refuse
from factmend.client.remote.link import CONNECT_SECONDS, Call, Link
from factmend.client.remote.reading import RemoteReading
from factmend.client.remote.writing import RemoteWriting
from factmend.errors import FactmendError

# Of `connect`'s arguments, those that the command line also takes from the environment.
_VARIABLES = ("llm", "reader", "planner")


class RemoteKnowledgeBase(RemoteReading, RemoteWriting):
    """The calls that the HTTP API has. Any other says where it can be made."""


def open_remote(
    url: str, graph: str, branch: str, auth: object, servers_own: Mapping[str, object]
) -> KnowledgeBase:
    """`servers_own` are the arguments of `connect` that only the server's owner can give."""
    link = Link(url, auth)
    try:
        for name, value in servers_own.items():
            if value is not None and (name, value) != ("method", "auto"):
                raise _not_yours(name)
        call = Call("head", {"branch": branch}, seconds=3 * CONNECT_SECONDS)
        if graph not in ("default", served := link.one(call, itemgetter("graph"))):
            raise FactmendError(
                f"The server at {link.url} holds the graph {served!r}, not {graph!r}: "
                "name none, or serve that one with 'factmend serve --graph'."
            )
    except BaseException:
        link.close()
        raise
    return RemoteKnowledgeBase(link, branch, is_owner=True)


def _not_yours(name: str) -> FactmendError:
    if name == "author":
        return FactmendError(
            "A server signs its own commits: leave out the author, or set FACTMEND_AUTHOR "
            "where 'factmend serve' runs."
        )
    unset = f" (and unset FACTMEND_{name.upper()})" if name in _VARIABLES else ""
    return FactmendError(
        f"The {name} is the server's to choose: leave it out here{unset}, "
        "and give it to 'factmend serve'."
    )


def _refused(name: str) -> Callable[..., NoReturn]:
    @wraps(getattr(KnowledgeBase, name))
    def call(*_: object, **__: object) -> NoReturn:
        refuse(f"`{name}`")

    return call


# A call that is added to the knowledge base is refused here until it is written for a server too.
# `ask` is `ask_many` of one.
for _name in dir(KnowledgeBase):
    _is_inherited = getattr(RemoteKnowledgeBase, _name) is getattr(KnowledgeBase, _name)
    if _is_inherited and not _name.startswith("_") and _name != "ask":
        setattr(RemoteKnowledgeBase, _name, _refused(_name))
