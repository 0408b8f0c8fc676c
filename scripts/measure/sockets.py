"""TCP sockets as the kernel shows them: evidence that owes nothing to the program being measured."""

import os
import socket
import struct
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

ESTABLISHED, LISTEN = 1, 10


class Socket(NamedTuple):
    state: int
    port: int
    peer_port: int
    unread: int
    inode: int  # 0 until it has been accepted.


def tcp_sockets(pid: int | str = "self") -> Iterator[Socket]:
    """Those of the process's network namespace."""
    for table in Path(f"/proc/{pid}/net").glob("tcp*"):
        for line in table.read_text().splitlines()[1:]:
            _, near, far, state, queues, _, _, _, _, inode, *_ = line.split()
            port, peer_port, unread = (int(pair.split(":")[1], 16) for pair in (near, far, queues))
            yield Socket(int(state, 16), port, peer_port, unread, int(inode))


def listener_inodes() -> set[int]:
    return {one.inode for one in tcp_sockets() if one.state == LISTEN}


def socket_inodes(pid: int) -> set[int]:
    inodes = set()
    with suppress(OSError):
        for name in os.listdir(f"/proc/{pid}/fd"):
            with suppress(OSError):
                if (link := os.readlink(f"/proc/{pid}/fd/{name}")).startswith("socket:["):
                    inodes.add(int(link[8:-1]))
    return inodes


def descriptor_count(pid: int) -> int:
    # Since Linux 6.2 the folder's size is the count, which saves listing ten thousand names.
    folder = f"/proc/{pid}/fd"
    return os.stat(folder).st_size or len(os.listdir(folder))


def read_requests(port: int, family: int = socket.AF_INET) -> list[float]:
    """When the last bytes came, on each connection to a local port whose owner has read all that it got."""
    sock_diag, by_family, request_dump, with_info, done = 4, 20, 0x301, 2, 3
    request = struct.pack("BBBxI", family, socket.IPPROTO_TCP, with_info, 1 << ESTABLISHED)
    request += struct.pack(">H46x", port)
    chunks = []
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, sock_diag) as link:
        link.send(struct.pack("IHH8x", 16 + len(request), by_family, request_dump) + request)
        while (kind := struct.unpack_from("4xH", chunk := link.recv(65536))[0]) == by_family:
            chunks.append((time.monotonic(), chunk))
    if kind != done:
        raise OSError("the kernel has no sock_diag for TCP")
    return [seen - age for seen, chunk in chunks for age in _ages_of_read(chunk)]


def _ages_of_read(dump: bytes) -> Iterator[float]:
    unread_at, attributes_at, info_kind, quiet_ms_at, received_at = 72, 88, 2, 52, 128
    message = 0
    while message < len(dump):
        end = message + struct.unpack_from("I", dump, message)[0]
        (unread,) = struct.unpack_from("I", dump, message + unread_at)
        attribute = message + attributes_at
        while attribute < end and not unread:
            length, kind = struct.unpack_from("HH", dump, attribute)
            if kind == info_kind and struct.unpack_from("Q", dump, attribute + 4 + received_at)[0]:
                yield struct.unpack_from("I", dump, attribute + 4 + quiet_ms_at)[0] / 1000
            attribute += (length + 3) & ~3
        message = end


def has_room_for_connections() -> bool:
    """Whether the firewall's table of connections, if there is one, is under half full.

    It keeps each for two minutes after its end, and drops new ones when it is full.
    """
    count, most = (Path(f"/proc/sys/net/netfilter/nf_conntrack_{name}") for name in ("count", "max"))
    return not count.exists() or 2 * int(count.read_text()) < int(most.read_text())
