"""A program that confines itself with Landlock and seccomp, and then becomes a job's command.

Its arguments are its terms, as JSON, and that command. It starts for every job, so it imports little.
"""

import ctypes
import json
import os
import resource
import signal
import stat
import struct
import sys

assert sys.platform == "linux"

MIN_VERSION = 3
"""Before Linux 6.2, any file could still be emptied."""

# From the kernel's headers: landlock.h, prctl.h, seccomp.h, audit.h and each processor's table of calls.
_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_EVERYTHING = (1 << 15) - 1
_MAKE_DEVICES = 1 << 6 | 1 << 11
_SIGNALS_AND_ABSTRACT_SOCKETS = 3
_NO_NEW_PRIVILEGES, _SET_SECCOMP, _FILTER, _CAPABILITIES_3 = 38, 22, 2, 0x20080522
_LOAD, _AND, _EQUALS, _AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _ERROR, _KILL, _X32 = 0x7FFF0000, 0x50000, 0x80000000, 0x40000000
_INTERNET, _INTERNET_6, _NETLINK, _STREAM, _PACKETS = 2, 10, 16, 1, 5
_DENIED, _MISSING, _IO_URING = 13, 38, 425
_PROCESSORS = {
    # The architecture, socket, socketpair, setsid, and the calls for keyrings and System V's IPC.
    "x86_64": (0xC000003E, 41, 53, 112, (248, 249, 250, 29, 30, 31, 64, 65, 66, 220, 68, 69, 70, 71)),
    "aarch64": (0xC00000B7, 198, 199, 157, (217, 218, 219, *range(186, 197))),
}


def version() -> int:
    """Of Landlock's interface. Below one if it is missing or turned off, or the processor is unknown."""
    return int(_libc().syscall(_CREATE, None, 0, 1)) if os.uname().machine in _PROCESSORS else 0


def main() -> None:
    terms, command = json.loads(sys.argv[1]), sys.argv[2:]
    libc = _libc()
    _check(libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0))
    _restrict_files(libc, terms["listed"], terms["readable"], terms["writable"])
    _check(libc.capset(struct.pack("Ii", _CAPABILITIES_3, 0), bytes(24)))  # Root could read a mask.
    program = b"".join(struct.pack("HBBI", *line) for line in _filter(has_network=terms["network"]))
    lines = ctypes.create_string_buffer(program)
    _check(
        libc.prctl(_SET_SECCOMP, _FILTER, struct.pack("HP", len(program) // 8, ctypes.addressof(lines)), 0, 0)
    )
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (terms["memory"], terms["memory"]))
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # Python's choice would be inherited.
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(command[0], command)


def _restrict_files(libc: ctypes.CDLL, listed: list[str], readable: list[str], writable: list[str]) -> None:
    handled = struct.pack("QQQ", _EVERYTHING, 0, _SIGNALS_AND_ABSTRACT_SOCKETS if version() >= 6 else 0)
    rules = _check(libc.syscall(_CREATE, handled, ctypes.c_size_t(len(handled)), 0))
    reading = _EXECUTE | _READ_FILE | _READ_FOLDER
    for paths, access in (
        (listed, _READ_FOLDER),
        (readable, reading),
        (writable, _EVERYTHING & ~_MAKE_DEVICES),
    ):
        for path in paths:
            try:
                place = os.open(path, os.O_PATH | os.O_NOFOLLOW)
            except OSError:
                continue
            allowed = access if stat.S_ISDIR(os.fstat(place).st_mode) else access & _FOR_FILES
            _check(libc.syscall(_ADD_RULE, rules, 1, struct.pack("=Qi", allowed, place), 0))
            os.close(place)
    _check(libc.syscall(_RESTRICT, rules, 0))


def _filter(*, has_network: bool) -> list[tuple[int, int, int, int]]:
    """Landlock covers neither UDP nor the sockets of the user's other programs, so sockets are refused here.

    `setsid` seems to succeed and does nothing, so that no process can slip out of the job's session.
    """
    architecture, socket, socketpair, setsid, refused = _PROCESSORS[os.uname().machine]

    def answer(value: int, result: int) -> list[tuple[int, int, int, int]]:
        return [(_EQUALS, 0, 1, value), (_RETURN, 0, 0, result)]

    def only(call: int, argument: int, mask: int, values: tuple[int, ...]) -> list[tuple[int, int, int, int]]:
        body = [(_LOAD, 0, 0, 16 + 8 * argument), (_AND, 0, 0, mask)]
        body += [line for value in values for line in answer(value, _ALLOW)]
        return [(_EQUALS, 0, len(body) + 1, call), *body, (_RETURN, 0, 0, _ERROR | _DENIED)]

    return [
        *((_LOAD, 0, 0, 4), (_EQUALS, 1, 0, architecture), (_RETURN, 0, 0, _KILL)),
        *((_LOAD, 0, 0, 0), (_AT_LEAST, 0, 1, _X32), (_RETURN, 0, 0, _KILL)),
        *only(socket, 0, 0xFFFF, (_INTERNET, _INTERNET_6, _NETLINK) if has_network else ()),
        *only(socketpair, 1, 0xF, (_STREAM, _PACKETS)),
        *answer(setsid, _ERROR),
        *answer(_IO_URING, _ERROR | _MISSING),
        *(line for call in refused for line in answer(call, _ERROR | _DENIED)),
        (_RETURN, 0, 0, _ALLOW),
    ]


def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _check(result: int) -> int:
    if result < 0:
        sys.exit(f"The sandbox could not start: {os.strerror(ctypes.get_errno())}")
    return result


if __name__ == "__main__":
    main()
