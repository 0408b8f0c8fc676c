"""Stops the harness at a random moment, and looks for what it left."""

import random
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path

from ..child import Failure
from ..product import FAIL, INCONCLUSIVE, PASS, SCENARIOS, Run, finish
from ..table import Table
from .context import Soak
from .endings import described
from .litter import KINDS, Watch

TARGETS = {
    "process": ("strategies/drain", "strategies/deaf", "platforms/systemd", "platforms/reload"),
    "nginx": ("walkthrough/2-behind-nginx", "platforms/rollout"),
    "container": ("containers/exec-drain", "containers/exec-abrupt-init-nginx"),
    "worker": ("workers/rq-one-term", "workers/activemq-drain"),
}
CLOSED_PIPE = "closed pipe"
WAYS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", CLOSED_PIPE)
BAD_ENDS = "hung or crashed"
TIME_TO_END = 60


@dataclass
class Stop:
    kind: str
    example: str
    way: str
    moment: float
    problems: dict[str, list[str]] = field(default_factory=dict)


def _file(example: str) -> Path:
    return SCENARIOS / f"{example}.yaml"


def _ended_well(run: Run, way: str) -> bool:
    number = signal.SIGPIPE if way == CLOSED_PIPE else signal.Signals[way]
    # Death by the signal itself is right before a handler is in place; 0 to 4 is a run that was all but over.
    return run.code in (128 + number, -number, *range(5))


def _attempt(soak: Soak, stop: Stop) -> Watch | None:
    """None if the run ended by itself first, which tests nothing."""
    watch = Watch(soak.product.folder(), has_containers=stop.kind == "container")
    pipe = subprocess.PIPE if stop.way == CLOSED_PIPE else None
    arguments = [*watch.options, str(_file(stop.example))]
    with soak.product.start(
        watch.folder, arguments, under=watch.mark.launcher, env=watch.env, output=pipe
    ) as child:
        child.exits_within(stop.moment)
        watch.note_ports()
        if child.exits_within(0):
            return None
        if stop.way == CLOSED_PIPE:
            child.close_output()
        else:
            child.signal(signal.Signals[stop.way])
        run = finish(child, watch.folder, TIME_TO_END)
        # Inside the block, whose end kills the harness's group and would hide what was left in it.
        stop.problems = watch.collect()
    if not _ended_well(run, stop.way):
        stop.problems[BAD_ENDS] = [f"exit {run.code}"]
    return watch


def _carry_out(soak: Soak, stop: Stop) -> Watch:
    for _ in range(10):
        if watch := _attempt(soak, stop):
            return watch
        stop.moment *= 0.7
    raise Failure(f"{stop.example} always ended before it could be stopped")


def _length(soak: Soak, example: str) -> float:
    run = soak.product.run(_file(example))
    if run.code not in (PASS, FAIL, INCONCLUSIVE):
        raise Failure(f"{example} does not run even undisturbed: {described(run)}")
    return run.seconds


def interrupts(soak: Soak) -> bool:
    soak.product.ensure_images()
    chance = random.Random(soak.seed)
    turns = islice(cycle(product(WAYS, TARGETS)), soak.stops)
    picks = [(way, kind, chance.choice(TARGETS[kind])) for way, kind in turns]

    examples = sorted({example for *_, example in picks})
    lengths = dict(zip(examples, soak.spread(partial(_length, soak), examples), strict=True))
    stops = [Stop(kind, example, way, chance.uniform(0, lengths[example])) for way, kind, example in picks]
    watches = soak.spread(partial(_carry_out, soak), stops)

    for stop, watch in zip(stops, watches, strict=True):
        # The engine may create a container well after the harness that asked for it was killed.
        if stop.kind == "container" and not stop.problems:
            stop.problems = watch.collect()
        if stop.problems:
            soak.keep(watch.folder, stop.example, f"{stop.way} after {stop.moment:.3f} s: {stop.problems}")

    columns = (*KINDS, BAD_ENDS)
    table = Table(f"Interruptions: seed {soak.seed}", "stopped by, or on", "runs", *columns)
    for name in (*WAYS, *TARGETS, "**all**"):
        group = [stop for stop in stops if name in (stop.way, stop.kind, "**all**")]
        counts = Counter(problem for stop in group for problem in stop.problems)
        table.row([name, len(group), *(counts[column] for column in columns)], not counts)
    return table.close(
        [
            "Goal: nothing left. Each column counts the runs that left such a thing.",
            "The moment is drawn evenly from the length of an undisturbed run of the same scenario.",
        ]
    )
