"""Lists what a program may read besides its package: this Python, its libraries, and the system's."""

from __future__ import annotations

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...cache import cache_folder
from ..file_access import ROOT, Access, normalize

_OUR_PACKAGE = Path(__file__).parents[2]
_OUR_FILES = ("*pytest[-_]clinicare*", "__pycache__/*pytest_clinicare*")
# Not all of /usr: projects are often kept in /usr/src or /usr/local.
_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
_SYSTEM = ("/bin", "/usr/bin", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/alternatives")
_PROCESSORS = "/sys/devices/system/cpu"


@dataclass(frozen=True)
class PythonFiles:
    rules: dict[Path, Access]
    """Normalized rules, which hide all else."""
    links: dict[Path, str]
    """The symbolic links that lead to those files, with their targets."""
    environment: dict[str, str]
    """The variables with which a program finds them."""


def site_folders() -> list[Path]:
    """Return the folders of installed libraries that this process imports from. A project's folder is not one."""
    folders = [Path(entry) for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    return [folder.absolute() for folder in dict.fromkeys(folders) if folder.is_dir()]


def python_files() -> PythonFiles:
    sites, bases = site_folders(), {Path(sys.base_prefix), Path(sys.base_exec_prefix)}
    libraries = [*map(Path, _LIBRARIES), *(base / name for base in bases for name in ("lib", sys.platlibdir))]
    readable = [
        *libraries,
        *map(Path, (*_SYSTEM, _PROCESSORS, sys.executable, sysconfig.get_path("stdlib"))),
        *(base / "share/zoneinfo" for base in bases),
        # A virtual environment may share its folder with the project, so only these parts of it are named.
        Path(sys.prefix, "pyvenv.cfg"),
        *(path for name in ("python", "python3") if (path := Path(sys.executable).with_name(name)).is_symlink()),
        *sites,
    ]
    ours = {folder.resolve() for folder in sites}
    # Another environment's libraries may include a copy of this package.
    other_sites = [each for folder in libraries for each in folder.glob("python*/*-packages")]
    hidden = [
        *(folder for folder in other_sites if folder.resolve() not in ours),
        *(path for folder in sites for pattern in _OUR_FILES for path in folder.glob(pattern)),
        _OUR_PACKAGE,
        cache_folder(),
    ]
    rules = normalize({**dict.fromkeys(readable, Access.READ), **dict.fromkeys(hidden, Access.HIDDEN)})
    links = dict(link for path in readable if path.exists() for link in _links_on_the_way(path))
    environment = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    if added := [str(folder) for folder in sites if str(folder) not in site.getsitepackages()]:
        environment["PYTHONPATH"] = os.pathsep.join(added)
    if "LD_LIBRARY_PATH" in os.environ:
        # Some builds of Python, such as those of GitHub's runners, find libpython only in this way.
        environment["LD_LIBRARY_PATH"] = os.pathsep.join(str(base / "lib") for base in sorted(bases))
    return PythonFiles(rules, links, environment)


def _links_on_the_way(path: Path) -> Iterator[tuple[Path, str]]:
    reached = ROOT
    for part in path.parts[1:]:
        step = reached / part
        if step.is_symlink():
            yield step, str(step.readlink())
            yield from _links_on_the_way(reached / step.readlink())
        reached = step.resolve()
