"""Splits a read into targets, each of which gets one schema: the read itself, or a listed path."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sparklint.errors import Skip, SkipKind
from sparklint.fix.plan.choice import asked, is_direct
from sparklint.fix.plan.given import is_all_shown, shown_to_lookup
from sparklint.fix.plan.keys import key_of
from sparklint.reads.lookups import entries_of
from sparklint.reads.model import Read, Variant, parsing_options
from sparklint.reads.patterns import path_pattern, pattern_in
from sparklint.reads.values import Unknown
from sparklint.resolve.advice import needing_inputs
from sparklint.resolve.recorded import Recorded
from sparklint.resolve.request import dataset_of, written_paths
from sparklint.rules.allowed import is_allowed
from sparklint.rules.inference import infers
from sparklint.source.location import Site
from sparklint.source.project import Project
from sparklint.source.syntax import called_name
from sparklint.storage.dataset import DataSet


@dataclass(eq=False)
class Target:
    read: Read
    variants: Sequence[Variant]
    key: str | None = None
    """What a lookup lists it under. None for the direct rewrite."""
    data: dict[DataSet, tuple[str, ...]] = field(default_factory=dict)
    """Each data set that has to be proven, with its paths as the code spells them."""
    skip: Skip | None = None
    recorded: dict[DataSet, Recorded] = field(default_factory=dict)
    """Set if the data sets come with their proofs."""

    @property
    def site(self) -> Site:
        assert self.read.site
        return self.read.site


def targets_of(read: Read, project: Project) -> list[Target]:
    wanted = (each for each in read.variants if not is_allowed(each, project.config))
    variants = [each for each in wanted if not each.is_for_tests]
    if not any(map(infers, variants)):
        is_for_tests = any(map(infers, read.variants))
        return [Target(read, read.variants, skip=_for_tests())] if is_for_tests else []
    try:
        targets = [Target(read, variants)] if is_direct(read, project) else None
    except Skip as skip:
        return [Target(read, variants, skip=_first_obstacle(read, variants, project) or skip)]
    found = targets or list(_by_key(read, variants, project))
    for target in found:
        if target.skip is None:
            _add_data(target, project)
    return found


def undecided(variants: Iterable[Variant], reason: str) -> Skip:
    if inputs := [each for variant in variants for each in variant.undecided]:
        return needing_inputs(reason, inputs)
    return Skip(SkipKind.CODE_SHAPE, reason, "Give each case a read of its own")


def _for_tests() -> Skip:
    return Skip(
        SkipKind.TEST_DATA,
        "only tests are seen to run this read, and their data is not the job's",
        "Run the job once with `sparklint record`, or leave tests out with per-file-ignores",
    )


def _first_obstacle(read: Read, variants: Sequence[Variant], project: Project) -> Skip | None:
    """A source that is never rewritten makes the shape of its code beside the point."""
    try:
        dataset_of(read, next(filter(infers, variants)), project)
    except Skip as skip:
        return skip if skip.kind is SkipKind.BY_HAND else None
    return None


def _by_key(read: Read, variants: Sequence[Variant], project: Project) -> Iterator[Target]:
    listed: dict[str, list[Variant]] = {}
    unlisted: dict[object, Target] = {}
    for variant in variants:
        try:
            listed.setdefault(key_of(read, variant, project), []).append(variant)
        except Skip as skip:
            if infers(variant):
                why = _first_obstacle(read, [variant], project) or skip
                unlisted.setdefault(
                    (variant.callers, why.reason), Target(read, [variant], skip=why)
                )
    entries = entries_of(read.table, project) if read.table else []
    taken = {pattern_in(each.pattern).starred for each in entries}
    assert read.site
    # A lookup leaves alone a call that it sees has a schema of its own.
    sees_schema = any(each.name == "schema" for each in shown_to_lookup(read.site, project))
    for key, group in listed.items():
        own = [each for each in group if not (each.has_schema and sees_schema)]
        for calls in _told_apart(own) if is_all_shown(read.site, project) else [own]:
            if any(map(infers, calls)):
                is_taken = pattern_in(key).starred in taken
                yield Target(read, calls, key, skip=_listed_otherwise() if is_taken else None)
                taken.add(pattern_in(key).starred)
    yield from (e for e in unlisted.values() if not (listed and _is_only_wrapped(e, listed)))


def _told_apart(variants: list[Variant]) -> list[list[Variant]]:
    """By their options, where it is the callers that choose those and not a run-time value."""
    groups: dict[object, list[Variant]] = {}
    for each in variants:
        groups.setdefault(asked(each), []).append(each)
    is_open = any(
        e.undecided or e.other_options or "?" in parsing_options(e).values() for e in variants
    )
    return [variants] if is_open else list(groups.values())


def _is_only_wrapped(target: Target, listed: Mapping[str, list[Variant]]) -> bool:
    """A decorator may call its function in any way. That is no read of its own to report."""
    [variant] = target.variants
    function = (variant.callers[-1] if variant.callers else target.site).statement.scope
    if function is None or not function.decorators or not isinstance(variant.paths, Unknown):
        return False
    calls = (call.node for group in listed.values() for each in group for call in each.callers)
    is_own = {each.kind for each in variant.paths.inputs} == {f"parameter of {function.name}()"}
    return is_own and function.name in map(called_name, calls)


def _listed_otherwise() -> Skip:
    reason = "the lookup lists this path once, and for other options"
    remedy = "Give this case a read of its own, or delete that entry if no call needs it"
    return Skip(SkipKind.CODE_SHAPE, reason, remedy)


def _add_data(target: Target, project: Project) -> None:
    read, variants = target.read, target.variants
    try:
        for variant in filter(infers, variants):
            dataset, written = (
                dataset_of(read, variant, project),
                written_paths(read, variant, project),
            )
            pattern = path_pattern(written)
            spelled = (pattern.starred,) if pattern else dataset.paths
            target.data[dataset] = written if isinstance(written, tuple) else spelled
        if any(each.is_partial for each in variants):
            raise undecided(variants, "there are too many paths through the code to follow")
        if not all(map(infers, variants)):
            raise undecided(variants, "the read infers on only some paths through the code")
    except Skip as skip:
        is_a_guess = skip.kind is SkipKind.MISSING_DATA and any(v.undecided for v in variants)
        reason = f"{skip.reason}, on one path through the code"
        target.skip, target.data = undecided(variants, reason) if is_a_guess else skip, {}
