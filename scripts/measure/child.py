"""Processes that we start, and waits that add no time of their own."""

import os
import select
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Self, TypeVar

Command = Sequence[str | Path]
T = TypeVar("T")


class Failure(Exception):
    """A measurement could not be taken."""


def poll(what: str, attempt: Callable[[], T | None], limit: float = 30, pause: float = 0.001) -> T:
    """Tries again and again, and returns the first true result."""
    deadline = time.monotonic() + limit
    while not (result := attempt()):
        if time.monotonic() > deadline:
            raise Failure(f"waited {limit:g} s for {what}")
        time.sleep(pause)
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def output_of(*command: str | Path, env: Mapping[str, str] = {}, cwd: Path | None = None) -> str:
    """Runs a tool that has to succeed."""
    done = subprocess.run(
        command, env={**os.environ, **env}, cwd=cwd, capture_output=True, text=True, errors="replace"
    )
    if done.returncode != 0:
        words = " ".join(map(str, command))
        raise Failure(f"{words} exited {done.returncode}: {(done.stdout + done.stderr)[-500:]}")
    return done.stdout.strip()


class Child:
    """A process in a group of its own, which is killed when the `with` block ends."""

    _lock = threading.RLock()  # A signal handler takes it too.
    _living: set["Child"] = set()
    _closed = False

    def __init__(
        self,
        command: Command,
        env: Mapping[str, str] = {},
        cwd: Path | None = None,
        output: int | IO[bytes] = subprocess.DEVNULL,
    ) -> None:
        self.began = time.monotonic()
        self.peak_bytes = 0
        with Child._lock:
            if Child._closed:
                raise Failure("interrupted")
            self._process = subprocess.Popen(
                command,
                env={**os.environ, **env},
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            Child._living.add(self)
        self.pid = self._process.pid
        self._pidfd = os.pidfd_open(self.pid)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        # The group is killed before its leader is reaped, so the id cannot have been given to another.
        with Child._lock:
            Child._living.remove(self)
            os.killpg(self.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._pidfd)
        self.close_output()

    @classmethod
    def end_all(cls) -> None:
        """Frees every thread that waits for a child, and lets none start another."""
        with cls._lock:
            cls._closed = True
            for child in cls._living:
                os.killpg(child.pid, signal.SIGKILL)

    def signal(self, number: int = signal.SIGTERM) -> None:
        os.kill(self.pid, number)

    def close_output(self) -> None:
        if self._process.stdout:
            self._process.stdout.close()

    def exits_within(self, seconds: float) -> bool:
        # Popen.wait with a timeout polls, and is up to 50 ms late.
        return bool(select.select([self._pidfd], [], [], seconds)[0])

    def wait(self, limit: float = 60, watch_memory: bool = False) -> int:
        """The exit code, or minus the signal that ended it."""
        deadline = time.monotonic() + limit
        while not self.exits_within(0.005 if watch_memory else limit):
            if time.monotonic() >= deadline:
                raise Failure(f"still running after {limit:g} s")
            self._sample_memory()
        if Child._closed:
            raise Failure("interrupted")
        end = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT)
        assert end
        return end.si_status if end.si_code == os.CLD_EXITED else -end.si_status

    def _sample_memory(self) -> None:
        # The peak that wait4 reports covers the process's children too.
        with suppress(IndexError, OSError):
            status = Path(f"/proc/{self.pid}/status").read_text()
            self.peak_bytes = 1024 * int(status.split("VmHWM:")[1].split()[0])

    def lines(self, limit: float = 60) -> Iterator[str]:
        """Its output as it comes, if that was made a pipe."""
        assert self._process.stdout
        pipe = self._process.stdout.fileno()
        deadline = time.monotonic() + limit
        rest = b""
        while select.select([pipe], [], [], max(0, deadline - time.monotonic()))[0]:
            if not (chunk := os.read(pipe, 65536)):
                return
            *whole, rest = (rest + chunk).split(b"\n")
            yield from (line.decode(errors="replace") for line in whole)
        raise Failure(f"the awaited output did not come in {limit:g} s")
