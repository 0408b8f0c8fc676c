"""What a generated server is made of, and where it runs.

Each of programs/generated.* takes the same steps on SIGTERM or SIGINT. It goes on serving for `delay_ms`,
closes its listener, waits for `waits_for`, closes its pool, cleans up for `cleanup_ms`, and exits 0.
Its route is any path but `/`, which answers at once.
"""

import math
import random
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeVar

T = TypeVar("T")

LAG_MS = 2000  # That of `--platform kubernetes`.


@dataclass(frozen=True)
class Platform:
    name: str
    traffic_ms: float  # How long requests go on coming after the signal. With no balancer, they never end.
    pre_stop_ms: int = 0


PLATFORMS = {
    **{
        name: Platform(name, math.inf)
        for name in ("process", "docker", "systemd", "heroku", "fly", "nomad", "supervisord")
    },
    "kubernetes": Platform("kubernetes", LAG_MS),
    "kubernetes-pre-stop": Platform("kubernetes", 0, pre_stop_ms=LAG_MS + 500),
    "ecs": Platform("ecs", 0),
    "cloud-run": Platform("cloud-run", 0),
}


def _one_of(*values: T) -> Any:
    return _weighted(dict.fromkeys(values, 1))


def _weighted(weights: dict[T, int]) -> Any:
    return field(metadata={"weights": weights})


@dataclass(frozen=True)
class Traits:
    """The weights favour sound values, so that most faulty servers have one fault, with no other to show."""

    runtime: str = _one_of("node", "go", "python")
    # A streamed response sends its head and first byte before the latency, and the rest after it.
    framing: str = _one_of("length", "chunked", "streamed", "until-close", "gzip")
    # JSON with a steady word and a steady number. Beside them it has nothing, the time, a random id, a list
    # of varying length, or another steady number and a counter. A large body has it inside 144 kB of HTML.
    body: str = _one_of("fixed", "clock", "id", "varying", "numbers", "large")
    latency_ms: int = _one_of(0, 20, 250, 500)
    latency_varies: bool = _one_of(False, True)  # By up to half, either way.

    delay_ms: int = _weighted({0: 4, 500: 2, LAG_MS + 500: 1})
    closes_listener: bool = _weighted({True: 6, False: 1})
    # A request needs the pool when its head arrives, and again after its latency. A pool that closes at
    # the signal fails only the first use (signal-new), or both (signal-all).
    pool: str = _weighted({"after-drain": 7, "signal-new": 2, "signal-all": 1})
    # What a request gets from a closed pool. `words`, `keys` and `number` are a 200 that differs only in
    # that. A streamed response that has begun cannot become a 500, and hangs up instead.
    error: str = _one_of("500", "words", "keys", "number", "hang-up", "cut")
    # `all` waits until no connection is left, and `deadline` does so for at most `deadline_ms`.
    waits_for: str = _weighted({"all": 14, "open-at-signal": 3, "timer": 1, "nothing": 1, "deadline": 2})
    timer_ms: int = _one_of(500, 1500)
    deadline_ms: int = _one_of(100)
    cleanup_ms: int = _weighted({0: 2, 300: 1})
    marks_close: bool = _one_of(False, True)  # `Connection: close` on each head that follows the signal.
    # During the wait, a kept-alive connection is closed as soon as it is idle, or else after `idle_ms`.
    closes_idle: bool = _one_of(False, True)
    idle_ms: int = _one_of(1000)

    via: str = _weighted({"direct": 2, "nginx": 1})
    platform: str = _weighted(
        dict.fromkeys(PLATFORMS, 1) | {"process": 6, "kubernetes": 4, "kubernetes-pre-stop": 2, "ecs": 2}
    )

    @classmethod
    def draw(cls, chance: random.Random) -> Self:
        choices = (trait.metadata["weights"] for trait in fields(cls))
        return cls(*(chance.choices(list(weights), weights.values())[0] for weights in choices))

    def words(self) -> list[str]:
        """NAME=VALUE for each trait, as the programs take them."""
        return [
            f"{name}={('yes' if value else 'no') if isinstance(value, bool) else value}"
            for name, value in vars(self).items()
        ]
