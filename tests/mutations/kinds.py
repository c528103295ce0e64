"""Lists every kind of mutation, and applies some of them to one scenario."""

from ..helpers import suite
from .flaws import FLAWS
from .harmless import HARMLESS
from .search_flaws import SEARCH_FLAWS
from .work import outcome

MUTATIONS = FLAWS | SEARCH_FLAWS | HARMLESS


def of_scenario(slug, names):
    """Return each touched case's mutation, id, and explanation if the grader took it wrongly."""
    found = ((name, info.id, outcome(MUTATIONS[name], info)) for info in suite(slug).cases for name in names)
    return [(name, case, None if each.as_expected else each.explanation) for name, case, each in found if each]
