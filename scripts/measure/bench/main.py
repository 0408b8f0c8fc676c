"""Measures stopdrill's speed, each figure beside its floor or baseline, and prints a Markdown table."""

import argparse
import sys
from http.client import HTTPException

from ..child import Failure
from ..script import measure, parse, positive
from ..table import Table
from . import batch, building, crowd, lifetimes, precision, reports, workers
from .lines import Bench, Row

ROWS: dict[str, Row] = {
    "default": lifetimes.default,
    "no-options": lifetimes.no_options,
    "crowd": crowd.crowd,
    "scaling": crowd.scaling,
    "batch": batch.batch,
    "precision": precision.precision,
    "container": lifetimes.container,
    "workers": workers.workers,
    "protocols": lifetimes.protocols,
    "reports": reports.reports,
}
ONLY_WHEN_NAMED: dict[str, Row] = {"build": building.build, "tests": building.tests}


def _print_table(bench: Bench, rows: dict[str, Row]) -> bool:
    title = f"Speed: medians of {bench.rounds} interleaved rounds"
    table = Table(title, "work", "stopdrill", "beside", "ratio", "goal")
    for name, row in rows.items():
        try:
            for line in row(bench):
                ratio = "" if line.ratio is None else f"{line.ratio:.3g}×"
                goals = "; ".join(goal.text for goal in line.goals)
                table.row([line.work, line.measured, line.beside, ratio, goals], *(g.met for g in line.goals))
        except (Failure, OSError, HTTPException) as error:
            print(f"{name}: {error}", file=sys.stderr)
            table.row([name, "could not be measured", "", "", ""], False)
    return table.close(f"**{name}**: {' '.join((row.__doc__ or '').split())}" for name, row in rows.items())


def main() -> int:
    every = ROWS | ONLY_WHEN_NAMED
    parser = argparse.ArgumentParser(
        description=f"{__doc__} The rows {' and '.join(ONLY_WHEN_NAMED)} run only when named."
    )
    parser.add_argument("--rounds", type=positive, default=5, help="how often to take each figure (5)")
    options = parse(parser, "row", every)
    rows = {name: every[name] for name in options.names} or ROWS
    return measure(options.build, lambda product: _print_table(Bench(product, options.rounds), rows))
