"""Many requests in flight at once."""

import signal
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from ..child import Child, Failure, free_port, poll
from ..product import FAIL, PASS, Json, Product, Run, finish
from ..sockets import descriptor_count, has_room_for_connections, read_requests
from ..table import duration, size
from .floor import connect
from .lines import Bench, Line, compared

CROWD = 10_000
ENDINGS = {"drain": (PASS, "completed"), "abrupt": (FAIL, "empty-reply")}

# The first request must still be open when the slowest client has sent its last.
PATH = "/slow?ms=6000"


class Ramp(NamedTuple):
    seconds: float
    peak_bytes: int


def _time_until_in_flight(client: Child, targets: Callable[[], list[tuple[int, int]]]) -> float:
    """Watches the targets, each a process id and a port, until one has read a whole crowd."""

    def crowded_port() -> int | None:
        return next((port for pid, port in targets() if descriptor_count(pid) > CROWD), None)

    port = poll(f"{CROWD} connections to be accepted", crowded_port, 20, pause=0.005)
    accepted = time.monotonic()

    # A dump takes tens of milliseconds from the programs being timed, so it comes afterwards.
    def last_arrival() -> float | None:
        time.sleep(0.8)
        arrivals = read_requests(port)
        return max(arrivals) if len(arrivals) >= CROWD else None

    return max(accepted, poll(f"{CROWD} requests to be in flight at once", last_arrival, 4)) - client.began


def _await_room() -> None:
    poll("the connections of earlier runs to be forgotten", has_room_for_connections, 150, pause=1)


def accounted(run: Run, strategy: str, count: int) -> Json:
    """The `handler` drill of a run in which every request was in flight and ended as it had to."""
    code, outcome = ENDINGS[strategy]
    drill = run.expect(code).drills("handler")[0]
    if drill["in_flight"] < count or drill["outcomes"].get(outcome, 0) < count:
        raise Failure(f"of {count} requests {drill['in_flight']} were in flight: {drill['outcomes']}")
    return drill


def _stopdrill(product: Product, strategy: str) -> Ramp:
    _await_room()
    folder = product.folder()
    roll = folder / "targets"
    roll.touch()
    enrolled = ["sh", "-c", 'echo $$ $PORT >>"$0"; exec "$@"', str(roll), str(product.target), strategy]
    # On proof, `abrupt` would be dead before we had seen for ourselves that it had read everything.
    delay = ["--at", "2s"] if strategy == "abrupt" else []
    options = ["--json", "run.json", "--drill", "handler", "-c", str(CROWD), "--path", PATH, *delay]

    def targets() -> list[tuple[int, int]]:
        return [(int(pid), int(port)) for pid, port in map(str.split, roll.read_text().splitlines())]

    with product.start(folder, [*options, "--", *enrolled]) as client:
        seconds = _time_until_in_flight(client, targets)
        run = finish(client, folder, 60, watch_memory=True)
    accounted(run, strategy, CROWD)
    return Ramp(seconds, run.peak_bytes)


def _load_tool(product: Product, strategy: str, tool: str) -> Ramp:
    _await_room()
    options = {"hey": ["-n", str(CROWD)], "wrk": ["-t", "1", "-d", "30s", "--timeout", "30s"]}[tool]
    port = free_port()
    with Child([product.target, strategy], {"PORT": str(port)}) as target:
        connect(("127.0.0.1", port)).close()
        with Child([tool, *options, "-c", str(CROWD), f"http://127.0.0.1:{port}{PATH}"]) as client:
            seconds = _time_until_in_flight(client, lambda: [(target.pid, port)])
            target.signal()
            # wrk has no count of requests to end at.
            if tool == "wrk":
                client.signal(signal.SIGINT)
            client.wait(watch_memory=True)
            return Ramp(seconds, client.peak_bytes)


def _median(ramps: list[Ramp]) -> Ramp:
    return Ramp(median(one.seconds for one in ramps), int(median(one.peak_bytes for one in ramps)))


def crowd(bench: Bench) -> Iterator[Line]:
    """For every tool the time runs from its launch until the target has accepted 10,000 connections and the
    last request has reached it, by the kernel's own record; sock_diag then shows that each was read.
    stopdrill's includes starting the target, and on `abrupt` it has `--at 2s`, so that there is time to look.
    Memory is the client process's own peak (VmHWM) over its whole life, stopdrill's JSON report included."""
    for strategy in ENDINGS:
        tools = (partial(_load_tool, bench.product, strategy, tool) for tool in ("hey", "wrk"))
        ours, hey, wrk = map(_median, bench.interleave(partial(_stopdrill, bench.product, strategy), *tools))
        work = f"-c {CROWD}, {strategy}"
        yield compared(f"{work}: all in flight", ours.seconds, "hey", hey.seconds, 0.5)
        yield compared("the same", ours.seconds, "wrk", wrk.seconds)
        yield compared(f"{work}: peak memory", ours.peak_bytes, "hey", hey.peak_bytes, 0.5, show=size)
        yield compared("the same", ours.peak_bytes, "wrk", wrk.peak_bytes, show=size)


def run_crowd(product: Product, strategy: str, count: int) -> Run:
    _await_room()
    options = ["--drill", "handler", "-c", str(count), "--path", "/slow?ms=3000"]
    return product.run(*options, "--", product.target, strategy, watch_memory=True)


def scaling(bench: Bench) -> Iterator[Line]:
    """Time runs from the first request sent to the last one read, by the JSON report. Memory is the peak
    beyond that of `-c 1`. Both are divided by `-c`; a quarter is allowed for noise."""

    def ramp(count: int) -> Ramp:
        run = run_crowd(bench.product, "drain", count)
        staged = accounted(run, "drain", count)["requests"][:count]
        span = max(one["read_ms"] for one in staged) - min(one["sent_ms"] for one in staged)
        return Ramp(span / 1000, run.peak_bytes)

    counts = (100, 1000, CROWD)
    one, *ramps = map(_median, bench.interleave(*(partial(ramp, count) for count in (1, *counts))))
    costs = (
        ("time", duration, [each.seconds for each in ramps]),
        ("memory", size, [each.peak_bytes - one.peak_bytes for each in ramps]),
    )
    for name, show, totals in costs:
        for (few, less), (many, more) in pairwise(zip(counts, totals, strict=True)):
            yield compared(
                f"{name} a request, -c {many}", more / many, f"-c {few}", less / few, 1.25, show=show
            )
