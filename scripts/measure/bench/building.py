"""The time that a contributor waits."""

import time
from collections.abc import Iterator

from ..child import Command, output_of
from ..product import REPO
from ..script import cores
from ..table import duration
from .lines import Bench, Goal, Line

LIMIT = 5 * 60


def _timed(*commands: Command) -> float:
    began = time.monotonic()
    for command in commands:
        output_of(*command, env={"CCACHE_DISABLE": "1"})
    return time.monotonic() - began


def _line(work: str, seconds: float) -> Line:
    return Line(f"{work}, {cores()} cores", duration(seconds), goals=[Goal("< 5 min", seconds < LIMIT)])


def build(bench: Bench) -> Iterator[Line]:
    """CMake in an empty folder with no compiler cache, once: first the two programs, then all the rest."""
    folder = bench.product.folder()
    make: Command = ["cmake", "--build", folder, "--parallel", str(cores())]
    programs = _timed(
        ["cmake", "-S", REPO, "-B", folder], [*make, "--target", "stopdrill", "stopdrill-target"]
    )
    yield _line("cold build of the programs", programs)
    yield _line("cold build, with the tests", programs + _timed(make))


def tests(bench: Bench) -> Iterator[Line]:
    """`scripts/test`, once, after `scripts/setup` has brought build/ up to date."""
    output_of(REPO / "scripts/setup")
    yield _line("the tests", _timed([REPO / "scripts/test"]))
