"""Starts Python processes quickly, by forking a server that has already imported the slow modules.

A forked process gets the caller's arguments, environment, working folder and standard streams, and at its end joins
its threads and runs its exit functions. It differs from a new one in its parent, in `sys.modules`, in its hash seed,
which is the server's, and in not freeing its modules at exit. This file is the server's script, and `ForkedProcess` is its client.
"""

import atexit
import contextlib
import gc
import importlib
import io
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import tomllib
import types
from os import _exit  # Bound now, since the plugin replaces `os._exit`.
from pathlib import Path

ROOT = Path(__file__).parent.parent
SERVERS = "CLINICARE_TEST_FORK_SERVERS"
"""The variable that lists the servers' sockets. A process's first child comes from the first, and so on in turn."""
LIBRARIES = (
    *("pytest", "xdist.plugin", "xdist.dsession", "xdist.looponfail", "execnet", "pdb"),
    *("pyarrow.dataset", "markdown_it", "pydantic_monty"),
)
# pytest must collect the first itself. The others are scripts, or need an SDK, which few sessions use.
NOT_PRELOADED = (
    "plugin.bundled_suite",
    "__main__",
    "agents",
    "cases",
    "mcp",
    "sandbox.confined_launcher",
    "sandbox.programs",
    "synth.population",
    "tracks.analysis",
    "tracks.screen",
)
# These stop libraries from starting threads on import, which would make forking unsafe.
NO_THREADS = {"OPENBLAS_NUM_THREADS": "1", "JE_ARROW_MALLOC_CONF": "background_thread:false"}


