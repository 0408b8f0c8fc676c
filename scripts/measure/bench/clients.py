"""The least that a client of each protocol must do to carry one piece of work across a signal.

Each is a generator: it yields once, when the work is under way, and ends when the work has ended well.
"""

import base64
import os
import socket
import struct
from collections.abc import Callable, Iterator
from enum import Enum, auto
from http.client import HTTPResponse
from typing import BinaryIO

from ..child import Failure


class Stage(Enum):
    SENT = auto()
    ANSWERED = auto()  # Which shows that the server has read it.


Client = Callable[[socket.socket, str], Iterator[Stage]]


def _require(condition: object, what: str) -> None:
    if not condition:
        raise Failure(f"the floor's client did not get {what}")


def _take(stream: BinaryIO, count: int) -> bytes:
    data = stream.read(count)
    _require(len(data) == count, "a whole frame")
    return data


def _get(link: socket.socket, path: str, *headers: str) -> None:
    link.sendall("\r\n".join([f"GET {path} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode())


def _response(link: socket.socket) -> HTTPResponse:
    response = HTTPResponse(link)
    response.begin()
    _require(response.status == 200, "status 200")
    return response


def http(link: socket.socket, path: str) -> Iterator[Stage]:
    _get(link, path, "Connection: close")
    yield Stage.SENT
    _response(link).read()


def quick_http(link: socket.socket, path: str) -> Iterator[Stage]:
    """For a route that answers before a signal could be sent."""
    list(http(link, path))
    yield Stage.ANSWERED


def sse(link: socket.socket, path: str) -> Iterator[Stage]:
    _get(link, path)
    response = _response(link)
    yield Stage.ANSWERED
    response.read()


def websocket(link: socket.socket, path: str) -> Iterator[Stage]:
    key = base64.b64encode(os.urandom(16)).decode()
    upgrade = ("Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13")
    _get(link, path, *upgrade, f"Sec-WebSocket-Key: {key}")
    text, close = 0x81, 0x88

    def send(kind: int, payload: bytes) -> None:
        # A mask of zeros leaves the payload as it is.
        link.sendall(struct.pack("BB4x", kind, 0x80 | len(payload)) + payload)

    with link.makefile("rb") as stream:

        def receive(kind: int) -> bytes:
            first, length = _take(stream, 2)
            _require(first == kind, f"a frame of type {kind:#x}")
            return _take(stream, length)

        _require(b" 101 " in stream.readline(), "an upgrade")
        while stream.readline().strip():
            pass
        send(text, b"hello")
        yield Stage.SENT
        receive(text)
        send(close, receive(close))


def _http2(link: socket.socket, fields: dict[str, str], body: bytes) -> Iterator[Stage]:
    data, headers, reset, settings, ping = 0, 1, 3, 4, 6
    end_stream = acknowledged = 1
    end_headers = 4

    def frame(kind: int, flags: int, stream_id: int, payload: bytes = b"") -> bytes:
        return len(payload).to_bytes(3) + struct.pack(">BBI", kind, flags, stream_id) + payload

    # Short literals need no HPACK table, and a response body shows success without decoding its headers.
    block = b"".join(
        bytes([0, len(name)]) + name.encode() + bytes([len(value)]) + value.encode()
        for name, value in fields.items()
    )
    link.sendall(
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
        + frame(settings, 0, 0)
        + frame(headers, end_headers | (0 if body else end_stream), 1, block)
        + (frame(data, end_stream, 1, body) if body else b"")
    )
    yield Stage.SENT
    answered = False
    with link.makefile("rb") as stream:
        while True:
            length = int.from_bytes(_take(stream, 3))
            kind, flags = _take(stream, 6)[:2]
            payload = _take(stream, length)
            _require(kind != reset, "its stream finished")
            answered |= kind == data and length > 0
            if kind in (settings, ping) and not flags & acknowledged:
                link.sendall(frame(kind, acknowledged, 0, payload if kind == ping else b""))
            if kind in (data, headers) and flags & end_stream:
                break
    _require(answered, "a response body")


def _pseudo_headers(link: socket.socket, method: str, path: str) -> dict[str, str]:
    scheme = "http" if type(link) is socket.socket else "https"
    return {":method": method, ":scheme": scheme, ":authority": "localhost", ":path": path}


def h2(link: socket.socket, path: str) -> Iterator[Stage]:
    return _http2(link, _pseudo_headers(link, "GET", path), b"")


def grpc(link: socket.socket, path: str) -> Iterator[Stage]:
    fields = _pseudo_headers(link, "POST", path) | {"content-type": "application/grpc", "te": "trailers"}
    empty_message = bytes(5)
    return _http2(link, fields, empty_message)
