"""A real Neo4j Community server on loopback, run through Docker or through Java and Maven.

`start(folder)` returns a `Server` that answers queries, and `stop(folder)` ends it. All that
belongs to a server lies in its folder, so the two calls may come from different processes.
"""

from scripts.neo4j_server.lifecycle import Server, start, stop
from scripts.neo4j_server.runner import LaunchError, NoRunnerError

__all__ = ["LaunchError", "NoRunnerError", "Server", "start", "stop"]
