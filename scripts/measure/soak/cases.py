"""The scenarios whose verdicts are known, and the mix in which they are run."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import cycle
from pathlib import Path

from ..child import Command, Failure
from ..product import SCENARIOS, Json, Product
from ..servers import PROTOCOL_SERVERS, SYSTEM_PYTHON, go_program, graceful

# How many of a hundred runs each kind gets. Those that cost seconds of processor time get few.
SHARES = {
    "direct": 21,
    "crowd": 3,
    "quick route": 14,
    "foreign": 12,
    "nginx": 12,
    "protocols": 22,
    "platforms": 4,
    "containers": 4,
    "workers": 4,
    "dependencies": 1,
    "cleanup": 2,
    "matrices": 1,
}

_FOLDER_KINDS = {"strategies": "direct", "walkthrough": "direct", ".": "matrices"}


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    file: Path


def _examples() -> Iterator[Case]:
    for file in sorted(SCENARIOS.rglob("*.yaml")):
        if re.search(r"^expect:", file.read_text(), re.MULTILINE):
            path = file.relative_to(SCENARIOS)
            folder = str(path.parent)
            yield Case(str(path.with_suffix("")), _FOLDER_KINDS.get(folder, folder), file)


def _generated(product: Product) -> Iterator[Case]:
    def case(kind: str, name: str, command: Command, finding: str | None, **keys: Json) -> Case:
        expect = {"verdict": "fail", "findings": [finding]} if finding else {"verdict": "pass"}
        name = f"{kind.replace(' ', '-')}/{name}"
        scenario = {"name": name, "command": command, "expect": expect, **keys}
        return Case(name, kind, product.scenario_file(scenario))

    slow = "/slow?ms=300"
    faults = {
        "abrupt": "dropped",
        "unawaited": "dropped",
        "panic": "crashed",
        "drain": None,
        "deadline": None,
    }
    for strategy, finding in faults.items():
        yield case("quick route", strategy, [product.target, strategy], finding)
    for strategy, finding in (faults | {"cancel": "wrong-response", "prefork": None}).items():
        yield case("nginx", strategy, [product.target, strategy], finding, path=slow, via="nginx")

    for strategy, finding in faults.items():
        keys = {"path": "/slow?ms=1000", "concurrency": 300}
        yield case("crowd", strategy, [product.target, strategy], finding, **keys)

    for runtime in ("go", "node", "uvicorn"):
        command = graceful(product, runtime)
        yield case("quick route", runtime, command, None)
        yield case("foreign", runtime, command, None, path=slow)
        yield case("nginx", runtime, command, None, path=slow, via="nginx")
        # None of them handles SIGHUP.
        yield case("foreign", f"{runtime}-unhandled", command, "dropped", path=slow, signal="HUP")

    http_server = [SYSTEM_PYTHON, "-m", "http.server", "--bind", "127.0.0.1", "{port}"]
    yield case("quick route", "http-server", http_server, "dropped")
    yield case("quick route", "node-no-handler", ["node", PROTOCOL_SERVERS / "sse.js", "abrupt"], "dropped")
    path = "{tmp}/http.sock"
    unawaited: Command = [go_program(product, PROTOCOL_SERVERS / "unix.go"), "unawaited", path]
    yield case("quick route", "go-unawaited", unawaited, "dropped", **{"unix-socket": path})


def select(product: Product, patterns: list[str]) -> list[Case]:
    cases = [*_examples(), *_generated(product)]
    for pattern in patterns:
        if not any(fnmatch(case.name, pattern) for case in cases):
            raise Failure(f"no case matches '{pattern}'; there are {', '.join(case.name for case in cases)}")
    return [case for case in cases if any(fnmatch(case.name, pattern) for pattern in patterns or ["*"])]


def mix(cases: list[Case], count: int, chance: random.Random) -> list[Case]:
    """So many runs, each kind with its share of them, and within a kind each case in turn."""
    kinds = {case.kind: [other for other in cases if other.kind == case.kind] for case in cases}
    turns = {kind: cycle(chance.sample(members, len(members))) for kind, members in kinds.items()}
    given = dict.fromkeys(kinds, 0)
    runs = []
    for _ in range(count):
        neediest = min(given, key=lambda kind: given[kind] / SHARES.get(kind, 1))
        given[neediest] += 1
        runs.append(next(turns[neediest]))
    return runs
