"""The calls to a function that holds a read, and what the read does when reached through them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import libcst as cst

from sparklint.evaluate.budget import FOR_RULES, OverBudget, budget_of
from sparklint.evaluate.calls import callers, parameters
from sparklint.evaluate.explore import explore
from sparklint.evaluate.expressions import evaluate
from sparklint.evaluate.trial import MAX_STEPS, Trial
from sparklint.reads import lookups
from sparklint.reads.model import Read, Variant
from sparklint.reads.variants import variant_of
from sparklint.source.location import Site
from sparklint.source.module import Statement
from sparklint.source.project import Project


def calls_to(
    function: Statement, project: Project, keep: Callable[[Statement], bool]
) -> list[Site]:
    found: list[Site] = []
    for statement in filter(keep, callers.mentions_of(function, project)):
        try:
            with budget_of(project).limited(FOR_RULES):
                trial = Trial(project, evaluate, (), MAX_STEPS)
                found += callers.calls_in(statement, function, trial)
        except OverBudget:
            continue
    return found


def reached_by(read: Read, way: Sequence[Site], project: Project, detailed: bool) -> Read:
    """`way` holds the calls, innermost first."""
    site = read.site
    if read.api != "reader" or site is None:
        return read
    call = lookups.wrapped_call(site.node) or site.node
    detailed = detailed or read.is_lookup

    def run(trial: Trial) -> Variant | None:
        assert isinstance(call, cst.Call)
        trial.is_for_rules = not detailed
        called = [each.statement for each in (site, *way[:-1])]
        frames = [trial.frame(each.module, each.scope) for each in called]
        for frame, caller in reversed(list(zip(frames, way, strict=True))):
            frame.has_chosen_caller = True
            parameters.enter_from(caller, frame, trial)
        return variant_of(site, call, trial, detailed)

    with budget_of(project).limited(FOR_RULES):
        variants = explore(project, evaluate, run, is_brief=True, is_outermost=True).results
    if read.table and variants:
        variants = list(lookups.through_lookup(variants, lookups.entries_of(read.table, project)))
    return replace(read, all_variants=tuple(each for each in variants if not each.is_for_tests))
