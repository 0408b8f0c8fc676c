"""Keeps every core busy."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..child import Child
from ..script import cores

BURNERS_A_CORE = 3
LOAD_NOTE = f"A busy core has {BURNERS_A_CORE} processes that spin."
LOAD_NAMES = {False: "no added load", True: "every core busy"}

# It ends with its parent, and after an hour at the latest.
BURNER = """
import os, time
parent, end = os.getppid(), time.monotonic() + 3600
while os.getppid() == parent and time.monotonic() < end: sum(range(100_000))
"""


@contextmanager
def added_load(busy: bool) -> Iterator[None]:
    with ExitStack() as burners:
        for _ in range(BURNERS_A_CORE * cores() if busy else 0):
            burners.enter_context(Child([sys.executable, "-c", BURNER]))
        yield
