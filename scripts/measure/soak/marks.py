"""Tells what one run started from everything else on the machine."""

import os
import re
import secrets
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from ..child import output_of


class Mark:
    """Processes bear it as their limit on file locks, and containers in their environment.

    Every descendant inherits that limit and Linux does not enforce it. A variable would not do for
    processes: nginx, Redis and PostgreSQL write their titles over theirs.
    """

    def __init__(self) -> None:
        self._number = 2**40 + secrets.randbits(40)
        self.launcher = ["prlimit", f"--locks={self._number}:"]
        self.variable = f"SOAK_MARK={self._number}"

    def processes(self) -> list[int]:
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                marked = re.search(
                    rf"^Max file locks +{self._number} ", (folder / "limits").read_text(), re.M
                )
                # A zombie holds nothing, and only waits for init.
                if marked and (folder / "stat").read_text().rpartition(")")[2].split()[0] != "Z":
                    found.append(int(folder.name))
        return found

    def containers(self) -> list[str]:
        if not (every := output_of("docker", "ps", "--all", "--quiet").split()):
            return []
        # It exits 1 if one has gone since it was listed, and still describes the rest.
        inspect = ["docker", "inspect", "--format", "{{.Id}} {{json .Config.Env}}", *every]
        described = subprocess.run(inspect, capture_output=True, text=True).stdout
        return [line[:12] for line in described.splitlines() if f'"{self.variable}"' in line]


def remove(processes: list[int], containers: list[str]) -> None:
    for pid in processes:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    if containers:
        subprocess.run(["docker", "rm", "--force", *containers], capture_output=True)
