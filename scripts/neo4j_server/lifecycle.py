"""Start, reuse and stop the server of a folder."""

import fcntl
import json
import os
import secrets
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from neo4j import GraphDatabase
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from scripts.neo4j_server.docker import DockerRunner
from scripts.neo4j_server.java import JavaRunner
from scripts.neo4j_server.runner import (
    DEFAULT_FOLDER,
    HOST,
    USER,
    LaunchError,
    NoRunnerError,
    Ports,
    Runner,
    cause,
    write_private,
)

RUNNERS: dict[str, Callable[[Path], Runner]] = {"docker": DockerRunner, "java": JavaRunner}
USUAL_PORTS = Ports(bolt=7687, http=7474)
START_SECONDS = 240


@dataclass(frozen=True)
class Server:
    url: str
    auth: tuple[str, str] = field(repr=False)
    browser_url: str | None = None


@dataclass(frozen=True)
class _Launch:
    """How a folder's server was last started."""

    runner: str
    ports: Ports


def start(folder: Path = DEFAULT_FOLDER, *, throwaway: bool = False) -> Server:
    """Return the folder's server once it answers, starting it unless it runs already.

    A restarted server keeps its data, its password and, if they are still free, its ports.
    A throwaway one leaves the usual ports alone, serves no Browser, and stays in the caller's
    process group, so that what ends the group ends it too.
    """
    folder = folder.resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _locked(folder):
        last = _last_launch(folder)
        if last and RUNNERS[last.runner](folder).running():
            return _answering(folder, last)
        launch = _Launch(_choose_runner(folder), _choose_ports(last, throwaway))
        write_private(folder / "launch.json", json.dumps(asdict(launch)))
        runner = RUNNERS[launch.runner](folder)
        try:
            runner.launch(launch.ports, _password(folder), detach=not throwaway)
            return _answering(folder, launch)
        except BaseException:
            runner.stop(kill=True)
            raise


def stop(folder: Path = DEFAULT_FOLDER, *, kill: bool = False) -> bool:
    """End the folder's server, and say whether it was running. `kill` imitates a crash."""
    folder = folder.resolve()
    if not folder.is_dir():
        return False
    with _locked(folder):
        last = _last_launch(folder)
        if last is None:
            return False
        runner = RUNNERS[last.runner](folder)
        was_running = runner.running()
        runner.stop(kill=kill)
        return was_running


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep two callers from starting a server each on the same data."""
    with (folder / "launch.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _last_launch(folder: Path) -> _Launch | None:
    try:
        saved = json.loads((folder / "launch.json").read_text())
    except (FileNotFoundError, json.JSONDecodeError):
        return None
    return _Launch(saved["runner"], Ports(**saved["ports"]))


def _password(folder: Path) -> str:
    path = folder / "password"
    if not path.exists() or not path.stat().st_size:
        # Hexadecimal needs no quoting, and never begins like an option.
        write_private(path, secrets.token_hex(16))
    return path.read_text().strip()


def _choose_runner(folder: Path) -> str:
    wanted = os.environ.get("FACTMEND_NEO4J_RUNNER")
    if wanted and wanted not in RUNNERS:
        raise LaunchError(f"FACTMEND_NEO4J_RUNNER must be docker or java, not {wanted!r}.")
    lacks = []
    for name in [wanted] if wanted else RUNNERS:
        lack = RUNNERS[name](folder).missing()
        if lack is None:
            return name
        lacks.append(lack)
    raise NoRunnerError(
        f"Neo4j needs a running Docker engine, or Java 17+ and Maven, but {' and '.join(lacks)}."
    )


def _choose_ports(last: _Launch | None, throwaway: bool) -> Ports:
    if throwaway:
        return Ports(_free_port(last.ports.bolt if last else None), None)
    wanted = last.ports if last else USUAL_PORTS
    return Ports(_free_port(wanted.bolt), _free_port(wanted.http))


def _free_port(wanted: int | None) -> int:
    if wanted:
        with suppress(OSError):
            # On macOS a bind to loopback succeeds though another program has every address.
            _try_bind("", wanted)
            return _try_bind(HOST, wanted)
    return _try_bind(HOST, 0)


def _try_bind(host: str, port: int) -> int:
    with socket.socket() as probe:
        # The closed connections of a server that has just stopped do not make its port busy.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((host, port))
        return int(probe.getsockname()[1])


def _answering(folder: Path, launch: _Launch) -> Server:
    runner, ports = RUNNERS[launch.runner](folder), launch.ports
    server = Server(
        url=f"bolt://{HOST}:{ports.bolt}",
        auth=(USER, _password(folder)),
        browser_url=f"http://{HOST}:{ports.http}/browser/" if ports.http else None,
    )
    deadline = time.monotonic() + START_SECONDS
    with GraphDatabase.driver(server.url, auth=server.auth, connection_timeout=5) as driver:
        while runner.running():
            try:
                with driver.session(database="neo4j") as session:
                    session.run("RETURN 1").consume()
                return server
            except AuthError:
                raise LaunchError(
                    f"Neo4j refuses the password in {folder / 'password'}. Put the right one "
                    f"there, or stop the server and delete {folder} to begin with no data."
                ) from None
            except (DriverError, Neo4jError):
                if time.monotonic() > deadline:
                    raise LaunchError(
                        f"Neo4j did not answer in {START_SECONDS} seconds:\n{cause(runner.log())}"
                    ) from None
                time.sleep(0.5)
    raise LaunchError(f"Neo4j ended while starting:\n{cause(runner.log())}")
