"""An HTTP server whose traits are NAME=VALUE arguments. ../soak/traits.py says what each one means."""

import gzip
import itertools
import json
import os
import random
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from datetime import datetime
from http.server import BaseHTTPRequestHandler

traits = dict(word.split("=") for word in sys.argv[1:])
signalled, draining, drained = threading.Event(), threading.Event(), threading.Event()
served = itertools.count(1)
lock = threading.Lock()  # Guards the connections.
connections: set["Connection"] = set()


def seconds(trait: str) -> float:
    return int(traits[trait]) / 1000


def render(error: str = "") -> bytes:
    result: dict[str, object] = {
        "problem" if error == "keys" else "state": "fail" if error == "words" else "done",
        "code": 500 if error == "number" else 0,
    }
    now = datetime.now().isoformat()
    match traits["body"]:
        case "clock":
            result["at"] = now
        case "id":
            result["id"] = random.randbytes(8).hex()
        case "varying":
            result["rows"] = [{"name": "widget"}] * random.randrange(5, 40)
        case "numbers":
            result.update(count=12, request=next(served))
        case "large":
            menu = "<li>menu item</li>" * 4000
            return f"<html>{now}{menu}<p>{json.dumps(result)}</p>{menu}</html>".encode()
    return json.dumps(result).encode()


class Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    chunked = traits["framing"] in ("chunked", "streamed")

    def __init__(self, link: socket.socket) -> None:
        """Unlike the base class, it leaves the serving to `serve`, so that it can be counted first."""
        self.request = link
        self.busy = self.used = self.busy_at_signal = self.close_connection = False
        self.idle_since = time.monotonic()
        self.setup()

    def serve(self) -> None:
        with self.request, suppress(OSError):
            # Peeking marks the connection busy before any of its request is read.
            while not self.close_connection and self.request.recv(1, socket.MSG_PEEK):
                with lock:
                    self.busy = self.used = True
                    self.failed = drained.is_set() or (signalled.is_set() and traits["pool"] != "after-drain")
                self.handle_one_request()
                with lock:
                    self.busy = self.busy_at_signal = False
                    self.idle_since = time.monotonic()
                    self.close_if_idle()
        self.finish()
        with lock:
            connections.remove(self)

    def close_if_idle(self) -> None:
        at_once = self.used and traits["closes_idle"] == "yes"
        timed_out = time.monotonic() - self.idle_since > seconds("idle_ms")
        if draining.is_set() and not self.busy and (at_once or timed_out):
            with suppress(OSError):
                self.request.shutdown(socket.SHUT_RDWR)

    def write_head(self, status: int, length: int = 0) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if traits["body"] == "large" else "application/json")
        if traits["framing"] == "gzip":
            self.send_header("Content-Encoding", "gzip")
        if traits["framing"] in ("length", "gzip"):
            self.send_header("Content-Length", str(length))
        if self.chunked:
            self.send_header("Transfer-Encoding", "chunked")
        if traits["framing"] == "until-close" or (signalled.is_set() and traits["marks_close"] == "yes"):
            self.send_header("Connection", "close")
        self.end_headers()

    def write(self, piece: bytes) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece) if self.chunked else piece)

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
            return

        sent = 0
        if not self.failed:
            if traits["framing"] == "streamed":
                sent = 1
                self.write_head(200)
                self.write(render()[:sent])
            factor = random.uniform(0.5, 1.5) if traits["latency_varies"] == "yes" else 1
            time.sleep(seconds("latency_ms") * factor)
            self.failed = drained.is_set() or (signalled.is_set() and traits["pool"] == "signal-all")

        error = traits["error"] if self.failed else ""
        if error == "hang-up" or (error == "500" and sent):
            raise ConnectionAbortedError
        body = gzip.compress(render(error)) if traits["framing"] == "gzip" else render(error)
        if not sent:
            self.write_head(500 if error == "500" else 200, len(body))
        if error == "cut":
            self.write(body[sent : len(body) // 2])
            raise ConnectionAbortedError
        self.write(body[sent:])
        self.write(b"")

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def accept(listener: socket.socket) -> None:
    with suppress(OSError):
        while True:
            connection = Connection(listener.accept()[0])
            with lock:
                connections.add(connection)
            threading.Thread(target=connection.serve).start()


def must_wait(elapsed: float) -> bool:
    with lock:
        return {
            "all": bool(connections),
            "open-at-signal": any(connection.busy_at_signal for connection in connections),
            "timer": elapsed < seconds("timer_ms"),
            "deadline": bool(connections) and elapsed < seconds("deadline_ms"),
            "nothing": False,
        }[traits["waits_for"]]


def main() -> None:
    # A byte on this pipe wakes the main thread, whichever thread the kernel gives the signal to.
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
    accepting = threading.Thread(target=accept, args=[listener])
    accepting.start()

    os.read(woken, 1)
    with lock:
        signalled.set()
        for connection in connections:
            connection.busy_at_signal = connection.busy
    time.sleep(seconds("delay_ms"))
    if traits["closes_listener"] == "yes":
        # close() would leave it listening for as long as the other thread is in accept().
        listener.shutdown(socket.SHUT_RDWR)
        accepting.join()
    draining.set()
    began = time.monotonic()
    while must_wait(time.monotonic() - began):
        with lock:
            for connection in connections:
                connection.close_if_idle()
        time.sleep(0.005)
    drained.set()
    time.sleep(seconds("cleanup_ms"))
    os._exit(0)


if __name__ == "__main__":
    main()
