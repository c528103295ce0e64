"""Answers the web client's calls over standard input and output. This program runs in GNU Health's environment.

It opens no port, and it ends when its input closes, as it does when the parent dies. Its argument is the folder of
the database. Each line of input is a JSON object: a call, or the time at which a new case starts.
"""

import json
import os
import shutil
import sys
from datetime import UTC, datetime


def main(folder: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.environ.update(
        TRYTOND_DATABASE__URI="sqlite://",
        TRYTOND_DATABASE__PATH=folder,
        TRYTOND_SESSION__TIMEOUT=str(30 * 24 * 3600),
        # With no host, the client's e-mail button reaches no mail server.
        TRYTOND_EMAIL__URI="smtp://",
    )
    # Tryton reads its configuration when it is imported.
    import time_machine  # type: ignore[import-not-found]
    from trytond.application import app  # type: ignore[import-not-found]
    from trytond.cache import Cache  # type: ignore[import-not-found]
    from werkzeug.test import Client  # type: ignore[import-not-found,unused-ignore]

    clock, client = time_machine.travel(0, tick=True).start(), Client(app, use_cookies=False)
    for line in sys.stdin:
        message, reply = json.loads(line), {}
        if "time" in message:
            clock.move_to(datetime.fromisoformat(message["time"]).replace(tzinfo=UTC))
            Cache.drop("health")
        else:
            with client.post(message["path"], data=message["body"], headers=message["headers"]) as response:
                reply = {"status": response.status_code, "headers": dict(response.headers), "body": response.text}
        print(json.dumps(reply), file=replies, flush=True)
    # A parent that was killed cannot delete the database itself.
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
