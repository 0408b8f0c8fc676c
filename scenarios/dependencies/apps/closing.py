"""When an application under gunicorn closes its connections."""

import atexit
import os
import signal
from collections.abc import Callable
from types import FrameType


def close_at_shutdown(close: Callable[[], object]) -> None:
    """With CLOSE=first, on the signal, while requests still run. Otherwise after the last of them."""
    if os.environ.get("CLOSE") != "first":
        atexit.register(close)
        return

    begin_drain = signal.getsignal(signal.SIGTERM)
    assert callable(begin_drain), "gunicorn installs its handler before it loads the application"

    def on_term(number: int, frame: FrameType | None) -> None:
        close()
        begin_drain(number, frame)

    signal.signal(signal.SIGTERM, on_term)
