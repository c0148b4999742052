import asyncio

import pytest
from mcp import Client

import factmend
from factmend.server.mcp.app import create_server
from factmend.server.mcp.review import Review

WORLD = [
    ("Tidewater", "author", "Mara Voss"),
    ("Mara Voss", "employer", "Gull House"),
    ("Gull House", "member", "Ada"),
    ("Gull House", "member", "Bo"),
]


class Agent:
    """Calls tools through the official client, in this process."""

    def __init__(self, server):
        self.server = server

    def result(self, tool, **arguments):
        async def call():
            async with Client(self.server) as client:
                return await client.call_tool(tool, arguments)

        return asyncio.run(call())

    def __call__(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error
        return result.content[0].text

    def propose(self, subject, relation, object="", **more):
        return self("propose_edit", subject=subject, relation=relation, object=object, **more)

    def values(self, subject, relation, **more):
        facts = self("look_up", subject=subject, relation=relation, **more)["facts"]
        return sorted(fact["object"] for fact in facts)


@pytest.fixture
def owner(target):
    with factmend.connect(**target, author="owner") as kb:
        kb.load(WORLD, name="world")
        yield kb


@pytest.fixture
def agent(owner, target):
    with factmend.connect(**target, author="agent") as kb:
        review = Review(kb, "main", "proposals", "factmend merge proposals")
        yield Agent(create_server(kb, "main", review))
