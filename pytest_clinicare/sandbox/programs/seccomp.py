"""Builds the seccomp filter that refuses the system calls with which a program could get around its confinement."""

from __future__ import annotations

import errno
import platform
import struct
import sys

_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
"""Each machine's column in the tables below, and its AUDIT_ARCH."""
_Calls = dict[str, tuple[int, int | None]]
_ALWAYS_REFUSED: _Calls = {
    # Memory that no process is charged for.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "msgget": (68, 186),
    "msgsnd": (69, 189),
    "msgrcv": (70, 188),
    "msgctl": (71, 187),
    "semget": (64, 190),
    "semop": (65, 193),
    "semctl": (66, 191),
    "semtimedop": (220, 192),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    # The user's keys, and the kernel's own state.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "syslog": (103, 116),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    # Its operations do not pass through this filter.
    "io_uring_setup": (425, 425),
    "unshare": (272, 97),
    "setns": (308, 268),
    # Its flags cannot be inspected. The C library falls back on clone.
    "clone3": (435, 435),
}
_REFUSED_UNDER_LANDLOCK: _Calls = {
    "socket": (41, 198),
    # The program's processes stay in one group, which one signal kills.
    "setsid": (112, 157),
    "setpgid": (109, 154),
    "inotify_add_watch": (254, 27),
    "fanotify_mark": (301, 263),
    "ioprio_set": (251, 30),
    "setpriority": (141, 140),
}
_IGNORED_UNDER_LANDLOCK: _Calls = {
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "setxattrat": (463, 463),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
    "file_setattr": (469, 469),
}
"""Landlock does not cover these. They report success and do nothing, so that shutil.copy still works."""
_ONLY_ON_ITSELF: _Calls = {
    "prlimit64": (302, 261),
    "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
}
_SOCKET, _SOCKETPAIR, _CLONE, _IOCTL, _FALLOCATE = (41, 198), (53, 199), (56, 220), (16, 29), (285, 47)
_AF_UNIX, _SOCK_STREAM, _SOCKET_TYPE, _CLONE_NEWUSER = 1, 1, 0xF, 0x10000000
_SET_FILE_ATTRIBUTES = (0x40086602, 0x401C5820)
"""FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR."""
_RESERVE_SPACE = (0x40305828, 0x4030582A, 0x40305839)
"""FS_IOC_RESVSP, FS_IOC_RESVSP64 and FS_IOC_ZERO_RANGE."""

# From linux/filter.h and linux/seccomp.h.
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS, _X32_CALLS = 0, 4, 16, 0x40000000
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_REFUSE, _MISSING = _ERRNO | errno.EPERM, _ERRNO | errno.ENOSYS


def build_filter(*, landlock: bool) -> bytes:
    """Return the filter for use with Landlock or with bubblewrap. It is empty if this kind of machine is unknown."""
    if platform.machine() not in _MACHINES or sys.maxsize < 2**32:
        return b""
    column, architecture = _MACHINES[platform.machine()]
    code = [_step(_LOAD, _ARCHITECTURE), _step(_IF_EQUAL, architecture, 1, 0), _step(_RETURN, _MISSING)]
    code += [_step(_LOAD, _NUMBER), _step(_IF_AT_LEAST, _X32_CALLS, 0, 1), _step(_RETURN, _MISSING)]

    def on(call: tuple[int, int | None], steps: list[bytes]) -> None:
        if (number := call[column]) is not None:
            code.extend([_step(_IF_EQUAL, number, 0, len(steps)), *steps])

    for call in _ALWAYS_REFUSED.values():
        on(call, [_step(_RETURN, _MISSING)])
    for call in _ONLY_ON_ITSELF.values():
        on(call, _allow_only(0, 0))
    on(_CLONE, _allow_only(0, 0, mask=_CLONE_NEWUSER))
    if landlock:
        for call in _REFUSED_UNDER_LANDLOCK.values():
            on(call, [_step(_RETURN, _REFUSE)])
        for call in _IGNORED_UNDER_LANDLOCK.values():
            on(call, [_step(_RETURN, _ERRNO)])
        # One of a pair of datagram sockets can send to any named socket.
        on(_SOCKETPAIR, _allow_only(1, _SOCK_STREAM, mask=_SOCKET_TYPE))
        on(_IOCTL, _refuse_only(1, _SET_FILE_ATTRIBUTES + _RESERVE_SPACE))
        # Reserving space can fill a disk between two measurements. The C library falls back on writing.
        on(_FALLOCATE, [_step(_RETURN, _ERRNO | errno.EOPNOTSUPP)])
    else:
        # A network namespace does not cover every family, such as a virtual machine's sockets to its host.
        on(_SOCKET, _allow_only(0, _AF_UNIX))
    return b"".join([*code, _step(_RETURN, _ALLOW)])


def _allow_only(argument: int, value: int, mask: int = 0xFFFFFFFF) -> list[bytes]:
    test = [_step(_LOAD, _ARGUMENTS + 8 * argument), _step(_AND, mask), _step(_IF_EQUAL, value, 0, 1)]
    return [*test, _step(_RETURN, _ALLOW), _step(_RETURN, _REFUSE)]


def _refuse_only(argument: int, values: tuple[int, ...]) -> list[bytes]:
    tests = [step for value in values for step in (_step(_IF_EQUAL, value, 0, 1), _step(_RETURN, _REFUSE))]
    return [_step(_LOAD, _ARGUMENTS + 8 * argument), *tests, _step(_RETURN, _ALLOW)]


def _step(operation: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", operation, skip_if_true, skip_if_false, value)
