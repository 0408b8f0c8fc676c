"""Usage: misbehaving.py HABIT

An HTTP server that drains on SIGTERM, and has one bad habit. Only `/` always gets a plain answer.
"""

import os
import signal
import socket
import socketserver
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

# Whatever becomes of the harness, this program and its children end.
LIFETIME = 90

HEAD = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"


def forever(write: Callable[[bytes], object], data: bytes, pause: float = 0) -> NoReturn:
    while True:
        write(data)
        time.sleep(pause)


def answer(link: socket.socket, habit: str) -> None:
    match habit:
        case "endless-body":
            link.sendall(HEAD + b"\r\n")
            forever(link.sendall, b"x" * 65536)
        case "endless-head":
            link.sendall(HEAD)
            forever(link.sendall, b"X-More: yes\r\n" * 4096)
        case "endless-header":
            link.sendall(HEAD + b"X-Long: ")
            forever(link.sendall, b"x" * 65536)
        case "not-http":
            link.sendall(bytes(range(256)) * 16)
            return
        case "drip":
            link.sendall(HEAD + b"Content-Length: 1000\r\n\r\n")
            forever(link.sendall, b"x", pause=1)
        case "stops-in-baseline":
            os.kill(os.getpid(), signal.SIGSTOP)
        case "exits-in-baseline":
            os._exit(1)
    time.sleep(0.3)
    link.sendall(HEAD + b"Content-Length: 0\r\n\r\n")


class Handler(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        with suppress(OSError):
            first = self.rfile.readline()
            while self.rfile.readline().strip():
                pass
            if first.startswith(b"GET / "):
                self.connection.sendall(HEAD + b"Content-Length: 0\r\n\r\n")
            elif first:
                answer(self.connection, sys.argv[1])


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    request_queue_size = 128


def main(habit: str) -> None:
    signal.alarm(LIFETIME)
    if habit == "many-children":
        subprocess.run(["sh", "-c", f"for _ in $(seq 300); do sleep {LIFETIME} & done"], check=True)
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    if line := {"endless-log": b"one more line\n", "endless-line": b"no newline "}.get(habit):
        threading.Thread(
            target=forever, args=(lambda data: os.write(1, data), line * 4096), daemon=True
        ).start()

    with Server(("127.0.0.1", int(os.environ["PORT"])), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        signal.sigwait({signal.SIGTERM})
        if habit == "stops-on-signal":
            os.kill(os.getpid(), signal.SIGSTOP)
        server.shutdown()


if __name__ == "__main__":
    main(sys.argv[1])
