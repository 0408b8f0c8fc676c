"""How exactly the signal is timed."""

import math
from collections.abc import Iterator, Sequence
from statistics import median

from ..product import PASS, Json
from ..table import duration
from .lines import Bench, Goal, Line

SAMPLES_A_ROUND = 40
SETTLING_MS = 20


def _time_of(drill: Json, kind: str) -> float:
    return float(next(event["at_ms"] for event in drill["events"] if event["kind"] == kind))


def _last(drill: Json, field: str) -> float:
    """Of the requests that were sent before the signal."""
    signal = _time_of(drill, "signal")
    return float(max(one[field] for one in drill["requests"] if one["sent_ms"] < signal))


def _line(work: str, errors_ms: Sequence[float], judged: bool = True) -> Line:
    errors = sorted(abs(error) / 1000 for error in errors_ms)
    middle, tail = median(errors), errors[math.ceil(0.99 * len(errors)) - 1]
    goals = [Goal("median < 1 ms", middle < 0.001), Goal("p99 < 10 ms", tail < 0.01)]
    measured = f"median {duration(middle)}, p99 {duration(tail)}"
    return Line(f"{work} ({len(errors)} drills)", measured, goals=goals if judged else [])


def precision(bench: Bench) -> Iterator[Line]:
    """From the events of `handler` drills, three at once as in a default run. Every span ends when kill(2)
    has returned. `--at` counts from the last request sent. The line with no goal counts from 20 ms after
    the last request was seen read, so it includes the wait for the next look at the sockets."""
    product = bench.product

    def drills(*options: str) -> list[Json]:
        repeat = ["--repeat", str(SAMPLES_A_ROUND), "--jobs", "3"]
        run = product.run(
            *options, *repeat, "--drill", "handler", "--path", "/slow?ms=200", "--", product.target, "drain"
        )
        return run.expect(PASS).drills("handler")

    proved, timed = (
        [drill for taken in rounds for drill in taken]
        for rounds in bench.interleave(drills, lambda: drills("--at", "73ms"))
    )
    yield _line("proof to signal", [_time_of(one, "delivered") - _time_of(one, "proved") for one in proved])
    yield _line(
        "provable to signal",
        [_time_of(one, "delivered") - _last(one, "read_ms") - SETTLING_MS for one in proved],
        judged=False,
    )
    yield _line(
        "error of --at", [_time_of(one, "delivered") - _last(one, "sent_ms") - one["at_ms"] for one in timed]
    )
