"""Usage: without_sock_diag.py COMMAND...

Runs a command as on a kernel with no sock_diag, by a seccomp filter that only it and its children get.
"""

import ctypes
import errno
import os
import platform
import socket
import struct
import sys

SOCK_DIAG = 4


def refuse_sock_diag() -> None:
    load, jump_if_equal, finish = 0x20, 0x15, 0x06
    call_at, family_at, protocol_at = 0, 16, 32
    allow, fail_with = 0x7FFF0000, 0x00050000
    socket_call = {"x86_64": 41, "aarch64": 198}[platform.machine()]
    # An operation, how many to skip if it holds and if it does not, and its operand.
    program = [
        (load, 0, 0, call_at),
        (jump_if_equal, 0, 5, socket_call),
        (load, 0, 0, family_at),
        (jump_if_equal, 0, 3, socket.AF_NETLINK),
        (load, 0, 0, protocol_at),
        (jump_if_equal, 0, 1, SOCK_DIAG),
        (finish, 0, 0, fail_with | errno.EPROTONOSUPPORT),
        (finish, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    described = struct.pack("HP", len(program), ctypes.addressof(code))

    set_no_new_privileges, set_seccomp, filter_mode = 38, 22, 2
    prctl = ctypes.CDLL(None).prctl
    prctl(set_no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    prctl(set_seccomp, ctypes.c_ulong(filter_mode), described)


def main(command: list[str]) -> None:
    refuse_sock_diag()
    try:
        socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, SOCK_DIAG)
    except OSError:
        os.execvp(command[0], command)
    sys.exit("without_sock_diag.py: the filter did not take effect")


if __name__ == "__main__":
    main(sys.argv[1:])
