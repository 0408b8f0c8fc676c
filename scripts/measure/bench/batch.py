"""Many scenarios in one run."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from ..product import Run
from ..table import duration
from .lines import Bench, Goal, Line

COUNT = 100
STRATEGIES = ("drain", "abrupt", "deadline", "unawaited", "cancel")


def batch(bench: Bench) -> Iterator[Line]:
    """Five strategies on routes of 300 to 700 ms. The baseline is one default run for each file in turn,
    which is quicker than `--jobs 1`. At most three rounds."""
    product = bench.product
    files = [
        product.scenario_file(
            {
                "name": f"scenario {number}",
                "command": [product.target, STRATEGIES[number % len(STRATEGIES)]],
                "path": f"/slow?ms={300 + 400 * number // (COUNT - 1)}",
            }
        )
        for number in range(COUNT)
    ]

    def run_groups(groups: list[list[Path]]) -> list[Run]:
        return [product.run(*group) for group in groups]

    together, in_turn = bench.interleave(
        lambda: run_groups([files]), lambda: run_groups([[file] for file in files]), most=3
    )
    ours, theirs = (median(sum(run.seconds for run in runs) for runs in way) for way in (together, in_turn))
    verdicts = [
        {one["name"]: one["verdict"] for run in runs for one in run.scenarios if not one["error"]}
        for runs in together + in_turn
    ]
    goals = [
        Goal("≤ 0.125×", ours * 8 <= theirs),
        Goal("same verdicts", all(len(each) == COUNT and each == verdicts[0] for each in verdicts)),
    ]
    yield Line(
        f"{COUNT} scenarios", duration(ours), f"one at a time {duration(theirs)}", ours / theirs, goals
    )
