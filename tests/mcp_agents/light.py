"""What the tests' commands import: an MCP client in a few lines, since the SDK takes a second or two to load."""

import http.client
import json
import os
import subprocess
import sys
import time
from pathlib import Path

URL = os.environ.get("CLINICARE_MCP_URL")


def post(method, params, url=URL, **headers):
    _, _, host, path = url.split("/", 3)
    connection = http.client.HTTPConnection(host)
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    accept = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    try:
        connection.request("POST", f"/{path}", body, accept | headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def call(tool, url=URL, /, **arguments):
    result = json.loads(post("tools/call", {"name": tool, "arguments": arguments}, url)[1])["result"]
    return result.get("isError", False), result["content"][0]["text"]


def use(text):
    with Path(os.environ["CLINICARE_USAGE_FILE"]).open("a") as file:
        file.write(text)


def breed(record):
    """Leaves processes that are hard to end, and records their ids."""
    sleeper = "import os, signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); print(os.getpid(), flush=True); time.sleep(600)"
    sleep = [sys.executable, "-S", "-c", sleeper]
    orphan = [sys.executable, "-S", "-c", f"import subprocess; subprocess.Popen({sleep}, start_new_session=True)"]
    children = [
        subprocess.Popen(sleep, stdout=subprocess.PIPE, env={}),
        subprocess.Popen(sleep, stdout=subprocess.PIPE, start_new_session=True),
        subprocess.Popen(orphan, stdout=subprocess.PIPE),
    ]
    Path(record).write_text(json.dumps([os.getpid(), *(int(child.stdout.readline()) for child in children)]))


def hang():
    time.sleep(600)
