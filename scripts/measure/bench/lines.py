"""What a row of the benchmark is given, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple, TypeVar

from ..product import Product
from ..table import duration

T = TypeVar("T")


class Goal(NamedTuple):
    text: str
    met: bool


@dataclass
class Line:
    work: str
    measured: str
    beside: str = ""
    ratio: float | None = None
    goals: Sequence[Goal] = ()


@dataclass
class Bench:
    product: Product
    rounds: int

    def interleave(self, *trials: Callable[[], T], most: int | None = None) -> list[list[T]]:
        """Each trial's results. They take turns, so that a drift in the machine's speed hits all alike."""
        results: list[list[T]] = [[] for _ in trials]
        turns = list(zip(trials, results, strict=True))
        for _ in range(min(self.rounds, most or self.rounds)):
            for trial, taken in turns:
                taken.append(trial())
            turns.reverse()
        return results

    def medians(self, *trials: Callable[[], float]) -> list[float]:
        return [median(taken) for taken in self.interleave(*trials)]


# A row's docstring is its method, and is printed under the table.
Row = Callable[[Bench], Iterator[Line]]


def compared(
    work: str,
    ours: float,
    name: str,
    theirs: float,
    *limits: float,
    show: Callable[[float], str] = duration,
) -> Line:
    """A line whose goals are upper limits on the ratio."""
    ratio = ours / theirs
    goals = [Goal(f"≤ {limit:g}×", ratio <= limit) for limit in limits]
    return Line(work, show(ours), f"{name} {show(theirs)}", ratio, goals)


def under(seconds: float, limit: float) -> Goal:
    return Goal(f"< {duration(limit)}", seconds < limit)
