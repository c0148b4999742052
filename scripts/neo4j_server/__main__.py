"""The command behind `make neo4j` and `make neo4j-stop`."""

import argparse
import shlex
import sys
from pathlib import Path

from scripts.neo4j_server import LaunchError, Server, start, stop
from scripts.neo4j_server.runner import DEFAULT_FOLDER


def describe(server: Server, folder: Path) -> str:
    """How to reach the server. The password is given by its file, to keep it out of logs."""
    password_file = shlex.quote(str(folder.resolve() / "password"))
    return (
        f"Neo4j is running at {server.url}\n"
        f"Neo4j Browser is at {server.browser_url}\n\n"
        f"  export NEO4J_USERNAME={server.auth[0]}\n"
        f'  export NEO4J_PASSWORD="$(cat {password_file})"\n\n'
        "`make neo4j-stop` stops it and keeps its data."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.neo4j_server", description=__doc__)
    parser.add_argument("action", choices=["start", "stop"])
    parser.add_argument("--folder", type=Path, default=DEFAULT_FOLDER, help="where its data lies")
    arguments = parser.parse_args()
    try:
        if arguments.action == "start":
            print(describe(start(arguments.folder), arguments.folder))
        else:
            print("Neo4j has stopped." if stop(arguments.folder) else "Neo4j was not running.")
    except (LaunchError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
