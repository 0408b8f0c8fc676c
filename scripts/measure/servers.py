"""Servers built on other people's libraries. Each takes its port from PORT."""

import re
from functools import cache
from pathlib import Path

from .child import Command, Failure, output_of
from .product import REPO, SCENARIOS, Product

FIXES = REPO / "scenarios/fixes"
PROTOCOL_SERVERS = SCENARIOS / "protocols/servers"

# The interpreter that sees the distribution's uvicorn, grpcio and websockets.
SYSTEM_PYTHON = "/usr/bin/python3"


@cache
def go_program(product: Product, source: Path) -> Path:
    program = product.folder() / source.stem
    output_of("go", "build", "-o", program, source)
    return program


def graceful(product: Product, runtime: str) -> Command:
    """The server that `stopdrill explain` prints as the fix, with the route /slow?ms=."""
    if runtime == "go":
        return [go_program(product, FIXES / "server.go")]
    interpreter, name = {"node": ("node", "server.js"), "uvicorn": (SYSTEM_PYTHON, "server.py")}[runtime]
    return [interpreter, FIXES / name]


def slowed(product: Product, name: str) -> Path:
    """A copy of an example server whose route takes 700 ms instead of 300."""
    source = (PROTOCOL_SERVERS / name).read_text()
    text, count = re.subn(r"\b(300|0\.3)\b", lambda delay: delay[0].replace("3", "7"), source)
    if count != 1:
        raise Failure(f"{name} should name its delay of 300 ms once, and does so {count} times")
    copy = product.folder() / name
    copy.write_text(text)
    return copy
