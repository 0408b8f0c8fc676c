"""Targets that behave badly."""

import sys

from ..product import COULD_NOT_RUN, FAIL, INCONCLUSIVE, PASS, PROGRAMS
from ..table import Table, duration, size
from .context import Soak
from .endings import described, is_clear, named
from .marks import Mark, remove

NO_PASS = (FAIL, INCONCLUSIVE, COULD_NOT_RUN)

# The habit's name in misbehaving.py, what it is, and the exit codes that would be right.
HABITS = (
    ("endless-body", "an endless body", NO_PASS),
    ("endless-log", "an endless log", (PASS,)),
    ("endless-line", "a log with no newline", (PASS,)),
    ("endless-head", "an endless response head", NO_PASS),
    ("endless-header", "one endless header", NO_PASS),
    ("not-http", "bytes that are not HTTP", NO_PASS),
    ("drip", "one byte a second", NO_PASS),
    ("stops-in-baseline", "stops itself in the baseline", NO_PASS),
    ("stops-on-signal", "stops itself on the signal", (FAIL,)),
    ("many-children", "300 children", (FAIL,)),
    ("exits-in-baseline", "exits in the baseline", NO_PASS),
)
OPTIONS = ("--timeout", "5s", "--grace", "2s")
MOST_SECONDS = 20
MOST_BYTES = 200e6


def misbehaviour(soak: Soak) -> bool:
    table = Table("Badly behaved targets", "target", "expected", "result", "time", "peak memory")
    for habit, what, codes in HABITS:
        mark = Mark()
        arguments = [
            *OPTIONS,
            "--path",
            "/work",
            "--",
            sys.executable,
            str(PROGRAMS / "misbehaving.py"),
            habit,
        ]
        run = soak.product.run(*arguments, under=mark.launcher, limit=MOST_SECONDS, watch_memory=True)
        left = mark.processes()
        remove(left, [])
        result = described(run) + (f"; {len(left)} processes left" if left else "")
        met = is_clear(run, codes) and run.peak_bytes < MOST_BYTES and not left
        table.row([what, named(codes), result, duration(run.seconds), size(run.peak_bytes)], met)
        if not met:
            soak.keep(run.folder, habit, result)
    return table.close(
        [
            f"Goal: an expected result with its reason, within {MOST_SECONDS} s and {size(MOST_BYTES)}, "
            "and no process left.",
            f"Runs have `{' '.join(OPTIONS)}`. Memory is the harness's own peak (VmHWM).",
        ]
    )