class ForkedProcess:
    """The part of `subprocess.Popen` that pytester and execnet use, for `python [-u] {-c CODE | -mMODULE | FILE}`."""

    def __init__(self, args, env, stdin, stdout, stderr=2):
        self.args, self.returncode, self.stdin, self.stdout = args, None, None, None
        address, env = env[SERVERS].partition(os.pathsep)[0], {**env, SERVERS: rotated(env[SERVERS])}
        with contextlib.ExitStack() as theirs, socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
            if stdin == subprocess.PIPE:
                stdin, self.stdin = _pipe()
                theirs.enter_context(stdin)
            if stdout == subprocess.PIPE:
                self.stdout, stdout = _pipe()
                theirs.enter_context(stdout)
            streams = [each if isinstance(each, int) else each.fileno() for each in (stdin, stdout, stderr)]
            server.connect(address)
            socket.send_fds(server, [json.dumps([args, env, str(Path.cwd())]).encode()], streams)
            self.pid = int(server.recv(32))
            self._status = server.detach()

    def wait(self, timeout=None):
        if self.returncode is None:
            if not select.select([self._status], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(self.args, timeout)
            self.returncode = int(os.read(self._status, 32))
            os.close(self._status)
        return self.returncode

    def kill(self):
        if self.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def _pipe():
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


def rotated(servers):
    """Move the first server to the end, so that the next process has another hash seed."""
    first, *others = servers.split(os.pathsep)
    return os.pathsep.join([*others, first])


def _start_worker(args, stdin, stdout):
    if args[:3] != [sys.executable, "-u", "-c"]:
        return subprocess.Popen(args, stdin=stdin, stdout=stdout)
    process = ForkedProcess(args, os.environ, stdin, stdout)
    os.environ[SERVERS] = rotated(os.environ[SERVERS])
    return process


def _import_package(name):
    for found in pkgutil.iter_modules(getattr(importlib.import_module(name), "__path__", ()), f"{name}."):
        if found.name.removeprefix("pytest_clinicare.") not in NOT_PRELOADED:
            _import_package(found.name)


def _do_what_every_session_does():
    """Build the tools' validators, and parse the scenarios' TOML. Neither depends on anything of a session's."""
    for tool in importlib.import_module("pytest_clinicare.ehr.tools.chart_toolset")._TOOLS:
        tool.describe()
    parse, texts = tomllib.loads, (path.read_text("utf-8") for path in ROOT.glob("cases/*/scenario.toml"))
    parsed = {text: parse(text) for text in texts}
    tomllib.loads = lambda text, **options: parsed.pop(text, None) or parse(text, **options)


def preload(more):
    gc.disable()
    for name in (*LIBRARIES, *more):
        importlib.import_module(name)
    for name in importlib.import_module("_pytest.config").default_plugins:
        importlib.import_module(f"_pytest.{name}")
    _import_package("pytest_clinicare")
    _do_what_every_session_does()
    for name, module in list(sys.modules.items()):
        # pytest warns of a plugin's module that is imported before it can rewrite the asserts.
        if name.startswith(("xdist", "anyio", "platformdirs", "pytest_clinicare", "__editable__")):
            module.__doc__ = f"{module.__doc__}\nPYTEST_DONT_REWRITE"
    # xdist starts its workers through this attribute.
    threads = importlib.import_module("execnet.gateway_base").ThreadExecModel
    threads.subprocess = types.SimpleNamespace(PIPE=subprocess.PIPE, Popen=_start_worker)
    # A collection in a child would otherwise copy every page. The plugin's own `unfreeze` would thaw these too.
    gc.freeze()
    gc.unfreeze = lambda: None
    gc.enable()


def serve(listener, more):
    """Serve until standard input closes. Return only in a new process, with its request."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        if "pytest" not in sys.modules:
            preload(more)
        with listener.accept()[0] as client:
            if os.fork():
                _reap()
                continue
            # This process stays as the parent of the new one, to report its exit code.
            listener.close()
            request, streams, _, _ = socket.recv_fds(client, 1 << 18, 3)
            if not (pid := os.fork()):
                return streams, *json.loads(request)
            try:
                for stream in streams:
                    os.close(stream)
                client.send(b"%d" % pid)
                client.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            finally:
                os._exit(0)
    _reap()
    os._exit(0)


def _reap():
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _open_stream(number, unbuffered):
    name = ("stdin", "stdout", "stderr")[number]
    old, buffering = getattr(sys, name), 0 if unbuffered and number else -1
    binary = os.fdopen(number, "wb" if number else "rb", buffering, closefd=False)
    getattr(binary, "raw", binary).name = f"<{name}>"
    by_line = not unbuffered and (number == 2 or binary.isatty())
    stream = io.TextIOWrapper(binary, old.encoding, old.errors, "\n", by_line, unbuffered)
    stream.mode = old.mode
    setattr(sys, name, stream)
    setattr(sys, f"__{name}__", stream)


def run(streams, args, env, folder):
    """Do what `python` does with these arguments."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
        _open_stream(number, args[1] == "-u" or bool(env.get("PYTHONUNBUFFERED")))
    sys.orig_argv = args
    option, *rest = args[2:] if args[1] == "-u" else args[1:]
    paths = env["PYTHONPATH"].split(os.pathsep) if env.get("PYTHONPATH") else []
    first = {"-c": "", "-m": folder}.get(option[:2], str(Path(option).parent))
    sys.path[:] = [first, *dict.fromkeys([*map(os.path.abspath, paths), *sys.path])]
    sys.modules["xdist.plugin"]._sys_path[:] = sys.path  # It is copied on import, for the workers.
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    if option == "-c":
        sys.argv = ["-c", *rest[1:]]
        exec(rest[0], vars(main))
    elif option.startswith("-m"):
        sys.argv = ["-m", *rest]
        runpy._run_module_as_main(option.removeprefix("-m"))
    else:
        sys.argv = [option, *rest]
        runpy.run_path(option, run_name="__main__")


def exit_quickly(code):
    """End as Python does, but without freeing the modules, which would copy every page of the server's."""
    threading._shutdown()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        if not stream.closed:
            stream.flush()
    _exit(code)


if __name__ == "__main__":
    try:
        run(*serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:]))
    except SystemExit as ending:
        if not isinstance(ending.code, int | None):
            raise
        exit_quickly(ending.code or 0)
    exit_quickly(0)
