"""Run the server as a Java process, on jars that Maven fetches."""

import fcntl
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from scripts.neo4j_server.runner import (
    DEFAULT_FOLDER,
    HOST,
    SETTINGS,
    STOP_SECONDS,
    VERSION,
    LaunchError,
    Ports,
    run,
    write_private,
)

POM = Path(__file__).with_name("pom.xml")
JVM_OPTIONS = (
    "-Xmx2g",
    "-Dfile.encoding=UTF-8",
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
)


class JavaRunner:
    """The server inherits a lock on its pid file, which the kernel drops when it ends.

    The pid is believed only while that lock is held. So a pid that has since passed to another
    program, after a crash or a reboot, is never signalled.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pid_file = folder / "server.pid"
        self._log_file = folder / "console.log"

    def missing(self) -> str | None:
        try:
            found = re.search(r'version "(?:1\.)?(\d+)', run(_java(), "-version"))
        except LaunchError:
            return "Java is not installed"
        if found and int(found[1]) < 17:
            return f"Java {found[1]} is too old"
        return None if shutil.which("mvn") else "Maven is not installed"

    def launch(self, ports: Ports, password: str, *, detach: bool) -> None:
        env = {"CLASSPATH": _classpath(), "NEO4J_HOME": str(self._folder)}
        env["NEO4J_CONF"] = str(self._configure(ports))
        self._set_first_password(password, env)
        command = [
            _java(),
            *JVM_OPTIONS,
            "org.neo4j.server.CommunityEntryPoint",
            f"--home-dir={self._folder}",
            f"--config-dir={env['NEO4J_CONF']}",
            "--console-mode",
        ]
        with self._pid_file.open("w") as pid_file, self._log_file.open("w") as log:
            fcntl.flock(pid_file, fcntl.LOCK_EX)
            process = subprocess.Popen(
                command,
                cwd=self._folder,
                env={**os.environ, **env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                pass_fds=[pid_file.fileno()],
                start_new_session=detach,
            )
            pid_file.write(str(process.pid))
        # A caller that restarts the server many times would otherwise collect zombies.
        threading.Thread(target=process.wait, daemon=True).start()

    def running(self) -> bool:
        try:
            with self._pid_file.open() as pid_file:
                fcntl.flock(pid_file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def log(self) -> str:
        return self._log_file.read_text(encoding="utf-8", errors="replace")

    def stop(self, *, kill: bool) -> None:
        if not kill:
            self._end_with(signal.SIGTERM)
        self._end_with(signal.SIGKILL)
        if self.running():
            raise LaunchError(f"The server in {self._folder} would not stop.")

    def _end_with(self, number: signal.Signals) -> None:
        if self.running():
            with suppress(ProcessLookupError):
                os.kill(int(self._pid_file.read_text()), number)
        deadline = time.monotonic() + STOP_SECONDS
        while self.running() and time.monotonic() < deadline:
            time.sleep(0.1)

    def _configure(self, ports: Ports) -> Path:
        settings = SETTINGS | {
            "server.bolt.enabled": "true",
            "server.bolt.listen_address": f"{HOST}:{ports.bolt}",
            "server.bolt.advertised_address": f"{HOST}:{ports.bolt}",
            "server.http.enabled": "true" if ports.http else "false",
        }
        if ports.http:
            settings["server.http.listen_address"] = f"{HOST}:{ports.http}"
            settings["server.http.advertised_address"] = f"{HOST}:{ports.http}"
        conf = self._folder / "conf"
        conf.mkdir(exist_ok=True)
        (conf / "neo4j.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        return conf

    def _set_first_password(self, password: str, env: dict[str, str]) -> None:
        if (self._folder / "data" / "dbms" / "auth.ini").exists():
            return
        # Java reads these arguments from a file, which keeps the password out of `ps`.
        arguments = self._folder / "admin.args"
        write_private(arguments, f"org.neo4j.cli.AdminTool dbms set-initial-password {password}\n")
        try:
            run(_java(), f"@{arguments}", env=env)
        finally:
            arguments.unlink()


def _java() -> str:
    """The same Java that Maven picks."""
    home = os.environ.get("JAVA_HOME")
    return str(Path(home, "bin", "java")) if home else "java"


def _classpath() -> str:
    """The server's jars in Maven's local repository. Maven is slow, so its answer is kept."""
    cache = DEFAULT_FOLDER / f"classpath-{VERSION}"
    if cache.exists() and cache.stat().st_mtime >= POM.stat().st_mtime:
        classpath = cache.read_text()
        if all(Path(jar).is_file() for jar in classpath.split(os.pathsep)):
            return classpath
    print(f"Fetching Neo4j {VERSION} with Maven...", file=sys.stderr)
    DEFAULT_FOLDER.mkdir(mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=DEFAULT_FOLDER) as scratch:
        answer = Path(scratch, "classpath")
        run(
            *("mvn", "--batch-mode", "--quiet", "--file", str(POM)),
            "dependency:build-classpath",
            "-DincludeScope=runtime",
            f"-Dneo4j.version={VERSION}",
            f"-Dmdep.outputFile={answer}",
        )
        answer.replace(cache)
    return cache.read_text()
