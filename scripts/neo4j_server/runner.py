"""What the Docker and Java ways of running a server have in common."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

VERSION = "5.26.30"
HOST = "127.0.0.1"
USER = "neo4j"
DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / ".neo4j"
STOP_SECONDS = 60

SETTINGS = {
    "dbms.security.auth_enabled": "true",
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "server.memory.pagecache.size": "512m",
    # Otherwise even an empty server takes half a gigabyte of disk.
    "db.tx_log.preallocate": "false",
}


class LaunchError(Exception):
    """A server could not be started or stopped."""


class NoRunnerError(LaunchError):
    """This machine has nothing to run a server with."""


@dataclass(frozen=True)
class Ports:
    bolt: int
    http: int | None


class Runner(Protocol):
    """One way to run the server of one folder."""

    def missing(self) -> str | None:
        """What this machine lacks for it, if anything."""

    def launch(self, ports: Ports, password: str, *, detach: bool) -> None:
        """Start the server, without waiting for it to answer."""

    def running(self) -> bool: ...

    def log(self) -> str: ...

    def stop(self, *, kill: bool) -> None:
        """End the server if it runs, and wait until it has gone."""


def run(*command: str, env: Mapping[str, str] | None = None, timeout: float | None = None) -> str:
    """Run a program and return all that it printed."""
    program = Path(command[0]).name
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=timeout,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LaunchError(f"Could not run {program}: {error}") from error
    if done.returncode:
        raise LaunchError(f"{program} failed:\n{cause(done.stdout)}")
    return done.stdout


def cause(log: str) -> str:
    """The end of a log, without the stack frames that would crowd out its messages."""
    lines = [line for line in log.splitlines() if line.strip()]
    messages = [line for line in lines if not line.lstrip().startswith(("at ", "... "))]
    return "\n".join(f"  {line}" for line in messages[-20:])


def write_private(path: Path, text: str) -> None:
    """Write a file that nobody else can read, even for a moment."""
    path.unlink(missing_ok=True)
    path.touch(mode=0o600)
    path.write_text(text, encoding="utf-8")
