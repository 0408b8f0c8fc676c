"""One bare lifetime of a server: start it, make one request across the signal, wait for the exit."""

import fcntl
import socket
import ssl
import termios
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..child import Child, Command, Failure, free_port, output_of, poll
from ..sockets import read_requests, tcp_sockets
from . import clients

Address = tuple[str, int] | Path

SLOW = "/slow?ms=700"


@dataclass
class Request:
    path: str = SLOW
    client: clients.Client = clients.http
    alpn: str = ""  # Set for TLS.
    settle: float = 0  # How long the server needs from reading a request to running it; within its 700 ms.


def connect(address: Address) -> socket.socket:
    def attempt() -> socket.socket | None:
        link = socket.socket(socket.AF_UNIX if isinstance(address, Path) else socket.AF_INET)
        link.settimeout(30)
        if link.connect_ex(str(address) if isinstance(address, Path) else address) == 0:
            return link
        link.close()
        return None

    return poll("the server to listen", attempt)


def _has_read(link: socket.socket, container_pid: int | None) -> bool:
    if link.family == socket.AF_UNIX:
        return not any(fcntl.ioctl(link, termios.TIOCOUTQ, bytes(4)))
    if container_pid:
        # sock_diag is far quicker, but sees only our own network namespace.
        port = link.getsockname()[1]
        return any(one.peer_port == port and not one.unread for one in tcp_sockets(container_pid))
    port = link.getpeername()[1]
    return any(read_requests(port, family) for family in (socket.AF_INET, socket.AF_INET6))


def _across(
    request: Request, address: Address, stop: Callable[[], object], container_pid: int | None = None
) -> None:
    link = connect(address)
    if link.family == socket.AF_INET:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if request.alpn:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        context.set_alpn_protocols([request.alpn])
        link = context.wrap_socket(link)
    with link:
        work = request.client(link, request.path)
        if next(work) is clients.Stage.SENT:
            poll("the server to read the request", lambda: _has_read(link, container_pid))
        time.sleep(request.settle)
        stop()
        next(work, None)


def of_process(command: Command, request: Request, unix_socket: Path | None = None) -> float:
    port = free_port()
    with Child(command, {"PORT": str(port)}) as server:
        _across(request, unix_socket or ("127.0.0.1", port), server.signal)
        if code := server.wait():
            raise Failure(f"the floor's server exited {code}")
        return time.monotonic() - server.began


def of_image(image: str, port: int) -> float:
    began = time.monotonic()
    container = output_of("docker", "run", "--detach", "--env", f"PORT={port}", image)
    try:
        # Quicker than publishing a port, which starts a proxy and edits the firewall.
        fields = "{{.State.Pid}} {{.NetworkSettings.Networks.bridge.IPAddress}}"
        pid, host = output_of("docker", "inspect", "--format", fields, container).split()
        _across(Request(), (host, port), lambda: output_of("docker", "stop", container), int(pid))
    finally:
        output_of("docker", "rm", "--force", container)
    return time.monotonic() - began
