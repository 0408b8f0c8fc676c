"""TCP sockets as the kernel shows them: evidence that owes nothing to the program being measured."""

import os
import socket
import struct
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


def dump_connections(port: int, family: int = socket.AF_INET) -> bytes:
    """sock_diag's record of the connections to a local port, with their tcp_info."""
    sock_diag, by_family, request_dump, with_info, done = 4, 20, 0x301, 2, 3
    request = struct.pack("BBBxI", family, socket.IPPROTO_TCP, with_info, 1 << ESTABLISHED)
    request += struct.pack(">H46x", port)
    chunks = []
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, sock_diag) as link:
        link.send(struct.pack("IHH8x", 16 + len(request), by_family, request_dump) + request)
        while (kind := struct.unpack_from("4xH", chunk := link.recv(65536))[0]) == by_family:
            chunks.append(chunk)
    if kind != done:
        raise OSError("the kernel has no sock_diag for TCP")
    return b"".join(chunks)


def count_read(dump: bytes) -> int:
    """How many connections of a dump have received something, and have nothing left unread."""
    unread_at, attributes_at, info_kind, received_at = 72, 88, 2, 128
    count = message = 0
    while message < len(dump):
        end = message + struct.unpack_from("I", dump, message)[0]
        (unread,) = struct.unpack_from("I", dump, message + unread_at)
        attribute = message + attributes_at
        while attribute < end:
            length, kind = struct.unpack_from("HH", dump, attribute)
            if kind == info_kind:
                (received,) = struct.unpack_from("Q", dump, attribute + 4 + received_at)
                count += received > 0 and unread == 0
            attribute += (length + 3) & ~3
        message = end
    return count
