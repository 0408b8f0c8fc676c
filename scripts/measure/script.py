"""What both scripts do around their measurements."""

import argparse
import os
import platform
import resource
import signal
import sys
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

from .child import Child, Failure, output_of
from .product import REPO, Product


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def parse(parser: argparse.ArgumentParser, what: str, names: Collection[str]) -> argparse.Namespace:
    """Adds --build, and a choice among the names as the option `names`."""
    parser.epilog = "Exit codes: 0 every goal was met, 1 one was missed or not measured, 2 bad options."
    parser.add_argument("names", nargs="*", metavar=what.upper(), help=f"any of: {', '.join(names)}")
    parser.add_argument("--build", type=Path, default=REPO / "build", help="the programs' folder (build/)")
    options = parser.parse_args()
    for name in options.names:
        if name not in names:
            parser.error(f"there is no {what} '{name}'; choose from {', '.join(names)}")
    for program in ("stopdrill", "stopdrill-target"):
        if not (options.build / program).is_file():
            parser.error(f"there is no {options.build / program}; build it, or give --build")
    return options


def _interrupt(number: int, frame: object) -> None:
    Child.end_all()
    raise SystemExit(128 + number)


def measure(build: Path, work: Callable[[Product], bool]) -> int:
    """The exit code of the work, which says whether its goals were met."""
    # With a handler, children get the default disposition even if we inherited the signal as ignored.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _interrupt)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    with tempfile.TemporaryDirectory(prefix="measure-", ignore_cleanup_errors=True) as scratch:
        os.chmod(scratch, 0o755)
        try:
            product = Product(build, Path(scratch))
            print(
                f"{output_of(product.stopdrill, '--version')}; {cores()} cores, {platform.machine()}, "
                f"Linux {platform.release()}; load {os.getloadavg()[0]:.2f} at the start.\n"
            )
            return 0 if work(product) else 1
        except (Failure, OSError) as error:
            print(f"{sys.argv[0]}: {error}", file=sys.stderr)
            return 1


def cores() -> int:
    return len(os.sched_getaffinity(0))
