"""Runs stopdrill, and keeps what it said."""

import json
import os
import shlex
import shutil
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .child import Child, Command, Failure, output_of

REPO = Path(__file__).resolve().parents[2]
SCENARIOS = REPO / "scenarios"
PROGRAMS = Path(__file__).resolve().parent / "programs"
EXAMPLE_IMAGE = "stopdrill-example:exec"

PASS, FAIL, BAD_OPTIONS, INCONCLUSIVE, COULD_NOT_RUN = range(5)

Json = Any


@dataclass
class Run:
    """One finished `stopdrill run`. Its folder holds the command, the output and the JSON report."""

    folder: Path
    code: int | None  # None if it outlasted its limit.
    seconds: float
    peak_bytes: int

    @property
    def output(self) -> str:
        return (self.folder / "output.txt").read_text(errors="replace")

    @property
    def report(self) -> Path:
        return self.folder / "run.json"

    @cached_property
    def scenarios(self) -> list[Json]:
        return list(json.loads(self.report.read_bytes())["scenarios"]) if self.report.exists() else []

    def drills(self, name: str) -> list[Json]:
        return [drill for one in self.scenarios for drill in one["drills"] if drill["name"] == name]

    def expect(self, code: int) -> "Run":
        """A time is worth nothing if the verdict is wrong."""
        if self.code != code:
            raise Failure(f"stopdrill ended with {self.code}, not {code}:\n{self.output[-1500:]}")
        return self


class Product:
    """A copy of the two programs, which a rebuild cannot change and any user can run."""

    def __init__(self, build: Path, scratch: Path) -> None:
        self.build = build
        self.scratch = scratch
        self.bin = self.folder()
        self.stopdrill = Path(shutil.copy(build / "stopdrill", self.bin))
        self.target = Path(shutil.copy(build / "stopdrill-target", self.bin))
        os.environ["PATH"] = f"{self.bin}:{os.environ['PATH']}"

    def folder(self) -> Path:
        path = Path(tempfile.mkdtemp(dir=self.scratch))
        # nginx and PostgreSQL give up root, and must still reach their files.
        path.chmod(0o755)
        return path

    def scenario_file(self, scenario: Json) -> Path:
        path = self.folder() / "scenario.yaml"
        path.write_text(json.dumps(scenario, default=str, indent=2))
        return path

    def ensure_images(self) -> None:
        if not output_of("docker", "images", "--quiet", EXAMPLE_IMAGE):
            output_of(REPO / "scripts/images", self.bin)

    def start(
        self,
        folder: Path,
        arguments: Command,
        *,
        under: Command = (),
        env: Mapping[str, str] = {},
        output: int | None = None,
    ) -> Child:
        """Starts `stopdrill run`, by way of the command `under` if there is one."""
        command = [*under, self.stopdrill, "run", *arguments]
        words = [f"{name}={value}" for name, value in env.items()] + [str(word) for word in command]
        (folder / "command.txt").write_text(shlex.join(words) + "\n")
        with open(folder / "output.txt", "wb") as file:
            return Child(command, env, folder, file if output is None else output)

    def run(
        self,
        *arguments: str | Path,
        under: Command = (),
        env: Mapping[str, str] = {},
        limit: float = 300,
        watch_memory: bool = False,
        report: bool = True,
    ) -> Run:
        folder = self.folder()
        options = ["--json", "run.json"] if report else []
        with self.start(folder, [*options, *arguments], under=under, env=env) as child:
            return finish(child, folder, limit, watch_memory)


def finish(child: Child, folder: Path, limit: float, watch_memory: bool = False) -> Run:
    try:
        code = child.wait(limit, watch_memory)
    except Failure:
        if child.exits_within(0):
            raise
        code = None
    return Run(folder, code, time.monotonic() - child.began, child.peak_bytes)
