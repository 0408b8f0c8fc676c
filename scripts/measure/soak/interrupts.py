"""Stops the harness at a random moment, and looks for what it left."""

import random
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from itertools import cycle, product
from pathlib import Path

from ..product import SCENARIOS, Run, finish
from ..table import Table
from .context import Soak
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
    watch: Watch | None = None


def _file(example: str) -> Path:
    return SCENARIOS / f"{example}.yaml"


def _ended_well(run: Run, way: str) -> bool:
    number = signal.SIGPIPE if way == CLOSED_PIPE else signal.Signals[way]
    # Death by the signal itself is right before a handler is in place; 0 to 4 is a run that was all but over.
    return run.code in (128 + number, -number, *range(5))


def _carry_out(soak: Soak, stop: Stop) -> None:
    while True:
        folder = soak.product.folder()
        watch = stop.watch = Watch(folder, has_containers=stop.kind == "container")
        pipe = subprocess.PIPE if stop.way == CLOSED_PIPE else None
        arguments = [*watch.options, str(_file(stop.example))]
        with soak.product.start(
            folder, arguments, under=watch.mark.launcher, env=watch.env, output=pipe
        ) as child:
            child.exits_within(stop.moment)
            watch.note_ports()
            if child.exits_within(0):
                # A run that ended by itself tests nothing.
                stop.moment *= 0.7
                continue
            if stop.way == CLOSED_PIPE:
                child.close_output()
            else:
                child.signal(signal.Signals[stop.way])
            run = finish(child, folder, TIME_TO_END)
            # Inside the block, whose end kills the harness's group and would hide what was left in it.
            stop.problems = watch.collect()
        if not _ended_well(run, stop.way):
            stop.problems[BAD_ENDS] = [f"exit {run.code}"]
        if stop.problems:
            soak.keep(folder, stop.example, f"{stop.way} after {stop.moment:.3f} s: {stop.problems}")
        return


def interrupts(soak: Soak) -> bool:
    soak.product.ensure_images()
    chance = random.Random(soak.seed)
    turns = cycle(product(WAYS, TARGETS))
    picks = [(way, kind, chance.choice(TARGETS[kind])) for (way, kind), _ in zip(turns, range(soak.stops))]

    examples = sorted({example for *_, example in picks})
    seconds = soak.spread(lambda example: soak.product.run(_file(example)).seconds, examples)
    lengths = dict(zip(examples, seconds, strict=True))
    stops = [Stop(kind, example, way, chance.uniform(0, lengths[example])) for way, kind, example in picks]
    soak.spread(lambda stop: _carry_out(soak, stop), stops)

    # The engine may create a container well after the harness that asked for it was killed.
    for stop in stops:
        if (
            stop.kind == "container"
            and stop.watch
            and (late := stop.watch.collect() if not stop.problems else {})
        ):
            stop.problems = late
            soak.keep(stop.watch.folder, stop.example, f"{stop.way}, found later: {late}")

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
