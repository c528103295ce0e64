"""Compiles the analysis libraries where their installer did not, since a confined program cannot save bytecode."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from .python_files import site_folders

_MODULES = (
    "numpy",
    "pandas",
    "pyarrow.parquet",
    "duckdb",
    "scipy.ndimage",
    "scipy.signal",
    "scipy.stats",
    "sklearn.ensemble",
    "sklearn.impute",
    "sklearn.linear_model",
    "sklearn.pipeline",
    "statsmodels.api",
    "statsmodels.formula.api",
    "PIL.JpegImagePlugin",
    "pydicom",
    "wfdb.processing",
    "matplotlib.pyplot",
    "matplotlib.backends.backend_agg",
)
_IMPORT = """
import sys
for name in sys.argv[1:]:
    try:
        __import__(name)
    except Exception:
        pass
"""


def compile_libraries() -> None:
    """Import each usual module that has no bytecode, outside the sandbox, which compiles all that it needs."""
    import fcntl

    for folder in site_folders():
        if _uncompiled(folder) and os.access(folder, os.W_OK):
            # If this fails, programs only start more slowly.
            with contextlib.suppress(OSError, subprocess.TimeoutExpired), contextlib.ExitStack() as stack:
                stack.callback(os.close, lock := os.open(folder, os.O_RDONLY))
                # One worker compiles, and the others wait for it.
                fcntl.flock(lock, fcntl.LOCK_EX)
                if names := _uncompiled(folder):
                    home = stack.enter_context(tempfile.TemporaryDirectory(prefix="clinicare-"))
                    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
                    environment |= {"MPLCONFIGDIR": home, "PYTHONPATH": os.pathsep.join(map(str, site_folders()))}
                    words = [sys.executable, "-P", "-c", _IMPORT, *names]
                    subprocess.run(words, env=environment, capture_output=True, timeout=600, check=False)


def _uncompiled(folder: Path) -> list[str]:
    def lacks_bytecode(source: Path) -> bool:
        compiled = source.parent / "__pycache__" / f"{source.stem}.{sys.implementation.cache_tag}.pyc"
        return source.exists() and not compiled.exists()

    paths = {name: folder.joinpath(*name.split(".")) for name in _MODULES}
    return [
        name for name, path in paths.items() if any(map(lacks_bytecode, (path / "__init__.py", Path(f"{path}.py"))))
    ]
