"""What every part of the soak is given."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TypeVar

from ..product import Product

T = TypeVar("T")
R = TypeVar("R")

_keeping = Lock()


@dataclass
class Soak:
    product: Product
    seed: int
    at_once: int
    runs: int
    each: int | None
    patterns: list[str]
    stops: int
    draws: Sequence[int]  # The numbers of the servers to generate.
    adds_load: bool

    def spread(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        with ThreadPoolExecutor(self.at_once) as pool:
            return list(pool.map(work, items))

    @cached_property
    def _kept(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="soak-kept-"))

    def keep(self, folder: Path, case: str, problem: str, details: Iterable[str] = ()) -> None:
        """Saves a bad run's command, output and reports, and says where."""
        with _keeping:
            kept = shutil.move(folder, self._kept)
        more = "".join(f"  {line}\n" for line in details)
        Path(kept, "problem.txt").write_text(f"{case}: {problem}\n{more}")
        print(f"{case}: {problem}; kept in {kept}\n{more}", end="", file=sys.stderr, flush=True)
