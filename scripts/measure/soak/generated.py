"""Runs servers that are drawn at random from traits, and compares each verdict with the right one."""

import random
import shlex
import shutil
import sys
from collections import Counter
from dataclasses import dataclass
from enum import Enum

from ..child import Command
from ..product import FAIL, INCONCLUSIVE, PASS, PROGRAMS
from ..servers import SYSTEM_PYTHON, go_program
from ..table import Table
from .context import Soak
from .load import LOAD_NAMES, LOAD_NOTE, added_load
from .traits import PLATFORMS, Traits
from .truth import faults

# What the grace period leaves for the drain, after the pre-stop sleep and the server's own delay.
DRAIN_MS = 4000
INCONCLUSIVE_PERCENT = 2


class Result(Enum):
    RIGHT = "right"
    INCONCLUSIVE = "inconclusive"
    COULD_NOT_RUN = "could not run"
    FAULTY_PASSED = "faulty, but passed"
    CORRECT_FAILED = "correct, but failed"


@dataclass
class Draw:
    number: int
    traits: Traits
    faults: list[str]
    busy: bool

    @property
    def kind(self) -> str:
        return "several faults" if len(self.faults) > 1 else self.faults[0] if self.faults else "correct"


def _draw(soak: Soak, number: int) -> Draw:
    """It depends only on the seed and the number. Half of all draws are faulty, and so are half the busy."""
    chance = random.Random(f"{soak.seed}/{number}")
    faulty, busy = number % 2 == 1, number % 4 >= 2
    while True:
        traits = Traits.draw(chance)
        found = faults(traits)
        if found is not None and bool(found) == faulty:
            return Draw(number, traits, found, busy and soak.adds_load)


def _options(traits: Traits) -> list[str]:
    platform = PLATFORMS[traits.platform]
    grace_ms = platform.pre_stop_ms + traits.delay_ms + DRAIN_MS
    options = ["--path", "/work", "--via", traits.via, "--platform", platform.name]
    options += ["--grace", f"{grace_ms}ms"]
    return options + (["--pre-stop", f"{platform.pre_stop_ms}ms"] if platform.pre_stop_ms else [])


def _weigh(draw: Draw, code: int | None) -> Result:
    if code == PASS:
        return Result.FAULTY_PASSED if draw.faults else Result.RIGHT
    if code == FAIL:
        return Result.RIGHT if draw.faults else Result.CORRECT_FAILED
    return Result.INCONCLUSIVE if code == INCONCLUSIVE else Result.COULD_NOT_RUN


def _describe(soak: Soak, draw: Draw) -> list[str]:
    again = [sys.argv[0], "generated", "--build", str(soak.product.build), "--seed", str(soak.seed)]
    again += ["--draw", str(draw.number), *([] if draw.busy else ["--no-load"])]
    return [
        f"truth: {'; '.join(draw.faults) or 'correct'}",
        f"traits: {' '.join(draw.traits.words())}",
        f"run it again: {shlex.join(again)}",
    ]


def _run(soak: Soak, draw: Draw, program: Command) -> Result:
    run = soak.product.run(*_options(draw.traits), "--", *program, *draw.traits.words())
    result = _weigh(draw, run.code)
    if result is Result.RIGHT:
        shutil.rmtree(run.folder)
    else:
        problem = f"{result.value}, with {LOAD_NAMES[draw.busy]}"
        soak.keep(run.folder, f"draw {draw.number}", problem, _describe(soak, draw))
    return result


def _print_table(soak: Soak, ended: list[tuple[Draw, Result]]) -> bool:
    groups: dict[str, Counter[Result]] = {}
    for draw, result in sorted(ended, key=lambda one: (len(one[0].faults), one[0].kind)):
        groups.setdefault(draw.kind, Counter())[result] += 1
    for draw, result in ended:
        groups.setdefault(f"all, {LOAD_NAMES[draw.busy]}", Counter())[result] += 1
    whole = groups["**all**"] = Counter(result for _, result in ended)

    columns = (result.value for result in Result)
    table = Table(f"Generated servers: seed {soak.seed}", "servers", "draws", *columns)
    for name, counts in groups.items():
        met = counts[Result.RIGHT] + counts[Result.INCONCLUSIVE] == counts.total()
        if counts is whole:
            met &= 100 * counts[Result.INCONCLUSIVE] < INCONCLUSIVE_PERCENT * counts.total()
        table.row([name, counts.total(), *(counts[result] for result in Result)], met)
    return table.close(
        [
            "Goal: no faulty server passes, no correct one fails, "
            f"and under {INCONCLUSIVE_PERCENT}% of all are inconclusive.",
            f"measure/soak/truth.py takes the right verdict from the traits; {soak.at_once} run at once.",
            LOAD_NOTE,
        ]
    )


def generated(soak: Soak) -> bool:
    programs: dict[str, Command] = {
        "node": ["node", PROGRAMS / "generated.js"],
        "go": [go_program(soak.product, PROGRAMS / "generated.go")],
        "python": [SYSTEM_PYTHON, PROGRAMS / "generated.py"],
    }
    draws = [_draw(soak, number) for number in soak.draws]
    ended: list[tuple[Draw, Result]] = []
    for busy in sorted({draw.busy for draw in draws}):
        half = [draw for draw in draws if draw.busy == busy]
        with added_load(busy):
            ended += soak.spread(lambda draw: (draw, _run(soak, draw, programs[draw.traits.runtime])), half)
    return _print_table(soak, ended)
