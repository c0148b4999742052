"""Run the server in a container of the official image."""

import hashlib
import os
import sys
from pathlib import Path

from scripts.neo4j_server.runner import (
    HOST,
    SETTINGS,
    STOP_SECONDS,
    USER,
    VERSION,
    LaunchError,
    Ports,
    run,
)

IMAGE = f"neo4j:{VERSION}-community"


class DockerRunner:
    """The container is found by a label made from its folder, so no other one is touched."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._label = f"factmend.folder={hashlib.sha256(bytes(folder)).hexdigest()}"

    def missing(self) -> str | None:
        try:
            run("docker", "info", timeout=30)
        except LaunchError:
            return "no Docker engine answers"
        return None

    def launch(self, ports: Ports, password: str, *, detach: bool) -> None:
        # `detach` has no effect: a container never belongs to the caller's process group.
        self.stop(kill=True)
        data = self._folder / "data"
        data.mkdir(exist_ok=True)
        settings = SETTINGS | {
            "server.memory.heap.max_size": "2g",
            "server.bolt.advertised_address": f"{HOST}:{ports.bolt}",
        }
        options = [
            f"--label={self._label}",
            # Otherwise the image hands the data to a user of its own, and it cannot be deleted.
            f"--user={os.getuid()}:{os.getgid()}",
            f"--volume={data}:/data",
            f"--publish={HOST}:{ports.bolt}:7687",
            *([f"--publish={HOST}:{ports.http}:7474"] if ports.http else []),
            *(f"--env={_variable(name)}={value}" for name, value in settings.items()),
            # Without a value it is taken from the environment, which keeps it out of `ps`.
            "--env=NEO4J_AUTH",
        ]
        print(f"Starting {IMAGE}, which Docker downloads the first time...", file=sys.stderr)
        run("docker", "run", "--detach", *options, IMAGE, env={"NEO4J_AUTH": f"{USER}/{password}"})

    def running(self) -> bool:
        return bool(self._containers())

    def log(self) -> str:
        return "".join(run("docker", "logs", found) for found in self._containers("--all"))

    def stop(self, *, kill: bool) -> None:
        for container in self._containers("--all"):
            if not kill:
                run("docker", "stop", "-t", str(STOP_SECONDS), container)
            # `--volumes` drops the image's unnamed volume for logs, never the mounted data.
            run("docker", "rm", "--force", "--volumes", container)

    def _containers(self, *options: str) -> list[str]:
        if self.missing():
            return []
        listing = run("docker", "ps", "--quiet", f"--filter=label={self._label}", *options)
        # The client may print warnings among the ids.
        return [line for line in listing.splitlines() if line.isalnum()]


def _variable(setting: str) -> str:
    """The environment variable from which the image takes a setting."""
    return "NEO4J_" + setting.replace("_", "__").replace(".", "_")
