"""A second implementation of each family, written by a model from the text of its studies alone.

Each folder has the families that were written together, and the modules that they share. A family's module has a
function `study_NN` for each study. None of this code is imported: it is submitted as an agent's program would be.
"""

from pathlib import Path

from pytest_clinicare.tracks.analysis.study import module_name


def program_for(study_id):
    family, _, number = study_id.rpartition("-")
    [module] = Path(__file__).parent.glob(f"*/{module_name(family)}.py")
    shared = {path.stem: path.read_text("utf-8") for path in module.parent.glob("*.py")}
    return f"""
import pathlib, sys, tempfile
sys.path.insert(0, folder := tempfile.mkdtemp())
for name, source in {shared!r}.items():
    pathlib.Path(folder, name + ".py").write_text(source)
from {module.stem} import study_{number}
study_{number}()
"""
