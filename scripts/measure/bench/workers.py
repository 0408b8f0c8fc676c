"""A passing run on a worker, beside what its broker, its enqueuing and its workers need themselves."""

import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ..child import Child, Failure, free_port, output_of
from ..product import PASS, SCENARIOS, Json, Product
from .floor import connect
from .lines import Bench, Line, compared

EXAMPLES = {"ActiveMQ": "activemq-drain.yaml", "RQ": "rq-one-term.yaml", "Celery": "celery-prefork.yaml"}

# Lets the worker fill its slots. It passes inside the first job's 300 ms, so it adds nothing.
SETTLE = 0.1


class _Stage:
    """Runs the commands of a scenario as the JSON report gives it."""

    def __init__(self, product: Product, scenario: Json, children: ExitStack) -> None:
        self.scenario = scenario
        self.children = children
        (self.broker,) = scenario["services"]
        self.port = free_port()
        self.cwd = Path(scenario["target"]["cwd"])
        self.values = {
            "port": str(self.port),
            "tmp": str(product.folder()),
            self.broker["name"]: f"127.0.0.1:{self.port}",
        }

    def fill(self, text: str, **more: str) -> str:
        for name, value in (self.values | more).items():
            text = text.replace(f"{{{name}}}", value)
        return text

    def start(self, program: Json) -> Child:
        command = [self.fill(word) for word in program["command"]]
        env = {"PORT": str(self.port), "PYTHONUNBUFFERED": "1"}
        return self.children.enter_context(Child(command, env, self.cwd, subprocess.PIPE))

    def start_broker(self) -> None:
        broker = self.start(self.broker["program"])
        if self.broker["ready_log"]:
            _next_match(broker.lines(), self.broker["ready_log"])
        else:
            connect(("127.0.0.1", self.port)).close()

    def enqueue(self, job: str) -> None:
        output_of("sh", "-c", self.fill(self.scenario["enqueue"], job=job), cwd=self.cwd)


def _next_match(lines: Iterator[str], pattern: str) -> re.Match[str]:
    for line in lines:
        if found := re.search(pattern, line):
            return found
    raise Failure(f"the floor's process ended without logging '{pattern}'")


def _floor(product: Product, scenario: Json) -> float:
    began = time.monotonic()
    with ExitStack() as children:
        stage = _Stage(product, scenario, children)
        stage.start_broker()
        *jobs, marker = (str(number + 1) for number in range(scenario["concurrency"] + 1))
        for job in jobs:
            stage.enqueue(job)

        worker = stage.start(scenario["target"])
        log = worker.lines()
        _next_match(log, scenario["job_started"])
        time.sleep(SETTLE)
        worker.signal()
        done = {job for line in log for job in re.findall(scenario["job_done"], line)}
        worker.wait()

        stage.enqueue(marker)
        log = stage.start(scenario["target"]).lines()
        while not done.issuperset([*jobs, marker]):
            done.add(_next_match(log, scenario["job_done"])[1])
    return time.monotonic() - began


def workers(bench: Bench) -> Iterator[Line]:
    """The floor runs the example's own commands once: start the broker, enqueue each job, signal the
    worker in its first jobs, wait for its exit, enqueue a marker, let a replacement finish every job,
    and kill both. Jobs take 300 ms."""
    product = bench.product

    def passing_run(file: Path) -> float:
        return product.run(file, report=False).expect(PASS).seconds

    for name, example in EXAMPLES.items():
        file = SCENARIOS / "workers" / example
        scenario = product.run(file).expect(PASS).scenarios[0]["scenario"]
        ours, bare = bench.medians(partial(passing_run, file), partial(_floor, product, scenario))
        yield compared(f"passing worker, {name}", ours, "floor", bare, 1.5, 1.25)
