"""Clears the uses that only seem to get an object, as `start(config.get("app.name"))` does.

The search for escapes does not know a key that is computed, so it takes any part of the dict to be
handed on. Evaluation may show that the part is a constant, if it takes that very use to be
harmless. This is no circle: up to the first use that does harm, all that evaluation says is right.
"""

from dataclasses import dataclass, field

import libcst as cst

from sparklint.evaluate.budget import FOR_A_SIDE_SEARCH, OverBudget
from sparklint.evaluate.explore import explore
from sparklint.evaluate.scopes import control
from sparklint.evaluate.trial import Trial
from sparklint.evaluate.values import CONSTANTS
from sparklint.source.location import Site


class _MayBeObject(Exception):
    """One such path is enough."""


@dataclass
class _Verdicts:
    settled: dict[Site, bool] = field(default_factory=dict)
    assumed: list[Site] = field(default_factory=list)
    """Taken to be constant while they are looked at. They stand or fall together."""


def is_constant(site: Site, trial: Trial) -> bool:
    verdicts = trial.project.remember("constant uses", _Verdicts)
    if verdicts.assumed and site not in verdicts.settled:
        if site not in verdicts.assumed:
            verdicts.assumed.append(site)
        return True
    while site not in verdicts.settled:
        verdicts.assumed = [site]
        try:
            with trial.budget.limited(FOR_A_SIDE_SEARCH):
                doubtful = (e for e in verdicts.assumed if not _is_always_constant(e, trial))
                failed = next(doubtful, None)
        except OverBudget:
            failed = site
        finally:
            together, verdicts.assumed = verdicts.assumed, []
        verdicts.settled |= {failed: False} if failed else dict.fromkeys(together, True)
    return verdicts.settled[site]


def _is_always_constant(site: Site, outer: Trial) -> bool:
    node = site.node
    if not isinstance(node, cst.Name | cst.Attribute | cst.Subscript | cst.Call):
        return False

    def run(trial: Trial) -> bool:
        trial.is_cautious = True
        value = control.env_at(site, trial.before(site.statement)).evaluate(node)
        if not isinstance(value, CONSTANTS):
            raise _MayBeObject
        return True

    try:
        found = explore(outer.project, outer.evaluator, run)
    except _MayBeObject:
        return False
    return bool(found.results) and not any(found.is_partial)
