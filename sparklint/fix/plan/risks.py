"""What in the code around a read makes its fix unsafe, although the proof holds."""

from collections.abc import Iterator

from sparklint.fix.plan.given import has_rival_factories, is_all_shown
from sparklint.fix.plan.merge_schema import merging_write
from sparklint.fix.plan.patching import has_open_options
from sparklint.fix.plan.targets import Target
from sparklint.proof.model import Proof
from sparklint.reads.patterns import path_pattern
from sparklint.reads.program import whole_job
from sparklint.resolve.own_output import blind_step, doubtful_use, scratch_place
from sparklint.resolve.request import named_data
from sparklint.secrets import redact
from sparklint.source.location import Site, line_name
from sparklint.source.project import Project
from sparklint.source.syntax import called_name

_SAY_SO = "if the path always holds this one, say so: # sparklint: data=PATH"


def risks_in_code(target: Target, proof: Proof, project: Project) -> Iterator[str]:
    is_open = target.key is not None and has_open_options(target.variants, project)
    if is_open and not is_all_shown(target.site, project):
        yield (
            "a config file, an argument or a test chooses options that the lookup cannot see, so it"
            " would miss a change; pass them as keywords of the read's last call"
        )
    if has_rival_factories(target.site, project):
        yield (
            "its reader comes from a method that several classes define, so it may have other"
            " options or its own schema; pass them as keywords of the read's last call"
        )
    if key := _lone_partition(target, proof):
        yield (
            f"only one value of `{key}` is there, so nothing shows that the others have its"
            " columns; if they do, pass --unsafe-fixes"
        )
    if writer := merging_write(target, project):
        yield (
            f"it is written with mergeSchema at {line_name(writer)}, so it is meant to take new"
            " columns, and a schema would stop them"
        )
    if not target.recorded and (change := _change_before(target, project)):
        yield change


def _lone_partition(target: Target, proof: Proof) -> str | None:
    """A key such as `carrier`, whose next value may be another source and no new delivery."""
    pattern = path_pattern(target.variants[0].paths)
    if pattern is None or not proof.deliveries:
        return None
    by_hole = zip(*proof.deliveries, strict=True)
    for index, values in zip(pattern.delivery_starts, by_hole, strict=False):
        key = pattern.partition_key(index)
        is_lone = len(set(values)) == 1 and not values[0][:1].isdigit()
        if key and is_lone and not pattern.deliveries[index].is_dated:
            return key
    return None


def _change_before(target: Target, project: Project) -> str | None:
    """How other data may come to the path before the read."""
    paths = tuple(path for written in target.data.values() for path in written)
    job = [*dict.fromkeys(e for v in target.variants for e in whole_job(target.read, v, project))]
    if named_data(target.read.place, project) is None:
        if scratch := scratch_place(paths, project):
            return (
                f"{redact(scratch)} looks like a scratch file that may hold any data set; {_SAY_SO}"
            )
        if step := blind_step(target.site.statement, job, project):
            return f"{_named(step)} may put files anywhere before the read; {_SAY_SO}"
    sites = (target.site, *(site for each in target.variants for site in each.via))
    call = doubtful_use(paths, list(dict.fromkeys(each.statement for each in sites)), job, project)
    return call and f"{_named(call)} gets this path before the read, and may change what is there"


def _named(call: Site) -> str:
    return f"`{called_name(call.node)}` at {line_name(call.statement)}"
