"""Creates GNU Health's empty database. This program runs in GNU Health's environment, not in ours.

Its arguments are the folder for the database and the modules to activate.
"""

import os
import sys
from pathlib import Path


def main(folder: str, *modules: str) -> None:
    """Create `health.sqlite` in the folder. No user of it has a password."""
    os.environ.update(TRYTOND_DATABASE__URI="sqlite://", TRYTOND_DATABASE__PATH=folder)
    # Tryton reads its configuration when it is imported.
    from trytond import backend  # type: ignore[import-not-found]
    from trytond.model import ModelSQL  # type: ignore[import-not-found]
    from trytond.pool import Pool  # type: ignore[import-not-found]

    # Validating the records that the pinned modules ship takes half of the time. The server validates as usual.
    ModelSQL._validate = classmethod(lambda *_, **__: None)
    Path(folder, "health.sqlite").touch()
    database = backend.Database("health")
    database.connect()
    database.init()
    Pool("health").init(update=list(modules), lang=["en"], activatedeps=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
