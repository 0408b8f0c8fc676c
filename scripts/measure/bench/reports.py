"""Making each report of a large run."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial

from ..child import Child, Failure
from ..product import FAIL, PASS
from .crowd import CROWD, accounted, run_crowd
from .lines import Bench, Line, compared, under


def reports(bench: Bench) -> Iterator[Line]:
    """`stopdrill report` on the JSON of a run that lost 10,000 requests, from its launch to its exit.
    The baseline is Python reading and parsing the same file."""
    product = bench.product
    run = run_crowd(product, "abrupt", CROWD)
    accounted(run, "abrupt", CROWD)

    def parse() -> float:
        began = time.monotonic()
        json.loads(run.report.read_bytes())
        return time.monotonic() - began

    def make(*options: str) -> float:
        with Child([product.stopdrill, "report", run.report, *options], cwd=run.folder) as child:
            if (code := child.wait()) not in (PASS, FAIL):
                raise Failure(f"stopdrill report exited {code}")
            return time.monotonic() - child.began

    formats: dict[str, Callable[[], float]] = {"terminal": make}
    for name in ("json", "junit", "markdown", "html", "repro"):
        formats[name] = partial(make, f"--{name}", f"again.{name}")
    parsing, *times = bench.medians(parse, *formats.values())
    for name, seconds in zip(formats, times, strict=True):
        line = compared(f"{name} report, {CROWD} requests", seconds, "parsing", parsing)
        line.goals = [under(seconds, 1)]
        yield line
