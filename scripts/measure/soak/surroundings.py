"""Machines that are crowded, short of something, or oddly set up."""

import os
import re
import select
import socket
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ..child import Command, free_port
from ..product import BAD_OPTIONS, COULD_NOT_RUN, FAIL, PASS, PROGRAMS, Product, Run, finish
from ..table import Table
from .context import Soak
from .endings import described

RIGHT_CODES = {"drain": PASS, "abrupt": FAIL}
HARNESSES = 12
NGINX = ("--via", "nginx")


@dataclass
class Trial:
    what: str
    runs: list[tuple[str, Run]]  # Each with its target's strategy.
    excuse: str = ""  # A pattern that a refusal must match; with none, the runs must work.
    fault: str = ""


def _run(
    product: Product, strategy: str, options: Command, under: Command = (), env: Mapping[str, str] = {}
) -> tuple[str, Run]:
    arguments = [*options, "--path", "/slow?ms=300", "--", product.target, strategy]
    folder = product.folder()
    # The run may be another user's.
    folder.chmod(0o777)
    report = [] if "--json" in options else ["--json", "run.json"]
    with product.start(folder, [*report, *arguments], under=under, env=env) as child:
        return strategy, finish(child, folder, 60)


def _both(
    product: Product, options: Command = (), under: Command = (), env: Mapping[str, str] = {}
) -> list[tuple[str, Run]]:
    return [_run(product, strategy, options, under, env) for strategy in RIGHT_CODES]


def _tested_its_own(run: Run) -> bool:
    """Each drill's listener is the one that its own target logged."""
    return all(
        any(line["text"] == f"listening on {drill['listener']}" for line in drill["log"])
        for scenario in run.scenarios
        for drill in scenario["drills"]
        if drill["listener"]
    )


def _crowded(product: Product) -> Iterator[Trial]:
    def at_once(options: Command) -> list[tuple[str, Run]]:
        with ThreadPoolExecutor(HARNESSES) as pool:
            strategies = list(RIGHT_CODES) * (HARNESSES // 2)
            return list(pool.map(lambda strategy: _run(product, strategy, options), strategies))

    yield Trial(f"{HARNESSES} harnesses at once", [one for _ in range(5) for one in at_once([])])
    yield Trial("the same, through nginx", at_once(NGINX))
    yield Trial("the same, all with one --port", at_once(["--port", str(free_port())]), "port|in use")


def _short_of_disk(product: Product) -> Iterator[Trial]:
    disk = product.folder()

    def mounted(options: str, then: str) -> Command:
        """A small file system that only the run sees."""
        script = f'mount -t tmpfs -o {options} tmpfs "$0" && {{ {then}; exec "$@"; }}'
        return ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else []), "sh", "-c", script, disk]

    full = mounted("size=4k", 'head -c 4096 /dev/zero >"$0/filler"')
    env = {"TMPDIR": str(disk)}
    no_space = "No space left"
    yield Trial("a full disk under the report", _both(product, ["--json", disk / "run.json"], full), no_space)
    yield Trial("a full disk under TMPDIR", _both(product, NGINX, full, env), no_space)
    unwritable = mounted("ro", ":")
    yield Trial("an unwritable TMPDIR, not needed", _both(product, (), unwritable, env), "TMPDIR")
    yield Trial("an unwritable TMPDIR, needed", _both(product, NGINX, unwritable, env), "TMPDIR")


def _proxied(product: Product) -> Iterator[Trial]:
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        url = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        env = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), url) | {"no_proxy": ""}
        runs = _both(product, env=env | {name.upper(): value for name, value in env.items()})
        used = select.select([proxy], [], [], 0)[0]
    yield Trial("proxy variables", runs, fault="the proxy was used" if used else "")


def _restricted(product: Product) -> Iterator[Trial]:
    nobody = [] if os.getuid() else ["setpriv", "--reuid", "65534", "--regid", "65534", "--clear-groups"]
    no_diag: Command = [sys.executable, PROGRAMS / "without_sock_diag.py"]
    for what, under in (("a user other than root", nobody), ("no sock_diag", no_diag)):
        yield Trial(what, _both(product, (), under) + _both(product, NGINX, under))
    many = ["-c", "500"]
    yield Trial("-c 500, soft limit of 256 descriptors", _both(product, many, ["prlimit", "--nofile=256:"]))
    yield Trial("-c 500, hard limit of 256", _both(product, many, ["prlimit", "--nofile=256"]), "descriptors")


def _is_right(trial: Trial, strategy: str, run: Run) -> bool:
    if run.code in (BAD_OPTIONS, COULD_NOT_RUN):
        return bool(trial.excuse and re.search(trial.excuse, " ".join(run.output.split())))
    # A launcher that fails exits 1 too, but writes no report.
    return run.code == RIGHT_CODES[strategy] and bool(run.scenarios) and _tested_its_own(run)


def surroundings(soak: Soak) -> bool:
    table = Table(
        "Surroundings", "condition", "runs", "right verdict", "clear error", "neither", "first error"
    )
    for trials in (_crowded, _short_of_disk, _proxied, _restricted):
        for trial in trials(soak.product):
            good = [run for strategy, run in trial.runs if _is_right(trial, strategy, run)]
            bad = [run for _, run in trial.runs if run not in good]
            refused = [run for run in good if run.code not in RIGHT_CODES.values()]
            first = trial.fault or "".join(map(described, (bad + refused)[:1]))
            counts = [len(trial.runs), len(good) - len(refused), len(refused), len(bad)]
            table.row([trial.what, *counts, first], not bad and not trial.fault)
            for run in bad:
                soak.keep(run.folder, trial.what, described(run))
    return table.close(
        [
            "Goal: `drain` passes and `abrupt` fails, each on the listener that its own target logged. "
            "Where something is lacking, an error that names it will do.",
        ]
    )
