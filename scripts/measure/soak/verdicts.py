"""Runs targets whose verdicts are known, on an idle machine and on a busy one."""

import random
import shutil
from collections import Counter
from enum import Enum

from ..product import PASS, Json, Run
from ..table import Table
from .cases import Case, mix, select
from .context import Soak
from .load import LOAD_NAMES, LOAD_NOTE, added_load


class Result(Enum):
    """From the best to the worst."""

    RIGHT = "right"
    INCONCLUSIVE = "inconclusive"
    COULD_NOT_RUN = "could not run"
    WRONG_FINDING = "wrong finding"
    WRONG_VERDICT = "wrong verdict"


def _weigh_scenario(scenario: Json) -> Result:
    if scenario["error"]:
        return Result.COULD_NOT_RUN
    if scenario["verdict"] != scenario["scenario"]["expect"]["verdict"]:
        return Result.INCONCLUSIVE if scenario["verdict"] == "inconclusive" else Result.WRONG_VERDICT
    return Result.WRONG_FINDING if scenario["unmet"] else Result.RIGHT


def _weigh(run: Run) -> Result:
    """A file of several scenarios counts as the worst of them."""
    worst = max(map(_weigh_scenario, run.scenarios), key=list(Result).index, default=Result.COULD_NOT_RUN)
    return Result.COULD_NOT_RUN if worst is Result.RIGHT and run.code != PASS else worst


def _run_half(soak: Soak, cases: list[Case], busy: bool) -> list[tuple[Case, bool, Result]]:
    def run_case(case: Case) -> tuple[Case, bool, Result]:
        run = soak.product.run(case.file)
        result = _weigh(run)
        if result is Result.RIGHT:
            shutil.rmtree(run.folder)
        else:
            soak.keep(run.folder, case.name, result.value + (", with the cores busy" if busy else ""))
        return case, busy, result

    random.Random(soak.seed + busy).shuffle(cases)
    with added_load(busy):
        return soak.spread(run_case, cases)


def verdicts(soak: Soak) -> bool:
    cases = select(soak.product, soak.patterns)
    if any(case.kind == "containers" for case in cases):
        soak.product.ensure_images()
    planned = cases * soak.each if soak.each else mix(cases, soak.runs, random.Random(soak.seed))
    # Neighbours go to different halves, so each case is run in both.
    planned.sort(key=lambda case: (case.kind, case.name))
    ended = _run_half(soak, planned[::2], busy=False) + _run_half(soak, planned[1::2], busy=True)

    groups: dict[str, Counter[Result]] = {}
    for case, _, result in ended:
        groups.setdefault(case.name if soak.each else case.kind, Counter())[result] += 1
    groups = dict(sorted(groups.items()))
    for wanted, name in LOAD_NAMES.items():
        groups[f"all, {name}"] = Counter(result for _, busy, result in ended if busy == wanted)
    groups["**all**"] = Counter(result for *_, result in ended)

    table = Table(f"Verdicts: seed {soak.seed}", "targets", "runs", *(result.value for result in Result))
    for name, counts in groups.items():
        # One in a small group may be over 1%, so the allowance is weighed on the whole alone.
        tolerated = not soak.each and (
            name != "**all**" or counts[Result.INCONCLUSIVE] < counts.total() / 100
        )
        acceptable = counts[Result.RIGHT] + (counts[Result.INCONCLUSIVE] if tolerated else 0)
        table.row(
            [name, counts.total(), *(counts[result] for result in Result)], acceptable == counts.total()
        )
    return table.close(
        [
            "Goal: every run right" + ("." if soak.each else ", except under 1% of all inconclusive."),
            f"A run is one scenario file, compared with its `expect`; {soak.at_once} run at once.",
            LOAD_NOTE,
            "A wrong finding is the right verdict without a finding or an outcome that was expected.",
        ]
    )
