"""A default run on a server, beside one bare lifetime of it."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..child import Child, Command, Failure, free_port, output_of
from ..product import EXAMPLE_IMAGE, PASS
from ..servers import PROTOCOL_SERVERS, SYSTEM_PYTHON, go_program, graceful, slowed
from . import clients, floor
from .floor import SLOW, Request
from .lines import Bench, Goal, Line, compared

SHELL_TEST = f"""
"$@" & server=$!
sleep 1
curl --fail --noproxy '*' "http://127.0.0.1:$PORT{SLOW}" & client=$!
sleep 0.2
kill $server
wait $client && wait $server
"""


def _passing_run(bench: Bench, *arguments: str | Path) -> float:
    return bench.product.run(*arguments, report=False).expect(PASS).seconds


def _shell_test(command: Command) -> float:
    with Child(["sh", "-c", SHELL_TEST, "sh", *command], {"PORT": str(free_port())}) as shell:
        if shell.wait() != 0:
            raise Failure("the shell test lost its request")
        return time.monotonic() - shell.began


def default(bench: Bench) -> Iterator[Line]:
    """The floor starts the server, connects by 1 ms polls, sends one request, signals once the kernel
    shows it read, and waits for the response and the exit. The shell test is: start, sleep 1, curl,
    sleep 0.2, kill, wait."""
    for runtime in ("go", "node", "uvicorn"):
        command = graceful(bench.product, runtime)
        ours, bare, shell = bench.medians(
            partial(_passing_run, bench, "--path", SLOW, "--", *command),
            partial(floor.of_process, command, Request()),
            partial(_shell_test, command),
        )
        yield compared(f"default run, {runtime}, 700 ms route", ours, "floor", bare, 1.25)
        yield compared("the same", ours, "shell test", shell)


def no_options(bench: Bench) -> Iterator[Line]:
    """The floor is that of a default run, with a route that answers at once and so shows no drain."""
    command = graceful(bench.product, "go")
    ours, bare = bench.medians(
        partial(_passing_run, bench, "--", *command),
        partial(floor.of_process, command, Request("/", clients.quick_http)),
    )
    line = compared("no options, go", ours, "floor", bare)
    line.goals = [Goal("≤ 500 ms", ours <= 0.5)]
    yield line


def container(bench: Bench) -> Iterator[Line]:
    """The floor is `docker run`, `docker inspect` for the address, one 700 ms request across
    `docker stop`, and `docker rm`."""
    bench.product.ensure_images()
    ours, bare = bench.medians(
        partial(_passing_run, bench, "--path", SLOW, "--image", EXAMPLE_IMAGE),
        partial(floor.of_image, EXAMPLE_IMAGE, 8080),
    )
    yield compared("default run, image, 700 ms route", ours, "floor", bare, 2, 1.5)


def protocols(bench: Bench) -> Iterator[Line]:
    """The floor is that of a default run, by a minimal client of the protocol. The WebSocket server takes
    700 ms over a message, and the sse server ends a stream at its next event, 700 ms after the last.
    1.25× is the limit that HTTP has."""
    product = bench.product
    keys = product.folder()
    output_of("sh", PROTOCOL_SERVERS / "certificate.sh", keys)
    http2: Command = ["node", slowed(product, "http2.js"), "drain"]
    servers: dict[str, tuple[Command, Request]] = {
        "https": (["node", slowed(product, "https.js"), "drain", keys], Request("/slow", alpn="http/1.1")),
        "h2": ([*http2, keys], Request("/slow", clients.h2, alpn="h2")),
        "h2c": (http2, Request("/slow", clients.h2)),
        "grpc": (
            [SYSTEM_PYTHON, slowed(product, "grpc_server.py"), "drain"],
            Request("/example.Work/Slow", clients.grpc, settle=0.05),
        ),
        "websocket": (
            [SYSTEM_PYTHON, slowed(product, "websocket_server.py"), "drain"],
            Request("/", clients.websocket),
        ),
        "sse": (["node", slowed(product, "sse.js"), "drain"], Request("/events", clients.sse)),
    }

    def beside_floor(name: str, arguments: Command, bare: partial[float]) -> Line:
        ours, theirs = bench.medians(partial(_passing_run, bench, *arguments), bare)
        return compared(f"default run, {name}", ours, "floor", theirs, 1.5, 1.25)

    for name, (command, request) in servers.items():
        message = ["-d", "hello"] if name == "websocket" else []
        arguments: Command = ["--protocol", name, "--path", request.path, *message, "--", *command]
        yield beside_floor(name, arguments, partial(floor.of_process, command, request))

    unix: Command = [go_program(product, slowed(product, "unix.go")), "drain"]
    private, path = "{tmp}/http.sock", product.folder() / "http.sock"
    yield beside_floor(
        "Unix socket",
        ["--unix-socket", private, "--path", "/slow", "--", *unix, private],
        partial(floor.of_process, [*unix, path], Request("/slow"), path),
    )
