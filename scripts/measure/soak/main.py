"""Measures how far stopdrill's verdicts and clean-up can be trusted, and prints Markdown tables."""

import argparse
import random
import time

from ..product import Product
from ..script import cores, measure, parse, positive
from .context import Soak
from .generated import generated
from .interrupts import interrupts
from .misbehaviour import misbehaviour
from .surroundings import surroundings
from .verdicts import verdicts

PARTS = {part.__name__: part for part in (verdicts, generated, interrupts, misbehaviour, surroundings)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--runs", type=positive, default=1000, help="how many verdicts to check (1000)")
    size.add_argument("--each", type=positive, metavar="N", help="run each case N times; all must be right")
    parser.add_argument(
        "--case",
        action="append",
        default=[],
        metavar="PATTERN",
        help="only these cases, such as 'workers/activemq-*' or 'foreign/*'; may be repeated",
    )
    draws = parser.add_mutually_exclusive_group()
    draws.add_argument("--draws", type=positive, default=500, help="how many servers to generate (500)")
    draws.add_argument(
        "--draw",
        type=positive,
        action="append",
        metavar="N",
        help="only the Nth server that the seed generates; may be repeated",
    )
    parser.add_argument("--no-load", action="store_true", help="run no generated server with the cores busy")
    parser.add_argument("--stops", type=positive, default=200, help="how many runs to interrupt (200)")
    parser.add_argument("--at-once", type=positive, default=2 * cores(), help="runs side by side (2 a core)")
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="repeats a mix and its moments"
    )
    options = parse(parser, "part", PARTS)
    narrowed = {"verdicts": options.each or options.case, "generated": options.draw}
    names = options.names or [name for name, given in narrowed.items() if given] or list(PARTS)

    def run_parts(product: Product) -> bool:
        soak = Soak(
            product,
            options.seed,
            options.at_once,
            options.runs,
            options.each,
            options.case,
            options.stops,
            draws=options.draw or range(1, options.draws + 1),
            adds_load=not options.no_load,
        )
        met = True
        for name in names:
            began = time.monotonic()
            met &= PARTS[name](soak)
            print(f"That took {time.monotonic() - began:.0f} s.\n", flush=True)
        return met

    return measure(options.build, run_parts)
