"""Decides, from the proofs, whether a fix is written, held back or skipped."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sparklint.errors import Skip
from sparklint.fix.plan.empty_input import InputGuard, input_guard
from sparklint.fix.plan.failing_tests import objection_of_tests
from sparklint.fix.plan.given import shown_options
from sparklint.fix.plan.keys import fitted_key
from sparklint.fix.plan.reflection import objection_of_reflection, objection_of_shipping
from sparklint.fix.plan.risks import risks_in_code
from sparklint.fix.plan.targets import Target, undecided
from sparklint.proof.model import Proof
from sparklint.source.project import Project
from sparklint.storage.dataset import DataSet

Status = Literal["fixed", "unsafe", "skipped"]
_DATE_GUARD = "dateFormat"


@dataclass(frozen=True)
class Policy:
    unsafe_fixes: bool = False
    guards: bool = True


@dataclass(eq=False)
class Plan:
    """What is to be written for one target."""

    target: Target
    proofs: Mapping[DataSet, Proof] = field(default_factory=dict)
    """They agree on the schema."""
    guards: dict[str, str] = field(default_factory=dict)
    """In force after the fix, including those that the read already sets."""
    input_guard: InputGuard | None = None
    when: Mapping[str, str | None] = field(default_factory=dict)
    """For a lookup, the options that a call must have to get the schema."""
    risks: list[str] = field(default_factory=list)
    skip: Skip | None = None
    name: str | None = None
    """What the schema is called in the code, once it is written."""
    notes: list[str] = field(default_factory=list)

    def status(self, policy: Policy) -> Status:
        if self.skip:
            return "skipped"
        return "unsafe" if self.risks and not policy.unsafe_fixes else "fixed"

    @property
    def proof(self) -> Proof:
        return next(iter(self.proofs.values()))

    @property
    def conf(self) -> list[tuple[str, str]]:
        """Every Spark setting under which the read may run."""
        return [pair for each in self.proofs for pair in (*each.conf, *each.possible_conf)]

    @property
    def added_guards(self) -> dict[str, str]:
        return {
            name: value
            for name, value in self.guards.items()
            if any(each.option(name) is None for each in self.proofs)
        }


def plan(
    target: Target, results: Mapping[DataSet, Proof | Skip], policy: Policy, project: Project
) -> Plan:
    recorded = {dataset: each.proof for dataset, each in target.recorded.items()}
    found = {dataset: (recorded or results)[dataset] for dataset in target.data}
    if skip := target.skip or next((r for r in found.values() if isinstance(r, Skip)), None):
        return Plan(target, skip=skip)
    read = target.site.statement
    skip = objection_of_tests(read, target.variants, target.key, project)
    skip = skip or objection_of_reflection(read.module, project)
    if skip := skip or objection_of_shipping(read, project):
        return Plan(target, skip=skip)
    proofs = {dataset: each for dataset, each in found.items() if isinstance(each, Proof)}
    if len({json.dumps(proof.schema) for proof in proofs.values()}) > 1:
        reason = "the same path gets different schemas, as its options differ from call to call"
        return Plan(target, skip=undecided(target.variants, reason))
    made = Plan(target, proofs, risks=[each.unproven for each in proofs.values() if each.unproven])
    if target.key is not None:
        made.when, *others = (_shown(target, each, project) for each in proofs)
        if any(each != made.when for each in others):
            reason = "the same path is read with different options, and a lookup lists it once"
            return Plan(target, skip=undecided(target.variants, reason))
        if any(each.is_from_listing for each in target.variants) and not made.proof.deliveries:
            made.notes.append(
                "only what is in the folder today is listed, so a new name will infer"
            )
        try:
            target.key = fitted_key(target.key, target.variants[0], made.proof.deliveries)
        except Skip as skip:
            return Plan(target, skip=skip)
    made.risks += [risk for each in proofs.values() for risk in each.risks]
    made.risks += risks_in_code(target, made.proof, project)
    if policy.guards:
        _add_guards(made, project)
    made.risks = list(dict.fromkeys(made.risks))
    return made


def _shown(target: Target, data: DataSet, project: Project) -> dict[str, str | None]:
    unstored = target.recorded[data].unstored_options if target.recorded else ()
    return shown_options(target.site, target.variants, data, unstored, project)


def _add_guards(made: Plan, project: Project) -> None:
    proofs = list(made.proofs.values())
    made.guards = _common_guards(list(made.proofs), proofs)
    made.input_guard = input_guard(made.target, project)
    made.risks += [
        f"{name} cannot guard it: {why}"
        for each in proofs
        for name, why in each.lost_guards.items()
    ]
    made.risks += _conflicts(proofs, made.guards)
    formats = {each.format.upper() for each in made.proofs} - {"CSV"}
    made.risks += [f"no guard notices a new key in {name}" for name in sorted(formats)]


def _common_guards(datasets: Sequence[DataSet], proofs: Sequence[Proof]) -> dict[str, str]:
    """The guards that one read can set for all these data sets, without harm to any."""
    wanted = {name: value for proof in proofs for name, value in proof.guards.items()}
    for dataset, proof in zip(datasets, proofs, strict=True):
        for name, value in list(wanted.items()):
            own = dataset.option(name)
            if name in proof.lost_guards or (own is not None and own.lower() != value.lower()):
                del wanted[name]
    return wanted


def _conflicts(proofs: Sequence[Proof], guards: Mapping[str, str]) -> list[str]:
    dropped = {name for proof in proofs for name in proof.guards if name not in guards}
    lost = {name for proof in proofs for name in proof.lost_guards}
    own_format = {_DATE_GUARD} if all(_DATE_GUARD in proof.guards for proof in proofs) else set()
    return [
        f"{name} cannot guard it: another data set that goes through this read rules it out"
        for name in sorted(dropped - lost - own_format)
    ]
