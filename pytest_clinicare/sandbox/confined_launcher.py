"""Runs as a script at the start of a confined process: it drops privileges, then executes the command.

It runs as `python -I -S FILE SOCKET`, once for every process, so it imports little. On the socket it sends its process
id and receives the command. Then the socket closes, or carries the errno with which the command failed to start.
"""

import ctypes
import marshal
import os
import signal
import sys

_PR_SET_NO_NEW_PRIVS, _LANDLOCK_RESTRICT_SELF, _CAPABILITY_VERSION_3 = 38, 446, 0x20080522
_KEPT_CAPABILITIES = sum(1 << bit for bit in (0, 1, 3, 4, 5, 6, 7))
"""CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, SETGID and SETUID: root's everyday rights, which undo no confinement."""


def _restrict(ruleset: int | None) -> None:
    libc = ctypes.CDLL(None, use_errno=True)

    def check(result: int) -> None:
        if result < 0:
            sys.exit(f"Cannot give up privileges: {os.strerror(ctypes.get_errno())}")

    check(libc.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))))
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    check(libc.capget(header, sets))
    check(libc.capset(header, (ctypes.c_uint32 * 6)(*(held & _KEPT_CAPABILITIES for held in sets[:3]))))
    if ruleset is not None:
        check(libc.syscall(*map(ctypes.c_long, (_LANDLOCK_RESTRICT_SELF, ruleset, 0))))


def main(channel: int) -> None:
    if os.getsid(0) != os.getpid():
        # The command leads its own session, so that a signal to its group does not end bwrap.
        os.setsid()
    os.write(channel, b"%d\n" % os.getpid())
    with os.fdopen(channel, "rb", closefd=False) as source:
        words, env, ruleset = marshal.loads(source.read())
    _restrict(ruleset)
    os.closerange(3, channel)
    os.closerange(channel + 1, max(map(int, os.listdir("/proc/self/fd"))) + 1)  # noqa: PTH208
    os.set_inheritable(channel, False)
    # Python ignores these two, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.write(channel, b"ready ")
    try:
        os.execve(words[0], words, env)
    except OSError as error:
        os.write(channel, b"%d" % (error.errno or 0))


if __name__ == "__main__":
    main(int(sys.argv[1]))
