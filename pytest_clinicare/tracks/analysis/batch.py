"""Runs many of our own programs in one unconfined process, which imports pandas and reads each table only once.

An agent's program never comes here.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import traceback
import types
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_READERS = {"read_table", "ehr_read_items"}
"""The functions of `program_parts` whose result depends only on their arguments and the package."""
_FAILURE = "failure.json"
_Tables = dict[object, Any]


class BatchFailed(Exception):
    """Raised when the process of a batch dies, as it does with no memory left."""


class Written(NamedTuple):
    """The files that a program wrote, or the exception that ended it."""

    files: dict[str, bytes]
    error_type: str | None = None
    traceback: str = ""
    """It can quote the data."""


def run_batch(programs: Mapping[str, str], package: Path) -> dict[str, Written]:
    """Run each bundled program on the package. The keys must be valid file names."""
    with tempfile.TemporaryDirectory(prefix="clinicare-") as name:
        job = json.dumps({"programs": programs, "package": str(package.absolute())})
        words = [sys.executable, "-P", __file__]
        done = subprocess.run(words, input=job, text=True, cwd=name, env=os.environ | _ONE_THREAD, capture_output=True)
        if done.returncode:
            raise BatchFailed(f"The reference programs ended with exit code {done.returncode}:\n{done.stderr[-2000:]}")
        return {key: _written(Path(name, key)) for key in programs}


def _written(folder: Path) -> Written:
    if (folder / _FAILURE).exists():
        return Written({}, *json.loads((folder / _FAILURE).read_text()))
    return Written({path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()})


def _remembering(read_table: Callable[..., Any], tables: _Tables) -> Callable[..., Any]:
    code = read_table.__code__

    def read(*args: Any, **named: Any) -> Any:
        key = (code.co_code, code.co_consts, repr(args), repr(named))
        if key not in tables:
            tables[key] = read_table(*args, **named)
        return tables[key].copy(deep=False)

    return read


def _run(source: str, tables: _Tables) -> None:
    module = sys.modules["analysis"] = types.ModuleType("analysis")
    try:
        exec(compile(source, "analysis.py", "exec"), vars(module))
        vars(module).update({name: _remembering(vars(module)[name], tables) for name in _READERS & vars(module).keys()})
        module.main()
    except Exception as error:
        Path(_FAILURE).write_text(json.dumps([type(error).__name__, traceback.format_exc()]))


def main() -> None:
    job, tables = json.load(sys.stdin), _Tables()
    for key, source in job["programs"].items():
        Path(key).mkdir()
        with contextlib.chdir(key):
            Path("data").symlink_to(job["package"])
            _run(source, tables)


if __name__ == "__main__":
    main()
