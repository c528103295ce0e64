"""llama.cpp's server on loopback, with one thread and one slot."""

import http.client
import json
import os
import socket
import subprocess
import time
from pathlib import Path

HOST = "127.0.0.1"
TEMPLATE = Path(__file__).with_name("tools.jinja")


class Server:
    def __init__(self, program, model, context, folder):
        with socket.create_server((HOST, 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://{HOST}:{self.port}"
        self.log = folder / f"llama-{self.port}.log"
        command = [program, "--model", model, "--jinja", "--chat-template-file", TEMPLATE, "--offline"]
        command += ["--host", HOST, "--port", str(self.port), "--ctx-size", str(context)]
        command += ["--threads", "1", "--threads-batch", "1", "--parallel", "1", "--cache-ram", "512"]
        # The user's own LLAMA_* settings would change the server. The one that we set makes /slots show the prompt.
        env = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
        env |= {"LLAMA_SERVER_SLOTS_DEBUG": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=env)

    def __enter__(self):
        try:
            self._wait_for(self._ready, "start")
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.kill()
        self.process.wait()

    def stop_during_a_request(self):
        import psutil

        connections = psutil.Process(self.process.pid).net_connections
        self._wait_for(lambda: any(each.status == psutil.CONN_ESTABLISHED for each in connections()), "get a request")
        self.stop()

    @property
    def last_prompt(self):
        """What the model last read, after the template."""
        return self._get("/slots")[0]["prompt"]

    def _ready(self):
        try:
            return self._get("/health").get("status") == "ok"
        except ConnectionError:
            return False

    def _wait_for(self, condition, what):
        deadline = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            if condition():
                return
            time.sleep(0.1)
        raise RuntimeError(f"llama-server did not {what}:\n{self.log.read_text(errors='replace')[-3000:]}")

    def _get(self, path):
        connection = http.client.HTTPConnection(HOST, self.port, timeout=180)
        try:
            connection.request("GET", path)
            return json.load(connection.getresponse())
        finally:
            connection.close()
